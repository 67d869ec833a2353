import numpy as np
import pytest
from pages import two_lines
from scipy.special import expit

from textloc.methods.net.runtime import Network, network_input

pytest.importorskip("torch", reason="needs the train extra")
import onnx
import torch

from textloc.training.net import export
from textloc.training.net.levelling import levelled
from textloc.training.net.rounding import rounded


@pytest.fixture(scope="module")
def page():
    return network_input(np.asarray(two_lines().image))


def test_the_quantiser_keeps_the_rounded_weights(shipped, page):
    graph = onnx.load_from_string(export.to_int8(shipped, {}, [page])).graph
    stored = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    layers = rounded(levelled(shipped, [page]), [page]).named_parameters()
    # The stem is stored in another shape.
    kernels = {name: w for name, w in layers if w.ndim == 4 and not name.startswith("stem")}
    assert len(kernels) > 40
    for name, kernel in kernels.items():
        whole, steps = (stored[f"network.{name}_{part}"] for part in ("quantized", "scale"))
        assert np.allclose(whole * steps[:, None, None, None], kernel.detach(), atol=1e-6)


def test_rounding_halves_the_error_of_nearest_steps_on_a_shifted_page(shipped, page):
    nearest = shipped.folded().requires_grad_(False)
    for kernel in (weight for weight in nearest.parameters() if weight.ndim == 4):
        step = kernel.abs().amax((1, 2, 3), keepdim=True).clamp(min=1e-12) / 64
        kernel.copy_((kernel / step).round() * step)
    noise = np.random.default_rng(0).integers(0, 256, page.shape, np.uint8)
    careful = rounded(shipped, [page, noise])
    other = np.roll(page, (13, 21), (0, 1))
    exact, *cores = (
        Network(export.to_onnx(n, {}))(other).core for n in (shipped, nearest, careful)
    )
    plain_error, error = (np.abs(core - exact).mean() for core in cores)
    assert error < plain_error / 2


def test_levelling_leaves_every_output_as_it_is(shipped, page):
    noise = np.random.default_rng(0).integers(0, 256, page.shape, np.uint8)
    even = levelled(shipped, [noise])
    assert not torch.allclose(even.stem.conv.weight, shipped.stem.conv.weight, rtol=0.5)
    ours, theirs = (Network(export.to_onnx(n, {}))(page) for n in (even, shipped))
    for one, other in zip(ours, theirs, strict=True):
        assert np.allclose(one, other, atol=1e-3)


def test_levelling_keeps_one_loud_channel_from_drowning_the_others(shipped, page, monkeypatch):
    stem, following = shipped.stem.conv, shipped.blocks[0][0].conv
    stem.weight[0] *= 30
    stem.bias[0] *= 30
    following.weight[:, 0] /= 30
    # Not logits: most of a page is background, where theirs vary widely to no effect.
    exact = expit(Network(export.to_onnx(shipped, {}))(page).core)

    def error():
        compact = Network(export.to_int8(shipped, {}, [page]))
        return np.abs(expit(compact(page).core) - exact).mean()

    level = error()
    monkeypatch.setattr(export, "levelled", lambda network, _: network)
    assert level < 0.75 * error()


def test_a_dead_layer_is_levelled_without_dividing_by_zero(shipped, page):
    shipped.stem.conv.weight.zero_()
    shipped.stem.conv.bias.zero_()
    assert all(weight.isfinite().all() for weight in levelled(shipped, [page]).parameters())


def test_the_trained_network_is_left_alone(shipped, page):
    before = {name: tensor.clone() for name, tensor in shipped.state_dict().items()}
    export.to_int8(shipped, {}, [page])
    assert all(torch.equal(before[name], tensor) for name, tensor in shipped.state_dict().items())
