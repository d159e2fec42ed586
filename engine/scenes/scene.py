"""A scene in progress. Discord, the terminal and evaluations all drive this object."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from engine.content.filter import ContentFilter
from engine.scenes.line_shapes import Shapes
from engine.scenes.lines import Line, get_role


@dataclass(frozen=True)
class SceneOptions:
    length: int
    content_filter: ContentFilter
    seed: int | None = None
    recent_sources: Sequence[str] = ()  # What this audience has seen, newest first. A seed ignores it.
    is_duet: bool = False  # Whether a person plays role A.
    line_shapes: Shapes | None = None  # One target per line, for a blind scene.


class Director(Protocol):
    """Gets one scene's lines from the actors, in turn."""

    def choose_line(self, lines: Sequence[Line], timeout_seconds: float | None) -> Line: ...


class Scene:
    def __init__(self, lines: Sequence[Line], length: int, director: Director) -> None:
        self.lines = list(lines)
        self.length = length
        self._director = director

    @property
    def is_finished(self) -> bool:
        return len(self.lines) >= self.length

    def generate_line(self, timeout_seconds: float | None = None) -> Line:
        """Append the best line found within `timeout_seconds`. A seeded scene does fixed work instead."""
        self.lines.append(self._director.choose_line(self.lines, timeout_seconds))
        return self.lines[-1]

    def add_line(self, text: str, source: str | None = None) -> Line:
        """Append a line that a person typed, or one from `source` that was played before a restart."""
        self.lines.append(Line(get_role(len(self.lines)), text, source))
        return self.lines[-1]
