"""The data types that all corpus readers produce."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby


@dataclass(frozen=True, slots=True)
class Dialogue:
    source: str  # The film title or conversation name, as shown to the audience.
    lines: tuple[str, ...]  # Speakers alternate.


@dataclass(frozen=True)
class Corpus:
    name: str
    dialogues: list[Dialogue]
    sampled_fraction: float = 1.0  # Below 1 if the corpus exceeded the sampling limit.


def split_at_gaps(source: str, lines: Iterable[str]) -> Iterator[Dialogue]:
    """Yield each run of two or more non-empty `lines`. An empty string marks a removed line."""
    for is_nonempty, group in groupby(lines, key=bool):
        if is_nonempty and len(run := tuple(group)) > 1:
            yield Dialogue(source, run)
