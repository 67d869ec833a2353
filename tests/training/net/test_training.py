import json
from functools import partial
from random import Random

import numpy as np
import pytest
from pages import Page, two_lines

import textloc
from textloc import Word
from textloc.errors import OptionError
from textloc.geometry import box_polygon
from textloc.labels import LabelledPhoto
from textloc.methods.net.runtime import SHIPPED_NETWORK, Network

pytest.importorskip("torch", reason="needs the train extra")
import torch

from textloc.training import net
from textloc.training.net import export, shortcuts
from textloc.training.net.batches import make_batch, mixed_source
from textloc.training.net.crops import cut_crop
from textloc.training.net.narrowing import narrowed
from textloc.training.net.network import ConvNorm
from textloc.training.net.outlines import Outlines
from textloc.training.net.photos import Photo
from textloc.training.net.targets import draw_targets
from textloc.training.net.trainer import Trainer
from textloc.training.recipe import Recipe


def test_labels_follow_their_pixels_through_every_crop():
    pixels = np.zeros((900, 1200, 3), np.uint8)
    pixels[400:480, 500:740] = 255
    photo = Photo.of(pixels, Outlines.of([Word(box_polygon((500, 400, 740, 480)))]))
    checked = 0
    for seed in range(40):
        crop, outlines = cut_crop(photo, 256, (12, 60), Random(seed))
        (quad,) = outlines.quads
        if quad.min() > 12 and quad.max() < 244:
            x, y = quad.mean(axis=0).astype(int)
            inside = crop[y, x, 1].astype(int)
            for grown, same in ((0.75, True), (1.3, False)):
                columns, rows = ((quad - (x, y)) * grown + (x, y)).astype(int).clip(0, 255).T
                assert ((np.abs(crop[rows, columns, 1] - inside) < 50) == same).all()
            checked += 1
    assert checked > 10


def test_doubtful_crops_show_text_that_the_labels_call_background(tmp_path):
    page = Page(2400, 1600).write(1900, 1400, "NORTH", 60)
    page.image.save(path := tmp_path / "a.png")

    def crops_with_ink(doubts):
        source = mixed_source([[LabelledPhoto(path, ())]], Recipe(doubts=doubts))
        crops = [cut_crop(source(r), 128, (20, 30), r)[0] for r in map(Random, range(20))]
        return sum(np.ptp(crop[40:88, 16:112, 1]) > 20 for crop in crops)

    assert crops_with_ink(0) < 8 and crops_with_ink(1) > 14


def test_doubts_need_a_trained_start():
    with pytest.raises(OptionError, match="trained network"):
        Recipe(start="imagenet", doubts=0.5)


def test_dont_care_regions_cost_nothing():
    targets = draw_targets(
        Outlines.of([Word(box_polygon((20, 20, 100, 50)), ignore=True)]), (128, 128)
    )
    assert not targets.core.any() and not targets.core_weight[10:25, 10:50].any()
    assert targets.core_weight[40:].all()


def test_a_column_labelled_as_level_reads_downwards():
    column = Outlines.of([Word(box_polygon((0, 0, 20, 100)), text="HOTEL")])
    digit = Outlines.of([Word(box_polygon((0, 0, 20, 100)), text="1")])
    assert (column.heights, digit.heights, column.heading_known) == (20, 100, False)


def test_the_quick_depthwise_gradient_is_torchs_own():
    layer = ConvNorm(8, 8, 5, 2, depthwise=True, relu=False)
    x, pull = torch.randn(2, 8, 16, 16, requires_grad=True), torch.randn(2, 8, 8, 8)
    (expected,) = torch.autograd.grad(layer.bn(layer.conv(x)), x, pull)
    layer.conv.requires_grad_(False)
    assert torch.allclose(torch.autograd.grad(layer(x), x, pull)[0], expected, atol=1e-4)


