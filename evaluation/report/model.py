"""The data and text of a report, independent of how it is rendered."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from engine.formatting import format_count
from engine.scenes.blind import HUMAN
from engine.scenes.lines import Line
from evaluation.aggregation import (
    PUN_MODES,
    SCENE_MODES,
    AuthorSummary,
    ItemTally,
    aggregate_by_author,
    compute_blind_agreement,
)
from evaluation.formatting import (
    describe_exclusions,
    format_alpha,
    format_author,
    format_rate,
    list_footnotes,
)
from evaluation.statistics import compute_wilson_interval

HIGHLIGHT_COUNT = 3
MAX_MESSAGE_ROWS = 12  # Keeps the message within Discord's length limit.
MODE_NAMES = {"blind": "Blind rounds", "open": "Audience scenes", "pun": "Puns", "duel": "Pun duels"}
AUTHOR_DESCRIPTIONS = {
    "human": "dialogue that people wrote, taken from the corpus",
    "improv": "actors that perform prepared routines; the shipped routines are model-written",
    "modern": "actors that retrieve and adapt lines from a dialogue corpus",
    "classic": "the word-vector retrieval baseline of Skeppstedt and Ahltorp (2018)",
}


class Highlight(NamedTuple):
    tally: ItemTally
    rank: int
    tie_count: int  # Other items with the same score, including those that are not shown.


class Report:
    """Aggregated audience votes. The caller sets `lines` and `sources` for the items in `highlights`."""

    def __init__(self, tallies: Sequence[ItemTally], scope: str = "") -> None:
        self.scope = scope
        self.exclusions = describe_exclusions(tallies)
        tallies = [tally for tally in tallies if not tally.is_excluded]
        self.summaries = aggregate_by_author(tallies)
        self.vote_count = sum(summary.vote_count for summary in self.summaries)
        self.agreement = compute_blind_agreement(tallies, "person")
        by_night: dict[str, list[ItemTally]] = defaultdict(list)
        for tally in tallies:
            by_night[tally.night].append(tally)
        self.nights = {night: aggregate_by_author(by_night[night]) for night in sorted(by_night)}
        self.highlights = {
            "Best scenes": _select_highlights(tallies, SCENE_MODES, boring=False),
            "Dullest scenes": _select_highlights(tallies, SCENE_MODES, boring=True),
            "Best puns": _select_highlights(tallies, PUN_MODES, boring=False),
            "Dullest puns": _select_highlights(tallies, PUN_MODES, boring=True),
        }
        self.lines: Mapping[str, Sequence[Line]] = {}
        self.sources: Mapping[str, str] = {}

    def get_summaries(self, *modes: str) -> list[AuthorSummary]:
        return [summary for summary in self.summaries if summary.mode in modes]

    def format_headline(self) -> str:
        parts = [format_count(self.vote_count, "vote")]
        for noun, modes in (("scene", SCENE_MODES), ("pun", PUN_MODES)):
            if item_count := sum(summary.item_count for summary in self.get_summaries(*modes)):
                parts.append(format_count(item_count, noun))
        return " · ".join([*parts, " to ".join(sorted({min(self.nights), max(self.nights)}))])

    def list_caveats(self) -> list[str]:
        caveats = list_footnotes(self.summaries)
        caveats.append("Voters could see each other's reactions, so the votes are not independent.")
        return [*caveats, self.exclusions] if self.exclusions else caveats

    def describe_authors(self) -> dict[str, str]:
        """Return the description of each scene author that appears in the report."""
        authors = {summary.author for summary in self.get_summaries(*SCENE_MODES)}
        return {author: text for author, text in AUTHOR_DESCRIPTIONS.items() if author in authors}

    def format_message(self) -> str:
        """Return the rates and caveats as Discord Markdown."""
        lines = [f"**{self.format_headline()}**"]
        for summary in self.summaries[:MAX_MESSAGE_ROWS]:
            rates = {"taken for human": summary.human, "boring": summary.boring}
            text = ", ".join(f"{name} {format_rate(rate)}" for name, rate in rates.items() if rate)
            lines.append(f"{MODE_NAMES[summary.mode]}, {format_author(summary)}: {text}")
        if self.get_summaries("blind"):
            guess, boring = (format_alpha(self.agreement[question]) for question in ("guess", "boring"))
            lines.append(f"Agreement in blind rounds (alpha): human or machine {guess}, boring {boring}")
        notes = ["Brackets hold 95% intervals.", *self.list_caveats()]
        return "\n".join([*lines, *(f"-# {note}" for note in notes)])


def _select_highlights(tallies: Sequence[ItemTally], modes: Collection[str], boring: bool) -> list[Highlight]:
    """Return the generated items with a `boring` (or not) majority, ranked by its Wilson lower bound."""
    tallies_by_score = defaultdict(list)
    for tally in tallies:
        majority, total = tally.boring if boring else tally.not_boring, tally.boring + tally.not_boring
        if tally.mode in modes and tally.author != HUMAN and 2 * majority > total:
            tallies_by_score[compute_wilson_interval(majority / total, total).low].append(tally)
    highlights: list[Highlight] = []
    for score in heapq.nlargest(HIGHLIGHT_COUNT, tallies_by_score):
        tied, rank = tallies_by_score[score], len(highlights) + 1
        highlights += [Highlight(tally, rank, len(tied) - 1) for tally in tied[:HIGHLIGHT_COUNT]]
    return highlights[:HIGHLIGHT_COUNT]
