"""Reads JSON and JSON Lines: utterance objects, lists of lines and role/content chat messages."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from config.errors import YesandError
from engine.corpus.dialogue import Dialogue
from engine.corpus.formats.fields import Field, Record, build_record, has_text_key
from engine.corpus.formats.records import SOURCE_FIELDS, group_records
from engine.corpus.report import FileReport, OmissionReason
from engine.io.json_lines import iter_json_items

_LIST_KEYS = {
    "lines",
    "turns",
    "messages",
    "utterances",
    "dialogue",
    "dialog",
    "conversation",
    "conversations",
    "dialogues",
    "scenes",
    "data",
}
_SYSTEM_ROLES = {"system", "developer"}
_TOOL_ROLES = {"tool", "function", "function_call", "observation", "ipython"}


def read_json(lines: Iterator[str], source: str, report: FileReport) -> Iterator[Dialogue]:
    report.format_name = "JSON"
    return group_records(_iter_records(lines, report), source, report)


def _iter_records(lines: Iterator[str], report: FileReport) -> Iterator[Record | None]:
    flattener = RecordFlattener(report)
    for _, items in groupby(iter_json_items(lines, report.path), key=lambda item: item.array_index):
        for value, line_number, _ in items:
            yield from flattener.flatten(value, line_number)
        yield None


class RecordFlattener:
    """Converts nested values to records, with None as the scene boundary around each list."""

    def __init__(self, report: FileReport) -> None:
        self._report = report

    def flatten(self, value: Any, line_number: int) -> Iterator[Record | None]:
        """Yield the records in the top-level `value`, which starts at `line_number`."""
        try:
            if not isinstance(value, str | list | dict):
                raise ValueError
            yield from self._flatten(value, {}, is_nested=False)
        except ValueError, RecursionError:
            raise YesandError(
                f'Line {line_number} of {self._report.path} needs a "text", '
                'or a list called "lines" or "messages".'
            ) from None

    def _flatten(self, value: Any, inherited: Record, is_nested: bool) -> Iterator[Record | None]:
        if isinstance(value, list):
            yield None
            for element in value:
                yield from self._flatten(element, inherited, is_nested=True)
            yield None
        elif not isinstance(value, dict):
            yield inherited | {Field.TEXT: "" if value is None else str(value).strip()}
        elif key := next(
            (key for key in value if key.strip().lower() in _LIST_KEYS and isinstance(value[key], list)), None
        ):
            record = build_json_record(value)
            source_fields = {field: record[field] for field in SOURCE_FIELDS if field in record}
            yield from self._flatten(value[key], inherited | source_fields, is_nested=True)
        else:
            record = inherited | build_json_record(value)
            role = record.get(Field.ROLE, "").lower()
            if role in _SYSTEM_ROLES or role in _TOOL_ROLES:
                self._report.record_omission(OmissionReason.SYSTEM_MESSAGE, record.get(Field.TEXT, ""))
                if role in _SYSTEM_ROLES and not is_nested:
                    yield None  # In a flat list of messages, a system prompt starts a conversation.
            elif has_text_key(value) or "tool_calls" in value or "function_call" in value:
                yield record
            else:
                raise ValueError


def build_json_record(row: dict[str, Any]) -> Record:
    """Return the record for `row`, including a title under "meta" and text in a list of content parts."""
    record = build_record(row)
    if isinstance(meta := row.get("meta"), dict):
        meta_record = build_record(meta)
        record = {field: meta_record[field] for field in SOURCE_FIELDS if field in meta_record} | record
    if isinstance(parts := row.get("content"), list):
        texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
        record[Field.TEXT] = " ".join(text for text in texts if isinstance(text, str))
    return record
