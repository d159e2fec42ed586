"""Reads ChatterBot corpora: YAML with a `conversations` list, each entry a list of lines."""

from collections.abc import Iterator
from typing import Any

import yaml

from config.errors import YesandError
from engine.corpus.dialogue import Dialogue
from engine.corpus.formats.json_records import RecordFlattener
from engine.corpus.formats.records import group_records
from engine.corpus.report import FileReport, OmissionReason
from engine.io.lines import iter_lines


class _LineStream:
    """Adapts a line iterator to the `read` method that PyYAML calls."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines

    def read(self, size: int = -1, /) -> str:
        return next(self._lines, "")


def read_chatterbot(lines: Iterator[str], source: str, report: FileReport) -> Iterator[Dialogue]:
    """Yield each conversation. Parser events are used so that one is in memory at a time."""
    report.format_name = "ChatterBot YAML"
    events = yaml.parse(_LineStream(iter_lines(lines)), Loader=yaml.CBaseLoader)
    flattener = RecordFlattener(report)
    records = (
        record
        for line_number, conversation in _iter_conversations(events, report)
        for record in flattener.flatten(conversation, line_number)
    )
    try:
        yield from group_records(records, source, report)
    except yaml.MarkedYAMLError as error:
        location = f"Line {error.problem_mark.line + 1} of " if error.problem_mark else ""
        raise YesandError(f"{location}{report.path} is not valid YAML: {error.problem}.") from None
    except yaml.YAMLError, RecursionError:
        raise YesandError(f"{report.path} contains control characters or is nested too deeply.") from None


def _iter_conversations(events: Iterator[Any], report: FileReport) -> Iterator[tuple[int, object]]:
    """Yield the line number and value of each entry of a top-level list or of `conversations`."""
    key = None
    for event in events:
        if isinstance(event, yaml.SequenceStartEvent) and key in (None, "conversations"):
            for entry in _iter_children(events):
                value = _build_value(entry, events, report)
                yield entry.start_mark.line + 1, [value] if isinstance(value, str) else value
            key = None
        elif key is not None:
            reason = OmissionReason.FRONT_MATTER if key == "categories" else OmissionReason.UNATTRIBUTED
            report.record_omission(reason, f"{key}: {_build_value(event, events, report)}")
            key = None
        elif isinstance(event, yaml.ScalarEvent):
            key = event.value.strip().lower()


def _iter_children(events: Iterator[Any]) -> Iterator[Any]:
    """Yield the first event of each child of the open collection. The caller consumes the child's others."""
    while not isinstance(event := next(events), yaml.CollectionEndEvent):
        yield event


def _build_value(event: Any, events: Iterator[Any], report: FileReport) -> object:
    """Return the value that starts at `event`. Scalars stay strings, so "No" does not become False."""
    if isinstance(event, yaml.ScalarEvent):
        return event.value
    if isinstance(event, yaml.AliasEvent):
        report.record_omission(OmissionReason.MALFORMED, f"*{event.anchor}")
        return ""
    children = [_build_value(child, events, report) for child in _iter_children(events)]
    if isinstance(event, yaml.SequenceStartEvent):
        return children
    if len(children) == 2 and all(isinstance(child, str) for child in children):
        return f"{children[0]}: {children[1]}"  # YAML parses an unquoted line with a colon as a mapping.
    return dict(zip(map(str, children[::2]), children[1::2], strict=True))
