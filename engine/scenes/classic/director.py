"""The paper's director: each actor in turn returns one line, which is played unless it is refused."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from config.errors import YesandError
from engine.scenes.classic.actor import ClassicActor
from engine.scenes.lines import ROLES, Line, Role, get_role
from engine.scenes.scene import SceneOptions


@dataclass(frozen=True)
class ClassicDirector:
    actors: Mapping[Role, ClassicActor]
    options: SceneOptions

    def choose_line(self, lines: Sequence[Line], timeout_seconds: float | None) -> Line:
        role = get_role(len(lines))
        texts = [line.text for line in lines]
        remaining_count = self.options.length - len(lines)
        content_filter = self.options.content_filter
        refused_texts: set[str] = set()

        def is_candidate(text: str) -> bool:
            return text not in refused_texts and content_filter.allows(text)

        while True:
            text, source = self.actors[role].choose_reply(texts, remaining_count, is_candidate)
            if content_filter.allows_reply(text, texts):
                return Line(role, text, source)
            refused_texts.add(text)


class ClassicDirectorFactory:
    def __init__(self, directory: Path) -> None:
        if not any((directory / "A").iterdir()):
            raise YesandError(
                "This corpus has too few short lines for the classic actor. Use the modern one."
            )
        self._actors = {role: ClassicActor(directory / role) for role in ROLES}

    def create_director(self, options: SceneOptions) -> ClassicDirector:
        return ClassicDirector(self._actors, options)
