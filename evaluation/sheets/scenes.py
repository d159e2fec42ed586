"""Scene panels, following the blind protocol of Skeppstedt and Ahltorp (2018)."""

import random
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import cycle, takewhile
from pathlib import Path
from typing import Any

from config.errors import YesandError
from engine.io.json_lines import parse_optional_int
from engine.io.readers import read_jsonl
from engine.scenes.blind import HUMAN, OPENING_LINES, make_opening_key, normalize_typography
from engine.scenes.lines import ROLES
from evaluation.sheets.assignment import assign_versions
from evaluation.sheets.panel import MIN_JUDGES, Answer, PanelKey, Questions, parse_named_path, write_panel
from evaluation.vote_reader import GUESS_CHOICES, RATING_CHOICES, YES_NO_CHOICES

QUESTIONS: Questions = {
    "guess": GUESS_CHOICES,
    "boring": YES_NO_CHOICES,
    "holds": RATING_CHOICES,
    "funny": RATING_CHOICES,
}
INSTRUCTIONS = """
# Short scenes

Each scene is played by two speakers, A and B. The lines above the dots were given. The lines below them were
either written by people or produced by a machine. Scenes may start and stop in mid-conversation, and their
punctuation has been made uniform. Judge each on its own.

- guess: who continued the scene, human or machine?
- boring: is it boring, yes or no?
- holds: how well does it hold together, from 1 (unrelated lines) to 5 (one coherent scene)?
- funny: how funny is it, from 1 (not at all) to 5 (very)?
- note: a few words on what decided your guess.
"""


@dataclass
class Opening:
    lines: list[str]
    length: int | None  # Of the whole scene, including `lines`.
    versions: dict[str, list[str]] = field(default_factory=dict)  # Whole scenes, by author.


def read_openings(arguments: Iterable[str], excluded_authors: Collection[str] = ()) -> list[Opening]:
    """Merge the scenes in the `[NAME=]FILE` `arguments` by opening, keeping each author's first version."""
    openings: dict[str, Opening] = {}
    for name, path in map(parse_named_path, arguments):
        rows = list(read_jsonl(path))
        if not rows:
            raise YesandError(f"{path} has no rows.")
        for row_number, row in enumerate(rows, 1):
            try:
                parsed = _parse_row(row, name)
            except YesandError as error:
                raise YesandError(f"{path}, row {row_number}: {error}") from None
            opening = openings.setdefault(
                make_opening_key(parsed.lines), Opening(parsed.lines, parsed.length)
            )
            for author, lines in parsed.versions.items():
                if author not in excluded_authors:
                    opening.versions.setdefault(author, lines)
    return list(openings.values())


def _parse_row(row: dict[str, Any], default_author: str) -> Opening:
    versions = {author: lines for author, lines in row.items() if _is_text_list(lines)}
    opening = versions.pop("opening", None)
    line_objects = row.get("lines")  # The form that `yesand scene --json` prints.
    if "lines" in versions:
        versions[default_author] = versions.pop("lines")
    elif isinstance(line_objects, list):
        texts: list[Any] = [line.get("text") if isinstance(line, dict) else None for line in line_objects]
        if _is_text_list(texts):
            versions[default_author] = texts
            user_lines = takewhile(lambda line: not line.get("source"), line_objects)
            opening = opening or [line["text"] for line in user_lines]
    first_version: list[str] = next(iter(versions.values()), [])
    opening = (opening or first_version)[:OPENING_LINES]
    if not opening:
        raise YesandError("It has neither an `opening` nor a scene as a list of lines.")
    # Drop lists that do not continue the opening, such as genres or tags.
    versions = {
        author: lines
        for author, lines in versions.items()
        if len(lines) > len(opening) and make_opening_key(lines[: len(opening)]) == make_opening_key(opening)
    }
    length = next(map(len, versions.values()), None) or parse_optional_int(row, "length")
    if length is not None and length <= len(opening):
        raise YesandError('"length" includes the opening, and leaves no line to add.')
    return Opening(opening, length, versions)


def _is_text_list(value: object) -> bool:
    return isinstance(value, list) and set(map(type, value)) == {str}


def select_comparable(openings: Sequence[Opening]) -> list[Opening]:
    """Return the openings that every author continued to the same length. Raise if there are none."""
    authors = {author for opening in openings for author in opening.versions}
    comparable = [
        opening
        for opening in openings
        if set(opening.versions) == authors and len(set(map(len, opening.versions.values()))) <= 1
    ]
    if openings and not comparable:
        raise YesandError("The files have no opening that every author continued to the same length.")
    return comparable


def write_scene_panel(
    directory: Path, openings: Sequence[Opening], judge_count: int | None, seed: int
) -> PanelKey:
    """Write sheets with one version of each opening. Human versions, if any, fill half of each sheet."""
    rotation = [author for author in openings[0].versions if author != HUMAN]
    if not rotation:
        raise YesandError("There are no generated scenes to judge. Add --actor, or a file of them.")
    if HUMAN in openings[0].versions:
        rotation = [author for generator in rotation for author in (generator, HUMAN)]
    versions = {
        make_opening_key(opening.lines): {
            author: _format_scene(opening.lines, lines) for author, lines in opening.versions.items()
        }
        for opening in openings
    }
    judge_count = judge_count or max(MIN_JUDGES, len(rotation))
    sheets = assign_versions(versions, rotation, judge_count, 1, random.Random(seed))
    key = PanelKey(kind="scenes", seed=seed, sheets=sheets)
    write_panel(directory, key, INSTRUCTIONS, QUESTIONS, example="machine,no,3,2,a few words")
    return key


def _format_scene(opening: Sequence[str], lines: Sequence[str]) -> str:
    texts = [*opening, *lines[len(opening) :]]
    rows = [f"{role}: {normalize_typography(text)}" for role, text in zip(cycle(ROLES), texts)]
    rows.insert(len(opening), ". . . . .")
    return "\n".join(f"    {row}" for row in rows)


def convert_to_rows(answers: Iterable[Answer], panel_name: str) -> Iterator[dict[str, str]]:
    """Yield `answers` as rows for `read_tallies`. IDs include `panel_name`, so files can be concatenated."""
    for answer in answers:
        entry = answer.entry
        yield {
            "item": f"{panel_name}-{entry.author}-{entry.subject}",
            "voter": f"{panel_name}-{answer.judge}",
            "mode": "blind",
            "author": entry.author,
            **{question: answer.values[question] for question in ("guess", "boring", "holds")},
            "judge_kind": answer.judge_kind,
            "note": answer.note,
            "transcript": " / ".join(re.findall(r"^ +([AB]: .*)", entry.text, re.MULTILINE)),
            "funny": answer.values["funny"],  # Last, so that the released columns keep their positions.
        }
