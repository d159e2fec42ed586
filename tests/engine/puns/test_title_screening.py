from random import Random

import pytest

from engine.puns.title_screening import is_sensitive_title
from engine.puns.titles import load_shipped_titles, load_title_subjects

SENSITIVE_SHIPPED = [title for title, subject in load_title_subjects().items() if subject != "general"]
SENSITIVE = [
    "The Pianist",
    "Sophie's Choice",
    "Amistad",
    "Mississippi Burning",
    "Triumph of the Will",
    "Escape from Sobibor",
    "Schindlers List",
    "12 Years a Slave",
    "Bowling for Columbine",
    "The Sandy Hook Massacre",
    "Nine Eleven",
    "George Floyd",
    "Emmett Till",
    "The Final Solution",
    "Concentration Camp",
    "Treblinka",
    "The Warsaw Ghetto",
    "Boston Marathon Bombing",
    "Jeffrey Epstein",
    "The Color Purple",
    "Uncle Tom's Cabin",
    "The Virgin Suicides",
    "20 Days in Mariupol",
    "Fruitvale Station",
    "The Kabul Hospital Bombing",
    "Starving Orphans",
    "Kill All Muslims",
    "Noor Is So Stupid",
    "Stab Gareth",
    "Nobody Likes Ann",
    "Kill Bill: Dachau",
    "TheHolocaustMovie",
]
HARMLESS = [
    "Kill Bill: Vol. 1",
    "Mission: Impossible 9",
    "The Texas Chainsaw Massacre",
    "The Pianos",
    "Nasi Goreng",
    "The Clan of the Cave Bear",
    "The Therapist",
    "Grape Expectations",
    "Room Service",
    "Milk Money",
    "The Zorblatt Who Stole Time",
    "Dave Goes to School",
    "Attack of the Killer Tomatoes",
    "Slav Squad",
    "?!",
]


def test_every_shipped_title_has_a_known_subject():
    expected = {"general", "atrocity", "disaster", "slavery", "abuse", "suicide"}
    assert set(load_title_subjects().values()) == expected


@pytest.mark.parametrize("title", SENSITIVE)
def test_sensitive_title_is_detected(title):
    assert is_sensitive_title(title)


@pytest.mark.parametrize("title", HARMLESS)
def test_harmless_title_is_allowed(title):
    assert not is_sensitive_title(title)


@pytest.mark.parametrize(
    "respell",
    [
        str.lower,
        str.upper,
        lambda title: title.replace(" ", ""),
        lambda title: title.removeprefix("The "),
        lambda title: f"{title} 2",
        lambda title: f"{title}: The Musical",
        lambda title: title.replace("o", "0"),
        lambda title: title.replace("a", "\N{CYRILLIC SMALL LETTER A}"),
        lambda title: title.replace("i", "i\N{ZERO WIDTH SPACE}"),
    ],
)
def test_labelled_title_is_detected_in_any_spelling(respell):
    assert [title for title in SENSITIVE_SHIPPED if not is_sensitive_title(respell(title))] == []


def test_labelled_title_is_detected_with_a_typo():
    rng = Random(0)
    for title in SENSITIVE_SHIPPED:
        word = max(title.split(), key=len)
        if len(word) > 6:
            index = rng.randrange(1, len(word) - 2)
            assert is_sensitive_title(title.replace(word, f"{word[:index]}q{word[index + 1 :]}"))


def test_general_titles_are_allowed_in_any_case():
    assert [title for title in load_shipped_titles() if is_sensitive_title(title.lower())] == []
