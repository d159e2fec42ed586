"""Late recounts: excluded from all rates if the author was secret, and otherwise marked."""

import io
import json

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from bot.export.report import load_report
from bot.export.request import ExportFormat, ExportTable
from bot.export.tables import write_table
from bot.store.backup import create_backup, restore_backup
from bot.store.records import ExportFilter
from bot.store.store import Store
from evaluation.report.page import render_page
from tests.bot.store.factories import DAY, FIRST_NIGHT, insert_rows, make_act_rows

CORRECT, INCORRECT = ("machine", False), ("human", True)


async def export_table(database, table, file_format=ExportFormat.json):
    stream = io.StringIO(newline="")
    await write_table(database, ExportFilter(), table, file_format, stream)
    return json.loads(stream.getvalue()) if file_format is ExportFormat.json else stream.getvalue()


async def run_eval_report(database, path, *options):
    path.write_text(await export_table(database, ExportTable.votes, ExportFormat.csv), encoding="utf-8")
    return CliRunner().invoke(app, ["eval", "report", str(path), *options], catch_exceptions=False)


async def test_late_blind_and_duel_votes_reach_no_rate_and_no_leaderboard(database, tmp_path):
    await insert_rows(
        database,
        make_act_rows("on-time", [INCORRECT], kind="blind"),
        make_act_rows("late", [CORRECT] * 9, ["Leaked."], kind="blind", recounted_late=True),
        make_act_rows("duel", [(None, False)], kind="pun", author="search", duel_id="d", recounted_late=True),
    )
    (entry,) = await Store(database).votes.get_leaderboard(1)
    assert (entry.correct_count, entry.guess_count) == (0, 1)

    (row,) = await export_table(database, ExportTable.authors)
    assert (row["votes"], row["human_rate"], row["boring_rate"], row["recounted_late"]) == (1, 1, 1, False)

    report = await load_report(database, ExportFilter())
    assert report.vote_count == sum(summary.vote_count for summary in report.nights["2027-03-01"]) == 1
    assert "Leaked." not in render_page(report)
    assert "Left out: 2 blind or duel ballots" in report.format_message()

    result = await run_eval_report(database, tmp_path / "votes.csv", "--json")
    summary, agreement = map(json.loads, result.stdout.splitlines())
    assert (summary["votes"], summary["human_rate"]) == (1, 1)
    assert agreement["agreement"] == {"guess": None, "boring": None}
    assert "Left out: 1 blind or duel ballot" in result.stderr

    raw_flags = [row["recounted_late"] for row in await export_table(database, ExportTable.votes)]
    assert sorted(raw_flags) == [False] + [True] * 9


async def test_report_explains_why_it_is_empty_when_every_ballot_is_excluded(database):
    await insert_rows(database, make_act_rows("late", [CORRECT], kind="blind", recounted_late=True))
    assert "Left out: 1 blind or duel ballot" in render_page(await load_report(database, ExportFilter()))


async def test_late_open_votes_are_marked_wherever_they_are_pooled(database, tmp_path):
    await insert_rows(
        database,
        make_act_rows("late", [CORRECT], recounted_late=True),
        make_act_rows("next-night", [INCORRECT], created_at=FIRST_NIGHT + DAY),
        make_act_rows("other-author", [INCORRECT], author="classic"),
    )
    rows = await export_table(database, ExportTable.authors)
    assert [(row["author"], row["votes"], row["recounted_late"]) for row in rows] == [
        ("classic", 1, False),
        ("modern", 2, True),
    ]

    report = await load_report(database, ExportFilter())
    page, terminal = render_page(report), (await run_eval_report(database, tmp_path / "votes.csv")).stdout
    for text in (report.format_message(), page, terminal):
        assert "modern†‡" in text
        assert "classic†‡" not in text
        assert "‡ Includes a ballot that was recounted late" in text
    nights_table = page[page.index("<details") : page.index("</details>")]
    assert (nights_table.count("modern"), nights_table.count("modern‡")) == (2, 1)
    assert page.count("· recounted late") == 1

    result = await run_eval_report(database, tmp_path / "votes.csv", "--json")
    assert [json.loads(line).get("recounted_late") for line in result.stdout.splitlines()] == [
        None,
        True,
        None,
    ]


@pytest.mark.parametrize("state", ["queued", "playing", "voting"])
async def test_blind_round_that_was_unfinished_in_a_restored_backup_does_not_count(database, tmp_path, state):
    await insert_rows(
        database,
        make_act_rows("closed", [INCORRECT], kind="blind", opening_key="a"),
        make_act_rows("unfinished", [CORRECT], kind="blind", opening_key="b", state=state),
        make_act_rows("duel", [(None, False)], kind="pun", author="search", duel_id="d", state=state),
        make_act_rows("open", [CORRECT], state=state),
    )
    await create_backup(database, tmp_path / "backup.db")
    await restore_backup(database, tmp_path / "backup.db", replace=True)

    store = Store(database)
    for act_id in ("unfinished", "duel", "open"):
        await store.acts.mark_playing(act_id, "modern")
        await store.ballots.open(act_id, 3)
        await store.ballots.close(act_id, recounted_late=False)

    assert [(entry.correct_count, entry.guess_count) for entry in await store.votes.get_leaderboard(1)] == [
        (0, 1)
    ]
    rows = await export_table(database, ExportTable.authors)
    assert [(row["mode"], row["votes"]) for row in rows] == [("blind", 1), ("open", 1)]
