"""Model-written taglines for the search writer's puns on shipped titles."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from config.errors import YesandError
from engine.puns.custom_lists import read_custom_lists
from engine.puns.foods import Food, load_shipped_foods, make_food_key
from engine.puns.pronunciation import fold_text
from engine.puns.search.writer import SearchWriter
from engine.puns.writer import Pun

TAGLINE_DIRECTORY = Path(__file__).with_name("data") / "taglines"
MAX_TAGLINE_WORDS = 14


class TaglineRow(NamedTuple):
    title: str
    pun: str
    tagline: str


@cache
def load_tagline_rows(directory: Path) -> tuple[TaglineRow, ...]:
    """Return the rows of every TSV file in `directory`, in file name order, then line order."""
    rows = []
    for path in sorted(directory.glob("*.tsv")):
        for number, line in enumerate(path.read_text("utf-8").splitlines(), start=1):
            cells = [cell.strip() for cell in line.split("\t")]
            if len(cells) == len(TaglineRow._fields) and all(cells):
                rows.append(TaglineRow(*cells))
            elif any(cells):
                raise YesandError(
                    f"Line {number} of {path} needs a title, a pun and a tagline, separated by tabs."
                )
    return tuple(rows)


class TaglineIndex:
    """Looks up puns that have a tagline, excluding those that mention a food banned under `home`."""

    def __init__(self, writer: SearchWriter, home: Path) -> None:
        self._writer = writer
        self._bans = [
            f" {make_food_key(name)}{suffix} "
            for name in read_custom_lists(home).banned_foods
            for suffix in ("", "s", "es")
        ]
        self._rows_by_title: dict[str, list[TaglineRow]] = {}
        for row in load_tagline_rows(TAGLINE_DIRECTORY):
            self._rows_by_title.setdefault(row.title, []).append(row)
        # Every title's first row, then every title's second row, and so on.
        ranked = [(rank, row) for rows in self._rows_by_title.values() for rank, row in enumerate(rows)]
        self._folded_puns = [(fold_text(row.pun), row) for _, row in sorted(ranked, key=lambda item: item[0])]

    def find_rows(self, title: str | None, food: Food | None) -> list[TaglineRow]:
        """Return the rows for `title` whose pun may use `food`, best first. Either may be None."""
        if not food:
            return self._rows_by_title.get(title or "", [])
        forms = _fold_forms(food)
        # Without this check, a request for "pea" would score every pun on "peach" and "peanut".
        longer_forms = [
            other
            for other in _list_shipped_forms()
            if (forms[0] in other or forms[-1] in other) and other not in forms
        ]
        return [
            row
            for pun, row in self._folded_puns
            if (forms[0] in pun or forms[-1] in pun)
            and title in (None, row.title)
            and any(pun.count(form) > fold_text(row.title).count(form) for form in forms)
            and not any(longer in pun and longer not in fold_text(row.title) for longer in longer_forms)
        ]

    def build_puns(self, rows: Iterable[TaglineRow], food: Food | None) -> Iterator[Pun]:
        """Yield the scored pun for each of `rows` that the writer can generate, from `food` if given."""
        for row in rows:
            words = f" {make_food_key(row.tagline)} "
            if not any(ban in words for ban in self._bans) and (
                pun := self._writer.reconstruct_pun(row.title, row.pun, food.name if food else None)
            ):
                yield replace(pun, tagline=row.tagline)


@cache
def _list_shipped_forms() -> list[str]:
    return [form for food in load_shipped_foods() for form in _fold_forms(food)]


def _fold_forms(food: Food) -> tuple[str, ...]:
    return tuple(fold_text(form) for form in (food.name, food.plural) if form)
