"""The paper's context vector for two lines, stored as sparse weights on word vectors."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

Floats = NDArray[np.float32]

SLOT_COUNT = 8  # Two means, then the first three and last three tokens.
PREVIOUS_WEIGHT = 1 / 1.1
LATEST_WEIGHT = 1 / 1.3
FLAGS = ("who", "where", "when", "why", "what", "which", "how", "?")
FLAG_REPEATS = 5

_WORD = re.compile(r"[^\W_]+")
_CONTRACTION = re.compile(r"\b(?:can't|won't|let's)|n't\b|'(?:s|d|re|ve|ll|m)\b")
_EXPANSIONS = {
    **{"can't": "can not", "won't": "will not", "let's": "let us", "n't": " not", "'s": " is"},
    **{"'d": " would", "'re": " are", "'ve": " have", "'ll": " will", "'m": " am"},
}
_IGNORED_WORDS = frozenset({"a", "of", "and", "to"})  # Google News has no vectors for these.


class SparseContext(NamedTuple):
    """Slot `slots[i]` of the vector sums `weights[i]` times the vector of row `words[i]`."""

    slots: list[int]
    words: list[int]
    weights: list[float]
    flags: list[bool]


def tokenize_line(line: str) -> list[str]:
    expanded = _CONTRACTION.sub(lambda match: _EXPANSIONS[match[0]], line.lower().replace("’", "'"))
    return [word for word in _WORD.findall(expanded) if word not in _IGNORED_WORDS]


class WordEmbeddings:
    def __init__(self, words: Sequence[str], vectors: Floats) -> None:
        self.words = words
        self.vectors = vectors
        self._rows = {word: row for row, word in enumerate(words)}

    def parse_context(self, previous: str, latest: str) -> SparseContext:
        latest_tokens = tokenize_line(latest)
        previous_tokens = [word for word in tokenize_line(previous) if word not in ENGLISH_STOP_WORDS]
        context = SparseContext(
            [], [], [], [flag in latest_tokens for flag in FLAGS[:-1]] + ["?" in latest[-3:]]
        )
        parts = [
            (previous_tokens, PREVIOUS_WEIGHT),
            (latest_tokens, LATEST_WEIGHT),
            *(([word], 1.0) for word in _get_edge_tokens(latest_tokens)),
        ]
        for slot, (words, weight) in enumerate(parts):
            rows = [self._rows[word] for word in words if word in self._rows]
            context.slots.extend(slot for _ in rows)
            context.words.extend(rows)
            context.weights.extend(weight / len(rows) for _ in rows)
        return context

    def expand_context(self, context: SparseContext) -> Floats:
        """Return the paper's dense vector for `context`, before normalization."""
        mixing = np.zeros((SLOT_COUNT, len(context.words)), np.float32)
        mixing[context.slots, range(len(context.words))] = context.weights
        slots = mixing @ self.vectors[context.words]
        return np.concatenate([slots.ravel(), np.repeat(context.flags, FLAG_REPEATS)], dtype=np.float32)

    def encode_context(self, previous: str, latest: str) -> Floats:
        vector = self.expand_context(self.parse_context(previous, latest))
        return vector / np.float32(np.linalg.norm(vector) or 1)


def _get_edge_tokens(words: list[str]) -> list[str]:
    """Return the first and last three of `words`, with repetition if there are fewer."""
    if len(words) < 3:
        words = words[:1] * 2 + words[-1:] * 2
    return words[:3] + words[-3:]
