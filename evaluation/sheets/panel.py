"""The files of a panel: a directory with a sheet and an answer table per judge, and a key next to it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from config.errors import YesandError
from engine.io.readers import read_table, read_text
from evaluation.vote_reader import JUDGE_KIND_CHOICES, parse_choice

MIN_JUDGES = 3
OPTIONAL_QUESTIONS = {"funny"}  # Answer tables from older panels lack these columns.

# Maps each answer column to its choices, in the form that `parse_choice` takes.
type Questions = Mapping[str, Mapping[str, str]]


class Entry(BaseModel, frozen=True):
    """One author's version of an opening or a title."""

    subject: str
    author: str
    text: str


# Maps each judge to their numbered items. An item has several entries if authors wrote identical text.
type Sheets = dict[str, list[list[Entry]]]


class PanelKey(BaseModel):
    """The contents of `PANEL.key.json`, which identifies the author of every item."""

    version: Literal[1] = 1
    kind: Literal["scenes", "puns"]
    seed: int
    sheets: Sheets


@dataclass(frozen=True)
class Answer:
    judge: str
    judge_kind: str
    entry: Entry
    values: dict[str, str]  # By question.
    note: str


def get_sibling_path(directory: Path, suffix: str) -> Path:
    """Return `DIRECTORY.suffix`. Files that name authors go there, outside what the judges receive."""
    directory = directory.resolve()
    return directory.parent / f"{directory.name}.{suffix}"


def parse_named_path(argument: str) -> tuple[str, Path]:
    """Split a `[NAME=]FILE` argument. The name defaults to the file's stem."""
    name, _, path = argument.partition("=")
    if path and not Path(argument).exists():
        return name, Path(path)
    return Path(argument).stem, Path(argument)


def check_no_panel_exists(directory: Path) -> None:
    if get_sibling_path(directory, "key.json").exists() or any(directory.glob("judge-*")):
        raise YesandError(
            f"{directory} already has a panel. Score it with --score, or name another directory."
        )


def write_panel(
    directory: Path, key: PanelKey, instructions: str, questions: Questions, example: str
) -> None:
    """Write `key`, and a sheet and a blank answer table per judge. `example` is a sample answer row."""
    check_no_panel_exists(directory)
    directory.mkdir(parents=True, exist_ok=True)
    get_sibling_path(directory, "key.json").write_text(key.model_dump_json(indent=1), encoding="utf-8")
    header = ",".join(["item", *questions, "note", "judge_kind"])
    for judge, items in key.sheets.items():
        sections = [
            instructions.strip(),
            f"Answer all {len(items)} in {judge}.csv, one row each, in a spreadsheet or as plain text. "
            "Work alone and consult nothing else.\n"
            "The note is optional; keep commas out of it. Under judge_kind, say whether you are a person or "
            "a model (once is enough).\n"
            f"The form of the file:\n\n    {header}\n    1,{example},<person or model>",
            *(f"## {number}\n\n{entries[0].text}" for number, entries in enumerate(items, 1)),
        ]
        blank_rows = (f"{number}{',' * header.count(',')}" for number in range(1, len(items) + 1))
        (directory / f"{judge}.md").write_text("\n\n".join(sections) + "\n", encoding="utf-8")
        (directory / f"{judge}.csv").write_text("\n".join([header, *blank_rows]) + "\n", encoding="utf-8")


def read_key(directory: Path) -> PanelKey:
    path = get_sibling_path(directory, "key.json")
    if not path.exists():
        raise YesandError(
            f"There is no key at {path}. `eval sheets` writes it next to the panel's directory."
        )
    try:
        return PanelKey.model_validate_json(read_text(path))
    except ValidationError:
        raise YesandError(f"{path} is corrupt, or is not a key that this release can read.") from None


def read_answers(
    directory: Path, key: PanelKey, questions: Questions, default_judge_kind: str | None
) -> list[Answer]:
    """Return the answers in every judge's table, skipping missing tables and blank rows."""
    answers = [
        answer
        for judge, items in key.sheets.items()
        if (path := directory / f"{judge}.csv").exists()
        for answer in _read_answer_table(path, items, questions, default_judge_kind)
    ]
    if not answers:
        raise YesandError(f"No judge has answered yet. Answers go in {directory / 'judge-1.csv'} and so on.")
    return answers


def _read_answer_table(
    path: Path, items: Sequence[Sequence[Entry]], questions: Questions, default_judge_kind: str | None
) -> Iterator[Answer]:
    rows = list(read_table(path, ["item", *(name for name in questions if name not in OPTIONAL_QUESTIONS)]))
    cells = filter(None, (row.get("judge_kind") for row in rows))
    judge_kinds = {parse_choice(cell, JUDGE_KIND_CHOICES, f"{path}: judge_kind") for cell in cells}
    if len(judge_kinds) > 1:
        raise YesandError(f"{path} has both person and model in its judge_kind column.")
    judge_kind = judge_kinds.pop() if judge_kinds else default_judge_kind
    remaining_items = {str(number): entries for number, entries in enumerate(items, 1)}
    for row in rows:
        number = row["item"].removesuffix(".0")
        if number not in remaining_items:
            raise YesandError(f"{path}: item {number!r} is answered twice, or is not on the sheet.")
        entries = remaining_items.pop(number)
        values = {
            question: parse_choice(row.get(question, ""), choices, f"{path}, item {number}: {question}")
            for question, choices in questions.items()
        }
        if not any(values.values()):
            continue
        if not judge_kind:
            raise YesandError(f"{path} has no judge_kind. Add --judge-kind person or --judge-kind model.")
        yield from (Answer(path.stem, judge_kind, entry, values, row.get("note", "")) for entry in entries)
