"""Finding fonts, learning what each can write, and splitting them for training and scoring."""

import logging
import os
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from random import Random
from typing import Literal

import numpy as np
from fontTools.ttLib import TTFont
from PIL import ImageFont, features

from textloc.errors import MissingRequirementError, OptionError
from textloc.files import StrPath
from textloc.synthesis.scripts import SCRIPTS, Script

FontShare = Literal["all", "train", "held-out"]

_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc", ".woff")
# These map letters to pictures or boxes, or are not meant for running text.
_NOT_TEXT = re.compile(
    r"symbol|dingbat|dings|d050000l|emoji|math|barcode|ornament|initials|keyboard|last ?resort|"
    r"blank|icons|awesome|arrows",
    re.IGNORECASE,
)
_VARIANT = re.compile(r"\b(ui|condensed|narrow|display|sc|\d+)\b")
_PICTORIAL = 5  # A PANOSE family kind.
_HELD_OUT_SHARE = 0.15


@dataclass(frozen=True)
class Face:
    """One font file. Faces of one design, whatever their weight or width, share a `family`."""

    path: Path
    family: str
    appeal: float  # How often it is chosen within its family.
    has_shaping_rules: bool
    coverage: bytes = field(repr=False)  # One bit for each code point.

    def covers(self, text: str) -> bool:
        """Whether the font has a glyph for every character."""
        bits, codes = self.coverage, map(ord, text)
        return all(code >> 3 < len(bits) and bits[code >> 3] & 128 >> (code & 7) for code in codes)

    def serves(self, script: Script) -> bool:
        """Whether the font can write the script properly."""
        needs_rules = script.shaped and script.name not in ("thai", "lao", "hebrew")
        return self.covers(script.sample) and (self.has_shaping_rules or not needs_rules)


class FontShelf:
    """The faces that one script is drawn with."""

    def __init__(self, faces: Sequence[Face], script: Script, share: FontShare = "all") -> None:
        if script.shaped and not features.check("raqm"):
            raise MissingRequirementError(
                f"{script.name} needs text shaping, and Pillow cannot load its Raqm engine. "
                "Install FriBiDi: apt install libfribidi0, or brew install fribidi"
            )
        usable = [face for face in faces if face.serves(script)]
        usable = [face for face in usable if _joins(face.path, script.conjunct)]
        if not usable and script.essentials:
            usable = [face for face in faces if face.covers(script.essentials)]
        if not usable:
            package = "fonts-noto-cjk" if script.name == "cjk" else "fonts-noto-core"
            raise MissingRequirementError(
                f"no font for {script.name}. Install one (apt install {package}), "
                "give a folder that has one, or leave this script out"
            )
        families = _share_of({face.family for face in usable}, share)
        if not families:
            raise MissingRequirementError(
                f"only one font family has {script.name}, so none can be held out. "
                "Install another (see docs/synthesis.md), or leave this script out"
            )
        self.faces = [face for face in usable if face.family in families]
        appeal = dict.fromkeys(families, 0.0)
        for face in self.faces:
            appeal[face.family] += face.appeal
        # A family with many styles is somewhat likelier than one with a single style.
        self._weights = [
            face.appeal / appeal[face.family] ** 0.65 * _relevance(face, script)
            for face in self.faces
        ]

    def choose(self, rng: Random, text: str = "") -> Face:
        """A random face among those that can write `text`."""
        if not text:
            return rng.choices(self.faces, self._weights)[0]
        pairs = zip(self.faces, self._weights, strict=True)
        return rng.choices(self.faces, [weight * face.covers(text) for face, weight in pairs])[0]


