import pytest

from engine.corpus.normalization import normalize_text
from engine.corpus.rules import fits_classic, fits_modern


@pytest.mark.parametrize(
    ("text", "classic", "modern"),
    [
        ("Where is the goat?", True, True),
        ("Oh no. The goat has the keys.", True, True),
        ("That is bad. The goat has the keys.", False, True),
        ("Yes.", False, True),
        ("Why?", True, True),
        ("Well... maybe later.", False, True),
        ("Go. Now. Run. Please.", False, False),
        ("Mr. Oak met Dr. Elm. They left. Good.", False, True),
        ("word " * 12 + "end?", False, True),
        ("a lot of " * 4 + "salt and pepper to taste.", True, False),
        ("Take <this> one.", False, False),
        ("?!", False, False),
        ("", False, False),
    ],
)
def test_length_rules(text, classic, modern):
    assert (fits_classic(text), fits_modern(text)) == (classic, modern)


@pytest.mark.parametrize(
    ("raw_text", "expected"),
    [
        ("  I <u>told</u>\tyou  so ", "I told you so"),
        ("Salt &amp; pepper &quot;please&quot;", 'Salt & pepper "please"'),
        ("R&D&not more", "R&D&not more"),
        ("It’s “fine”…", 'It\'s "fine"...'),
        ("Wait\x81 , what ?", "Wait, what?"),
        ("You _took_ my *only* hat.", "You took my only hat."),
        ("Café \ud83d time", "Café time"),
    ],
)
def test_normalize_text(raw_text, expected):
    assert normalize_text(raw_text) == expected
