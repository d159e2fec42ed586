"""Detects messages that could identify a participant or that discuss the study. It favours recall."""

import re
from pathlib import Path

from engine.content.contact import has_contact_details
from engine.content.phrases import PhraseMatcher, split_words

_PRIVATE_PHRASES = PhraseMatcher(Path(__file__).with_name("chat_private.txt").read_text(encoding="utf-8"))
_QUESTION_HINT = re.compile("name|who|where|which|part|city|town|building|dorm|high school")
_DIGIT = re.compile(r"\d")
# Digits other than small counts, years and round numbers: rooms, courses, parts of a phone number.
_IDENTIFYING_NUMBER = re.compile(
    r"(?<![\d,])(?!(?:19|20)\d\d\b|\d{1,3}0{2,3}\b|\d{1,3}(?:,000)+\b)\d{3}|(?:\d+[ .-]){2}\d"
)


def is_private(sentence: str) -> bool:
    lowered = sentence.lower()
    if _PRIVATE_PHRASES.match_words(split_words(lowered)) or has_contact_details(lowered):
        return True
    return bool(_DIGIT.search(lowered) and _IDENTIFYING_NUMBER.search(lowered))


def is_identity_question(message: str) -> bool:
    lowered = message.lower()
    return bool(_QUESTION_HINT.search(lowered)) and "question" in _PRIVATE_PHRASES.match_words(
        split_words(lowered)
    )
