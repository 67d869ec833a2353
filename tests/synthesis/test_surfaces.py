from random import Random

import cv2
import numpy as np
import pytest

from textloc.synthesis.blocks import Block
from textloc.synthesis.colours import Palette, brightness
from textloc.synthesis.mounts import paint_supports
from textloc.synthesis.placement import Viewpoint, place
from textloc.synthesis.surfaces import Surfaces

SIZE = (320, 256)


def stripes(across, down):
    y, x = np.mgrid[: SIZE[1], : SIZE[0]]
    wave = 128 + 100 * np.sin((x * across + y * down) / 6)
    return np.dstack([wave.astype(np.uint8)] * 3)


def placed(image, seed):
    rng, surfaces = Random(seed), Surfaces(image)
    block = Block(60, 20, 20, level=True)
    return place(block, rng, SIZE, Viewpoint.of(surfaces, rng), surfaces, [])


@pytest.mark.parametrize("drift", [-0.4, -0.15, 0, 0.25])
def test_the_run_of_ledges_and_uprights_is_measured(drift):
    assert Surfaces(stripes(-drift, 1)).slope == pytest.approx(drift, abs=0.02)
    assert Surfaces(stripes(1, -drift)).lean == pytest.approx(drift, abs=0.02)


@pytest.mark.parametrize("slope", [-0.3, 0.2])
def test_boards_follow_the_ledges(slope):
    for seed in range(10):
        outline = placed(stripes(-slope, 1), seed).outline
        across, down = outline[1] + outline[2] - outline[0] - outline[3]
        assert down / across == pytest.approx(slope, abs=0.04)


def test_boards_prefer_the_calm_half_of_a_picture():
    image = stripes(0, 1)
    image[:, 160:] = 128
    middles = [placed(image, seed).outline[:, 0].mean() for seed in range(100)]
    assert np.mean(np.greater(middles, 160)) > 0.85


def test_paint_takes_the_light_of_the_scene():
    dusk, noon = (Surfaces(np.full((64, 64, 3), c, np.uint8)) for c in ((90, 60, 30), 255))
    assert noon.light == pytest.approx((1, 1, 1))
    red, green, blue = Palette(dusk.light).lit((255, 255, 255))
    assert 180 > red > green > blue > 110


@pytest.mark.parametrize("ground", [0, 70, 150])
def test_ink_stands_out_in_dim_light(ground):
    palette, rng = Palette((0.6, 0.6, 0.6)), Random(0)
    inks = [palette.contrasting(rng, (ground,) * 3, 100) for _ in range(50)]
    assert min(abs(brightness(ink) - ground) for ink in inks) >= 60


def test_supports_reach_from_the_board_to_the_edge_of_the_picture():
    for seed in range(10):
        image = np.full((*SIZE[::-1], 3), 255, np.uint8)
        board = placed(image, seed)
        if not 0 < board.outline[:, 1].mean() < SIZE[1]:
            continue
        paint_supports(image, board, Random(seed), Palette((0.6, 0.6, 0.6)))
        _, top, _, height = cv2.boundingRect(255 - image[..., 0])
        assert top == 0 or top + height == SIZE[1]
        assert top < board.outline[:, 1].max() and top + height > board.outline[:, 1].min()
