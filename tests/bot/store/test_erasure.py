"""Deleted text leaves the SQLite files, and other accounts cannot read those files."""

import asyncio
import os
import random

import pytest

from bot.store.backup import create_backup, restore_backup
from bot.store.database import open_database
from bot.store.records import Act, Suggestion
from bot.store.store import Store
from config.settings import Settings
from engine.scenes.lines import Line
from tests.bot.store.factories import insert_rows, make_act_rows

SECRET = "My password is quokka-marmalade"


@pytest.fixture
async def database(tmp_path):
    async with open_database(Settings(home=tmp_path / "home")) as database:
        yield database


def read_files(database):
    """Return the bytes of the database file, its WAL and its shared-memory file."""
    return b"".join(path.read_bytes() for path in database.path.parent.iterdir())


async def add_scene(store, text=SECRET, user_id=7):
    act = Act(
        guild_id=1, channel_id=2, kind="open", author="modern", length=3, starter_id=user_id, state="closed"
    )
    await store.acts.add(act, [Line("A", text)])
    return act.id


@pytest.mark.parametrize(
    "delete",
    [
        lambda store, act_id: store.users.forget(7),
        lambda store, act_id: store.guilds.forget(1),
        lambda store, act_id: store.acts.remove(act_id),
    ],
    ids=["user", "guild", "act"],
)
async def test_deleted_scene_leaves_the_files_of_an_open_database(database, delete):
    store = Store(database)
    act_id = await add_scene(store)
    assert SECRET.encode() in read_files(database)
    await delete(store, act_id)
    assert SECRET.encode() not in read_files(database)


async def test_removed_suggestion_leaves_the_files(database):
    suggestions = Store(database).suggestions
    await suggestions.add(Suggestion(guild_id=1, channel_id=2, user_id=7, opening=[SECRET], id="s"), 1)
    assert SECRET.encode() in read_files(database)
    await suggestions.remove(1, "s")
    assert SECRET.encode() not in read_files(database)


async def test_data_replaced_by_a_restore_leaves_the_files(database, tmp_path):
    await create_backup(database, tmp_path / "empty.db")
    await add_scene(Store(database))
    await restore_backup(database, tmp_path / "empty.db", replace=True)
    assert SECRET.encode() not in read_files(database)


async def test_erasure_finishes_after_a_long_read_without_blocking_writes(database):
    store = Store(database)
    await add_scene(store)
    async with open_database(database.url) as other_process:
        async with other_process.read() as connection:
            await connection.exec_driver_sql("SELECT count(*) FROM lines")
            await store.users.forget(7)
            await add_scene(store, "Another starter", user_id=8)
            assert SECRET.encode() in read_files(database)
        async with asyncio.timeout(30):
            while SECRET.encode() in read_files(database):
                await asyncio.sleep(0.05)


async def test_no_copy_survives_btree_rebalancing(database):
    """With this seed, `secure_delete` and a checkpoint leave a copy in the unused part of a page."""
    rng, store = random.Random(1), Store(database)
    user_ids, act_ids = [], []
    for batch in range(6):
        user_ids += range(30 * batch + 1, 30 * batch + 31)
        row_sets = []
        for index in range(400 * batch + 1, 400 * batch + 401):
            user_id = rng.choice(user_ids)
            texts = [f"<starter of {user_id}>" + "x" * rng.randrange(280), "y" * rng.randrange(60)]
            act_ids.append(f"a{index}")
            row_sets.append(make_act_rows(act_ids[-1], texts=texts, starter_id=user_id))
        await insert_rows(database, *row_sets)
        for _ in range(20):
            await store.acts.remove(act_ids.pop(rng.randrange(len(act_ids))))
            user_id = user_ids.pop(rng.randrange(len(user_ids)))
            await store.users.forget(user_id)
            assert read_files(database).count(f"<starter of {user_id}>".encode()) == 0


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
@pytest.mark.parametrize(("initial_mode", "expected_mode"), [(None, 0o600), (0o644, 0o600), (0o660, 0o660)])
async def test_database_files_are_not_world_readable(tmp_path, initial_mode, expected_mode):
    settings = Settings(home=tmp_path)
    async with open_database(settings) as first:
        await add_scene(Store(first))
        for path in tmp_path.iterdir() if initial_mode else ():
            path.chmod(initial_mode)
        async with open_database(settings):
            modes = {path.name: path.stat().st_mode & 0o777 for path in tmp_path.iterdir()}
    assert modes == dict.fromkeys(["yesand.db", "yesand.db-wal", "yesand.db-shm"], expected_mode)
