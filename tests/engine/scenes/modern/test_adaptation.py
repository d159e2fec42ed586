import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.corpus.dialogue import Dialogue
from engine.scenes.modern import english
from engine.scenes.modern.adaptation import adapt_line, fill_placeholder, replace_noun
from engine.scenes.modern.segments import Segmenter
from engine.scenes.modern.state import SceneState, normalize_line


def create_state(*lines):
    return SceneState([normalize_line(line) for line in lines], opening_length=min(len(lines), 2))


@pytest.mark.parametrize(
    ("raw_text", "expected"),
    [
        ("who put a horse in the elevator 🐴", "Who put a horse in the elevator?"),
        ("doctor my cat pays rent", "Doctor, my cat pays rent."),
        ("im sure i dont know <@123>", "I'm sure I don't know."),
        ("STOP THE BUS!", "Stop the bus!"),
        ("🎉", "..."),
    ],
)
def test_raw_lines_are_normalized(raw_text, expected):
    assert normalize_line(raw_text) == expected


def test_state_tracks_vocatives_entities_and_owners():
    state = create_state("Doctor, my cat is on a pogo stick.", "Does your wife know?")
    assert state.vocatives == {1: "Doctor"}
    assert {entity.compound: entity.owner for entity in state.entities.values()} == {
        "cat": 0,
        "pogo stick": None,
        "wife": 0,
    }
    assert state.genders == {"he", "she"}  # The cat could be either.


@pytest.mark.parametrize(
    ("lines", "line", "expected"),
    [
        (["I waited two years.", "That long?"], "Ten years.", True),
        (["I waited two years.", "That long?"], "Six weeks.", True),
        (["I waited two years.", "That long?"], "Two years, yes.", False),
        (["I'm not hungry.", "Eat."], "I am hungry.", True),
        (["I'm not hungry."], "I am hungry.", False),
        (["Mom, I sold the piano.", "You did what?"], "My mother would understand.", True),
    ],
)
def test_contradictions_are_detected(lines, line, expected):
    assert create_state(*lines).is_contradiction(line) is expected


@pytest.mark.parametrize(
    ("lines", "retrieved", "expected"),
    [
        (["My wife has left."], "Call my wife.", "Call your wife."),
        (["My wife has left."], "He took his keys with him.", "She took her keys with her."),
        (["My brother has left."], "She took her keys with her.", "He took his keys with him."),
        (["My brother has left."], "I gave her something.", "I gave him something."),
        (["Are you hurt?"], "No, he didn't.", "No, I'm not."),
        (["Can I stay?"], "Yes, it is. Of course.", "Yes, you can. Of course."),
        (["Will they come?"], "No, I'm not.", "No, they won't."),
        (["Why?"], "Because i'm tired.", "Because I'm tired."),
        (["Why are you here?"], "Yes, it is.", "Yes, it is."),
    ],
)
def test_possessives_pronouns_and_auxiliaries_are_adapted(lines, retrieved, expected):
    assert adapt_line(retrieved, create_state(*lines)) == expected


@pytest.mark.parametrize(
    ("retrieved", "noun", "expected"),
    [
        ("Who fed the dog?", "dog", "Who fed your elephant?"),
        ("The old dog stays.", "dog", "Your elephant stays."),
        ("It's only a dog.", "dog", "It's only an elephant."),
        ("The dogs are loose.", "dogs", None),
        ("Have a cup of tea.", "cup", None),
    ],
)
def test_noun_replacement_is_grammatical_or_none(retrieved, noun, expected):
    state = create_state("My elephant is in the lift.")
    assert replace_noun(retrieved, noun, state.entities["elephant"], state) == expected


def test_a_plural_entity_is_refused_after_an_indefinite_article():
    state = create_state("I ate the nuggets.")
    assert replace_noun("I have a few coins left.", "coins", state.entities["nuggets"], state) is None


def test_source_names_are_removed_or_replaced():
    line = "Listen, Edie, the boat has sunk."
    segmenter = Segmenter([Dialogue("film", (line, "Where is Edie?", "Ask in Zembla.", "Hello, Edie."))])
    assert [segment.text for segment in segmenter.split_line(line)] == ["Listen, the boat has sunk."]
    assert segmenter.split_line("Ask in Zembla.") == []
    (segment,) = segmenter.split_line("Where is Edie?")
    state = create_state("I have lost Marjorie.")
    assert fill_placeholder(segment.text, state.entities["Marjorie"], state) == "Where is Marjorie?"


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.text(max_size=40) | st.text("aIy .,?!'-eht", max_size=30), min_size=1, max_size=3))
def test_adaptation_accepts_any_scene_text(lines):
    adapted = adapt_line("No, he didn't. Ask my dog.", create_state(*lines))
    assert english.split_words(adapted)[0] == "no"
    assert adapted.endswith("dog.")
