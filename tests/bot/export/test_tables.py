import csv
import io
import json

import pytest

from bot.export.report import load_report
from bot.export.request import ExportFormat, ExportTable
from bot.export.tables import write_table
from bot.store.records import ExportFilter
from bot.store.schema import schedules
from config.errors import YesandError
from evaluation.aggregation import aggregate_by_author
from evaluation.vote_reader import read_tallies
from tests.bot.store.factories import (
    DAY,
    FIRST_NIGHT,
    insert_rows,
    insert_season,
    make_act_rows,
    make_show_rows,
)

POSITIVE_VOTE = [("human", False)]


async def export_table(database, table=ExportTable.votes, file_format=ExportFormat.json, **filters):
    stream = io.StringIO(newline="")
    await write_table(database, ExportFilter(**filters), table, file_format, stream)
    return json.loads(stream.getvalue()) if file_format is ExportFormat.json else stream.getvalue()


async def export_act_ids(database, **filters):
    return [
        row["item"].partition("-")[2] for row in await export_table(database, ExportTable.tallies, **filters)
    ]


async def test_vote_row_has_a_pseudonym_and_no_user_id(database):
    await insert_rows(
        database,
        make_show_rows("s"),
        make_act_rows("a", [("machine", None)], show_id="s", recounted_late=True),
    )
    assert await export_table(database) == [
        {"item": "scene-a", "voter": "v000000000000", "mode": "open", "author": "modern", "guess": "machine"}
        | {"boring": None, "time": "2027-03-01T20:00:30Z", "night": "2027-03-01", "show": "show-s"}
        | {"server": "server-1", "judge_kind": "person", "closed": True, "recounted_late": True}
    ]


async def test_tally_rows_have_counts_and_the_transcript(database):
    answers = [("human", True), ("machine", True), ("machine", None), (None, False), (None, None)]
    await insert_rows(database, make_act_rows("a", answers, ["=1+1", "Two."]), make_act_rows("b"))
    voted, unvoted = csv.DictReader(
        io.StringIO(await export_table(database, ExportTable.tallies, ExportFormat.csv))
    )
    assert [voted[name] for name in ("votes", "human", "machine", "boring", "not_boring")] == [*"41221"]
    assert (voted["starter"], voted["transcript"]) == ("'=1+1", "A: =1+1\nB: Two.")
    assert unvoted["votes"] == "0"


async def test_pun_ratings_are_a_separate_table(database):
    pun = {"kind": "pun", "author": "search", "source": "Jaws", "food": "slaw"}
    await insert_rows(
        database, make_act_rows("a", POSITIVE_VOTE), make_act_rows("p", [(None, True)], ["Slaws"], **pun)
    )
    assert [row["item"] for row in await export_table(database)] == ["scene-a"]
    (rating,) = await export_table(database, ExportTable.puns)
    assert [rating[name] for name in ("author", "title", "text", "boring")] == [
        "search",
        "Jaws",
        "Slaws",
        "yes",
    ]
    assert await export_table(database, mode="pun") == [rating]
    assert [row["author"] for row in await export_table(database, ExportTable.authors)] == [
        "modern",
        "search",
    ]


async def test_blind_rounds_and_duels_are_hidden_until_closed(database):
    await insert_rows(
        database,
        make_act_rows("audience", POSITIVE_VOTE, state="voting"),
        make_act_rows("blind", POSITIVE_VOTE, kind="blind", state="voting"),
        make_act_rows("duel", POSITIVE_VOTE, kind="pun", state="voting", duel_id="d"),
        make_act_rows("revealed", POSITIVE_VOTE, kind="pun", duel_id="e"),
        make_act_rows("unplayed", state="queued"),
    )
    assert await export_act_ids(database) == ["audience", "revealed"]


async def test_filters_select_matching_acts(database):
    await insert_rows(
        database,
        make_show_rows("s1"),
        make_show_rows("s2", created_at=FIRST_NIGHT + DAY),
        make_show_rows("theirs", guild_id=2, created_at=FIRST_NIGHT + 2 * DAY),
        make_act_rows("a", show_id="s1"),
        make_act_rows("b", show_id="s2", created_at=FIRST_NIGHT + DAY, kind="blind", author="human"),
        make_act_rows("c", show_id="theirs", guild_id=2, created_at=FIRST_NIGHT + 2 * DAY),
    )
    assert await export_act_ids(database, guild_id=1) == ["a", "b"]
    assert await export_act_ids(database, since="2027-03-02", until="2027-03-02") == ["b"]
    assert await export_act_ids(database, mode="open") == ["a", "c"]
    assert await export_act_ids(database, author="Human") == ["b"]
    assert await export_act_ids(database, guild_id=1, show="last") == ["b"]
    assert (
        await export_act_ids(database, show="show-s1")
        == await export_act_ids(database, show="2027-03-01")
        == ["a"]
    )
    with pytest.raises(YesandError, match="no such show"):
        await export_act_ids(database, guild_id=1, show="theirs")


async def test_night_is_the_local_date_on_which_the_show_started(database):
    schedule = {"guild_id": 1, "channel_id": 5, "clock": "23:30", "days": "mon", "changed_at": 0}
    started_at = FIRST_NIGHT + 8.5 * 3600  # 23:30 on 1 March in New York.
    await insert_rows(
        database,
        {schedules: [schedule | {"zone": "America/New_York"}]},
        make_show_rows("s", created_at=started_at),
        make_act_rows("in-show", show_id="s", created_at=started_at + 3600),
        make_act_rows("after", created_at=started_at + 3600),
    )
    assert await export_act_ids(database, until="2027-03-01") == ["in-show"]


async def test_exported_csv_reproduces_the_report(database, tmp_path):
    await insert_season(database, nights=9, voters=11, acts_per_night=60)
    report = await load_report(database, ExportFilter())
    summaries = []
    for table in (ExportTable.votes, ExportTable.puns):
        (tmp_path / "out.csv").write_text(
            await export_table(database, table, ExportFormat.csv), encoding="utf-8"
        )
        summaries += aggregate_by_author(read_tallies(tmp_path / "out.csv"))
    assert summaries == report.summaries
    assert report.vote_count == 9 * 11 * 60
