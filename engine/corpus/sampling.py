"""Reservoir sampling of dialogues, which bounds memory use regardless of corpus size."""

import heapq
import random
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from engine.corpus.dialogue import Dialogue, split_at_gaps

# Twice the size of Cornell, which nearly reaches both modern actors' index limits.
MAX_SAMPLE_LINES = 600_000
# A line's weight is its length in characters, but at least this.
MIN_LINE_WEIGHT = 100
MAX_DIALOGUE_LINES = 1000
# No actor can use a longer line, and name detection is quadratic in line length.
MAX_LINE_LENGTH = 5000


class Sample(NamedTuple):
    dialogues: list[Dialogue]  # In input order.
    fraction: float  # Of the input's weight. Exactly 1 if everything fits.


def sample_dialogues(dialogues: Iterable[Dialogue]) -> Sample:
    """Give each dialogue a seeded random priority, and keep the highest that fit in MAX_SAMPLE_LINES."""
    rng = random.Random(0)
    heap: list[tuple[float, int, int, Dialogue]] = []
    sample_weight = total_weight = 0
    min_priority = 0.0  # Without this threshold, the sample would be biased towards short dialogues.
    for index, dialogue in enumerate(_limit_lengths(dialogues)):
        weight = sum([max(len(line), MIN_LINE_WEIGHT) for line in dialogue.lines])
        total_weight += weight
        if (priority := rng.random()) < min_priority:
            continue
        heapq.heappush(heap, (priority, index, weight, dialogue))
        sample_weight += weight
        while sample_weight > MAX_SAMPLE_LINES * MIN_LINE_WEIGHT:
            min_priority, _, weight, _ = heapq.heappop(heap)
            sample_weight -= weight
    heap.sort(key=lambda entry: entry[1])
    return Sample([dialogue for *_, dialogue in heap], sample_weight / total_weight if total_weight else 1.0)


def _limit_lengths(dialogues: Iterable[Dialogue]) -> Iterator[Dialogue]:
    """Drop overlong lines, and split overlong dialogues so that they can be sampled in parts."""
    for dialogue in dialogues:
        for start in range(0, len(dialogue.lines), MAX_DIALOGUE_LINES):
            lines = dialogue.lines[start : start + MAX_DIALOGUE_LINES]
            yield from split_at_gaps(
                dialogue.source, [line if len(line) <= MAX_LINE_LENGTH else "" for line in lines]
            )
