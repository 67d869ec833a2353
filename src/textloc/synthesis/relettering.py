"""Scenes made from labelled photos, with new words written where the old ones were."""

from collections.abc import Iterable, Sequence
from itertools import chain
from random import Random

import cv2
import numpy as np

from textloc.detections import Detections, Word
from textloc.errors import LabelError
from textloc.extraction.masks import stroke_mask
from textloc.extraction.patches import ribbon_size
from textloc.files import StrPath
from textloc.geometry import Points, box_polygon
from textloc.images import Pixels
from textloc.labels import LabelledPhoto
from textloc.layout import arrange, reading_order
from textloc.synthesis import camera
from textloc.synthesis.blocks import Block, Pen, Row, around
from textloc.synthesis.chance import Choice, stream
from textloc.synthesis.colours import lay
from textloc.synthesis.fonts import FontShare
from textloc.synthesis.generator import Scene
from textloc.synthesis.labelling import Evidence, label
from textloc.synthesis.lettering import Lettering
from textloc.synthesis.placement import Placement
from textloc.synthesis.slots import LEAST_PIXELS_HIGH, Slot, find_slots
from textloc.synthesis.textures import size_of
from textloc.synthesis.type_case import TypeCase

_STOCK = 60
_NEW_FONT_CHANCE, _SAME_SCRIPT_CHANCE, _LONE_CHANCE = 0.4, 0.6, 0.05
_TRACKINGS = (0, 0, 0, 0, 0.04, 0.1, 0.2)
_MOST_WIDENING, _MOST_NARROWING = 1.25, 1.5
# People label with some room, and neighbours' outlines often touch. Both are in text heights.
_TALLEST, _ROOM_AT_ENDS = 0.92, 0.25


class Reletterer:
    """Makes scenes from labelled `photos`. Each depends only on them, the seed and its index.

    Text that can be wiped off cleanly gives way to new words, with its pose, colour, light and
    blur. The rest stays, with its labels. The other options are those of `SceneGenerator`.
    """

    def __init__(
        self,
        photos: Sequence[LabelledPhoto],
        *,
        scripts: Choice | None = None,
        fonts: StrPath | Sequence[StrPath] | None = None,
        font_share: FontShare = "all",
        words: StrPath | Iterable[str] | None = None,
        seed: int = 0,
    ) -> None:
        self.seed = seed
        self._type_case = TypeCase(scripts, fonts, font_share, words, seed=seed, stock=_STOCK)
        self._photos = [photo for photo in photos if not all(word.ignore for word in photo.words)]
        if not self._photos:
            where = f"{photos[0].image.parent}: " if photos else ""
            raise LabelError(f"{where}these photos' labels hold no word to replace")
        stream(seed, "photos").shuffle(self._photos)
        self._unusable: set[LabelledPhoto] = set()

    def scene(self, index: int) -> Scene:
        """The scene with this number. Photos take turns, and keep their size."""
        rng = stream(self.seed, "relettered", index)
        photo, image, slots = self._photo_for(index, rng)
        noise = np.random.default_rng(rng.getrandbits(64))
        for slot in slots:
            ground = _grainy(slot.ground, slot.grain, noise)
            np.copyto(image[slot.window], ground, where=slot.hole[..., None])

        ink, placements = np.zeros(image.shape[:2], np.uint8), []
        lettering = self._type_case.lettering(rng, index)
        script = lettering.script.name
        for slot in slots:
            if rng.random() < _NEW_FONT_CHANCE:
                same = rng.random() < _SAME_SCRIPT_CHANCE
                lettering = self._type_case.lettering(rng, index, script if same else None)
            placements.append(_set_in(slot.quad, lettering, rng))
            _write(image, ink, placements[-1], slot, noise)
        # The photo has been compressed, and the new letters must not stand out by being clean.
        image = camera.compressed(image, rng.randint(75, 95), full_colour=True)

        wiped = {word for slot in slots for word in slot.words}
        return _scene(image, ink, placements, [word for word in photo.words if word not in wiped])

    def _photo_for(self, index: int, rng: Random) -> tuple[LabelledPhoto, Pixels, list[Slot]]:
        """The photo whose turn it is, or else a random one that has a slot."""
        count = len(self._photos)
        other = rng.randrange(count)
        for turn in chain([index], range(other, other + count)):
            if (photo := self._photos[turn % count]) not in self._unusable:
                if slots := find_slots(image := photo.load(), photo.words):
                    return photo, image.copy(), slots
                self._unusable.add(photo)
        others = f" or the {count - 1} other labelled photos" if count > 1 else ""
        raise LabelError(
            f"no word in {photo.image}{others} can be replaced; it must be straight, "
            f"on plain ground and at least {LEAST_PIXELS_HIGH} pixels high"
        )


