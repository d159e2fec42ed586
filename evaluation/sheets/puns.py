"""Pun panels, using the eight statements of Hämäläinen and Alnajjar (2019)."""

import math
import random
import re
import string
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any

from config.errors import YesandError
from engine.io.readers import read_jsonl
from engine.scenes.blind import HUMAN
from evaluation.sheets.assignment import Versions, assign_versions
from evaluation.sheets.panel import MIN_JUDGES, Answer, PanelKey, Questions, parse_named_path, write_panel
from evaluation.statistics import Estimate, compute_wilson_interval, estimate_mean, estimate_paired_difference
from evaluation.vote_reader import RATING_CHOICES

STATEMENTS = {
    "pun": "The new title has a pun in it.",
    "food": "The new title is about food.",
    "recognisable": "The original title can be recognised in it.",
    "humorous": "It is humorous.",
    "surprising": "It is surprising.",
    "sense": "It makes sense for this film.",
    "obvious": "It is obvious.",
    "familiar": "It sounds familiar.",
}
QUESTIONS: Questions = dict.fromkeys(STATEMENTS, RATING_CHOICES)
INSTRUCTIONS = """
# Film titles, changed

Each item is a film and a changed version of its title. Capitals and punctuation have been made uniform. Read
the new title aloud, judge it on its own, and rate each statement from 1 (strongly disagree) through
3 (neutral) to 5 (strongly agree).

""" + "\n".join(f"- {name}: {statement}" for name, statement in STATEMENTS.items())
NEUTRAL_RATING = 3


@dataclass(frozen=True)
class PunScore:
    """A writer's ratings on one question or, with a `baseline` writer, their difference on shared titles."""

    judge_kind: str
    writer: str
    baseline: str | None
    question: str
    title_count: int
    above_neutral: Estimate
    mean: Estimate


def normalize_title(text: str) -> str:
    """Return `text` with uniform capitalization and punctuation, which could identify its writer."""
    spaced = re.sub(r"[:/–—]| - ", " ", text.replace("’", "'"))
    return string.capwords(re.sub(r"[^\w\s&'-]", "", spaced))


def read_puns(arguments: Iterable[str]) -> tuple[Versions, int]:
    """Return each writer's first pun on the titles that all files share, and the number of other titles.

    `arguments` have the form `[NAME=]FILE`. A row with no puns gives an empty text, which is never rated.
    """
    titles: dict[str, str] = {}
    puns: dict[str, dict[str, str]] = defaultdict(dict)
    for argument in arguments:
        name, path = parse_named_path(argument)
        for row_number, row in enumerate(read_jsonl(path), 1):
            title, text = row.get("title"), _get_first_pun(row)
            if not isinstance(title, str) or not isinstance(text, str):
                raise YesandError(
                    f"{path}, row {row_number} needs a `title`, and a `pun` or a list of `puns`."
                )
            writer = HUMAN if "puns" not in row and argument == str(path) else name
            title = titles.setdefault(normalize_title(title), title)
            item = f"    Film: {title}\n    New title: {normalize_title(text)}" if text else ""
            puns[title].setdefault(writer, item)
    writers = {writer for versions in puns.values() for writer in versions}
    shared = {title: versions for title, versions in puns.items() if len(versions) == len(writers)}
    if not shared:
        raise YesandError("The files have no title in common, so their writers cannot be compared.")
    return shared, len(puns) - len(shared)


def _get_first_pun(row: dict[str, Any]) -> object:
    match row:
        case {"puns": [{"text": text}, *_]} | {"pun": text}:
            return text
        case {"puns": []}:
            return ""
    return None


def write_pun_panel(
    directory: Path, puns: Versions, judge_count: int | None, per_title: int | None, seed: int
) -> PanelKey:
    """Write sheets with `per_title` puns on each title; by default, enough for every pun to be rated."""
    writers = list(next(iter(puns.values())))
    judge_count = judge_count or max(MIN_JUDGES, len(writers))
    per_title = min(per_title or math.ceil(len(writers) / judge_count), len(writers))
    sheets = assign_versions(puns, writers, judge_count, per_title, random.Random(seed))
    key = PanelKey(kind="puns", seed=seed, sheets=sheets)
    write_panel(directory, key, INSTRUCTIONS, QUESTIONS, example="3,3,3,3,3,3,3,3,a few words")
    return key


def convert_to_rows(answers: Iterable[Answer], panel_name: str) -> Iterator[dict[str, str]]:
    for answer in answers:
        yield {
            "title": answer.entry.subject,
            "text": answer.entry.text.rpartition("New title: ")[2],
            "writer": answer.entry.author,
            "voter": f"{panel_name}-{answer.judge}",
            "judge_kind": answer.judge_kind,
            **answer.values,
            "note": answer.note,
        }


def score_puns(answers: Sequence[Answer]) -> Iterator[PunScore]:
    """Yield each writer's score and each pair's difference. As in the paper, ratings are averaged per pun."""
    for kind in sorted({answer.judge_kind for answer in answers}):
        for question in QUESTIONS:
            ratings = _average_ratings((answer for answer in answers if answer.judge_kind == kind), question)
            for writer, by_title in ratings.items():
                values = list(by_title.values())
                rate = compute_wilson_interval(fmean(value > NEUTRAL_RATING for value in values), len(values))
                yield PunScore(kind, writer, None, question, len(values), rate, estimate_mean(values, 1, 5))
            for (writer, first), (baseline, second) in combinations(ratings.items(), 2):
                if pairs := [(first[title], second[title]) for title in first if title in second]:
                    rate = estimate_paired_difference(
                        [(a > NEUTRAL_RATING, b > NEUTRAL_RATING) for a, b in pairs]
                    )
                    mean = estimate_mean([a - b for a, b in pairs], -4, 4)
                    yield PunScore(kind, writer, baseline, question, len(pairs), rate, mean)


def _average_ratings(answers: Iterable[Answer], question: str) -> dict[str, dict[str, float]]:
    """Return the mean rating on `question` by writer and title."""
    ratings: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for answer in answers:
        if rating := answer.values[question]:
            ratings[answer.entry.author][answer.entry.subject].append(int(rating))
    # The default writer is first, so that a positive difference favors it.
    writers = sorted(ratings, key=lambda writer: (writer != "search", writer))
    return {writer: {title: fmean(values) for title, values in ratings[writer].items()} for writer in writers}
