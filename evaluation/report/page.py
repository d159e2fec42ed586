"""Rendering of a report as one self-contained HTML page without scripts."""

from base64 import b64encode

from jinja2 import Environment, PackageLoader, StrictUndefined

from engine.formatting import format_count
from evaluation.aggregation import PUN_MODES
from evaluation.formatting import format_alpha, format_author, format_rate
from evaluation.report.chart import QUESTION_TITLES, get_color, has_trend, render_trend_svg
from evaluation.report.model import MODE_NAMES, Report


def render_page(report: Report) -> str:
    environment = Environment(
        loader=PackageLoader("evaluation.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        format_alpha=format_alpha,
        format_author=format_author,
        format_count=format_count,
        format_rate=format_rate,
        get_color=get_color,
    )
    trends = {
        title: b64encode(render_trend_svg(report, question)).decode()
        for question, title in QUESTION_TITLES.items()
        if has_trend(report)
    }
    template = environment.get_template("page.html")
    return template.render(report=report, trends=trends, mode_names=MODE_NAMES, pun_modes=PUN_MODES)
