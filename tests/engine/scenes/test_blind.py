import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.scenes.blind import (
    draw_author,
    get_round_length,
    is_reproducible,
    make_opening_key,
    normalize_typography,
)


@pytest.mark.parametrize(
    ("raw_text", "expected"),
    [
        ("But, Captain --", "But, Captain—"),
        ("Wait - no – stop--please", "Wait—no—stop—please."),
        ("-- and then we left", "And then we left."),
        ("Well . . . maybe..", "Well… maybe…"),
        ("...so what ?!!", "So what?"),
        ("Stop  it!!!  Now,please", "Stop it! Now, please."),
        ("GET OFF MY BOAT, I SAID", "Get off my boat, I said."),
        ("The FBI has it.", "The FBI has it."),
        ("OK", "OK."),
        ("i think i'm late. see you at 9 a.m. sharp", "I think I'm late. See you at 9 a.m. sharp."),
        ("nice. how are you", "Nice. How are you?"),
        ("“It’s <u>mine</u> &amp; *yours*.”", "It's mine & yours."),
        ("'Take the bus?'", "Take the bus?"),
        ("It's -5 and a well-known 1,000.50,", "It's -5 and a well-known 1,000.50."),
        ("...", "…"),
    ],
)
def test_typography_is_normalized_idempotently(raw_text, expected):
    assert normalize_typography(raw_text) == expected
    assert normalize_typography(expected) == expected


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(["we", "Go", "home", "it's", "--", "...", "?", "!", ",", " ", "-"])))
def test_normalization_preserves_letters(tokens):
    text = " ".join(tokens)
    assert [c for c in normalize_typography(text).lower() if c.isalpha()] == [
        c for c in text.lower() if c.isalpha()
    ]


@pytest.mark.parametrize(
    ("continuation", "expected"),
    [
        (["Yes!", "Is it? Good."], True),
        (["yes", "fine", "Or (not)?"], True),  # The round ends before the final question.
        (["Yes...", "Good."], False),
        (["But --", "Good."], False),
        (['She said "no" twice.', "Good."], False),
        (["Why?", "Why not?"], False),
    ],
)
def test_only_punctuation_that_actors_produce_is_reproducible(continuation, expected):
    assert is_reproducible(["(Hello...)", "Hi.", *continuation]) is expected


def test_authors_are_equally_likely():
    rng = random.Random(1)
    authors = [draw_author("modern", rng) for _ in range(4000)]
    assert set(authors) == {"human", "modern"}
    assert 1900 < authors.count("human") < 2100


def test_versions_of_one_opening_share_a_key():
    key = make_opening_key(["Who's there --", "NOBODY", "Liar."])
    assert key == make_opening_key(["who’s there", "Nobody.", "Come in."])
    assert key != make_opening_key(["Who's there?", "Somebody."])


@pytest.mark.parametrize(
    ("endings", "length"), [("......", 6), ("....??", 4), ("...???", 6), ("." * 11 + "?.", 11), ("...", 3)]
)
def test_round_length_excludes_final_questions(endings, length):
    assert get_round_length([f"Tea{ending}" for ending in endings]) == length
