"""Parses delimited tables, detecting the delimiter and the header row."""

import csv
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import islice

from config.errors import YesandError
from engine.io.lines import iter_lines

DELIMITERS = ",;\t|"
MAX_HEADER_LINE = 30


def to_snake_case(heading: str) -> str:
    return "_".join(heading.lower().replace("-", " ").split())


def parse_table(
    text: str | Iterable[str],
    name: str,
    columns: Collection[str],
    synonyms: Mapping[str, str] | None = None,
    *,
    normalize_heading: Callable[[str], str] = to_snake_case,
    on_title_row: Callable[[str], None] = lambda line: None,
) -> Iterator[dict[str, str]]:
    """Yield each non-empty row below the first header that includes `columns`, with its cells stripped.

    Keys are the normalised headings. `synonyms` maps alternative headings to those in `columns`.
    `on_title_row` is called with each non-blank line above the header.
    """
    lines = iter_lines(text)
    delimiter, raw_header, header, header_line_number = _find_header(
        lines, name, columns, synonyms or {}, normalize_heading, on_title_row
    )
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        line_number = header_line_number + reader.line_num + 1
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error:
            raise YesandError(
                f"Line {line_number} of {name} has an unbalanced quotation mark. "
                'Put the whole cell in double quotes, and write "" for a quote inside it.'
            ) from None
        if any(cells[len(header) :]):
            raise YesandError(
                f"Line {line_number} of {name} has more cells than the header. "
                f"Put text that contains {delimiter!r} in double quotes."
            )
        if not any(cells):
            continue
        headings = map(normalize_heading, cells[: len(header)])
        is_repeated_header = next(headings) == raw_header[0] and list(headings) == raw_header[1:]
        if not is_repeated_header:
            yield dict(zip(header, cells + [""] * len(header), strict=False))


def _find_header(
    lines: Iterator[str],
    name: str,
    columns: Collection[str],
    synonyms: Mapping[str, str],
    normalize_heading: Callable[[str], str],
    on_title_row: Callable[[str], None],
) -> tuple[str, list[str], list[str], int]:
    """Consume `lines` through the header.

    Return the delimiter, the headings before and after `synonyms` are applied, and the line number.
    """
    fewest_missing = list(columns)
    for line_number, line in enumerate(islice(lines, MAX_HEADER_LINE), start=1):
        for delimiter in sorted(DELIMITERS, key=line.count, reverse=True):
            reader = csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True)
            header = [normalize_heading(cell) for cell in next(reader)]
            while header and not header[-1]:
                header.pop()
            raw_header = header.copy()
            for synonym, column in synonyms.items():
                if synonym in header and column not in header:
                    header[header.index(synonym)] = column
            missing = [column for column in columns if column not in header]
            if header and not missing:
                if duplicates := [column for column in columns if header.count(column) > 1]:
                    raise YesandError(f"{name} has two columns called {duplicates[0]}. Rename or remove one.")
                return delimiter, raw_header, header, line_number
            fewest_missing = min(fewest_missing, missing, key=len)
        if line.strip():
            on_title_row(line)
    raise YesandError(
        f"{name} needs a header row with the columns {', '.join(columns)}. "
        f"Missing: {', '.join(fewest_missing)}."
    )
