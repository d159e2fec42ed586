import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.show import starters
from config.errors import YesandError
from engine.content.filter import ContentFilter


@pytest.mark.parametrize(
    ("raw_text", "expected"),
    [
        ("  my cat   pays rent 🐈 ", "my cat pays rent 🐈"),
        ("\u202eHello\x1b there\u200b", "Hello there"),
        ("This café has no crème brûlée", "This café has no crème brûlée"),
        ("Gandalf, Frodo and Samwise ate Pikachu", "Gandalf, Frodo and Samwise ate Pikachu"),
        ("omg bruh ur so sus lmao", "omg bruh ur so sus lmao"),
        ("Hasta la vista, baby", "Hasta la vista, baby"),
        ("The 👩\u200d🚀 is late", "The 👩\u200d🚀 is late"),
    ],
)
def test_starter_is_normalized_but_not_reworded(raw_text, expected):
    assert starters.parse_opening([None, raw_text], ContentFilter()) == [expected]


@pytest.mark.parametrize(
    "raw_text",
    [
        "Où est la bibliothèque ?",
        "Mi gato ha empezado a pagar el alquiler.",
        "שלום עולם",
        "猫が家賃を払う",
        "١٢٣",
    ],
)
def test_non_english_text_is_rejected(raw_text):
    with pytest.raises(YesandError, match="only know English"):
        starters.parse_line(raw_text, ContentFilter())


def test_message_splits_into_at_most_two_lines():
    assert starters.split_lines("Tea and/or cake? | Both.") == ["Tea and/or cake?", "Both."]
    with pytest.raises(YesandError, match="one or two lines"):
        starters.parse_opening(starters.split_lines("One\n\nTwo\nThree"), ContentFilter())


def test_only_an_explicit_end_command_ends_a_duet():
    assert all(map(starters.is_end_command, ["end scene", "And... scene!", "The End.", "/stop"]))
    assert not any(map(starters.is_end_command, ["Stop!", "This is the end, my friend."]))


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(
        st.text(st.sampled_from(" \t\n\r\x00\x1b\u200b\u202e\u2028\ufeff"), max_size=20),
        min_size=3,
        max_size=3,
    )
)
def test_whitespace_and_control_characters_are_removed_from_a_valid_line(padding):
    raw_text = f"{padding[0]}Good {padding[1]}morning{padding[2]}"
    assert starters.parse_line(raw_text, ContentFilter()) == "Good morning"


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.text(max_size=320))
def test_any_text_gives_one_short_line_or_a_yesand_error(raw_text):
    try:
        result = starters.parse_line(raw_text, ContentFilter())
    except YesandError as error:
        assert str(error).endswith((".", "!"))
    else:
        assert len(result.splitlines()) == 1 and len(result) <= 300
