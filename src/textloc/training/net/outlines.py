"""Labels of every convention as one form: quadrilateral segments that follow each word."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from textloc import geometry
from textloc.detections import Word
from textloc.labels.ribbons import as_ribbon


@dataclass(frozen=True)
class Outlines:
    """One row for each segment. A straight word is one segment; a curved word is several."""

    quads: NDArray[np.float64]  # (n, 4, 2), clockwise from the text's top left
    starts_word: NDArray[np.bool_]
    ends_word: NDArray[np.bool_]
    ignore: NDArray[np.bool_]
    heading_known: NDArray[np.bool_]

    @classmethod
    def of(cls, words: Sequence[Word], *, exact: bool = False) -> Outlines:
        """`exact` labels start at the text's own top left; people's often start at the photo's."""
        quads, flags = [], []
        for word in words:
            polygon = word.polygon if exact else as_ribbon(word)
            top, bottom = geometry.ribbon_edges(polygon)
            known = exact or geometry.reading_direction(polygon)[0] > 0.5
            for index in range(last := len(top) - 1):
                quads.append([top[index], top[index + 1], bottom[index + 1], bottom[index]])
                flags.append([index == 0, index == last - 1, word.ignore, known])
        return cls(np.reshape(quads, (-1, 4, 2)), *np.array(flags, dtype=bool).reshape(-1, 4).T)

    @property
    def heights(self) -> NDArray[np.float64]:
        """Each segment's height, square to its midline."""
        along = self.quads[:, 1:3].mean(1) - self.quads[:, ::3].mean(1)
        down = self.quads[:, 2:].mean(1) - self.quads[:, :2].mean(1)
        (run, fall), (lean, drop) = along.T, down.T
        return np.abs(run * drop - fall * lean) / np.hypot(run, fall).clip(1e-6)

    def moved(self, matrix: NDArray[np.float64]) -> Outlines:
        """After a 2x3 affine map."""
        return replace(self, quads=self.quads @ matrix[:, :2].T + matrix[:, 2])

    def __getitem__(self, rows: NDArray[np.bool_]) -> Outlines:
        return Outlines(*(column[rows] for column in vars(self).values()))
