import re

from bot.export.report import load_report
from bot.store.records import ExportFilter
from evaluation.report.page import render_page
from tests.bot.store.factories import DAY, FIRST_NIGHT, insert_rows, make_act_rows

POSITIVE_VOTE = [("human", False)]


async def test_page_is_self_contained_and_escapes_starters(database):
    await insert_rows(
        database,
        make_act_rows("lucky", POSITIVE_VOTE, ["One fan."], recounted_late=True),
        make_act_rows("best", POSITIVE_VOTE * 19 + [("human", True)], ["<script>alert(1)</script>"]),
        make_act_rows("dull", [("machine", True)] * 3, ["Weather again."], created_at=FIRST_NIGHT + DAY),
    )
    page = render_page(await load_report(database, ExportFilter()))
    order = ["Best scenes", "&lt;script&gt;alert(1)", "One fan.", "Dullest scenes", "Weather again."]
    assert sorted(order, key=page.index) == order
    assert "<script" not in page
    assert "http" not in page.replace("http-equiv", "")
    assert page.count('src="data:image/svg') == 2
    for caveat in ("Too few votes", "could see each other", "was recounted late"):
        assert caveat in page


async def test_tied_highlights_share_a_rank_and_count_the_ties_that_do_not_fit(database):
    tied = [make_act_rows(f"tied-{index}", POSITIVE_VOTE * 2) for index in range(4)]
    even_split = make_act_rows("split", [("human", True), ("human", False)] * 9, ["Evenly split."])
    await insert_rows(database, make_act_rows("best", POSITIVE_VOTE * 9), *tied, even_split)
    page = render_page(await load_report(database, ExportFilter()))
    assert re.findall('class="rank">(.*?)<', page) == ["Rank 1", *["Rank 2, tied with 3 others"] * 2]
    assert "Evenly split." not in page


async def test_authors_have_distinct_colors_and_accurate_descriptions(database):
    authors = ["improv", "modern", "classic"]
    await insert_rows(database, *(make_act_rows(author, POSITIVE_VOTE, author=author) for author in authors))
    page = render_page(await load_report(database, ExportFilter()))
    assert len(set(re.findall(r"--color: (#\w+)", page))) == len(authors)
    assert re.search("improv</b>[^<]*model-written", page)
