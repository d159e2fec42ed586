"""The rules of blind rounds: drawing the author, identifying openings and normalizing typography."""

import hashlib
import html
import random
import re
from collections.abc import Sequence

HUMAN = "human"
OPENING_LINES = 2
MAX_ROUND_LINES = 12

_QUOTES = str.maketrans("‘’`´“”„", "''''\"\"\"")
# Applied in order. The result does not identify the typist or the source format.
_PUNCTUATION = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"</?[a-zA-Z]>|[\[\]*_\ufffd\x80-\x9f]", ""),
        (r"\s+", " "),
        (r" ?(?:\.(?: ?\.)+|…)[ .…]*", "… "),
        (r" ?(?:--+|[—–]|(?<!\S)-(?!\d)|-$)[ \-—–]*", "—"),
        (r" (?=[,;:?!.](?!\w))", ""),
        (r"(?<=[^\W\d])([,;?!])(?=[^\W\d])", r"\1 "),
        (r"[?!]*\?[?!]*", "?"),
        (r"([!,])\1+", r"\1"),
        (r"^[ —…,;:]+|[ ,;:]+$", ""),
        (r"… (?=[?!\"])", "…"),
    )
]
# The modern actors' lines have no quotation or parenthesis, seldom an ellipsis, and never a final dash.
_PLAYABLE_PUNCTUATION = re.compile(r'[^"()…]*[.?!]')
_WHOLLY_QUOTED = re.compile(r"^\"([^\"]*)\"$|^'((?:[^']|\b'\b)*[.?!…—])'$")
_SENTENCE_START = re.compile(r"(?:^|(?<!\.\w)[.?!] )[\"'(]?[^\W\d]")
_LONE_I = re.compile(r"(?<![\w.'-])i(?![\w-]|\.\w)")
_UNMARKED_QUESTION = re.compile(
    r"(?:^|[.?!] )(?:(?:who|what|where|when|why|how)(?:'s| is| are| was| were| do| does| did| about)"
    r"|(?:are|were|do|did|can|could|will|would|have) you)\b[^.?!]*$",
    re.IGNORECASE,
)


def draw_author(actor_kind: str, rng: random.Random | None = None) -> str:
    """Return HUMAN or `actor_kind` with equal probability, independently of earlier draws."""
    return (rng or random.SystemRandom()).choice((HUMAN, actor_kind))


def get_round_length(original: Sequence[str]) -> int:
    """Return the line count of both versions: actors never end on a question, so neither may `original`."""
    max_length = min(len(original), MAX_ROUND_LINES)
    for length in range(max_length, OPENING_LINES + 1, -1):
        if not normalize_typography(original[length - 1]).rstrip("\"')").endswith("?"):
            return length
    return max_length


def is_reproducible(original: Sequence[str]) -> bool:
    """Return whether the modern actors could match the punctuation of the continuation in `original`."""
    lines = [normalize_typography(line) for line in original[OPENING_LINES : get_round_length(original)]]
    return all(map(_PLAYABLE_PUNCTUATION.fullmatch, lines)) and not lines[-1].endswith("?")


def make_opening_key(lines: Sequence[str]) -> str:
    """Return 16 hex digits that identify the first two of `lines`, ignoring case and punctuation."""
    words = (
        " ".join(re.findall(r"\w+", normalize_typography(line).casefold())) for line in lines[:OPENING_LINES]
    )
    return hashlib.sha256("\n".join(words).encode()).hexdigest()[:16]


def normalize_typography(text: str) -> str:
    """Return `text` with uniform quotes, dashes, ellipses, spacing, capitals and end punctuation."""
    line = html.unescape(text).translate(_QUOTES).strip()
    if line.count('"') % 2:
        line = line.replace('"', "")
    for pattern, replacement in _PUNCTUATION:
        line = pattern.sub(replacement, line)
    line = _WHOLLY_QUOTED.sub(lambda match: match[1] or match[2] or "", line).strip()
    if line.isupper() and re.search(r"[A-Z]{3}|[A-Z]{2} [A-Z]", line):
        line = line.lower()
    line = _SENTENCE_START.sub(lambda match: match[0].upper(), _LONE_I.sub("I", line))
    if line[-1:].isalnum():
        line += "?" if _UNMARKED_QUESTION.search(line) else "."
    return line or "…"
