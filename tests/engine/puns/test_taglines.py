from dataclasses import replace

import pytest

from config.errors import YesandError
from config.settings import Settings
from engine.content.filter import ContentFilter
from engine.puns import list_edits, taglines
from engine.puns.service import PunService
from engine.puns.titles import load_shipped_titles

TAGLINE = "Clarice brought bacon, but the witness is too candied."
ROWS = f"""The Silence of the Lambs\tThe Silence of the Yams\t{TAGLINE}
The Silence of the Lambs\tThe Silence of the Clams\tNobody opens up.
"""
TITLE = "The Silence of the Lambs"


@pytest.fixture
def request_puns(tmp_path, monkeypatch):
    (tmp_path / "rows.tsv").write_text(ROWS)
    monkeypatch.setattr(taglines, "TAGLINE_DIRECTORY", tmp_path)
    service = PunService(Settings(home=tmp_path, threads=1))
    return lambda *arguments, **options: (
        service.request_puns(*arguments, **{"content_filter": ContentFilter()} | options).puns
    )


def test_puns_with_taglines_come_first_in_file_order(request_puns):
    puns = request_puns("silence of the lambs", top=5)
    assert [pun.tagline for pun in puns] == [TAGLINE, "Nobody opens up.", None, None, None]
    assert len({pun.food for pun in puns}) == 5


def test_other_fields_equal_those_without_tagline(request_puns):
    (bare_pun,) = request_puns(TITLE, "yam", taglines=False)
    assert bare_pun.tagline is None
    assert request_puns(TITLE) == request_puns(TITLE, "yam") == [replace(bare_pun, tagline=TAGLINE)]


def test_food_request_prefers_tagline(request_puns):
    puns = request_puns(None, "yam", top=3)
    assert [pun.tagline for pun in puns] == [TAGLINE, None, None]
    assert len({pun.title for pun in puns}) == 3
    assert request_puns(TITLE, "jam")[0].tagline is None


def test_random_request_prefers_tagline_but_includes_custom_titles(request_puns, tmp_path, monkeypatch):
    titles = [TITLE, *load_shipped_titles()[:59]]
    monkeypatch.setattr("engine.puns.service.load_titles", lambda home: titles)
    assert {request_puns(seed=seed)[0].tagline for seed in range(5)} == {TAGLINE}
    titles[-1] = "The Lord of the Grapes and Apes"
    list_edits.add_titles(tmp_path, titles[-1:])
    assert (
        request_puns(seed=0, avoid=["The Silence of the Yams", "The Silence of the Clams"])[0].title
        == titles[-1]
    )


@pytest.mark.parametrize(
    "options",
    [
        {"avoid": ["The Silence of the Yams"]},
        {"content_filter": ContentFilter(banned_words=["witness"])},
        {"content_filter": ContentFilter(banned_words=["yam"])},
        {"content_filter": ContentFilter(banned_lines=[TAGLINE])},
    ],
)
def test_avoided_or_filtered_row_is_skipped(request_puns, options):
    assert request_puns(TITLE, **options)[0].tagline == "Nobody opens up."


@pytest.mark.parametrize("food", ["yam", "bacon"])
def test_banned_food_excludes_row(request_puns, tmp_path, food):
    list_edits.ban_foods(tmp_path, [food])
    assert request_puns(TITLE)[0].tagline == "Nobody opens up."


def test_other_writers_have_no_taglines(request_puns):
    (pun,) = request_puns(TITLE, "clam", writer="master", seed=0)
    assert (pun.text, pun.tagline) == ("The Silence of the Clams", None)


def test_malformed_row_reports_file_and_line(tmp_path):
    (tmp_path / "rows.tsv").write_text(f"{ROWS}\nTop Gun\tTop Bun\n")
    with pytest.raises(YesandError, match=r"Line 4 of .*rows\.tsv"):
        taglines.load_tagline_rows(tmp_path)
