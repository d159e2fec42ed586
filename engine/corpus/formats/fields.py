"""Maps column headings and JSON keys to the fields of a record."""

from collections.abc import Mapping
from enum import StrEnum, auto
from functools import lru_cache

from engine.corpus.normalization import make_match_key


class Field(StrEnum):
    TEXT = auto()
    SPEAKER = auto()
    ROLE = auto()
    TITLE = auto()
    SERIES = auto()
    SEASON = auto()
    EPISODE = auto()
    EPISODE_TITLE = auto()
    ACT = auto()
    SCENE = auto()
    LOCATION = auto()
    ACT_SCENE_LINE = auto()  # A reference such as 3.1.56.
    CONVERSATION = auto()
    ID = auto()
    PARENT_ID = auto()


type Record = dict[Field, str]

_NAMED = ("", "name", "title")
_NUMBERED = ("", "number", "no", "num", "nr", "index", "id")


def _combine(stems: str, suffixes: tuple[str, ...] = ("",)) -> list[str]:
    return [stem + suffix for stem in stems.split() for suffix in suffixes]


# Match keys (lower case, letters and digits only), in order of preference.
ALIASES = {
    Field.TEXT: [
        *_combine("text spokenwords characterwords playerline spokenline dialogueline"),
        *_combine(
            "utterance content message dialogue dialog speech sentence line quote spoken", ("text", "")
        ),
        *_combine("lines words value"),
    ],
    Field.SPEAKER: [
        *_combine("speaker character author", _NAMED),
        *_combine("name user username actor actorname player person char sender role from"),
        *_combine("rawcharactertext personscene"),
        *_combine("speaker character", _NUMBERED),
    ],
    Field.ROLE: ["role", "from"],
    Field.TITLE: [*_combine("source film movie play", _NAMED), "title", *_combine("film movie", _NUMBERED)],
    Field.SERIES: _combine("show series", _NAMED),
    Field.SEASON: [*_combine("season", _NUMBERED), *_combine("series", _NUMBERED[1:])],
    Field.EPISODE: _combine("episode ep", _NUMBERED),
    Field.EPISODE_TITLE: _combine("episode ep", _NAMED[1:]),
    Field.ACT: _combine("act chapter", _NUMBERED + _NAMED),
    Field.SCENE: _combine("scene", (*_NUMBERED, *_NAMED, "heading")),
    Field.LOCATION: [
        *_combine("location setting place", (*_NAMED, "id")),
        "rawlocationtext",
        "scenedescription",
    ],
    Field.ACT_SCENE_LINE: ["actsceneline"],
    Field.CONVERSATION: [
        *_combine("conversation", _NUMBERED),
        *_combine("dialogue dialog conv chat thread", _NUMBERED[1:]),
        "root",
    ],
    Field.ID: ["id"],
    Field.PARENT_ID: ["replyto"],
}


def build_record(row: Mapping[str, object]) -> Record:
    """Return the string and number values of `row` by field. Unrecognised keys are ignored."""
    record: Record = {}
    for field, key in _match_keys(tuple(row)):
        if field not in record and isinstance(value := row[key], str | int | float):
            record[field] = str(value).strip()
    return record


def has_text_key(row: Mapping[str, object]) -> bool:
    return any(field is Field.TEXT for field, _ in _match_keys(tuple(row)))


@lru_cache(maxsize=256)
def _match_keys(keys: tuple[str, ...]) -> list[tuple[Field, str]]:
    keys_by_alias = {make_match_key(key): key for key in reversed(keys)}
    return [
        (field, keys_by_alias[alias])
        for field, aliases in ALIASES.items()
        for alias in aliases
        if alias in keys_by_alias
    ]
