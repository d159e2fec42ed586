"""Printing of evaluation results as tables or JSON Lines."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple
from itertools import groupby
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table

from bot.cli.output import print_json_row, print_warning
from config.errors import YesandError
from evaluation.aggregation import AuthorSummary, ItemTally, aggregate_by_author, compute_blind_agreement
from evaluation.formatting import (
    describe_exclusions,
    format_alpha,
    format_author,
    format_rate,
    list_footnotes,
)
from evaluation.statistics import Estimate

if TYPE_CHECKING:
    from evaluation.sheets.puns import PunScore

_JUDGE_TITLES = {"": "Votes", "person": "Judged by people", "model": "Model-judged"}
_RATING_HEADERS = {"holds": "Holds together", "funny": "Funny"}


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(*header, title=title, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 140
    console.print(table)


def print_tallies(tallies: Sequence[ItemTally], as_json: bool) -> None:
    """Print the rates by author and the judges' agreement, separately for each kind of judge."""
    all_summaries = aggregate_by_author(tallies)
    if exclusions := describe_exclusions(tallies):
        print_warning(exclusions)
    if not all_summaries:
        raise YesandError("The file has no votes to count.")
    for judge_kind, group in groupby(all_summaries, lambda summary: summary.judge_kind):
        summaries, agreement = list(group), compute_blind_agreement(tallies, judge_kind)
        if as_json:
            label = {"judge_kind": judge_kind} if judge_kind else {}
            for summary in summaries:
                print_json_row(_serialize_summary(summary) | label)
            print_json_row({"agreement": agreement} | label)
            continue
        _print_summaries(summaries, f"{_JUDGE_TITLES[judge_kind]}, with 95% intervals")
        guess, boring = format_alpha(agreement["guess"]), format_alpha(agreement["boring"])
        print(f"Agreement on blind votes (Krippendorff's alpha): human or machine {guess}, boring {boring}.")
        for footnote in list_footnotes(summaries):
            print(footnote)


def print_pun_scores(scores: Sequence[PunScore], as_json: bool) -> None:
    if as_json:
        for score in scores:
            print_json_row(
                {"writer": score.writer, "minus": score.baseline, "question": score.question}
                | {"judge_kind": score.judge_kind, "titles": score.title_count}
                | _serialize_estimate("above_3", "above_3_ci", score.above_neutral)
                | _serialize_estimate("mean", "mean_ci", score.mean)
            )
        return
    for (judge_kind, question), group in groupby(scores, lambda score: (score.judge_kind, score.question)):
        header = [question.capitalize(), "Titles", "% above 3", "Mean"]
        print_table(f"{_JUDGE_TITLES[judge_kind]}, with 95% intervals", header, map(_format_pun_score, group))


def _serialize_summary(summary: AuthorSummary) -> dict[str, object]:
    row: dict[str, object] = {"mode": summary.mode, "author": summary.author, "votes": summary.vote_count}
    row |= _serialize_estimate("human_rate", "human_ci", summary.human)
    row |= _serialize_estimate("boring_rate", "boring_ci", summary.boring)
    for question, mean in summary.mean_ratings.items():
        row |= _serialize_estimate(f"{question}_mean", f"{question}_ci", mean)
    return row | ({"recounted_late": True} if summary.recounted_late else {})


def _serialize_estimate(value_key: str, interval_key: str, estimate: Estimate | None) -> dict[str, object]:
    return {value_key: estimate and estimate.value, interval_key: estimate and [estimate.low, estimate.high]}


def _print_summaries(summaries: Sequence[AuthorSummary], title: str) -> None:
    questions = [
        name for name in _RATING_HEADERS if any(name in summary.mean_ratings for summary in summaries)
    ]
    header = ["Mode", "Author", "Items", "Votes", "Taken for human", "Boring"]
    rows = (
        [
            *(summary.mode, format_author(summary), f"{summary.item_count:,}", f"{summary.vote_count:,}"),
            *(format_rate(summary.human), format_rate(summary.boring)),
            *(_format_mean(summary.mean_ratings.get(question)) for question in questions),
        ]
        for summary in summaries
    )
    print_table(title, header + [_RATING_HEADERS[question] for question in questions], rows)


def _format_mean(mean: Estimate | None) -> str:
    return f"{mean.value:.2f} ({mean.low:.1f}–{mean.high:.1f})" if mean else "–"


def _format_pun_score(score: PunScore) -> list[str]:
    def format_estimate(estimate: Estimate, scale: int, digits: int) -> str:
        spec = f"{'+' if score.baseline else ''}.{digits}f"
        value, low, high = (format(scale * number, spec) for number in astuple(estimate))
        return f"{value} ({low} to {high})"

    name = f"{score.writer} − {score.baseline}" if score.baseline else score.writer
    return [
        name,
        str(score.title_count),
        format_estimate(score.above_neutral, 100, 0),
        format_estimate(score.mean, 1, 2),
    ]
