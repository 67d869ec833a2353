"""What a piece of text looks like, so that it is known again and not mistaken for another.

A *pose* is the 2x3 matrix that takes the text from where it was pictured to where it is now.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from textloc import geometry
from textloc.extraction.ink import ink_strength, own_ink, square
from textloc.extraction.patches import Patch, level_grid, size_at_height
from textloc.geometry import Points
from textloc.video.views import Places, View

Pose = NDArray[np.float64]
UNMOVED: Pose = np.eye(2, 3)

_HEIGHT, _MARGIN = 24, 0.2  # The text's height in pixels when pictured, and the margin around it.
_LETTER = 12  # pixels of that picture
# The least overall likeness, and how far the least alike letter may fall short of the rest.
# Text at rest is held to more: it is not blurred, and it is what gets replaced in place.
_BARS_AT_REST, _BARS_IN_MOTION = (0.62, 0.12), (0.5, 0.5)
# Where the scene changes just outside the outline, it does so behind the letters too, and more so
# among them. A letter is excused the unlikeness that this many times that change would cause.
_STIR_ALLOWED = 4
_BAR_TO_LEAVE = 0.8
_AMPLE_CONTRAST = 16  # a deviation, in grey levels
_FAINTEST = 0.12  # of its contrast when pictured


class Likeness(NamedTuple):
    """How two pictures' edges agree, up to 1: overall, in a usual letter, and in the worst."""

    overall: float
    usual: float
    worst: float

    def is_same(self, *, at_rest: bool) -> bool:
        """Whether it is the same text, down to each letter."""
        least, slack = _BARS_AT_REST if at_rest else _BARS_IN_MOTION
        noise = 1 - self.usual
        if at_rest:  # Where the other letters are spotless, even 5 for 6 stands out.
            slack = min(slack, slack / 2 + 4 * noise)
        return self.overall > least and 1 - self.worst < slack + 2.5 * noise

    def warrants_leaving(self, staying: Likeness) -> bool:
        """Whether text at rest has really moved: its successor, too, fits better once shifted."""
        return self.overall > max(_BAR_TO_LEAVE, (1 + staying.overall) / 2)


