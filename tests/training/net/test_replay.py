import numpy as np
import pytest

from textloc import Word
from textloc.methods.net import maps

pytest.importorskip("torch", reason="needs the train extra")

import torch

from textloc.training.net.outlines import Outlines
from textloc.training.net.replay import Replay
from textloc.training.net.targets import draw_targets

CPU = torch.device("cpu")
SLOPING = np.array([[6, 8], [42, 20], [36, 38], [0, 26]], float)


def batch_of(quad, grey=100):
    targets = draw_targets(Outlines.of([Word(quad)], exact=True), (64, 64))
    pixels = np.full((64, 64, 3), grey, np.uint8)
    return [torch.from_numpy(part[None]) for part in (pixels, *targets)]


def test_the_oldest_batch_makes_room():
    torch.manual_seed(0)
    first = batch_of(SLOPING, 250)
    replay = Replay(first, 2 * sum(part.nbytes for part in first), CPU)
    assert replay.draw(50)[0].mean((1, 2, 3)).min() > 200
    for grey in (20, 100):
        replay.add(batch_of(SLOPING, grey))
    greys = replay.draw(50)[0].mean((1, 2, 3))
    assert set((greys / 80).round().tolist()) == {0, 1}


def test_a_mirrored_crop_has_the_targets_of_the_mirrored_word():
    replay = Replay(batch_of(SLOPING), 0, CPU)
    _, cores, _, shapes, weights = replay.draw(4)
    _, [core], _, [shape], _ = batch_of(([64, 0] + SLOPING * [-1, 1])[[1, 0, 3, 2]])
    assert torch.allclose(cores[0], core, atol=1e-3)
    assert torch.allclose(shapes[0, ..., maps.AXIS], shape[..., maps.AXIS], atol=1e-3)
    assert not weights[0, ..., maps.HEADING].any()
    assert torch.equal(cores[3], batch_of(SLOPING)[1][0])
