import pytest

from engine.puns.foods import load_shipped_foods
from engine.puns.pronunciation import is_vowel, load_dictionary, pronounce, transcribe_ipa
from engine.puns.search.phonetics import PHONE_IDS


@pytest.mark.parametrize(
    ("text", "phones"),
    [
        ("gnocchi", "N Y OW1 K IY0"),
        ("pho", "F AH1"),
        ("quinoa", "K IY1 N W AA2"),
        ("Gruyère", "G R UW0 Y EH1 R"),
        ("tzatziki", "T S AA0 T S IY1 K IY0"),
        ("thyme", "T AY1 M"),
        ("Dr. No", "D AA1 K T ER0 N OW1"),
        ("Rocky III", "R AA1 K IY0 TH R IY1"),
        ("gnocchi’s", "N Y OW1 K IY0 Z"),
        ("12", "T W EH1 L V"),
        ("千と千尋 🍕", ""),
    ],
)
def test_known_pronunciations(text, phones):
    assert pronounce(text) == tuple(phones.split())


def test_unknown_word_uses_espeak():
    assert "blorfing" not in load_dictionary()
    assert pronounce("Blorfing") == ("B", "L", "AO1", "R", "F", "IH0", "NG")


def test_ipa_includes_overrides():
    assert "".join(transcribe_ipa("gnocchi")) == "njˈoʊkiː"


def test_dictionary_and_foods_use_known_phones():
    assert {
        phone for entry in load_dictionary().values() for phone in entry.partition("#")[0].split()
    } <= set(PHONE_IDS)
    for food in load_shipped_foods():
        phones = pronounce(food.name)
        assert set(phones) <= set(PHONE_IDS), food
        assert any(map(is_vowel, phones)), food