def _set_in(quad: Points, lettering: Lettering, rng: Random) -> Placement:
    """A row of new words, fitted to the middle of the quadrilateral."""
    length, height = ribbon_size(quad)
    row = _row(lettering, length, height, rng)
    x0, y0, x1, y1 = around([word.box for word in row])
    taller = min(_TALLEST * height / (y1 - y0), 1)
    wider = min((length - _ROOM_AT_ENDS * height) / (x1 - x0), _MOST_WIDENING * taller)
    taller = min(taller, _MOST_NARROWING * wider)
    shift = (length - wider * (x0 + x1)) / 2, (height - taller * (y0 + y1)) / 2
    row = [word.scaled(wider, taller).moved(*shift) for word in row]

    board, corners = (0, 0, length, height), quad.astype(np.float32)
    view = cv2.getPerspectiveTransform(box_polygon(board).astype(np.float32), corners)
    return Placement(Block(length, height, taller * (y1 - y0), [row]), view, board, corners)


def _row(lettering: Lettering, length: float, height: float, rng: Random) -> Row:
    pen = Pen.random(rng, lettering, height * rng.uniform(0.72, 0.9), rng.choice(_TRACKINGS))
    if length < 1.5 * height or rng.random() < _LONE_CHANCE:
        return [pen.word(lettering.short_word(rng))]
    rows = [pen.prose(rng, 1.1 * length, most=40) for _ in range(2)]
    return min(rows, key=lambda row: abs(row[-1].box[2] - length))


def _write(
    image: Pixels, ink: Pixels, placement: Placement, slot: Slot, noise: np.random.Generator
) -> None:
    rows, columns = slot.window
    stamps = [stamp for word in placement.block.rows[0] for stamp in word.stamps]
    letters = placement.render(stamps, (columns.start, rows.start, columns.stop, rows.stop))
    inked = ink[slot.window]
    np.maximum(inked, letters, out=inked)
    soft = cv2.GaussianBlur(letters, (0, 0), slot.blur)
    # The paint was measured through the blur, so blurring must not thin it again.
    cover = cv2.convertScaleAbs(soft, alpha=255 / max(int(soft.max()), 150))
    lay(image[slot.window], _grainy(slot.paint, slot.grain, noise), cover)


def _grainy(pixels: Pixels, grain: float, noise: np.random.Generator) -> Pixels:
    speckle = grain * noise.standard_normal(pixels.shape[:2], np.float32)
    return cv2.add(pixels, cv2.cvtColor(speckle, cv2.COLOR_GRAY2RGB), dtype=cv2.CV_8U)


def _scene(image: Pixels, ink: Pixels, placements: list[Placement], kept: list[Word]) -> Scene:
    new = label(placements, Evidence(image, ink, None, 0))
    old = arrange(kept, *size_of(image))
    ink[stroke_mask(image, old)] = 255
    lines = reading_order([*new.lines, *old.lines])
    return Scene(image, Detections(tuple(lines), *size_of(image)), ink)
