"""Parsing of a CSV file with one vote per row into per-item tallies."""

import re
import sys
from collections.abc import Mapping
from pathlib import Path

from config.errors import YesandError
from engine.io.readers import read_table
from evaluation.aggregation import MODES, PUN_MODES, ItemTally

REQUIRED_COLUMNS = ("item", "voter", "mode", "author", "boring")  # Votes on scenes also need `guess`.
RATING_COLUMNS = ("holds", "funny")

# Each maps the accepted spellings of a cell to its canonical value.
GUESS_CHOICES = {"human": "human", "machine": "machine", "h": "human", "m": "machine"}
YES_NO_CHOICES = dict.fromkeys(("yes", "y", "true", "1"), "yes") | dict.fromkeys(
    ("no", "n", "false", "0"), "no"
)
RATING_CHOICES = {rating: rating for rating in "12345"}
JUDGE_KIND_CHOICES = {"person": "person", "model": "model"}
_MODE_CHOICES = {mode: mode for mode in MODES}

_SCIENTIFIC_NOTATION = re.compile(r"\d([.,]\d+)?e\+\d+", re.IGNORECASE)
_ZERO_DECIMALS = re.compile(r"(?<=\d)[.,]0+$")

# Maps (item, mode, author, judge kind) to the tally and each voter's answers.
type _TallyIndex = dict[tuple[str, str, str, str], tuple[ItemTally, dict[str, str]]]


def parse_choice(cell: str, choices: Mapping[str, str], name: str) -> str:
    """Return the canonical value of `cell`, or "" if it is empty. `name` identifies the cell in the error."""
    if not cell or cell in choices:
        return choices.get(cell, "")
    if value := choices.get(_ZERO_DECIMALS.sub("", cell.lower()).removesuffix(".")):
        return value
    raise YesandError(f"{name} is {cell!r}; expected {' or '.join(dict.fromkeys(choices.values()))}.")


def read_tallies(path: Path) -> list[ItemTally]:
    """Return the tallies of the votes in `path`. A duplicate row, as in concatenated exports, counts once."""
    if path.suffix.lower() == ".json":
        raise YesandError(f"{path} is JSON. Export the votes as CSV: yesand export -o votes.csv")
    index: _TallyIndex = {}
    for row_number, row in enumerate(read_table(path, REQUIRED_COLUMNS), 1):
        try:
            _add_vote(row, index)
        except YesandError as error:
            raise YesandError(f"{path}, vote {row_number}: {error}") from None
    return [tally for tally, _ in index.values()]


def _add_vote(row: dict[str, str], index: _TallyIndex) -> None:
    for column in ("item", "voter", "mode", "author"):
        if not row[column]:
            raise YesandError(f"{column} is empty.")
        if "+" in row[column] and _SCIENTIFIC_NOTATION.fullmatch(row[column]):
            raise YesandError(f"a spreadsheet rounded {column} to {row[column]}. Import that column as text.")
    judge_kind = parse_choice(row.get("judge_kind", ""), JUDGE_KIND_CHOICES, "judge_kind")
    mode = parse_choice(row["mode"], _MODE_CHOICES, "mode")
    if "guess" not in row and mode not in PUN_MODES:
        raise YesandError("votes on scenes need a guess column.")
    guess = parse_choice(row.get("guess", ""), GUESS_CHOICES, "guess")
    boring = parse_choice(row["boring"], YES_NO_CHOICES, "boring")
    ratings = {
        name: parse_choice(row[name], RATING_CHOICES, name) for name in RATING_COLUMNS if row.get(name)
    }
    if not (guess or boring or ratings):
        return

    key = (row["item"], mode, row["author"].lower(), judge_kind)
    if key not in index:
        index[key] = ItemTally(*key), {}
    tally, answers_by_voter = index[key]
    if (late_cell := row.get("recounted_late", "False")) != "False":  # Skips parsing the usual value.
        tally.recounted_late |= parse_choice(late_cell, YES_NO_CHOICES, "recounted_late") == "yes"
    answers = sys.intern(f"{guess},{boring},{ratings}")  # Interning bounds memory use for millions of rows.
    if row["voter"] in answers_by_voter:
        if answers_by_voter[row["voter"]] != answers:
            raise YesandError(f"{row['voter']} has already voted differently on {tally.item}.")
        return
    answers_by_voter[sys.intern(row["voter"])] = answers
    tally.votes += 1
    tally.human += guess == "human"
    tally.machine += guess == "machine"
    tally.boring += boring == "yes"
    tally.not_boring += boring == "no"
    for name, rating in ratings.items():
        tally.ratings.setdefault(name, []).append(int(rating))
