import unicodedata
from itertools import pairwise
from random import Random

import pytest
from hypothesis import given, strategies

from textloc.synthesis.scripts import SCRIPTS, clusters, script_of


@pytest.mark.parametrize(
    "name", ["kannada", "telugu", "tamil", "malayalam", "devanagari", "bengali", "gujarati", "odia"]
)
def test_invented_indic_words_are_well_formed(name):
    rng = Random(0)
    words = [SCRIPTS[name].invent(rng) for _ in range(1000)]
    names = [["START", *map(unicodedata.name, word)] for word in words]
    for before, sign in (pair for word in names for pair in pairwise(word)):
        if "VOWEL SIGN" in sign or "VIRAMA" in sign:
            # Only a consonant takes these. Its name ends in its inherent vowel: KA, not A or AA.
            letter = before.split()[-1]
            assert letter == "NUKTA" or (
                (letter.endswith("A") and letter[0] not in "AV") or letter == "VA"
            )
    assert 0.2 < sum("VIRAMA" in " ".join(word) for word in names) / len(words) < 0.7
    assert len(set(words)) > 700


@pytest.mark.parametrize(
    ("word", "pieces"),
    [
        ("ಲಕ್ಷ್ಮಿ", ["ಲ", "ಕ್ಷ್ಮಿ"]),
        ("பக்கம்", ["ப", "க்", "க", "ம்"]),
        ("น้ำตา", ["น้ำ", "ต", "า"]),
        ("Cafe\u0301", ["C", "a", "f", "e\u0301"]),
    ],
)
def test_clusters_keep_marks_and_conjuncts_together(word, pieces):
    assert clusters(word) == pieces


@given(strategies.text())
def test_clusters_lose_nothing(text):
    assert "".join(clusters(text)) == text


@pytest.mark.parametrize(
    ("word", "script"),
    [
        *[("B12", "latin"), ("12:30", "digits"), ("೧೨", "kannada"), ("T恤", "cjk")],
        *[("コーヒー", "cjk"), ("서울", "cjk"), ("مطعم", "arabic"), ("ދިވެހި", None)],
        *[("λόγος", "greek"), ("שלום", "hebrew"), ("မြန်မာ", "burmese"), ("ଓଡ଼ିଆ", "odia")],
    ],
)
def test_the_script_of_a_word(word, script):
    assert script_of(word) == script
