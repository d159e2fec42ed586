"""The data model of a routine, and its split into one part per actor."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from engine.scenes.lines import Role

FIRST_BEAT = 1
LAST_BEAT = 8
CLOSING_BEAT = 9  # The `end` row: the opener's last line, for a scene that stops on the opener's turn.


class Kind(StrEnum):
    """What a routine follows."""

    LINE = "line"  # One line of dialogue.
    EXCHANGE = "exchange"  # Two lines of dialogue.
    SUGGESTION = "suggestion"  # A suggestion that is not dialogue.
    SEQUEL = "sequel"  # Another routine, in a long scene.

    @property
    def first_beat(self) -> int:
        """The first beat that routines of this kind define."""
        return {Kind.LINE: 2, Kind.EXCHANGE: 3}.get(self, FIRST_BEAT)


class Scope(StrEnum):
    NARROW = "narrow"
    BROAD = "broad"
    ANY = "any"


class NounType(StrEnum):
    PERSON = "person"
    ANIMAL = "animal"
    OBJECT = "object"
    FOOD = "food"
    PLACE = "place"
    ACTIVITY = "activity"
    BODY = "body"
    ABSTRACT = "abstract"


@dataclass(frozen=True)
class RoutineInfo:
    """What both actors and the director know about a routine."""

    name: str
    situation: str
    kind: Kind
    scope: Scope
    topics: tuple[str, ...]
    slot_types: Mapping[str, frozenset[NounType]]
    prop: str | None


@dataclass(frozen=True)
class Example:
    """An example opening, with the character span of each marked slot in its last line."""

    lines: tuple[str, ...]
    slot_spans: Mapping[str, tuple[int, int]]


@dataclass(frozen=True)
class RoutinePart:
    """One actor's examples and line templates (by beat) for a routine."""

    info: RoutineInfo
    examples: tuple[Example, ...]
    beats: Mapping[int, tuple[str, ...]]


type Routine = Mapping[Role, RoutinePart]
