import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.puns.foods import Food
from engine.puns.master.grammar import inflect_food, tag_content_words
from engine.puns.master.tokens import detokenize, find_replacements, tokenize


@pytest.mark.parametrize(
    "title, pun",
    [
        ("The Silence of the Lambs", "The Silence of the Clams"),
        ("Schindler’s List", "Schnitzel’s List"),
        ("Spider-Man: No Way Home", "Cider-Man: No Whey Home"),
        ("A Beautiful Mind", "An Apple Mind"),
        ("An American Tail", "A Macaron Tail"),
        ("E.T. the Extra-Terrestrial", "E.T. the Feta-Terrestrial"),
        ("The Human Centipede", "The Human Polenta-pede"),
        ("Spider-Man 2", "Spider-Ham 2"),
        ("Mad Max", "Mad Big Macs"),
        ("Monsters, Inc.", "Lobsters, Inc."),
        ("black swan", "black flan"),
        ("BLACK SWAN", "BLACK FLAN"),
    ],
)
def test_detokenize_uses_title_formatting(title, pun):
    assert detokenize(title, tokenize(pun)) == pun


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("anANs' ’-:.é2", max_size=20))
def test_tokenization_round_trips(title):
    assert detokenize(title, tokenize(title)) == title.strip()


@pytest.mark.parametrize(
    "title, pun, expected",
    [
        ("Black Swan", "Snack Flan", [("black", "snack"), ("swan", "flan")]),
        ("Mad Max", "Mad Big Macs", [("max", "big macs")]),
        ("A Quiet Place", "An Olive Place!", [("quiet", "olive")]),
        ("Black Swan", "black swan", []),
    ],
)
def test_find_replacements(title, pun, expected):
    assert find_replacements(tokenize(title), tokenize(pun)) == expected


def test_only_nouns_adjectives_and_verbs_are_tagged():
    title = tokenize("Never Saving the Beautiful Lambs of Gump's 2 Avengers")
    tags = {title[index]: tag for index, tag in tag_content_words(title).items()}
    assert tags == {"saving": "VBG", "beautiful": "JJ", "lambs": "NNS", "gump": "NN", "avengers": "NNS"}


@pytest.mark.parametrize(
    "food, tag, form",
    [
        (Food("tomato", 4, "tomatoes"), "NNS", "tomatoes"),
        (Food("rice", 4), "NNS", "rice"),
        (Food("pickle", 4, "pickles"), "VBG", "pickling"),
        (Food("black cherry", 4, "black cherries"), "VBD", "black cherried"),
        (Food("ham", 4, "hams"), "JJ", "ham"),
    ],
)
def test_food_is_inflected_for_tag(food, tag, form):
    assert inflect_food(food, tag) == form
