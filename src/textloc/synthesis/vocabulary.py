"""Where the words come from: the user's lists, or invention."""

import unicodedata
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from textloc.errors import OptionError
from textloc.files import StrPath
from textloc.synthesis.scripts import SCRIPTS, script_of

MAX_WORD_LENGTH = 200


def read_words(path: StrPath) -> list[str]:
    """The words of a UTF-8 text file, however they are spaced."""
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise OptionError(f"{path}: cannot read: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise OptionError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    if "\0" in text:
        raise OptionError(f"{path}: not UTF-8 text; save it as UTF-8")
    if not (words := text.split()):
        raise OptionError(f"{path}: no words in this file")
    return words


def words_by_script(words: StrPath | Iterable[str]) -> dict[str, list[str]]:
    """The words of a file or list, by script. Phrases are split, and bare punctuation left out."""
    phrases = read_words(words) if isinstance(words, str | PathLike) else words
    grouped: dict[str, list[str]] = {}
    for word in unicodedata.normalize("NFC", " ".join(phrases)).split():
        if len(word) > MAX_WORD_LENGTH:
            raise OptionError(f"the word '{word[:20]}...' has over {MAX_WORD_LENGTH} characters")
        if (script := script_of(word)) is None:
            raise OptionError(f"the word '{word}' is in none of the scripts: {', '.join(SCRIPTS)}")
        if any(c.isalnum() for c in word):
            grouped.setdefault(script, []).append(word)
    if not grouped:
        raise OptionError("the word list has no words")
    return grouped
