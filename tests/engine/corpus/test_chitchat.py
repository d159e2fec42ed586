import re

import pytest

from engine.corpus.chat_style import ChatNormalizer
from engine.corpus.chitchat import normalize_turns
from engine.corpus.dialogue import split_at_gaps
from engine.corpus.load import load_corpus
from engine.corpus.split import split_corpus


@pytest.fixture(scope="module")
def normalizer():
    return ChatNormalizer()


def normalize_chat(normalizer, *turns):
    return [dialogue.lines for dialogue in split_at_gaps("chat", normalize_turns(turns, normalizer))]


@pytest.mark.parametrize(
    ("messages", "line"),
    [
        (["hahaha thats sooooo true :)", "do u like goats"], "That's so true. Do you like goats?"),
        (["i dont know..... its WEIRD!!!", "lol", "*odd"], "I don't know... it's weird!"),
        (["i saw harry potter in mexico on monday 😂"], "I saw Harry Potter in Mexico on Monday."),
        (["wait ,what??"], "Wait, what?"),
        (["I hope you will. It was my 3rd in 2017"], "I hope you will. It was my 3rd in 2017."),
    ],
)
def test_messages_are_joined_and_normalized(normalizer, messages, line):
    assert normalize_chat(normalizer, ["hi"], messages) == [("Hi.", line)]


@pytest.mark.parametrize(
    "message",
    [
        "i went with zebulon yesterday",
        "matt said so",
        "I asked Rose about it",
        "hey grace",
        "im will",
        "my name is river",
        "i grew up in springfield",
        "we moved to salt lake",
        "it is room 214",
        "801 555 0199",
        "goat@example.com",
        "try goats.org",
        "how many points do you have",
        "this prompt is odd",
        "are you a bot",
    ],
)
def test_a_private_message_breaks_the_dialogue(normalizer, message):
    dialogues = normalize_chat(normalizer, ["one"], ["two", message, "three"], ["four"])
    assert dialogues == [("One.", "Two."), ("Three.", "Four.")]


def test_the_answer_to_an_identity_question_is_removed(normalizer):
    assert normalize_chat(normalizer, ["hi"], ["whats your name"], ["river"], ["nice"], ["thanks"]) == [
        ("Nice.", "Thanks.")
    ]


def test_the_dataset_is_large_and_contains_no_identifying_terms(tmp_path):
    corpus = load_corpus("chitchat", tmp_path)
    text = "\n".join(line for dialogue in corpus.dialogues for line in dialogue.lines).lower()
    identifying_pattern = (
        r"\b(?:byu|provo|utah|orem|john|sarah|emily|matt|leaderboard|my name|gmail|https?)\b|@|\b\d{3}-\d{4}"
    )
    assert re.findall(identifying_pattern, text) == []
    split = split_corpus(corpus)
    assert len(split.held_out["modern"]) >= 1000
    assert all(sum(len(dialogue.lines) for dialogue in half) > 40_000 for half in split.halves.values())
