"""The report's PNG chart and SVG trend plots. They do not use pyplot, so no display is needed."""

import io
import math
from datetime import date
from typing import Literal

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from engine.formatting import format_count
from evaluation.aggregation import MODES, SCENE_MODES, AuthorSummary
from evaluation.formatting import format_author
from evaluation.report.model import MODE_NAMES, Report
from evaluation.statistics import Estimate

type Question = Literal["human", "boring"]
QUESTION_TITLES: dict[Question, str] = {"human": "Taken for human", "boring": "Boring"}
MAX_TREND_NIGHTS = 30
TEXT_COLOR, MUTED_COLOR, GRID_COLOR = "#1f2430", "#626a7a", "#e3e5ea"
# Based on the Okabe-Ito palette, which is distinguishable with color blindness.
_AUTHOR_COLORS = {
    "human": "#009e73",
    "modern": "#0072b2",
    "classic": "#d55e00",
    "master": "#b8860b",
    "improv": "#7b4fb3",
}
_STYLE = {
    "font.size": 11,
    "text.color": TEXT_COLOR,
    "text.parse_math": False,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.axisbelow": True,
    "grid.color": GRID_COLOR,
    "xtick.labelcolor": MUTED_COLOR,
    "ytick.labelcolor": MUTED_COLOR,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "legend.frameon": False,
    "figure.constrained_layout.w_pad": 0.16,
    "figure.constrained_layout.h_pad": 0.1,
    **{f"axes.spines.{side}": False for side in ("left", "right", "top", "bottom")},
}


def get_color(author: str) -> str:
    return _AUTHOR_COLORS.get(author, "#a8508a")


def has_trend(report: Report) -> bool:
    """Return whether at least two nights have votes on scenes."""
    return (
        sum(any(summary.mode in SCENE_MODES for summary in summaries) for summaries in report.nights.values())
        > 1
    )


def render_chart_png(report: Report) -> bytes:
    """Return an interval plot of every rate, above the nightly trends if there are any."""
    rows: list[AuthorSummary | str] = []  # A string is a section heading.
    for mode in MODES:
        if summaries := report.get_summaries(mode):
            rows += [MODE_NAMES[mode], *summaries]
    heights = [0.42 * len(rows) + 0.3, *([2.2] if has_trend(report) else [])]
    with rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(10, sum(heights) + 0.7 * len(heights) + 1.5), dpi=130, layout="constrained")
        height_ratios = [height + 0.7 for height in heights]
        panels = figure.subfigures(len(heights), squeeze=False, height_ratios=height_ratios)[:, 0]
        figure.suptitle(report.format_headline(), x=0.016, ha="left", fontsize=14)
        rate_axes = panels[0].subplots(1, 2, sharey=True)
        for axes, question in zip(rate_axes, QUESTION_TITLES, strict=True):
            _draw_rates(axes, rows, question)
        _label_rows(rate_axes[0], rows)
        if has_trend(report):
            trend_axes = panels[1].subplots(1, 2, sharey=True)
            for axes, question in zip(trend_axes, QUESTION_TITLES, strict=True):
                _draw_trend(axes, report, question)
            panels[1].legend(
                *axes.get_legend_handles_labels(), loc="outside lower center", ncols=5, fontsize=10
            )
        notes = ["Bars are 95% intervals that allow for several votes on one scene.", *report.list_caveats()]
        figure.supxlabel("\n".join(notes), x=0.016, ha="left", fontsize=9, color=MUTED_COLOR)
        return _encode_figure(figure, "png")


def render_trend_svg(report: Report, question: Question) -> bytes:
    with rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(5.2, 3.5), layout="constrained")
        _draw_trend(figure.subplots(), report, question)
        figure.legend(loc="outside lower center", ncols=3, fontsize=9.5)
        return _encode_figure(figure, "svg")


def _draw_rates(axes: Axes, rows: list[AuthorSummary | str], question: Question) -> None:
    for y, summary in enumerate(rows):
        rate: Estimate | None = getattr(summary, question, None)
        if isinstance(summary, AuthorSummary) and rate:
            color = get_color(summary.author)
            axes.plot(
                [rate.low, rate.high], [y, y], color=color, linewidth=7, alpha=0.3, solid_capstyle="butt"
            )
            axes.plot(
                rate.value,
                y,
                "o",
                color=color,
                markersize=9,
                markerfacecolor="white" if summary.has_too_few else color,
            )
            axes.text(rate.value, y - 0.2, f"{rate.value:.0%}", ha="center", va="bottom", fontweight="bold")
    axes.set(title=QUESTION_TITLES[question], xlim=(-0.07, 1.07), ylim=(len(rows) - 0.4, -0.5))
    axes.set_xticks([0, 0.25, 0.5, 0.75, 1])
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="x")


def _label_rows(axes: Axes, rows: list[AuthorSummary | str]) -> None:
    names = [
        row if isinstance(row, str) else f"{format_author(row)} ({format_count(row.vote_count, 'vote')})"
        for row in rows
    ]
    axes.set_yticks(range(len(rows)), names)
    for row, text in zip(rows, axes.get_yticklabels(), strict=True):
        text.set(color=TEXT_COLOR, fontweight="bold" if isinstance(row, str) else "normal")


def _draw_trend(axes: Axes, report: Report, question: Question) -> None:
    nights = list(report.nights)[-MAX_TREND_NIGHTS:]
    for series in report.get_summaries(*SCENE_MODES):
        points = [
            (x, rate.value)
            for x, night in enumerate(nights)
            for summary in report.nights[night]
            if (summary.mode, summary.author) == (series.mode, series.author)
            and (rate := getattr(summary, question))
        ]
        is_blind = series.mode == "blind"
        axes.plot(
            [x for x, _ in points],
            [y for _, y in points],
            "o-" if is_blind else "s:",
            color=get_color(series.author),
            markersize=4,
            linewidth=1.5,
            label=f"{format_author(series)}, {'blind' if is_blind else 'audience'}",
        )
    span = "by night" if len(nights) == len(report.nights) else f"last {len(nights)} nights"
    axes.set(title=f"{QUESTION_TITLES[question]}, {span}", ylim=(-0.04, 1.04), xlim=(-0.6, len(nights) - 0.4))
    ticks = range(len(nights) - 1, -1, -math.ceil(len(nights) / 5))
    days = [date.fromisoformat(nights[x]) for x in ticks]
    axes.set_xticks(ticks, [f"{day.day} {day:%b}" for day in days])
    axes.set_yticks([0, 0.25, 0.5, 0.75, 1])
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y")


def _encode_figure(figure: Figure, image_format: str) -> bytes:
    image = io.BytesIO()
    figure.savefig(image, format=image_format)
    return image.getvalue()
