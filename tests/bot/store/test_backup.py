import asyncio
import sqlite3
import time
from contextlib import closing

import pytest

from bot.store.backup import create_backup, restore_backup
from bot.store.database import open_database
from bot.store.schema import leases, servers, suggestions
from config.errors import YesandError
from config.settings import Settings
from tests.bot.store.factories import insert_rows, insert_season, make_act_rows, select_all_rows

LEASE = {"shard_id": 0, "shard_count": 1, "holder": "a process"}


@pytest.fixture
async def database(database):
    await insert_season(database, nights=2, voters=5)
    suggestion = {"id": "s", "guild_id": 1, "channel_id": 5, "user_id": 2**62, "created_at": 0.125}
    await insert_rows(
        database,
        {servers: [{"guild_id": 1, "salt": "pepper"}]},
        {suggestions: [suggestion | {"opening": ["Crème 🎉", '"Two"']}]},
    )
    return database


@pytest.fixture
async def other_database(tmp_path):
    async with open_database(Settings(home=tmp_path / "other")) as database:
        yield database


async def test_backup_and_restore_round_trip_every_row(database, other_database, tmp_path):
    expected_rows = await select_all_rows(database)
    assert (await create_backup(database, tmp_path / "out.db"))["votes"] == 60
    await restore_backup(other_database, tmp_path / "out.db")
    assert await select_all_rows(other_database) == expected_rows

    await create_backup(other_database, tmp_path / "back.db")
    await insert_rows(database, make_act_rows("later", [("human", True)]))
    await restore_backup(database, tmp_path / "back.db", replace=True)
    assert await select_all_rows(database) == expected_rows
    assert (tmp_path / "back.db").stat().st_mode & 0o077 == 0


async def test_backup_during_writes_is_a_consistent_snapshot(database, other_database, tmp_path):
    async def insert_votes_forever():
        for number in range(10**6):
            await insert_rows(database, make_act_rows(f"live-{number}", [("human", True)] * 5))

    writer = asyncio.create_task(insert_votes_forever())
    while not any(act.id == "live-3" for act in (await select_all_rows(database))["acts"]):
        await asyncio.sleep(0.01)
    await create_backup(database, tmp_path / "out.db")
    assert not writer.done()
    writer.cancel()
    await asyncio.wait([writer])
    row_counts = await restore_backup(other_database, tmp_path / "out.db")
    assert row_counts["votes"] == 5 * row_counts["acts"] > 60


async def test_existing_data_is_kept_without_replace(database, other_database, tmp_path):
    expected_rows = await select_all_rows(database)
    await create_backup(other_database, tmp_path / "out.db")
    with pytest.raises(YesandError, match="already exists"):
        await create_backup(database, tmp_path / "out.db")
    with pytest.raises(YesandError, match="the database itself"):
        await create_backup(other_database, tmp_path / "other" / "yesand.db", replace=True)
    with pytest.raises(YesandError, match=r"already has data \(60 votes"):
        await restore_backup(database, tmp_path / "out.db")
    assert await select_all_rows(database) == expected_rows


async def test_active_lease_blocks_restore_but_not_backup(database, other_database, tmp_path):
    await insert_rows(database, {leases: [LEASE | {"expires_at": time.time() + 600}]})
    await create_backup(database, tmp_path / "out.db")
    with pytest.raises(YesandError, match="bots are running"):
        await restore_backup(database, tmp_path / "out.db", replace=True)
    await restore_backup(other_database, tmp_path / "out.db")
    assert (await select_all_rows(other_database))["leases"] == []


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


@pytest.mark.parametrize(
    "corrupt",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_text("item,voter\n" * 100),
        lambda path: path.write_bytes(path.read_bytes()[:20_000]),
        lambda path: run_sql(path, "DROP TABLE alembic_version"),
        lambda path: run_sql(path, "UPDATE alembic_version SET version_num = '9999'"),
        lambda path: run_sql(path, "DELETE FROM shows"),
    ],
    ids=["empty", "text", "truncated", "no revision", "newer revision", "foreign key violation"],
)
async def test_invalid_backup_leaves_the_database_unchanged(database, tmp_path, corrupt):
    expected_rows = await select_all_rows(database)
    await create_backup(database, tmp_path / "out.db")
    corrupt(tmp_path / "out.db")
    with pytest.raises(YesandError):
        await restore_backup(database, tmp_path / "out.db", replace=True)
    assert await select_all_rows(database) == expected_rows
