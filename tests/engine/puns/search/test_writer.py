from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from config.settings import Settings
from engine.puns.pronunciation import fold_text, pronounce
from engine.puns.safety import is_insulting
from engine.puns.search.letter_alignment import align_letters
from engine.puns.search.writer import MIN_FIRST_SCORE, SearchWriter
from engine.puns.titles import load_shipped_titles


@pytest.fixture(scope="module")
def writer(tmp_path_factory):
    return SearchWriter(Settings(home=tmp_path_factory.mktemp("home")))


@pytest.mark.parametrize(
    ("title", "food", "pun"),
    [
        ("Planet of the Apes", "grape", "Planet of the Grapes"),
        ("The Godfather", "cod", "The Codfather"),
        ("The Terminator", "tater", "The Termi-tater"),
        ("The Exorcist", "egg", "The Eggs-orcist"),
        ("To Kill a Mockingbird", "tequila", "Tequila Mockingbird"),
        ("The Lord of the Rings", "onion ring", "The Lord of the Onion Rings"),
        ("Charlie's Angels", "barley", "Barley's Angels"),
        ("A League of Their Own", "egg", "An Egg of Their Own"),
        ("Hello, Dolly!", "jello", "Jello, Dolly!"),
        ("Dr. Strangelove", "dr pepper", "Dr Pepper Strangelove"),
        ("Friday the 13th", "fried egg", "Fried Egg the 13th"),
        ("JURASSIC PARK", "pork", "JURASSIC PORK"),
        ("jurassic park", "pork", "jurassic pork"),
        ("A walk in the park", "pork", "A walk in the pork"),
    ],
)
def test_pun_preserves_number_case_and_punctuation(writer, title, food, pun):
    assert next(writer.write_puns(title, food, min_score=0)).text == pun


@pytest.mark.parametrize(
    ("word", "pieces"),
    [("knight", "kn igh t"), ("phantom", "ph a n t o m"), ("butter", "b u tt er"), ("taken", "t a k e n")],
)
def test_letters_align_with_phones(word, pieces):
    offsets = align_letters(word, pronounce(word))
    assert (
        " ".join(word[start:end] for start, end in zip(offsets, [*offsets[1:], None], strict=True)) == pieces
    )


def test_two_high_scoring_substitutions_are_combined(writer):
    best = next(writer.write_puns("Indiana Jones and the Sword in the Time of the Apes"))
    new_words = set(best.text.split()) - set(best.title.split())
    assert len(new_words) == 2


def test_top_ten_has_no_near_duplicates(writer):
    puns = list(islice(writer.write_puns("Jurassic Park", min_score=0), 10))
    assert len({pun.food for pun in puns}) == 10
    assert sum("pork" in pun.food for pun in puns) == 1
    assert [pun.score for pun in puns] == sorted((pun.score for pun in puns), reverse=True)


def test_food_already_in_title_gives_no_pun(writer):
    assert list(writer.write_puns("Beetlejuice", "juice", min_score=0)) == []


def test_most_shipped_titles_get_a_safe_pun(writer):
    titles = load_shipped_titles()[::12]
    best = [pun for title in titles for pun in islice(writer.write_puns(title), 1)]
    assert len(best) > 0.85 * len(titles)
    assert all(pun.score >= MIN_FIRST_SCORE and not is_insulting(pun.title, pun.text) for pun in best)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.text(max_size=40) | st.text("aeiouxscthkngyl' -.1ßéİ½", max_size=30))
def test_every_pun_changes_title_and_contains_food(writer, title):
    for pun in islice(writer.write_puns(title, min_score=0), 3):
        assert fold_text(pun.text) != fold_text(title)
        assert fold_text(pun.food)[:3] in fold_text(pun.text) or pun.food == "goose"
