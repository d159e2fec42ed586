"""Streaming writers for Excel-compatible CSV and for JSON."""

import csv
import json
import re
from collections.abc import Iterable, Sequence
from typing import TextIO

type Row = Sequence[object]

# Matches where an apostrophe is needed: before text that Excel would parse as a number or a formula,
# including after a semicolon, tab or newline, where some locales split the cell.
_ESCAPE_POSITIONS = re.compile(r"^(?=\s*[=+\-@＝＋－＠]|[\d\s/:.,%$-]+$)|(?<=[;\t\r\n])(?=\"*[=+\-@])")
# Columns that contain text from users or from a corpus.
_FREE_TEXT_COLUMNS = {"starter", "transcript", "source", "title", "text", "food", "note"}


class CsvWriter:
    def __init__(self, stream: TextIO, columns: Sequence[str]) -> None:
        stream.write("\ufeff")  # Excel needs the byte-order mark to detect UTF-8.
        self._writer = csv.writer(stream)
        self._writer.writerow(columns)
        self._is_free_text = [column in _FREE_TEXT_COLUMNS for column in columns]

    def write_rows(self, rows: Iterable[Row]) -> None:
        self._writer.writerows(map(self._escape_row, rows) if any(self._is_free_text) else rows)

    def finish(self) -> None:
        """Do nothing: CSV has no terminator."""

    def _escape_row(self, row: Row) -> Row:
        return [
            _ESCAPE_POSITIONS.sub("'", cell) if is_free_text and isinstance(cell, str) else cell
            for cell, is_free_text in zip(row, self._is_free_text, strict=True)
        ]


class JsonWriter:
    """Writes one array with an object per row. `finish` closes the array."""

    def __init__(self, stream: TextIO, columns: Sequence[str]) -> None:
        stream.write("[")
        self._stream = stream
        self._columns = columns
        self._separator = "\n"

    def write_rows(self, rows: Iterable[Row]) -> None:
        if objects := [dict(zip(self._columns, row, strict=True)) for row in rows]:
            self._stream.write(self._separator + json.dumps(objects, ensure_ascii=False)[1:-1])
            self._separator = ",\n"

    def finish(self) -> None:
        self._stream.write("\n]\n")
