"""Words in the scripts that scenes cannot hold, which the compass must never turn over."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from random import Random

import cv2
import numpy as np
from fontTools.unicodedata import script
from PIL import Image, ImageDraw, ImageFont

from textloc.detections import Word
from textloc.geometry import box_polygon
from textloc.images import Pixels
from textloc.synthesis.fonts import Face

# The other scripts in daily use, by their ISO 15924 codes.
_LIVING = (
    "Adlm Bali Bamu Batk Bopo Cakm Cans Cham Cher Java Kali Lana Lepc Limb Lisu Mand Mong Mtei "
    "Newa Nkoo Olck Osge Plrd Rohg Saur Sund Sylo Syrc Tale Talu Tavt Tfng Thaa Vaii Wcho Yiii"
)
_FEWEST_LETTERS, _MARGIN = 20, 12


def strange_words(faces: Sequence[Face], count: int, seed: int) -> Iterator[tuple[Pixels, Word]]:
    """Upright runs of random letters, each in a small, soft and noisy picture."""
    random, noise = Random(seed), np.random.default_rng(seed)
    by_script = list(_alphabets(faces).values())
    for _ in range(count if by_script else 0):
        face, letters = random.choice(random.choice(by_script))
        font = ImageFont.truetype(face.path, random.randint(14, 40))
        text = "".join(random.choices(letters, k=random.randint(3, 8)))
        bold = random.choice((0, 0, font.size / 40))
        x0, y0, x1, y1 = font.getbbox(text, stroke_width=bold)
        right, bottom = int(x1 - x0) + _MARGIN, int(y1 - y0) + _MARGIN
        picture = Image.new("RGB", (right + _MARGIN, bottom + _MARGIN), "grey")
        place = (_MARGIN - x0, _MARGIN - y0)
        ImageDraw.Draw(picture).text(place, text, "black", font, stroke_width=bold)
        soft = cv2.GaussianBlur(np.asarray(picture), (0, 0), random.uniform(0.1, 1.2))
        pixels = noise.normal(soft, random.uniform(0, 10)).clip(0, 255).astype(np.uint8)
        yield pixels, Word(box_polygon((_MARGIN, _MARGIN, right, bottom)))


def _alphabets(faces: Sequence[Face]) -> dict[str, list[tuple[Face, list[str]]]]:
    """By script, each face that writes it, and the letters that it has."""
    alphabets: dict[str, list[tuple[Face, list[str]]]] = {}
    for face in faces:
        codes = np.flatnonzero(np.unpackbits(np.frombuffer(face.coverage, np.uint8)))
        letters = filter(str.isalpha, map(chr, codes.tolist()))
        for name, run in groupby(sorted(letters, key=script), script):
            if name in _LIVING.split() and len(own := list(run)) >= _FEWEST_LETTERS:
                alphabets.setdefault(name, []).append((face, own))
    return alphabets
