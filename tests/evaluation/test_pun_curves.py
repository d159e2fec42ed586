import pytest

from config.errors import YesandError
from evaluation.pun_curves import CURVES, draw_curves, examples, markdown_table


def test_each_measure_has_its_own_panel(tmp_path):
    history = [{"iteration": n} | {name: n * k / 10 for k, name in enumerate(CURVES)} for n in (1, 2)]
    figure = draw_curves({"permissive": history}, "caption", tmp_path / "chart.svg")
    drawn = {panel.get_title(): list(panel.lines[0].get_ydata()) for panel in figure.axes[:5]}
    assert drawn == {heading: [row[name] for row in history] for name, heading in CURVES.items()}


def test_a_chart_needs_a_pictures_name(tmp_path):
    with pytest.raises(YesandError, match=r"\.png"):
        draw_curves({}, "", tmp_path / "chart.docx")


def test_examples_are_titles_that_every_writer_has():
    rows = examples({"master": {"Top Gun": "Top | Bun", "Up": "Sup"}, "peers": {"Top Gun": "Top Gum"}}, 5, 0)
    assert markdown_table(rows).splitlines() == [
        "| Title | Master | Peers |",
        "| --- | --- | --- |",
        r"| Top Gun | Top \| Bun | Top Gum |",
    ]
