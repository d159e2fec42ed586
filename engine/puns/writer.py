"""The interface that every pun writer implements."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Pun:
    title: str
    text: str
    food: str
    # Higher is better. Scores from different writers are not comparable.
    score: float
    writer: str
    # Model-written. Set only by the service, for the search writer's puns on shipped titles.
    tagline: str | None = None


class PunWriter(Protocol):
    @property
    def note(self) -> str | None:
        """A disclosure to display with every result, such as the use of stand-in peers."""

    def write_puns(self, title: str, food: str | None = None, seed: int | None = None) -> Iterable[Pun]:
        """Return puns on `title`, best first, restricted to the `Food.name` `food` if it is given.

        The caller applies the content filter and removes repeats.
        """
