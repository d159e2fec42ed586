"""Validation and normalization of the lines that users submit."""

import re
import unicodedata
from collections.abc import Iterable

from config.errors import YesandError
from config.limits import MAX_SCENE_LINES, MAX_STARTER_LENGTH, check_limit
from engine.content.filter import ContentFilter
from engine.lexicon import load_pos_tags

MIN_SCENE_LINES = 3
_LINE_BREAK = re.compile(r"[\r\n]|\s[|/]\s")
_SPOILER = re.compile(r"\|\|.+\|\|", re.DOTALL)
_WORD = re.compile(r"(?<!['’\w])[^\W\d_]{2,}")
_MIN_WORDS_FOR_DETECTION = 4
_JOINER = "\u200d"  # Zero-width joiner: a format character, but part of emoji sequences.
_END_COMMAND = re.compile(r"\W*(?:(?:the )?end|(?:and|end)\W+scene|quit|/(?:stop|exit))\W*", re.IGNORECASE)


class InputRejectedError(YesandError):
    """A starter, duet line or title was refused. The message may be shown only to its sender."""


def split_lines(message: str) -> list[str]:
    return [line for line in _LINE_BREAK.split(message) if line.strip()]


def parse_opening(raw_lines: Iterable[str | None], content_filter: ContentFilter) -> list[str]:
    """Return the normalized lines, skipping each None. Raise InputRejectedError if they cannot be played."""
    raw_texts = [text for text in raw_lines if text is not None]
    lines = list(map(normalize_text, raw_texts))
    # The filter runs first and its text is unchanged, since it may be an answer that points to help.
    # Input over these bounds is refused below in any case, so they only limit the classifier's work.
    if refusal := content_filter.screen_opening([line[: 2 * MAX_STARTER_LENGTH] for line in lines[:4]]):
        raise InputRejectedError(refusal.message)
    reject_spoilers(*lines)
    if len(lines) > 2:
        raise InputRejectedError(
            f"A starter is one or two lines, and that is {len(lines)}. Leave the rest to us!"
        )
    for raw_text, line in zip(raw_texts, lines, strict=True):
        try:
            check_limit(MAX_STARTER_LENGTH, len(raw_text.strip()), "A starter", "characters")
        except YesandError as error:
            raise InputRejectedError(str(error)) from None
        if not line:
            raise InputRejectedError("That line is empty. Give us a few words to work with.")
        if not any(character.isalnum() for character in line):
            raise InputRejectedError("We are no good at mime: a line needs at least one word.")
        if _is_non_english(line):
            raise InputRejectedError("The actors only know English, alas. Try that line in English.")
    return lines


def parse_line(raw_text: str, content_filter: ContentFilter) -> str:
    return parse_opening([raw_text], content_filter)[0]


def reject_spoilers(*texts: str | None) -> None:
    """Raise if `texts` contain ||spoiler|| markup. Masking it would not stop an actor from echoing it."""
    if _SPOILER.search(" ".join(filter(None, texts))):
        raise InputRejectedError("That has a spoiler in it, and we would give it away. Try one without.")


def _is_non_english(text: str) -> bool:
    """Return whether `text` is clearly not English. Slang, typos, names and loanwords pass."""
    letters = [unicodedata.normalize("NFKD", letter)[0] for letter in text if letter.isalnum()]
    if sum(letter.isascii() for letter in letters) < len(letters) / 2:
        return True
    words = {word.lower() for index, word in enumerate(_WORD.findall(text)) if not index or word.islower()}
    if len(words) < _MIN_WORDS_FOR_DETECTION:
        return False
    return sum(load_pos_tags().get(word, "FW") not in ("FW", "NNP") for word in words) <= len(words) / 3


def normalize_text(text: str) -> str:
    """Return `text` on one line, without control, format or surrogate characters."""
    visible = (
        c for c in text if c.isspace() or c == _JOINER or unicodedata.category(c) not in ("Cc", "Cf", "Cs")
    )
    return " ".join("".join(visible).split()).strip(_JOINER)


def validate_length(length: int) -> int:
    check_limit(MAX_SCENE_LINES, length, "A scene", "lines")
    if length < MIN_SCENE_LINES:
        raise YesandError(f"A scene needs at least {MIN_SCENE_LINES} lines.")
    return length


def is_end_command(text: str) -> bool:
    """Return whether `text` asks to end a duet. A bare "Stop!" is a valid line, so it does not."""
    return bool(_END_COMMAND.fullmatch(text.strip()))
