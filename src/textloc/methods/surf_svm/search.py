"""From a photo to its described SURF blobs: the steps before the SVM, for either preset."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from textloc.drawing import Stage, outline
from textloc.errors import OptionError
from textloc.images import Pixels
from textloc.methods.classical.binarisation import adaptive_binarisation, averaging_filter
from textloc.methods.classical.method import CANDIDATE_COLOUR, draw_verdicts
from textloc.methods.classical.regions import Grey, Mask
from textloc.methods.classical.sampling import Floats, fit_pixels, resize
from textloc.methods.surf_svm.blobs import blob_features, evened
from textloc.methods.surf_svm.descriptor import descriptors, orientations
from textloc.methods.surf_svm.selection import select_strongest, select_uniform
from textloc.methods.surf_svm.surf import Points, detect_points

SIDE = 512
_CHOICES = {
    "variant": ("grey", "binary"),
    "selection": ("strongest", "uniform"),
    "descriptor": (None, "upright", "oriented"),
}


class Blobs(NamedTuple):
    """A photo's blobs, and the images that they were found and measured in."""

    grey: Grey
    dark_ink: Mask
    bright_ink: Mask
    points: Points
    features: Floats


@dataclass(frozen=True)
class BlobSearch:
    """How blobs are found and described. The defaults are the paper's, for photos.

    Attributes:
        variant: whether SURF looks at the "grey" image or at the "binary" one.
        square: stretch the photo to 512x512; otherwise it keeps its shape, with as many pixels.
        threshold, levels: for `detect_points`.
        selection, count: keep the "strongest" points or a "uniform" spread, and how many.
        descriptor: add SURF's 64 values to the seven features, "upright" or "oriented". The latter
            adds the orientation too.
    """

    variant: str = "binary"
    square: bool = True
    threshold: float = 800
    levels: int = 4
    selection: str = "strongest"
    count: int = 500
    descriptor: str | None = None

    def __post_init__(self) -> None:
        for name, allowed in _CHOICES.items():
            if (value := getattr(self, name)) not in allowed:
                raise OptionError(f"{name} must be one of {allowed}, not {value!r}")

    def prepare(self, image: Pixels) -> Grey:
        """The photo resized, made grey and averaged."""
        small = resize(image, SIDE, SIDE) if self.square else fit_pixels(image, most=SIDE**2)
        return averaging_filter(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY))

    def __call__(self, image: Pixels) -> Blobs:
        """The blobs of a photo, which is binarised adaptively."""
        grey = self.prepare(image)
        return self.find(grey, adaptive_binarisation(grey, dark=True), adaptive_binarisation(grey))

    def find(self, grey: Grey, dark_ink: Mask, bright_ink: Mask) -> Blobs:
        """The blobs of an image that is already prepared and binarised."""
        searched = grey if self.variant == "grey" else (~dark_ink).view(np.uint8) * np.uint8(255)
        points = detect_points(searched, threshold=self.threshold, levels=self.levels)
        if self.selection == "strongest":
            points = select_strongest(points, self.count)
        else:
            points = select_uniform(points, self.count, grey.shape)
        seven = np.zeros((len(points), 7))
        for ink, chosen in ((dark_ink, points.dark), (bright_ink, ~points.dark)):
            seven[chosen] = blob_features(grey, ink, points[chosen])
        features = [evened(seven)]
        if self.descriptor is not None:
            features.append(self._surf_features(searched, points))
        return Blobs(grey, dark_ink, bright_ink, points, np.hstack(features, dtype=np.float32))

    def _surf_features(self, searched: Grey, points: Points) -> Floats:
        angles = orientations(searched, points) if self.descriptor == "oriented" else None
        values = descriptors(searched, points, angles)
        # Text is as likely dark as bright, so a bright blob is described as if it were dark.
        values[np.ix_(~points.dark, np.arange(64) % 4 < 2)] *= -1
        turns = () if angles is None else (np.cos(angles), np.sin(angles))
        sizes = np.log([points.scales, points.strengths])
        return np.column_stack([np.sign(values) * np.sqrt(np.abs(values)), *sizes, *turns])


def blob_stages(blobs: Blobs, accepted: Mask) -> list[Stage]:
    """Pictures of the blobs, and of the SVM's verdicts on them."""
    canvas, points = cv2.cvtColor(blobs.grey, cv2.COLOR_GRAY2RGB), blobs.points
    turns = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    unit_circle = np.column_stack([np.cos(turns), np.sin(turns)])
    circles = points.centres[:, None] + 0.5 + points.radii[:, None, None] * unit_circle
    return [
        Stage("Grey, averaged", blobs.grey),
        Stage("Adaptive binarisation", ~blobs.dark_ink),
        Stage(f"{len(points)} SURF blobs", outline(canvas, list(circles), CANDIDATE_COLOUR)),
        Stage("SVM: text (green) or not (red)", draw_verdicts(canvas, circles, accepted)),
    ]