def test_held_statistics_give_the_outputs_and_gradients_of_plain_layers():
    layer, x = ConvNorm(8, 16, 3), torch.randn(2, 8, 16, 16) * 3 + 1
    layer(x)
    layer.bn.eval()
    quick, plain = layer(x), layer.bn(layer.conv(x)).relu()
    assert torch.allclose(quick, plain, atol=1e-4)
    gradients = (
        torch.autograd.grad(y.square().mean(), [*layer.parameters()]) for y in (quick, plain)
    )
    assert all(torch.allclose(*pair, atol=1e-4) for pair in zip(*gradients, strict=True))


def test_the_shipped_int8_network_is_the_shipped_float_weights(shipped):
    pixels = np.asarray(two_lines().image)
    exact = Network(export.to_onnx(shipped, {}), name="float")(pixels).core > 0
    compact = Network(SHIPPED_NETWORK)(pixels).core > 0
    assert (exact & compact).sum() / (exact | compact).sum() > 0.88


def test_shortcuts_leave_the_int8_maps_as_they_are(shipped, monkeypatch):
    pixels = np.asarray(two_lines().image)[:128, :256].copy()
    quick = export.to_int8(shipped, {}, [pixels])
    monkeypatch.setattr(shortcuts, "take_all", lambda graph: None)
    plain = export.to_int8(shipped, {}, [pixels])
    assert b"Tile" in quick and b"Tile" not in plain
    for ours, theirs in zip(Network(quick)(pixels), Network(plain)(pixels), strict=True):
        assert np.array_equal(ours, theirs)


def test_narrowing_sheds_the_channels_that_repeat_others(shipped):
    wide, state = net.TextNet(stem_width=32), shipped.state_dict()
    for name in ("stem.conv.weight", "stem.conv.bias"):
        state[name] = state[name].repeat_interleave(2, dim=0)
    state["blocks.0.0.conv.weight"] = state["blocks.0.0.conv.weight"].repeat_interleave(2, 1) / 2
    wide.load_state_dict(state)
    noise = np.random.default_rng(0).integers(0, 256, (128, 128, 3), np.uint8)
    page = np.asarray(two_lines().image)
    narrow = narrowed(wide, [page, noise], steps=30)
    found, wanted = (Network(export.to_onnx(n, {}))(page).core > 0 for n in (narrow, shipped))
    assert narrow.stem.conv.out_channels == 16 and not narrow.stem.conv.weight.requires_grad
    assert (found & wanted).sum() / (found | wanted).sum() > 0.8


def test_resuming_takes_the_same_steps(tmp_path):
    page = two_lines()
    photo = Photo.of(np.asarray(page.image), Outlines.of([*map(Word, page.words)]))
    batches = partial(make_batch, lambda _: photo, 4)
    first, second = (Trainer(net.TextNet(), batches, Recipe(rate=0.03)) for _ in range(2))
    start = first.run(0).sum()
    for _ in range(12):
        first.run(0)
    first.save(tmp_path / "checkpoint")
    second.restore(tmp_path / "checkpoint")
    assert first.run(0).sum() == second.run(0).sum() < 0.8 * start
    assert torch.equal(first.network.core.weight, second.network.core.weight)


def test_fine_tuning_from_the_command_line(run, signs, labels, small_batches, tmp_path):
    command = ("train", labels, "--minutes", 0.02, "--output", model := tmp_path / "my.onnx")

    (stale := tmp_path / "my.checkpoint").write_text("junk")
    assert "--resume" in run(*command).err
    assert "not a checkpoint" in run(*command, "--resume").err
    stale.unlink()

    status, _, messages = run(*command)
    assert status == 0 and "100.0% before training, 100.0% after" in messages
    assert signs[-1].read_in_order(textloc.detect(signs[-1].image, model=model))
    assert json.loads(Network(model).provenance["recipe"])["start"] == "shipped"
    assert "--overwrite" in run(*command).err
    assert "never writes over" in run(*command, "--start", model, "--overwrite").err