def find_faces(sources: Sequence[StrPath] | None = None) -> list[Face]:
    """The text fonts among the given files and folders; by default, the installed ones."""
    roots = [f for f in system_folders() if f.is_dir()] if sources is None else map(Path, sources)
    faces: dict[Path, Face] = {}
    for root in roots:
        if not root.exists():
            raise OptionError(f"{root}: no such font file or folder")
        inside = (path for path in root.rglob("*") if path.suffix.lower() in _SUFFIXES)
        paths = inside if root.is_dir() else [root]
        found = {face.path: face for path in paths if (face := _read_face(path.resolve()))}
        if not found and sources is not None:
            raise OptionError(f"{root}: no readable TrueType or OpenType text font")
        faces |= found
    return sorted(faces.values(), key=lambda face: (face.path.name, face.path))


def system_folders() -> list[Path]:
    """Where Linux, macOS and Windows keep fonts."""
    shared = (
        "/usr/share/fonts",
        "/usr/local/share/fonts",
        "/System/Library/Fonts",
        "/Library/Fonts",
    )
    own = (".fonts", ".local/share/fonts", "Library/Fonts", "AppData/Local/Microsoft/Windows/Fonts")
    windows = Path(os.environ.get("WINDIR", "C:/Windows"), "Fonts")
    return [*map(Path, shared), *(Path.home() / folder for folder in own), windows]


@cache
def _read_face(path: Path) -> Face | None:
    """The file's first face, unless it is damaged or not for text."""
    # fontTools remarks on harmless quirks, which are not the user's to mend.
    logging.getLogger("fontTools.ttLib").setLevel(logging.ERROR)
    try:
        name, style = ImageFont.truetype(path, 48).getname()
        with TTFont(path, fontNumber=0, lazy=True) as font:
            # Stand-in glyph names spare reading the real ones, which takes most of the time.
            font.setGlyphOrder(_glyph_numbers()[: font["maxp"].numGlyphs])
            codes = [code for code, glyph in font.getBestCmap().items() if glyph != "0"]
            traits, has_rules = font["OS/2"], "GSUB" in font or "morx" in font
        bits = np.zeros(max(codes) + 1, dtype=bool)
    except Exception:  # Font parsers report damage by many exception types.
        return None
    if not name or _NOT_TEXT.search(name) or traits.panose.bFamilyType == _PICTORIAL:
        return None
    bits[codes] = True
    family = " ".join(_VARIANT.sub("", name.lower()).split()[:2])
    appeal = _appeal(traits.usWeightClass, (style or "").lower())
    return Face(path, family, appeal, has_rules, np.packbits(bits).tobytes())


@cache
def _glyph_numbers() -> list[str]:
    return [str(number) for number in range(2**16)]


@cache
def _joins(path: Path, conjunct: str) -> bool:
    """Whether the font forms the conjunct, which a zero-width non-joiner would then undo."""
    if not conjunct:
        return True
    font = ImageFont.truetype(path, 48)
    return font.getbbox(conjunct) != font.getbbox(f"{conjunct[:2]}\u200c{conjunct[2:]}")


def _appeal(weight: int, style: str) -> float:
    """Signs are mostly bold and upright."""
    thin = weight < 300 or "thin" in style or "hairline" in style
    by_weight = 0.05 if thin else 0.3 if weight < 400 else 1.0 if weight < 600 else 2.5
    return by_weight * (0.2 if "italic" in style or "oblique" in style else 1.0)


def _relevance(face: Face, script: Script) -> float:
    """Fonts made for other scripts carry Latin letters as an afterthought, mostly the same ones."""
    if script.shaped or script.name == "cjk":
        return 1.0
    made_for = any(s.weight and s.shaped and face.serves(s) for s in SCRIPTS.values())
    return 0.15 if made_for and not face.serves(SCRIPTS["cyrillic"]) else 1.0


def _share_of(families: set[str], share: FontShare) -> set[str]:
    """Families are ranked by a hash of their names, and the first few are held out."""
    ranking = sorted(families, key=lambda family: (zlib.crc32(family.encode()), family))
    count = max(1, round(len(ranking) * _HELD_OUT_SHARE)) if len(ranking) > 1 else 0
    return set({"all": ranking, "train": ranking[count:], "held-out": ranking[:count]}[share])
