"""The length rule that a line must satisfy for each kind of actor."""

import re
from collections.abc import Callable

MAX_MODERN_SENTENCES = 3
MAX_MODERN_WORDS = 16
MAX_CLASSIC_LEAD_IN_TOKENS = 3
MAX_CLASSIC_TOKENS = 13

_MARKUP = re.compile(r"[<>\[\]{}*_|~`\\]")
_LETTER = re.compile(r"[^\W\d_]")
SENTENCE_BREAK = re.compile(r"(?<!\bM[rs])(?<!\bMrs)(?<!\b[DS][rt])(?<!\.\.)[.!?][\"')]*\s+(?=\S)")

# The paper ends a sentence at every full stop, also in "Mr." and at each dot of an ellipsis.
_CLASSIC_BREAK = re.compile(r"(?<=\.)|(?<=[!?])\s+")
_CLASSIC_TOKEN = re.compile(r"\w+?(?=n't\b)|n't\b|\w+|'\w+|[^\w\s,:;'\"-]")
_STOP_WORDS = frozenset({"a", "of", "and", "to"})


def fits_modern(text: str) -> bool:
    """Return whether `text` is plain text within the modern actor's word and sentence limits."""
    return (
        len(text.split()) <= MAX_MODERN_WORDS
        and len(SENTENCE_BREAK.findall(text)) < MAX_MODERN_SENTENCES
        and _is_plain_text(text)
    )


def fits_classic(text: str) -> bool:
    """Apply the paper's rule: one sentence of up to 12 words, after at most one of up to 2."""
    if text.count(".") > 2 or text.count(" ") > 3 * MAX_CLASSIC_TOKENS or not _is_plain_text(text):
        return False
    *lead_in, last = (_tokenize_sentence(part) for part in _CLASSIC_BREAK.split(text) if part.strip())
    if len(lead_in) > 1 or any(len(sentence) > MAX_CLASSIC_LEAD_IN_TOKENS for sentence in lead_in):
        return False
    return 2 <= len(last) - last.count(".") <= MAX_CLASSIC_TOKENS


def _is_plain_text(text: str) -> bool:
    return bool(_LETTER.search(text)) and not _MARKUP.search(text)


def _tokenize_sentence(sentence: str) -> list[str]:
    return [token for token in _CLASSIC_TOKEN.findall(sentence) if token.lower() not in _STOP_WORDS]


LENGTH_RULES: dict[str, Callable[[str], bool]] = {"classic": fits_classic, "modern": fits_modern}