class Appearance:
    """The edges of the letters within an outline. What lies behind them is left out."""

    def __init__(self, view: View, polygon: Points) -> None:
        self.polygon, self.height = polygon, max(geometry.text_height(polygon), 1.0)
        size = size_at_height(polygon, _HEIGHT)
        self._grid, inside, height = level_grid(polygon, margin=_MARGIN, size=size)
        self.plane = self._clearest_plane(view, inside)
        self._picture = self._sample(view, UNMOVED)[0]
        patch = Patch(cv2.cvtColor(self._picture, cv2.COLOR_GRAY2RGB), inside, height)
        ink = own_ink(ink_strength(patch), patch)
        self._zone = cv2.dilate((ink if ink.any() else inside).view(np.uint8), square(3))
        self._outside = ~inside.any(axis=1)
        self._gaps = inside & (self._zone == 0)
        self._edges = _edges(self._picture)
        self._energy = self._in_zone(self._edges * self._edges)
        corners = cv2.goodFeaturesToTrack(self._picture, 12, 0.02, height / 3, mask=self._zone)
        x, y = np.zeros((2, 1), int) if corners is None else corners.reshape(-1, 2).astype(int).T
        self.landmarks: Places = self._grid[y, x]
        # Greater for a view that is crisper, larger, better lit or more complete.
        self.sharpness = float(
            np.square(cv2.Laplacian(self._picture, cv2.CV_32F))[self._zone > 0].sum()
        )

    def likeness(self, view: View, pose: Pose, faintest: float = _FAINTEST) -> Likeness:
        """How well the view shows this text at that pose. What is out of frame does not count."""
        picture, in_frame = self._sample(view, pose)
        edges = _edges(picture)
        change = np.square(edges - self._edges).sum(axis=0)
        stir = _STIR_ALLOWED * change[self._outside].mean(axis=0)
        sums = [self._in_zone(self._edges * edges), self._energy, self._in_zone(edges * edges)]
        # On a calm ground, new ink also shows between the strokes, as when 3 becomes 8.
        between = ((change - stir - 10 * stir.mean()) * self._gaps).sum(axis=0)
        columns = np.stack([*sums, stir * self._zone.sum(axis=0, dtype=np.float32), between])
        columns *= in_frame
        common, ours, theirs = columns[:3].sum(axis=1)
        if ours < self._energy.sum() / 4 or theirs <= faintest * ours:
            return Likeness(0, 0, 0)
        overall = common / np.sqrt(ours * theirs)
        letters = cv2.blur(columns, (_LETTER, 1), borderType=cv2.BORDER_CONSTANT)
        common, ours, theirs, noise, between = letters[:, letters[1] > 0.25 * letters[1].max()]
        each = common / np.sqrt(ours * theirs.clip(1e-6))
        excused = each + ((noise - 2 * between.clip(0)) / (ours + theirs)).clip(max=1)
        return Likeness(overall, np.sort(each)[len(each) * 2 // 3], excused.min())

    def pose_within(self, view: View, polygon: Points) -> Pose:
        """The pose that best lays this text on whatever another outline holds."""
        pose = fit_pose(geometry.best_quad(self.polygon), geometry.best_quad(polygon))
        stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 25, 1e-3)
        picture, warp = self._sample(view, pose)[0], UNMOVED.astype(np.float32)
        try:
            warp = cv2.findTransformECC(
                self._picture, picture, warp, cv2.MOTION_AFFINE, stop, None, 7
            )[1]
        except cv2.error:  # It does not converge on unlike pictures.
            return pose
        rows, columns = self._zone.shape
        marks = (geometry.box_polygon([0.2, 0.2, 0.8, 0.8]) * (columns, rows)).astype(np.float32)
        before, after = (
            cv2.remap(self._grid, at[None], None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)[0]
            for at in (marks, posed(marks, warp))
        )
        affine = np.linalg.lstsq(np.column_stack([before, np.ones(4)]), posed(after, pose))[0]
        return affine.T

    def _clearest_plane(self, view: View, inside: NDArray[np.bool_]) -> int:
        """Brightness, unless the letters are about as bright as their ground."""
        pictures = (plane.sample(self._grid, self.height / _HEIGHT) for plane in view.planes)
        contrasts = (cv2.meanStdDev(one, mask=inside.view(np.uint8))[1].item() for one in pictures)
        if (grey := next(contrasts)) > _AMPLE_CONTRAST:
            return 0
        return int(np.argmax([1.5 * grey, *contrasts]))

    def _in_zone(self, products: NDArray[np.float32]) -> NDArray[np.float32]:
        """The sum in each column, over both axes of the gradient."""
        return ((products[0] + products[1]) * self._zone).sum(axis=0)

    def _sample(self, view: View, pose: Pose) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
        """The level picture at a pose, and which of its columns are in frame."""
        places = cv2.transform(self._grid, pose)
        middle = places[len(places) // 2]
        in_frame = ((middle > 1) & (middle < (view.width - 1, view.height - 1))).all(axis=1)
        return view.planes[self.plane].sample(places, self.height / _HEIGHT), in_frame


def posed(points: NDArray, pose: Pose) -> NDArray:
    """`(n, 2)` points, moved by a pose."""
    return points @ pose[:, :2].T + pose[:, 2]


def fit_pose(before: NDArray, after: NDArray) -> Pose:
    """The shift, turn and scale that best takes some points to others, by least squares."""
    source, target = before @ [1, 1j], after @ [1, 1j]
    spread = source - source.mean()
    # A little weight on no turn at all steadies the fit where the points are few or close.
    turn = (np.vdot(spread, target - target.mean()) + 20) / (np.vdot(spread, spread) + 20)
    shift = target.mean() - turn * source.mean()
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def _edges(picture: NDArray[np.uint8]) -> NDArray[np.float32]:
    """The gradients in x and in y. Their roots are taken, so that bold edges do not rule."""
    dx, dy = (cv2.Sobel(picture, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    return np.stack([dx, dy]) / np.sqrt(cv2.magnitude(dx, dy) + 8)
