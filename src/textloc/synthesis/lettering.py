"""Shaping words into bitmaps. This is the slow step, so nearby scenes share its results."""

import math
import statistics
from collections.abc import Sequence
from functools import cached_property
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageFont

from textloc.errors import OptionError
from textloc.images import Pixels, halved
from textloc.synthesis.fonts import FontShelf
from textloc.synthesis.scripts import Script, clusters

# Text is kept at the first of these sizes that needs little enlarging, in pixels to the em.
_MASTER_EMS = _HALF_EM, _USUAL_EM, _HUGE_EM = 55, 110, 300
_CASES = (str.upper,) * 9 + (str.capitalize,) * 6 + (str,) * 5


class Sprite(NamedTuple):
    """Shaped text, cut tight to its ink. Lengths are in ems; `ascent` is above the baseline."""

    ink: Pixels
    width: float
    height: float
    ascent: float


class Lettering:
    """One font with a small stock of words, each shaped when first used."""

    def __init__(
        self, rng: Random, script: Script, shelf: FontShelf, listed: Sequence[str], stock: int
    ) -> None:
        self.script, self.invented = script, not listed
        self.runs_on = self.invented and not script.spaced  # A user's words stay as they are.
        if listed:
            words = rng.choices(listed, k=stock)
            self.face = shelf.choose(rng, words[0])
        else:
            self.face = shelf.choose(rng)
            case = rng.choice(_CASES) if self.face.covers(script.sample) else str.upper
            if not self.face.covers(case(script.sample)) and self.face.covers(script.sample):
                case = str  # Few Georgian fonts have capitals.
            words = [_punctuate(rng, case(script.invent(rng)), script) for _ in range(stock)]
        spare = (script.essentials or script.sample)[0]
        self.words = [word for word in words if self.face.covers(word)] or [spare]
        # Few Indic fonts come in the heavy weights that sign painters use.
        self._embolden = rng.random() < (0.4 if script.shaped else 0.15)
        self._fonts: dict[int, ImageFont.FreeTypeFont] = {}
        self._sprites: dict[tuple[str, int], Sprite] = {}

    @cached_property
    def ink_height(self) -> float:
        """The height of a usual word, in ems. Fonts fill their em very differently."""
        heights = [self.sprite(word, _USUAL_EM).height for word in self.words[:3]]
        return max(statistics.fmean(heights), 0.55)

    @cached_property
    def space(self) -> float:
        """The width of the font's own space, in ems."""
        return min(self._font(_USUAL_EM).getlength(" ") / _USUAL_EM, 0.7)

    def word(self, rng: Random, longest: float = math.inf, avoid: str = "") -> str:
        """A random word of the stock: if a few tries allow, short enough and not `avoid`."""
        tried = []
        for _ in range(4):
            word = self.words[int(rng.random() * len(self.words))]
            if len(word) <= longest and word != avoid:
                return word
            tried.append(word)
        return min(tried, key=len)

    def short_word(self, rng: Random) -> str:
        """A lone character; from the user's own list, a short word."""
        if self.invented:
            piece = rng.choice(clusters(self.word(rng)))
            if piece[0].isalnum():
                return self.capitals(piece)
        return min(rng.choices(self.words, k=6), key=len)

    def capitals(self, text: str) -> str:
        """`text` in upper case, if the font has the letters and the word is not the user's."""
        return text.upper() if self.invented and self.face.covers(text.upper()) else text

    def sprite(self, text: str, em: float) -> Sprite:
        """`text` shaped with enough detail to be shown at `em` pixels."""
        master = next((size for size in _MASTER_EMS if em <= 1.4 * size), _HUGE_EM)
        if (text, master) not in self._sprites:
            if master == _HALF_EM:  # Small text is no quicker to shape.
                usual = self.sprite(text, _USUAL_EM)
                self._sprites[text, master] = usual._replace(ink=halved(usual.ink))
            else:
                self._sprites[text, master] = self._shape(text, master)
        return self._sprites[text, master]

    def _font(self, em: int) -> ImageFont.FreeTypeFont:
        if em not in self._fonts:
            self._fonts[em] = ImageFont.truetype(self.face.path, em)
        return self._fonts[em]

    def _shape(self, text: str, em: int) -> Sprite:
        try:
            bitmap, (_, top) = self._font(em).getmask2(text, "L", anchor="ls")
        except OSError as error:
            raise OptionError(f"{self.face.path}: this font is damaged ({error})") from error
        picture = Image.new("L", bitmap.size)
        picture.im = bitmap
        ink = np.asarray(picture)
        if not ink.any():
            return Sprite(np.zeros((1, 1), np.uint8), 0.3, 0.3, 0.3)
        if self._embolden:
            spread = round(em / 44)
            ink = cv2.copyMakeBorder(ink, *[spread] * 4, cv2.BORDER_CONSTANT)
            ink, top = cv2.dilate(ink, np.ones((spread + 1,) * 2, np.uint8)), top - spread
        # The faint fringe that smoothing leaves would make the box up to a pixel too large.
        x, y, width, height = cv2.boundingRect((ink > ink.max() // 4).view(np.uint8))
        ink = ink[y : y + height, x : x + width].copy()
        return Sprite(ink, width / em, height / em, -(top + y) / em)


def _punctuate(rng: Random, word: str, script: Script) -> str:
    if not script.spaced or script.right_to_left or len(word) < 3 or rng.random() > 0.07:
        return word
    return rng.choice(("{},", "{}.", "{}.", "{}:", "{}!", "({})")).format(word)
