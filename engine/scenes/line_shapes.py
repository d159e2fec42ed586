"""A line's shape is a vector of its length and punctuation. Blind scenes follow human scenes' shapes."""

import random
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from engine.corpus.dialogue import Dialogue
from engine.scenes.blind import OPENING_LINES, get_round_length, make_opening_key, normalize_typography

type Shapes = NDArray[np.float32]

# The weights put the L1 distance between two shapes on the scale of the modern actor's scores.
_LOG_WORDS_WEIGHT = 3.0
_LOG_BYTES_WEIGHT = 2.5
_COUNT_WEIGHTS = {".": 1.0, ",": 1.0, "?": 1.5, "!": 1.5, "'": 0.6}
_ENDING_WEIGHTS = {"?": 1.0, "!": 0.5}
_NEIGHBOUR_COUNT = 60


def compute_packed_shapes(text_bytes: NDArray[np.uint8], offsets: NDArray[np.int64]) -> Shapes:
    """Return one shape per text. Text `i` is `text_bytes[offsets[i] : offsets[i + 1]]`."""

    def count_character(character: str) -> NDArray[np.intp]:
        return np.diff(np.searchsorted(np.flatnonzero(text_bytes == ord(character)), offsets))

    last_bytes = np.concatenate([np.zeros(1, np.uint8), text_bytes])[offsets[1:]]
    columns = [
        _LOG_WORDS_WEIGHT * np.log1p(count_character(" ")),
        _LOG_BYTES_WEIGHT * np.log1p(np.diff(offsets)),
        *(weight * count_character(mark) for mark, weight in _COUNT_WEIGHTS.items()),
        *(weight * (last_bytes == ord(mark)) for mark, weight in _ENDING_WEIGHTS.items()),
    ]
    return np.stack(columns, axis=1, dtype=np.float32)


def compute_shapes(texts: Iterable[str]) -> Shapes:
    """Return one shape per text, as it is displayed in a blind round."""
    encoded = [normalize_typography(text).encode() for text in texts]
    return compute_packed_shapes(
        np.frombuffer(b"".join(encoded), np.uint8), np.cumsum([0, *map(len, encoded)])
    )


def compute_shape_distances(shapes: Shapes, target: Shapes) -> NDArray[np.float32]:
    distances: NDArray[np.float32] = np.abs(shapes - target).sum(axis=-1)
    return distances


class ShapeSampler:
    """A nearest-neighbour model of the next line's shape, fitted to `dialogues`.

    It samples line by line. Copying whole dialogues would repeat sequences that a classifier can memorize.
    """

    def __init__(self, dialogues: Iterable[Dialogue]) -> None:
        keys, is_last, contexts, shapes = [], [], [], []
        for dialogue in dialogues:
            line_shapes = compute_shapes(dialogue.lines[: get_round_length(dialogue.lines)])
            key = make_opening_key(dialogue.lines)
            for index in range(OPENING_LINES, len(line_shapes)):
                keys.append(key)
                is_last.append(index == len(line_shapes) - 1)
                contexts.append(_summarize_context(line_shapes[:index]))
                shapes.append(line_shapes[index])
        self._keys, self._is_last = np.array(keys, str), np.array(is_last, bool)
        self._contexts, self._shapes = np.array(contexts), np.array(shapes)

    def draw_shapes(self, opening: Sequence[str], length: int, rng: random.Random) -> Shapes | None:
        """Return `length` shapes that start with those of `opening`, or None if there is no other dialogue.

        The dialogue that starts with `opening` is excluded, so the actors learn nothing of the human version.
        """
        is_other = self._keys != make_opening_key(opening)
        shapes = compute_shapes(opening)
        while len(shapes) < length:
            rows = np.flatnonzero(is_other & (self._is_last == (len(shapes) == length - 1)))
            if not len(rows):
                return None
            distances = compute_shape_distances(self._contexts[rows], _summarize_context(shapes))
            nearest = rows[np.argsort(distances, kind="stable")[:_NEIGHBOUR_COUNT]]
            shapes = np.vstack([shapes, self._shapes[rng.choice(nearest.tolist())]])
        return shapes


def _summarize_context(shapes: Shapes) -> Shapes:
    """Return the last two of `shapes` and their overall mean, as one vector."""
    return np.concatenate([*shapes[-2:], shapes.mean(axis=0)])
