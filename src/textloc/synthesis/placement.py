"""Giving a flat block its place in the scene: bent, turned and seen in perspective."""

import math
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from textloc.geometry import Box, Points, bounding_box, box_polygon
from textloc.images import Pixels
from textloc.synthesis.blocks import Block, Stamp
from textloc.synthesis.surfaces import Surfaces

Size = tuple[int, int]
Window = tuple[int, int, int, int]

_TRIES, _PLACES_COMPARED = 12, 4


class Viewpoint(NamedTuple):
    """How a wall is seen. From the side, its lines slope and shrink with distance."""

    tilt: float = 0.0
    squeeze: float = 1.0
    lean: float = 0.0
    slope: float = 0.0
    recession: tuple[float, float] = (0.0, 0.0)  # Over a board's own width and height.

    @classmethod
    def of(cls, surfaces: Surfaces, rng: Random) -> Viewpoint:
        """One that follows the background's edges, if they run anywhere but level."""
        seen = cls(0, 1, surfaces.lean, surfaces.slope)
        if abs(surfaces.slope) > 0.06:
            return cls.oblique(rng)._replace(lean=seen.lean, slope=seen.slope)
        return cls.oblique(rng) if rng.random() < 0.3 else seen._replace(tilt=rng.gauss(0, 0.03))

    @classmethod
    def of_page(cls, rng: Random) -> Viewpoint:
        return cls(tilt=rng.gauss(0, 0.05) if rng.random() < 0.6 else 0.0)

    @classmethod
    def oblique(cls, rng: Random) -> Viewpoint:
        recession = rng.uniform(-0.4, 0.4), rng.uniform(-0.1, 0.1)
        return cls(0, rng.uniform(0.65, 1), rng.gauss(0, 0.04), rng.gauss(0, 0.13), recession)


@dataclass(frozen=True)
class Placement:
    """A block in the scene. `homography` takes its points, once bent, to the scene's."""

    block: Block
    homography: NDArray[np.float64]
    board: Box  # The block with its margins, once bent.
    outline: NDArray[np.float32]  # The board's corners in the scene.
    oval: bool = False  # The board leaves room to be rounded right off.
    margin: float = 0.0  # The least room between the block and the board's edge.

    @property
    def upright(self) -> bool:
        """Whether this is a thing in the scene that stands about the right way up."""
        across, down = (self.outline[3] - self.outline[0]).tolist()
        return not self.block.overlay and abs(across) < 0.25 * down

    def project(self, points: Points) -> Points:
        """Points of the flat block, in the scene."""
        return transform(_bent(self.block, points), self.homography)

    def window(self, size: Size) -> Window:
        """The pixels that the block can touch, as `(x0, y0, x1, y1)`."""
        x, y, width, height = cv2.boundingRect(self.outline)
        spare = 3 + int(self.block.text_height / 6)
        right, bottom = min(x + width + spare, size[0]), min(y + height + spare, size[1])
        return max(x - spare, 0), max(y - spare, 0), right, bottom

    def render(self, stamps: list[Stamp], window: Window) -> Pixels:
        """The stamps' coverage of the window, from 0 to 255, in one warp."""
        block = self.block
        # Small text is drawn larger, or rounding its boxes to whole pixels would show.
        zoom = min(max(26 / block.text_height, 1.0), 1.7)
        flat = _flat_ink(block, stamps, zoom)
        to_window = _shift(-window[0] - 0.5, -window[1] - 0.5) @ self.homography
        size = (window[2] - window[0], window[3] - window[1])
        if not block.bend:
            to_block = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, zoom]])
            return cv2.warpPerspective(flat, to_window @ to_block, size)
        return cv2.remap(flat, _unbending_map(block, to_window, size, zoom), None, cv2.INTER_LINEAR)


def place(
    block: Block,
    rng: Random,
    size: Size,
    view: Viewpoint,
    surfaces: Surfaces,
    taken: list[Placement],
) -> Placement | None:
    """The calmest of a few random places clear of those `taken`, or None if there is no room."""
    margin = block.text_height * rng.uniform(0.15, 0.65)
    x0, y0, x1, y1 = _bent_extent(block)
    across, down = margin * rng.uniform(1, 1.6), margin
    compact = max(x1 - x0, y1 - y0) < 3 * min(x1 - x0, y1 - y0) and len(block.rows) < 3
    if oval := compact and not block.overlay and rng.random() < 0.25:
        across, down = 0.21 * (x1 - x0) + margin / 2, 0.21 * (y1 - y0) + margin / 2
    board = (x0 - across, y0 - down, x1 + across, y1 + down)
    pose = _pose(block, rng, board, view)
    posed = transform(box_polygon(board), pose)
    corners, (x0, y0, x1, y1) = posed.astype(np.float32), bounding_box(posed)
    overhang = margin + (block.text_height * 2 if rng.random() < 0.15 else 0)
    free = []
    for _ in range(_TRIES):
        x = rng.uniform(-x0 - overhang, size[0] - x1 + overhang)
        y = rng.uniform(-y0 - overhang, size[1] - y1 + overhang)
        outline = corners + np.array((x, y), np.float32)
        if not any(cv2.intersectConvexConvex(outline, other.outline)[0] > 0 for other in taken):
            free.append((surfaces.unrest(outline), x, y, outline))
            if len(free) == _PLACES_COMPARED:
                break
    for _, x, y, outline in sorted(free, key=lambda spot: spot[0]):
        placement = Placement(block, _shift(x, y) @ pose, board, outline, oval, down)
        left, top, right, bottom = placement.window(size)
        if right - left > 4 and bottom - top > 4:
            return placement
    return None


