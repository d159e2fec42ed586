"""Text forms of aggregated results, shared by the terminal, Discord, the chart and the HTML page."""

from collections.abc import Sequence

from engine.formatting import format_count
from evaluation.aggregation import MIN_ITEMS, MIN_VOTES, AuthorSummary, ItemTally
from evaluation.statistics import Estimate


def format_rate(rate: Estimate | None) -> str:
    return f"{rate.value:.0%} ({rate.low * 100:.0f}–{rate.high * 100:.0f})" if rate else "–"


def format_alpha(alpha: float | None) -> str:
    return "undefined" if alpha is None else f"{alpha:.2f}"


def format_author(summary: AuthorSummary) -> str:
    """Return the author's name with the markers that `list_footnotes` explains."""
    return summary.author + "†" * summary.has_too_few + "‡" * summary.recounted_late


def list_footnotes(summaries: Sequence[AuthorSummary]) -> list[str]:
    footnotes = []
    if any(summary.has_too_few for summary in summaries):
        footnotes.append(
            f"† Too few votes: fewer than {MIN_VOTES}, or on fewer than {MIN_ITEMS} scenes or puns."
        )
    if any(summary.recounted_late for summary in summaries):
        footnotes.append("‡ Includes a ballot that was recounted late, so it may count late reactions.")
    return footnotes


def describe_exclusions(tallies: Sequence[ItemTally]) -> str:
    """Return a sentence that counts the excluded `tallies`, or "" if there are none."""
    if not (excluded_count := sum(tally.is_excluded for tally in tallies)):
        return ""
    ballots = format_count(excluded_count, "blind or duel ballot")
    return f"Left out: {ballots} recounted late, when the answer may have been public."
