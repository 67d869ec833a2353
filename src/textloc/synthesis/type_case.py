"""The scripts, fonts and words that a run of scenes is written in."""

from collections.abc import Iterable, Sequence
from os import PathLike
from random import Random
from typing import get_args

from textloc.errors import MissingRequirementError, OptionError
from textloc.files import StrPath
from textloc.synthesis.chance import Choice, checked_weights, stream, weighted
from textloc.synthesis.fonts import FontShare, FontShelf, find_faces
from textloc.synthesis.lettering import Lettering
from textloc.synthesis.scripts import SCRIPTS
from textloc.synthesis.vocabulary import words_by_script

# Each script has an endless series of letterings. A scene picks from a window on that series,
# which slides with its index: neighbours share shaped words, and yet no scene depends on another.
_LETTERINGS_IN_WINDOW = 96
_SCENES_PER_LETTERING = 60


class TypeCase:
    """Hands out letterings, each with a `stock` of words. `SceneGenerator` has the options."""

    def __init__(
        self,
        scripts: Choice | None,
        fonts: StrPath | Sequence[StrPath] | None,
        font_share: FontShare,
        words: StrPath | Iterable[str] | None,
        *,
        seed: int,
        stock: int,
    ) -> None:
        if font_share not in get_args(FontShare):
            raise OptionError(f"font_share must be all, train or held-out, not '{font_share}'")
        self._seed, self._stock = seed, stock
        self._words = {} if words is None else words_by_script(words)
        if scripts is None:
            counts = {name: len(listed) for name, listed in self._words.items()}
            scripts = counts or {name: script.weight for name, script in SCRIPTS.items()}
        weights = checked_weights(scripts, SCRIPTS, "script")
        self.scripts = {name: weight / sum(weights.values()) for name, weight in weights.items()}
        faces = find_faces(as_paths(fonts))
        self.fonts = {name: FontShelf(faces, SCRIPTS[name], font_share) for name in self.scripts}
        self._check_words()
        self._letterings: dict[tuple[str, int], Lettering] = {}

    def lettering(self, rng: Random, index: int, script: str | None = None) -> Lettering:
        """One for the scene with that index, in `script` or else in one drawn by weight."""
        script = script or weighted(rng, self.scripts)
        position = index / _SCENES_PER_LETTERING + rng.random() * _LETTERINGS_IN_WINDOW
        key = script, int(position * max(self.scripts[script], 0.02))
        lettering = self._letterings.pop(key, None) or Lettering(
            stream(self._seed, *key),
            SCRIPTS[script],
            self.fonts[script],
            self._words.get(script, ()),
            self._stock,
        )
        self._letterings[key] = lettering  # The most recently used come last.
        if len(self._letterings) > 1.5 * _LETTERINGS_IN_WINDOW:
            del self._letterings[next(iter(self._letterings))]
        return lettering

    def _check_words(self) -> None:
        for script, shelf in self.fonts.items():
            for word in dict.fromkeys(self._words.get(script, ())):
                if not any(face.covers(word) for face in shelf.faces):
                    raise MissingRequirementError(
                        f"no {script} font has every character of '{word}'. "
                        "Install or give a font that does, or take the word out"
                    )


def as_paths(given: StrPath | Sequence[StrPath] | None) -> Sequence[StrPath] | None:
    """One path as a list of one."""
    return [given] if isinstance(given, str | PathLike) else given
