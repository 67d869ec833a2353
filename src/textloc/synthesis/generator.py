"""The scene generator: background, blocks of text and clutter, camera, labels."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray

from textloc.detections import Detections
from textloc.errors import OptionError
from textloc.files import StrPath
from textloc.images import Pixels
from textloc.photos import find_photos
from textloc.synthesis import camera, clutter, repertoire
from textloc.synthesis.backgrounds import Photos, generated, paper
from textloc.synthesis.blocks import Block, Brief
from textloc.synthesis.chance import Choice, checked_weights, log_uniform, stream, weighted
from textloc.synthesis.fonts import FontShare
from textloc.synthesis.labelling import Evidence, label
from textloc.synthesis.lettering import Lettering
from textloc.synthesis.painting import paint
from textloc.synthesis.placement import Placement, Size, Viewpoint, place
from textloc.synthesis.repertoire import LAYOUTS, Layout
from textloc.synthesis.surfaces import Surfaces
from textloc.synthesis.textures import Textures
from textloc.synthesis.type_case import TypeCase, as_paths

MIN_SIDE, MAX_SIDE = 32, 4096
_SMALLEST = 7  # The least text height asked for, in pixels.
_PAGE_SHARE, _TEXT_FREE_SHARE = 0.07, 0.08
_FULL = 0.55  # Once boards cover this share of a scene, another seldom finds room.


@dataclass(frozen=True, eq=False)
class Scene:
    """A picture, `(height, width, 3)` uint8 RGB, with the truth about its text."""

    image: Pixels = field(repr=False)
    truth: Detections
    coverage: Pixels = field(repr=False)  # How much of each pixel is letter, from 0 to 255.

    @cached_property
    def mask(self) -> NDArray[np.bool_]:
        """The pixels of the letters, without their outlines and shadows."""
        # Under a half, so that strokes thinner than a pixel do not fall apart.
        return self.coverage > 100


class SceneGenerator:
    """Makes labelled scenes of `size` (width, height). Each depends only on seed and index.

    `scripts` are names from `SCRIPTS`, or weights by name; by default, those of `words` or else
    the usual twelve. `layouts` are chosen from `LAYOUTS` in the same way; the default is a mix.
    `fonts` are files or folders, in place of the installed fonts; `font_share` picks the families
    for training, or those held out from it. `words` is a list or a text file; a script with none in
    it gets invented words. `backgrounds` are text-free photos or folders, used for `photo_share` of
    the scenes. Scenes are made fastest in order of index.
    """

    def __init__(
        self,
        size: Size = (256, 256),
        *,
        scripts: Choice | None = None,
        layouts: Choice | None = None,
        fonts: StrPath | Sequence[StrPath] | None = None,
        font_share: FontShare = "all",
        words: StrPath | Iterable[str] | None = None,
        backgrounds: StrPath | Sequence[StrPath] | None = None,
        photo_share: float = 0.7,
        seed: int = 0,
    ) -> None:
        if np.shape(size) != (2,):
            raise OptionError(f"a scene's size must be its width and height, not {size!r}")
        if not all(MIN_SIDE <= side <= MAX_SIDE for side in size):
            raise OptionError(
                f"a scene's sides must be {MIN_SIDE} to {MAX_SIDE} pixels, not {size}"
            )
        if not 0 <= photo_share <= 1:
            raise OptionError(f"the share of photos must be from 0 to 1, not {photo_share}")
        self.size, self.seed = (int(size[0]), int(size[1])), seed
        self._street, self._page = repertoire.STREET, repertoire.PAGE
        if layouts is not None:
            chosen = checked_weights(layouts, LAYOUTS, "layout")
            self._street = self._page = {LAYOUTS[name]: weight for name, weight in chosen.items()}
        self.backgrounds = find_photos(as_paths(backgrounds) or [])
        self._photos = Photos(self.backgrounds, self.size)
        self._photo_share = photo_share if self.backgrounds else 0.0
        self._textures = Textures(self.size)
        self._span = math.sqrt(self.size[0] * self.size[1]) / 256  # 1 for a training crop.
        stock = round(20 * min(max(self._span, 1), 3) ** 2)
        self._type_case = TypeCase(scripts, fonts, font_share, words, seed=seed, stock=stock)
        self.scripts, self.fonts = self._type_case.scripts, self._type_case.fonts

    def scene(self, index: int) -> Scene:
        """The scene with this number."""
        rng = stream(self.seed, "scene", index)
        luck = rng.random()
        if on_page := luck >= max(self._photo_share, 1 - _PAGE_SHARE):
            image = paper(rng, self.size)
        elif luck < self._photo_share:
            image = self._photos.cut(rng, index)
        else:
            image = generated(rng, self.size, self._textures)
        ink = np.zeros(image.shape[:2], np.uint8)
        surfaces = Surfaces(image)
        placements = self._arrange(rng, index, surfaces, on_page)
        paint(image, ink, placements, rng, self._textures, (1, 1, 1) if on_page else surfaces.light)
        obstacles = camera.obstruct(image, rng) if not on_page and rng.random() < 0.1 else None
        smallest = min((p.block.text_height for p in placements if p.block.rows), default=16)
        blur = 0.0
        if not on_page or rng.random() < 0.6:  # The rest are as clean as a screenshot.
            image, blur = camera.photograph(image, rng, self._textures, smallest)
        truth = label(placements, Evidence(image, ink, obstacles, blur))
        return Scene(image, truth, ink if obstacles is None else cv2.subtract(ink, obstacles))

    def _arrange(
        self, rng: Random, index: int, surfaces: Surfaces, on_page: bool
    ) -> list[Placement]:
        """Blocks that do not overlap: text from the largest down, then clutter."""
        text_free = not on_page and rng.random() < _TEXT_FREE_SHARE
        texts = (
            0 if text_free else round(rng.choice((1, 2, 2, 3, 3, 4)) * max(self._span, 1) ** 0.8)
        )
        others = round(rng.choice((1, 2, 3) if text_free else (0, 0, 0, 1, 1)) * self._span**0.8)
        heights = sorted((self._text_height(rng) for _ in range(texts)), reverse=True)
        plan = [(self._page if on_page else self._street, height) for height in heights]
        plan += [
            (repertoire.CLUTTER, log_uniform(rng, 9, 50)) for _ in range(0 if on_page else others)
        ]
        view = Viewpoint.of_page(rng) if on_page else Viewpoint.of(surfaces, rng)
        placements: list[Placement] = []
        room = _FULL * self.size[0] * self.size[1]
        for choices, height in plan:
            block = self._block(rng, index, weighted(rng, choices), height, bool(placements))
            if on_page:
                block.board_chance, block.level = 0.0, True
            if placement := place(block, rng, self.size, view, surfaces, placements):
                placements.append(placement)
                if (room := room - cv2.contourArea(placement.outline)) < 0:
                    break
        return placements

    def _block(
        self, rng: Random, index: int, layout: Layout, height: float, crowded: bool
    ) -> Block:
        """A block that is not much larger than the scene, made smaller if its words are long."""
        if layout in repertoire.SMALL_PRINT and height > 34:
            height = log_uniform(rng, 12, 34)
        while True:
            block = layout(self._brief(rng, index, height, crowded))
            excess = max(block.width / self.size[0], block.height / self.size[1])
            if excess < 1.6 or height <= _SMALLEST:
                break
            height = max(height / excess, _SMALLEST)
        if layout in repertoire.SIGNBOARDS and rng.random() < 0.13:
            clutter.add_icon(block, rng)
        return block

    def _text_height(self, rng: Random) -> float:
        tallest = min(130 * max(self._span, 1) ** 0.7, 0.6 * min(self.size))
        if rng.random() < 0.5:
            return log_uniform(rng, 13, min(48 * max(self._span, 1) ** 0.3, tallest))
        return log_uniform(rng, _SMALLEST, tallest)

    def _brief(self, rng: Random, index: int, height: float, crowded: bool) -> Brief:
        def lettering() -> Lettering:
            return self._type_case.lettering(rng, index)

        def numerals() -> Lettering:
            script = "digits" if "digits" in self.scripts else None
            return self._type_case.lettering(rng, index, script)

        width = min(self.size[0] * rng.uniform(0.5, 0.85 if crowded else 1.05), 30 * height)
        depth = self.size[1] * (0.4 if crowded else 0.7)
        return Brief(rng, height, width, depth, lettering, numerals)
