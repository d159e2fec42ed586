"""Reads a user's file as text, JSON Lines or a table."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from config.decoding import decode_text
from config.errors import YesandError
from config.limits import MAX_INPUT_BYTES
from engine.io.json_lines import parse_jsonl
from engine.io.tables import parse_table


def read_text(path: Path) -> str:
    """Return the decoded contents of `path`. A file over MAX_INPUT_BYTES is rejected without being read."""
    try:
        if path.stat().st_size > MAX_INPUT_BYTES:
            raise YesandError(f"{path} is too large. A file can be at most {MAX_INPUT_BYTES // 1024**3} GB.")
        return decode_text(path.read_bytes(), str(path))
    except OSError as error:
        raise YesandError(f"Cannot read {path}: {error.strerror}.") from None


def read_jsonl(path: Path) -> Iterator[dict[str, Any]]:
    """Return the JSON objects in `path`, with lower-case keys."""
    return parse_jsonl(read_text(path), str(path))


def read_table(path: Path, columns: Collection[str]) -> Iterator[dict[str, str]]:
    """Return the rows of the delimited file at `path`, whose header must include `columns`."""
    return parse_table(read_text(path), str(path), columns)
