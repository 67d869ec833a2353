"""The scripts that scenes can hold, and what each needs from a font."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from string import ascii_letters, ascii_uppercase, digits

from textloc.synthesis import more_spelling as more
from textloc.synthesis import spelling


@dataclass(frozen=True)
class Script:
    """A writing system. A font serves it if it has every character of `sample`."""

    name: str
    weight: float  # By default; with none, it is used only when asked for.
    invent: Callable[[Random], str]
    sample: str
    conjunct: str = ""  # Two consonants and a virama, which every sound font joins.
    shaped: bool = True  # Its letters change form and place with their neighbours.
    spaced: bool = True
    right_to_left: bool = False
    essentials: str = ""  # Will do if no font has the sample: plate fonts have no small letters.


_ASCII = ascii_letters + digits
SCRIPTS = {
    script.name: script
    for script in (
        Script("latin", 28, spelling.latin, _ASCII, shaped=False, essentials=ascii_uppercase),
        Script("digits", 7, spelling.number, _ASCII, shaped=False, essentials=digits),
        Script("kannada", 9, spelling.kannada, "ಅಕರದನಳಿುಾೆ್ಂ", "ಪ್ರ"),
        Script("telugu", 9, spelling.telugu, "అకరదనళిుాె్ం", "ప్ర"),
        Script("tamil", 8.5, spelling.tamil, "அகரதனளிுாெ்"),
        Script("malayalam", 8.5, spelling.malayalam, "അകരദനളിുാെ്ം", "പ്ര"),
        Script("devanagari", 7, spelling.devanagari, "अकरदनलिुाे्ं", "त्र"),
        Script("bengali", 5, spelling.bengali, "অকরদনলিুাে্ং", "প্র"),
        Script("arabic", 4, spelling.arabic, "المنربتعدسيوة", right_to_left=True),
        Script("cyrillic", 3, spelling.cyrillic, "оаеинтжяыДЖЯ", shaped=False),
        Script("thai", 3, spelling.thai, "นรกมสาเัี่้", spaced=False),
        Script("cjk", 8, spelling.cjk, "中大人行公店", shaped=False, spaced=False),
        Script("greek", 0, more.greek, "αεοιντςάίΑΔΣ", shaped=False),
        Script("armenian", 0, more.armenian, "աենրիկԱՄ", shaped=False),
        Script("georgian", 0, more.georgian, "აიესრმლ", shaped=False),
        Script("ethiopic", 0, more.ethiopic, "ተንመርየልበአ", shaped=False),
        Script("hebrew", 0, more.hebrew, "אבהוילמרשתם", right_to_left=True),
        Script("gujarati", 0, more.gujarati, "અકરદનલિુાે્ં", "ત્ર"),
        Script("gurmukhi", 0, more.gurmukhi, "ਅਕਰਦਨਲਿੁਾੇ੍ੰ"),
        Script("odia", 0, more.odia, "ଅକରଦନଲିୁାେ୍ଂ", "ପ୍ର"),
        Script("sinhala", 0, more.sinhala, "අකරදනලිුාේ"),
        Script("burmese", 0, more.burmese, "ကမတသရာို်ြေ", spaced=False),
        Script("khmer", 0, more.khmer, "កនរមបាិុេ្", spaced=False),
        Script("lao", 0, more.lao, "ນກສມລາເັີ່້", spaced=False),
        Script("tibetan", 0, more.tibetan, "དགབམསིོུྐ་", spaced=False),
    )
}
_CJK_NAMES = ("hiragana", "katakana", "katakana-hiragana", "hangul", "ideographic")
_UNICODE_NAMES = dict.fromkeys(_CJK_NAMES, "cjk") | {"myanmar": "burmese", "oriya": "odia"}
_VIRAMA = 9  # Its canonical combining class.


def script_of(word: str) -> str | None:
    """The script of a word's letters, "digits" if it has none, or None if it is not in SCRIPTS."""
    names = [unicodedata.name(c, "?").split()[0].lower() for c in word if c.isalnum()]
    known = [_UNICODE_NAMES.get(name, name) for name in names]
    # A Latin letter inside a word of another script does not make it Latin.
    if other := next((name for name in known if name in SCRIPTS and name != "latin"), None):
        return other
    if "latin" in known:
        return "latin"
    return None if any(c.isalpha() for c in word) else "digits"


def clusters(word: str) -> list[str]:
    """The pieces that can be set apart: each letter or conjunct with its marks."""
    pieces: list[str] = []
    for c in word:
        attaches = unicodedata.category(c) in ("Mn", "Mc", "Me", "Cf") or c in "ำຳ"
        last = pieces[-1][-1] if pieces else ""
        # Tamil shows its virama as a dot, and does not join across it.
        if last and (attaches or (unicodedata.combining(last) == _VIRAMA and last != "்")):
            pieces[-1] += c
        else:
            pieces.append(c)
    return pieces