def transform(points: Points, homography: NDArray[np.float64]) -> Points:
    """`(n, 2)` points through a homography."""
    return cv2.perspectiveTransform(points[None], homography)[0]


def _pose(block: Block, rng: Random, board: Box, view: Viewpoint) -> NDArray[np.float64]:
    """A homography that puts the board's centre at the origin."""
    x0, y0, x1, y1 = board
    centred = _shift(-(x0 + x1) / 2, -(y0 + y1) / 2)
    if block.overlay:
        return centred
    if not block.level and rng.random() < 0.15:
        view = Viewpoint.oblique(rng)  # On another wall.
    angle, luck = view.tilt + rng.gauss(0, 0.01), rng.random()
    if block.level:
        angle = view.tilt
    elif block.height > 2 * block.width:
        angle += rng.gauss(0, 0.03)
    elif luck < 0.04:
        angle = rng.uniform(-math.pi, math.pi)
    elif luck < 0.08:
        angle += rng.choice((-1, 1)) * math.pi / 2
    elif luck < 0.16:
        angle += rng.uniform(-0.8, 0.8)
    recede_x = view.recession[0] / max(x1 - x0, 3 * (y1 - y0))
    recede_y = view.recession[1] / max(x1 - x0, y1 - y0)
    seen = np.array(
        [[view.squeeze, view.lean, 0], [view.slope * view.squeeze, 1, 0], [recede_x, recede_y, 1]]
    )
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]) @ seen @ centred


def _shift(dx: float, dy: float) -> NDArray[np.float64]:
    return np.array([[1, 0, dx], [0, 1, dy], [0, 0, 1]], dtype=np.float64)


def _bent(block: Block, points: Points) -> Points:
    """Wrap the block's middle line on a circle about the origin, keeping its length."""
    if not block.bend:
        return points
    radius = block.width / block.bend
    angle = (points[:, 0] - block.width / 2) / radius
    reach = radius + block.height / 2 - points[:, 1]
    return np.column_stack([reach * np.sin(angle), -reach * np.cos(angle)])


def _bent_extent(block: Block) -> Box:
    if not block.bend:
        return 0, 0, block.width, block.height
    edges = np.array([(i * block.width / 8, y) for i in range(9) for y in (0, block.height)])
    return bounding_box(_bent(block, edges))


def _unbending_map(
    block: Block, to_window: NDArray[np.float64], size: Size, zoom: float
) -> NDArray[np.float32]:
    """For each pixel of the window, its place in the flat bitmap."""
    grid = np.empty((size[1], size[0], 2), np.float32)
    grid[..., 0], grid[..., 1] = np.arange(size[0]), np.arange(size[1])[:, None]
    radius = block.width / block.bend
    side = math.copysign(1, radius)
    x, y = cv2.split(cv2.perspectiveTransform(grid, np.linalg.inv(to_window)))
    along = (cv2.phase(side * y, -side * x) - math.pi) * radius + block.width / 2
    down = radius + block.height / 2 - side * np.sqrt(x * x + y * y)
    return cv2.merge([along * zoom - 0.5, down * zoom - 0.5])


def _flat_ink(block: Block, stamps: list[Stamp], zoom: float) -> Pixels:
    flat = np.zeros((int(block.height * zoom) + 3, int(block.width * zoom) + 3), np.uint8)
    for ink, (left, top, right, bottom) in stamps:
        x, y = max(round(left * zoom), 0), max(round(top * zoom), 0)
        target = flat[y : max(round(bottom * zoom), y + 1), x : max(round(right * zoom), x + 1)]
        height, width = target.shape
        # Halving first averages, where one long step would skip thin strokes.
        while ink.shape[0] > 1.9 * height and ink.shape[1] > 1.9 * width:
            ink = cv2.resize(ink, ((ink.shape[1] + 1) // 2, (ink.shape[0] + 1) // 2))
        np.maximum(target, cv2.resize(ink, (width, height)), out=target)
    return flat
