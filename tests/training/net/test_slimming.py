from functools import partial

import numpy as np
import pytest
from pages import two_lines

from textloc.methods.net.runtime import Network

pytest.importorskip("torch", reason="needs the train extra")
import torch
from torch import nn
from torch.nn.functional import conv2d

from textloc.training.net import export, pruning, weights
from textloc.training.net.batches import make_batch
from textloc.training.net.network import TextNet
from textloc.training.net.outlines import Outlines
from textloc.training.net.photos import Photo
from textloc.training.net.slimming import slimmed
from textloc.training.net.trainer import Trainer
from textloc.training.recipe import Recipe


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def usage(conv, x, costs=None):
    costs = torch.eye(conv.out_channels) if costs is None else costs
    return pruning.Usage(pruning.moments(pruning.patches_of(conv, x)), costs)


def test_channels_that_others_can_stand_in_for_go_at_no_loss():
    conv, x = nn.Conv2d(6, 5, 1, bias=False), torch.randn(4, 6, 12, 12)
    x[:, 1], x[:, 4] = 2 * x[:, 0] - x[:, 5] + 3, 0.5
    kept, weight, shift = pruning.fewer_inputs(conv.weight, usage(conv, x), 4)
    assert len(kept) == 4 and {2, 3} < set(kept) and 4 not in kept
    assert torch.allclose(conv2d(x[:, kept], weight.float(), shift.float()), conv(x), atol=1e-2)


def test_the_channel_that_feeds_the_costly_output_stays():
    conv, x = nn.Conv2d(2, 2, 1, bias=False), torch.randn(4, 2, 12, 12)
    weight = torch.eye(2)[..., None, None]
    for costly in (0, 1):
        costs = torch.diag(1 + 9 * torch.eye(2)[costly])
        assert pruning.fewer_inputs(weight, usage(conv, x, costs), 1)[0] == [costly]


def test_a_layer_of_low_rank_is_crossed_at_no_loss():
    conv, x = nn.Conv2d(6, 5, 3, padding=1, bias=False), torch.randn(4, 6, 12, 12) + 1
    weight = torch.einsum("oxr,riy->oiyx", torch.randn(5, 3, 4), torch.randn(4, 6, 3))
    down, across, shift = pruning.crossed(weight, usage(conv, x), 4)
    found = conv2d(conv2d(x, down, padding=(1, 0)), across, shift, padding=(0, 1))
    assert torch.allclose(found, conv2d(x, weight, padding=1), atol=1e-2)


@pytest.fixture
def full():
    """The shipped network's work, done by one of full width with channels to spare."""
    slim = weights.load_weights(Recipe().start_file.with_suffix(".safetensors")).eval()
    full = TextNet(slim=False).eval()
    state = {name: tensor.clone() for name, tensor in full.state_dict().items()}
    for name, tensor in slim.state_dict().items():
        if ".down." not in name:
            room = state[name.replace(".across", "")].zero_()
            if ".across.conv" not in name:
                room[tuple(map(slice, tensor.shape))] = tensor
    for name, part in slim.named_modules():
        if hasattr(part, "across"):
            down = part.down.conv.weight[..., 0] * part.down.gain()[:, None, None]
            across = part.across.conv.weight[:, :, 0]
            state[f"{name}.conv.weight"] = torch.einsum("orx,riy->oiyx", across, down)
            shift = part.down.bn.bias - part.down.bn.running_mean * part.down.gain()
            state[f"{name}.bn.running_mean"] -= across.sum(2) @ shift
    full.load_state_dict(state)
    return full


def test_a_slimmed_network_gives_the_same_maps_with_fewer_weights(full, tmp_path):
    page = np.asarray(two_lines().image)[:256, :512].copy()
    noise = np.random.default_rng(0).integers(0, 256, page.shape, np.uint8)
    weights.save_weights(slimmed(full, [page, noise]), path := tmp_path / "slim.safetensors")
    slim = weights.load_weights(path)
    found, wanted = (Network(export.to_onnx(n, {}))(page).core > 0 for n in (slim, full))
    assert (found & wanted).sum() / (found | wanted).sum() > 0.95
    sizes = [sum(weight.numel() for weight in n.parameters()) for n in (slim, full)]
    assert sizes[0] < 0.75 * sizes[1]


def test_with_a_teacher_its_maps_are_learnt_in_place_of_the_labels(full):
    unlabelled = Photo.of(np.asarray(two_lines().image), Outlines.of([]))
    pupil = TextNet(slim=False)
    pupil.load_state_dict(full.state_dict())
    batches = partial(make_batch, lambda _: unlabelled, 2)
    assert Trainer(pupil, batches, Recipe(rate=1e-9), teacher=full).run(0).sum() < 1e-3
    pupil.core.bias.data -= 1
    trainer = Trainer(pupil, batches, Recipe(rate=1e-3), teacher=full)
    assert trainer.run(0).sum() > 0.01
    assert (pupil.core.bias > full.core.bias - 1).all()


def test_slimming_from_the_command_line(run, full, labels, small_batches, monkeypatch, tmp_path):
    monkeypatch.setattr(pruning, "_FITTING_STEPS", 10)
    weights.save_weights(full, tmp_path / "full.safetensors")
    command = ("train", labels, "--slim", "--minutes", 0.01, "--output", tmp_path / "slim.onnx")

    assert "slim already" in run(*command).err
    assert "need a trained network" in run(*command, "--start", "imagenet").err
    status, _, messages = run(*command, "--start", tmp_path / "full.onnx")
    assert status == 0 and "100.0% before training, 100.0% after" in messages
    assert weights.load_weights(tmp_path / "slim.safetensors").slim
