"""Parses and validates routine files. docs/routines.md defines the format."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from config.decoding import decode_text
from config.errors import YesandError
from engine.scenes.improv.routine import (
    CLOSING_BEAT,
    LAST_BEAT,
    Example,
    Kind,
    NounType,
    Routine,
    RoutineInfo,
    RoutinePart,
    Scope,
)
from engine.scenes.improv.template import SLOT_NAMES, validate_template
from engine.scenes.lines import ROLES

SHIPPED_DIRECTORY = Path(__file__).with_name("routines")

_ROW = re.compile(r"(when|kind|scope|topics|prop|[xyab]|(?:[1-8]|end)[ab])\s*[:>]\s*(.*)", re.IGNORECASE)
_SLOT_MARK = re.compile(r"\[(?:([XY]):)?([^\[\]]+)\]")


def read_routines(paths: Iterable[Path]) -> dict[str, Routine]:
    """Return the routines in `paths` by name. Raise YesandError at the first invalid one."""
    routines: dict[str, Routine] = {}
    for path in paths:
        for line_number, name, rows in split_blocks(decode_text(path.read_bytes(), str(path)), path):
            try:
                if name in routines:
                    raise ValueError("another routine has the same name")
                routines[name] = parse_routine(name, rows)
            except ValueError as error:
                raise YesandError(f"{path}, line {line_number}, routine {name}: {error}.") from None
    return routines


def split_blocks(text: str, path: Path) -> Iterator[tuple[int, str, list[str]]]:
    """Yield the line number, name and non-empty rows of each `# name` block in `text`."""
    block: tuple[int, str, list[str]] | None = None
    for line_number, row in enumerate(map(str.strip, text.splitlines()), 1):
        if row.startswith("#"):
            if block:
                yield block
            block = line_number, row.lstrip("# "), []
        elif row and block:
            block[2].append(row)
        elif row:
            raise YesandError(f"{path}, line {line_number}: expected a routine's name, as in `# lost-keys`.")
    if block:
        yield block


def parse_routine(name: str, rows: Iterable[str]) -> Routine:
    """Return both actors' parts of the routine in `rows`. Raise ValueError if it is invalid."""
    fields: dict[str, str] = {}
    for row in rows:
        if not (match := _ROW.fullmatch(row)):
            raise ValueError(f"the row {row[:40]!r} lacks a known key, such as `when:` or `2B:`")
        if match[1].upper() in fields:
            raise ValueError(f"`{match[1]}` appears twice")
        fields[match[1].upper()] = match[2]
    info = _parse_info(name, fields)
    beat_keys = {beat: str(beat) for beat in range(info.kind.first_beat, LAST_BEAT + 1)}
    beat_keys[CLOSING_BEAT] = "END"
    routine = {}
    for role in ROLES:
        beats = {beat: _get_values(fields, key + role) for beat, key in beat_keys.items()}
        for templates in beats.values():
            for template in templates:
                validate_template(template, info.slot_types)
        examples = () if info.kind is Kind.SEQUEL else _get_values(fields, role)
        routine[role] = RoutinePart(info, tuple(_parse_example(text, info) for text in examples), beats)
    return routine


def _parse_info(name: str, fields: dict[str, str]) -> RoutineInfo:
    slot_types = {
        slot: frozenset(_parse_choice(NounType, value) for value in _get_values(fields, slot, ","))
        for slot in SLOT_NAMES
        if slot in fields
    }
    return RoutineInfo(
        name=name,
        situation=" | ".join(_get_values(fields, "WHEN")),
        kind=_parse_choice(Kind, fields.get("KIND", Kind.LINE)),
        scope=_parse_choice(Scope, fields.get("SCOPE", Scope.NARROW)),
        topics=_get_values(fields, "TOPICS", ",") if "TOPICS" in fields else (),
        slot_types=slot_types,
        prop=fields.get("PROP") or None,
    )


def _parse_choice[T: (Kind, Scope, NounType)](choices: type[T], value: str) -> T:
    if value.lower() not in choices:
        raise ValueError(f"{value!r} is not one of {', '.join(choices)}")
    return choices(value.lower())


def _get_values(fields: dict[str, str], key: str, separator: str = "|") -> tuple[str, ...]:
    values = tuple(filter(None, map(str.strip, fields.get(key, "").split(separator))))
    if not values:
        raise ValueError(f"the row `{key.replace('WHEN', 'when').replace('END', 'end')}` is missing or empty")
    return values


def _parse_example(marked_text: str, info: RoutineInfo) -> Example:
    *earlier_lines, text = map(str.strip, marked_text.split("//"))
    if len(earlier_lines) != (info.kind is Kind.EXCHANGE):
        raise ValueError(f"in {marked_text!r}: only an exchange has two lines, separated by `//`")
    slot_spans = {}
    while mark := _SLOT_MARK.search(text):
        slot_spans[mark[1] or "X"] = mark.start(), mark.start() + len(mark[2])
        text = text[: mark.start()] + mark[2] + text[mark.end() :]
    if slot_spans.keys() != info.slot_types.keys():
        expected = " and ".join(info.slot_types) or "no slot"
        raise ValueError(f"the example {marked_text!r} must mark {expected}")
    return Example((*earlier_lines, text), slot_spans)
