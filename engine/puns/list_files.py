"""Reads title and food lists from plain text, tables and JSON Lines."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from config.errors import YesandError
from engine.io.json_lines import parse_jsonl
from engine.io.readers import read_text
from engine.io.tables import MAX_HEADER_LINE, parse_table
from engine.puns.foods import Food
from engine.puns.imdb import DEFAULT_MIN_VOTES, is_imdb_dump, read_imdb_titles
from engine.puns.titles import normalize_title

Row = dict[str, str]

# Headings in order of preference. The ambiguous ones could be entries of a plain list.
_HEADINGS = {
    "title": ("title", "titles", "film_title", "movie_title", "film_name", "movie_name", "name_of_film"),
    "food": ("food", "foods", "food_name", "dish_name"),
}
_AMBIGUOUS_HEADINGS = {
    "title": ("film", "films", "movie", "movies", "name"),
    "food": ("dish", "dishes", "name"),
}
_PRONUNCIATION_HEADINGS = ("sounds_like", "pronunciation", "pronounced")

_JSON_START = re.compile(r'^[^\w\n]*[{\[]\s*"', re.MULTILINE)
_LIST_MARKER = re.compile(r"^(?:[-*•]|\d{1,4}[.)])\s+")
_TOTAL = re.compile(r"(grand |sub-?)?totals?( (films?|movies?|titles?|foods?))?(\W+\d+( \w+)?)?\W*", re.I)
# A Letterboxd list export has a table that describes the list, then the table of films.
_LETTERBOXD_PREAMBLE = re.compile(r'\A"?Letterboxd list export.*?\n(?="?Position"?[,;\t])', re.DOTALL)
# MovieLens's headerless movies.dat ("1::Title (1995)::Genres") and u.item ("1|Title (1995)|...").
_MOVIELENS_ROW = re.compile(r"^\d+(::|\|)(.+?)\1", re.MULTILINE)
_ALTERNATIVE_TITLES = re.compile(r"(?<=\S)( \([^()]*\))*( \(\d{4})[-–\d]*\)$")
_TRAILING_ARTICLE = re.compile(
    r"(?:(.+), (The|An?)|([^,]+), (L'|L[aeo]s?|El|Il|Der|Die|Das|Une?))(: .+?)?( \(\d{4}\))?"
)


def read_title_list(path: Path) -> list[str]:
    """Return the titles in `path`, in reading order: "Matrix, The" becomes "The Matrix"."""
    return [_restore_title(row["title"]) for row in _read_rows(path, "title")]


def read_titles(paths: Sequence[Path], min_votes: int = DEFAULT_MIN_VOTES) -> list[str]:
    """Return the normalised titles in lists and IMDb dumps. `min_votes` applies to the dumps only."""
    dumps = list(filter(is_imdb_dump, paths))
    titles_by_path = {path: read_title_list(path) for path in paths if path not in dumps}
    if dumps:
        titles_by_path[dumps[0]] = read_imdb_titles(dumps, min_votes)
    titles = []
    for path, raw_titles in titles_by_path.items():
        for title in raw_titles:
            try:
                titles.append(normalize_title(title))
            except YesandError as error:
                raise YesandError(f"{path}, at {title[:40]!r}: {error}") from None
    if not titles:
        raise YesandError(f"Found no titles in {', '.join(map(str, paths))}.")
    return titles


def read_foods(path: Path, default_plainness: int) -> list[Food]:
    """Return the foods in `path`, with their plural, pronunciation and plainness columns if present."""
    foods = []
    for row in _read_rows(path, "food"):
        plainness = row.get("plainness", "").removesuffix(".0") or str(default_plainness)
        if plainness not in ("1", "2", "3", "4"):
            raise YesandError(
                f"{path}: the plainness of {row['food']} is {plainness!r}; it must be from 1 to 4."
            )
        plural = " ".join(row.get("plural", "").lower().split())
        sounds_like = next(filter(None, map(row.get, _PRONUNCIATION_HEADINGS)), "")
        names = split_food_names(row["food"])
        if len(names) > 1 and (plural or sounds_like):
            raise YesandError(
                f"{path}: {row['food']!r} has a plural or pronunciation, so it must be one food."
            )
        foods += [Food(name, int(plainness), plural, sounds_like=sounds_like) for name in names]
    return foods


def split_food_names(text: str) -> list[str]:
    """Split `text` at commas and semicolons, which no food name contains, into lower-case names."""
    return [" ".join(name.lower().split()) for name in re.split("[,;]", text) if name.strip()]


def _read_rows(path: Path, column: str) -> list[Row]:
    """Return the rows of `path`, each with the key `column`."""
    text = _LETTERBOXD_PREAMBLE.sub("", read_text(path))
    if _JSON_START.search(text):
        rows = _parse_json(text, path, column)
    elif _MOVIELENS_ROW.match(text):
        rows = [{column: match[2]} for match in _MOVIELENS_ROW.finditer(text)]
    else:
        rows = [row for row in _parse_lines(text, path, column) if row[column] and not _is_total(row, column)]
    if not rows:
        raise YesandError(f"Found no {column}s in {path}.")
    return rows


def _parse_json(text: str, path: Path, column: str) -> list[Row]:
    rows = []
    for number, row in enumerate(parse_jsonl(text, str(path)), start=1):
        if not isinstance(row.get(column), str):
            raise YesandError(f'Row {number} of {path} needs "{column}", as text.')
        rows.append({_normalize_heading(key): str(value) for key, value in row.items() if value is not None})
    return rows


def _parse_lines(text: str, path: Path, column: str) -> list[Row]:
    lines = [line.strip(" \t,;") for line in text.split("\n")]
    is_table_file = path.suffix.lower() in (".csv", ".tsv")
    header_index, heading = _find_header(lines, column, is_table_file)
    if heading and re.search("[,;\t|]", lines[header_index]):
        table_text = "\n" * header_index + text.split("\n", header_index)[-1]
        return list(parse_table(table_text, str(path), [column], {heading: column}))
    # One line above the header is a caption. More are probably entries, which must not be dropped.
    if heading and not is_table_file and len(_strip_markup(lines[:header_index])) > 1:
        raise YesandError(
            f'Line {header_index + 1} of {path} is the heading "{lines[header_index]}", with other lines '
            "above it. Put # in front of every line that is not part of the list."
        )
    entries = _strip_markup(lines[header_index + 1 :])
    if 2 * sum("\t" in entry for entry in entries) > len(entries):
        return _parse_pasted_columns(text.split("\n")[header_index + 1 :], path, column)
    if is_table_file and not heading and entries and all(re.search("[,;|]", entry) for entry in entries):
        raise _build_header_error(path, column)
    return [{column: entry} for entry in entries]


def _find_header(lines: Sequence[str], column: str, is_table_file: bool) -> tuple[int, str | None]:
    """Return the index of the header line and its heading for `column`, or (-1, None)."""
    rows = [list(map(_normalize_heading, re.split("[,;\t|]", line))) for line in lines[:MAX_HEADER_LINE]]
    for heading in (*_HEADINGS[column], *_AMBIGUOUS_HEADINGS[column]):
        for index, cells in enumerate(rows):
            is_header_position = index == 0 or "\t" in lines[index] or (is_table_file and len(cells) > 1)
            if heading in cells and (is_header_position or heading in _HEADINGS[column]):
                return index, heading
    return -1, None


def _parse_pasted_columns(lines: Iterable[str], path: Path, column: str) -> list[Row]:
    """Parse headerless tab-separated `lines`, of which exactly one column must be mostly text."""
    rows = [line.split("\t") for line in lines if line.strip()]
    rows = [
        cells for cells in rows if not _TOTAL.fullmatch(cells[0].strip()) and not cells[0].startswith("#")
    ]
    text_counts = Counter(
        index for cells in rows for index, cell in enumerate(cells) if re.search(r"[^\W\d]", cell)
    )
    text_columns = [index for index, count in text_counts.items() if 2 * count >= len(rows)]
    if len(text_columns) != 1:
        raise _build_header_error(path, column)
    return [{column: _unquote(cell.strip())} for cells in rows for cell in cells[text_columns[0] :][:1]]


def _build_header_error(path: Path, column: str) -> YesandError:
    return YesandError(f'{path} has several columns. Add a header row that names one of them "{column}".')


def _is_total(row: Row, column: str) -> bool:
    """Return whether `row` is labelled "Total", in `column` or beside a count in `column`."""
    cells = (
        row.values() if re.fullmatch(r"\d+( (films|movies|titles|foods))?", row[column]) else [row[column]]
    )
    return any(map(_TOTAL.fullmatch, cells))


def _restore_title(title: str) -> str:
    """Undo MovieLens's formatting: alternative titles before the year, and a trailing article."""
    title = _ALTERNATIVE_TITLES.sub(r"\2)", title)
    if not (match := _TRAILING_ARTICLE.fullmatch(title)):
        return title
    name, article = match[1] or match[3], match[2] or match[4]
    return f"{article}{'' if article == "L'" else ' '}{name}{match[5] or ''}{match[6] or ''}"


def _normalize_heading(cell: str) -> str:
    return "_".join(cell.strip(' "').lower().replace("-", " ").split())


def _strip_markup(lines: Iterable[str]) -> list[str]:
    """Return `lines` without comments, horizontal rules, bullets, numbering or CSV quoting."""
    return [_unquote(_LIST_MARKER.sub("", line)) for line in lines if line.strip("-=_*`") and line[0] != "#"]


def _unquote(line: str) -> str:
    return line[1:-1].replace('""', '"') if len(line) > 2 and line[0] == line[-1] == '"' else line
