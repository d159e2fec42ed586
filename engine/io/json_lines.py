"""Incrementally parses JSON Lines, concatenated JSON values and top-level JSON arrays."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from config.errors import YesandError
from engine.io.lines import iter_lines, read_at_least

MAX_VALUE_LENGTH = 64 * 1024**2
_MIN_READ_LENGTH = 8 * 1024
_WHITESPACE = re.compile(r"\s*")
_WHITESPACE_OR_COMMAS = re.compile(r"[\s,]*")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


class JsonItem(NamedTuple):
    value: Any
    line_number: int
    array_index: int  # Counts the top-level arrays closed so far, so elements of one array share it.


def parse_jsonl(text: str | Iterable[str], name: str) -> Iterator[dict[str, Any]]:
    """Yield each object in `text` with lower-case keys. `name` is used in errors."""
    for row, line_number, _ in iter_json_items(text, name):
        if not isinstance(row, dict):
            raise YesandError(f"Line {line_number} of {name} is not a JSON object in {{braces}}.")
        yield {key.strip().lower(): value for key, value in row.items()}


def iter_json_items(text: str | Iterable[str], name: str) -> Iterator[JsonItem]:
    """Yield each top-level value, or each element of a top-level array, buffering about one at a time."""
    lines, decoder = iter_lines(text), json.JSONDecoder()
    buffer, position, line_number = "", 0, 1
    in_array, array_index = False, 0
    while True:
        gap = (_WHITESPACE_OR_COMMAS if in_array else _WHITESPACE).match(buffer, position)
        assert gap
        start = gap.end()
        line_number += gap[0].count("\n")
        if buffer.startswith("]" if in_array else "[", start):
            array_index += in_array
            in_array, position = not in_array, start + 1
            continue
        try:
            value, position = decoder.raw_decode(buffer, start)
        except ValueError, RecursionError:
            # The value may be incomplete. Doubling the buffer keeps the total parsing time linear.
            pending = buffer[start:]
            if len(pending) > MAX_VALUE_LENGTH:
                limit = f"{MAX_VALUE_LENGTH // 1024**2} MB"
                raise YesandError(
                    f"Line {line_number} of {name} is not valid JSON of up to {limit}."
                ) from None
            if continuation := "".join(read_at_least(lines, max(len(pending), _MIN_READ_LENGTH))):
                buffer, position = pending + continuation, 0
                continue
            if pending or in_array:
                raise YesandError(f"Line {line_number} of {name} is not valid JSON.") from None
            return
        if _ESCAPED_SURROGATE.search(buffer, start, position):
            # A truncated message can end in an unpaired surrogate, which cannot be encoded as UTF-8.
            value = json.loads(json.dumps(value, ensure_ascii=False).encode(errors="ignore"))
        yield JsonItem(value, line_number, array_index)
        line_number += buffer.count("\n", start, position)


def parse_optional_int(row: Mapping[str, object], field: str) -> int | None:
    """Return `row[field]` as an integer, accepting 8, 8.0 and "8", or None if it is missing or empty."""
    if row.get(field) in (None, ""):
        return None
    digits = str(row[field]).strip().removesuffix(".0")
    if not (digits.isdecimal() and len(digits) < 10):
        raise YesandError(f'"{field}" must be a whole number.')
    return int(digits)
