import asyncio
import math
import random
from dataclasses import replace

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select, text

from bot.show.ballots.voting import parse_vote
from bot.store import schema
from bot.store.database import open_database
from bot.store.errors import StoreError
from bot.store.migrations import LATEST_REVISION
from bot.store.records import Act, DuetRecord, Reaction, Schedule, Show, Suggestion, VoteCounts
from bot.store.store import Store
from config.errors import YesandError
from config.settings import Settings
from engine.scenes.lines import Line
from tests.bot.store.factories import select_all_rows

VIV, MO = 900_000_000_000_000_001, 900_000_000_000_000_002


@pytest.fixture
def store(database):
    return Store(database)


async def open_ballot(store, *reactions, **fields):
    act = Act(**{"guild_id": 1, "channel_id": 2, "kind": "open", "author": "classic", "length": 3} | fields)
    await store.acts.add(act, [Line("A", "Typed by a person."), Line("B", "Retrieved.", "a script")])
    await store.acts.mark_playing(act.id, act.author)
    await store.ballots.open(act.id, 3)
    await store.votes.apply_reactions(
        act.id, {Reaction(*reaction): True for reaction in reactions}, parse_vote
    )
    return act.id


async def test_migrations_match_the_schema_and_reopening_keeps_votes(database, store):
    act_id = await open_ballot(store, (VIV, "🧑"))
    async with open_database(database.url) as reopened, reopened.read() as connection:
        drift = await connection.run_sync(
            lambda c: compare_metadata(MigrationContext.configure(c), schema.metadata)
        )
        assert drift == []
        assert await connection.scalar(text("SELECT version_num FROM alembic_version")) == LATEST_REVISION
        assert await Store(reopened).votes.count_votes(act_id) == VoteCounts(human=1)


@pytest.mark.parametrize(
    ("is_synchronized", "received_at", "expected_votes"), [(False, 0, 0), (False, math.inf, 1), (True, 0, 1)]
)
async def test_forget_covers_earlier_reactions_on_an_unsynchronized_ballot(
    store, is_synchronized, received_at, expected_votes
):
    act_id = await open_ballot(store, closes_at=1.0)
    await store.users.forget(VIV, [act_id] if is_synchronized else [])
    changes = {Reaction(VIV, "🧑"): True, Reaction(MO, "🤖"): True}
    await store.votes.apply_reactions(act_id, changes, parse_vote, received_at)
    await store.ballots.close(act_id, False)
    assert await store.votes.count_votes(act_id) == VoteCounts(human=expected_votes, machine=1)
    assert (str(VIV) in str(await select_all_rows(store.users.database))) == bool(expected_votes)


async def test_forget_unlinks_the_requester_everywhere_and_stops_their_picks(store):
    fields = {"guild_id": 1, "channel_id": 2, "requester_id": VIV}
    await store.shows.claim(Show(**fields))
    await store.duets.add(DuetRecord(thread_id=3, guild_id=1, requester_id=VIV))
    acts = [
        Act(**fields, kind="open", author="classic", length=3, starter_id=MO, state=state)
        for state in ("queued", "playing", "closed")
    ]
    for act in acts:
        await store.acts.add(act, [Line("A", "Written by Mo.")])

    await store.users.forget(VIV)

    stored = [await store.acts.get(act.id) for act in acts]
    assert [act and act.state for act in stored] == [None, "abandoned", "closed"]
    assert str(VIV) not in str(await select_all_rows(store.users.database))


async def test_newer_schema_revision_is_rejected(database):
    async with database.write() as connection:
        await connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(StoreError, match="newer yesand"):
        async with open_database(database.url):
            pass


@pytest.mark.parametrize("url", ["mysql://u:hunter2@host/db", "hunter2", "sqlite:///{directory}/notes.txt"])
async def test_connection_errors_omit_the_password(url, tmp_path):
    (tmp_path / "notes.txt").write_text("Not a database. " * 100)
    with pytest.raises(StoreError) as raised:
        async with open_database(Settings(database_url=url.format(directory=tmp_path))):
            pass
    assert "hunter2" not in str(raised.value)


async def test_votes_match_the_stored_reactions_after_random_changes(store, database):
    rng, current, act_id = random.Random(4), set(), await open_ballot(store)
    all_reactions = [
        Reaction(u, e, b) for u in range(5) for e in ("🧑", "🧑🏽", "🤖", "🥱", "🎉") for b in (False, True)
    ]
    for _ in range(30):
        changes = {reaction: rng.random() < 0.3 for reaction in rng.sample(all_reactions, 10)}
        current = {reaction for reaction in current | changes.keys() if changes.get(reaction, True)}
        if rng.random() < 0.3:
            await store.votes.replace_reactions(act_id, current, parse_vote)
        else:
            await store.votes.apply_reactions(act_id, changes, parse_vote)
        async with database.read() as connection:
            stored = {
                row.user_id: (row.guess, row.boring) for row in await connection.execute(select(schema.votes))
            }
        expected = {
            user: parse_vote([reaction.emoji for reaction in current if reaction.user_id == user])
            for user in range(5)
        }
        assert stored == {user: vote for user, vote in expected.items() if vote != (None, None)}


async def test_closed_ballot_ignores_changes_and_deletes_its_reactions(store):
    act_id = await open_ballot(store, (VIV, "🎉"))
    await store.ballots.close(act_id, recounted_late=True)
    await store.votes.apply_reactions(
        act_id, {Reaction(MO, "🎉"): True, Reaction(VIV, "🎉"): False}, parse_vote
    )

    assert await store.votes.count_votes(act_id) == VoteCounts(fun=1)
    assert not await store.votes.get_reactions(act_id)
    (act,) = await store.acts.list_unfinished()
    assert act.recounted_late and act.result_owed


async def test_pseudonyms_are_stable_per_guild_and_differ_between_guilds(store, database):
    for guild_id in (1, 1, 2):
        await open_ballot(store, (VIV, "🎉"), guild_id=guild_id)
    async with database.read() as connection:
        assert len(set(await connection.scalars(select(schema.votes.c.voter)))) == 2


async def test_user_counts_once_per_blind_opening_across_guilds(store):
    blind = {"kind": "blind", "opening_key": "same"}
    first_id = await open_ballot(store, (VIV, "🧑"), author="human", **blind)
    second_id = await open_ballot(store, (VIV, "🤖"), (MO, "🧑"), guild_id=2, **blind)
    assert await store.votes.get_leaderboard(1) == []
    for act_id in (first_id, second_id):
        await store.ballots.close(act_id, recounted_late=False)

    assert await store.votes.get_leaderboard(1) == [(VIV, 1, 1)]
    assert await store.votes.get_leaderboard(2) == [(MO, 0, 1)]


async def test_blind_vote_is_deleted_if_the_user_voted_on_the_opening_in_an_open_scene(store):
    await open_ballot(store, (VIV, "🎉"), opening_key="same")
    blind = await open_ballot(store, (VIV, "🤖"), (MO, "🧑"), guild_id=2, kind="blind", opening_key="same")
    await store.ballots.close(blind, recounted_late=False)
    assert await store.votes.count_votes(blind) == VoteCounts(human=1)


async def test_forgotten_reactions_count_only_when_added_again(store):
    act_id = await open_ballot(store, (VIV, "🧑"), (MO, "🤖"), starter_id=VIV)
    assert await store.users.forget(VIV) == (1, 1)

    await store.votes.replace_reactions(
        act_id, {Reaction(VIV, "🧑"), Reaction(VIV, "🎉"), Reaction(MO, "🤖")}, parse_vote
    )
    assert await store.votes.count_votes(act_id) == VoteCounts(machine=1, fun=1)
    await store.votes.apply_reactions(act_id, {Reaction(VIV, "🧑"): True}, parse_vote)
    assert await store.votes.count_votes(act_id) == VoteCounts(human=1, machine=1, fun=1)
    assert [line.text for line in await store.acts.get_lines(act_id)] == ["[removed]", "Retrieved."]


async def test_confirmed_post_is_found_only_in_its_guild(store):
    act_id = await open_ballot(store)
    assert [await store.acts.reserve_post(act_id, "nonce", "B") for _ in range(2)] == [None, None]
    await store.acts.confirm_post("nonce", 77)

    assert await store.acts.reserve_post(act_id, "nonce", "B") == 77
    assert (await store.acts.find_by_message(1, 77)).id == act_id
    assert await store.acts.find_by_message(2, 77) is None
    assert await store.acts.remove(act_id) == [("B", 77)]


async def test_concurrent_claims_have_exactly_one_winner(database, store):
    async with open_database(database.url) as other:
        stores = [store, Store(other)]
        for claim in (
            lambda client: client.shows.claim(Show(guild_id=1, channel_id=2, local_date="2027-11-07")),
            lambda client: client.acts.claim_opening(1, "key"),
            lambda client: client.leases.acquire(str(id(client)), [0], 1, 60),
        ):
            assert sorted(await asyncio.gather(*map(claim, stores))) == [False, True]


async def test_set_schedule_releases_only_skipped_dates(store):
    played = Show(guild_id=1, channel_id=2, local_date="2027-01-01", state="finished")
    await store.shows.claim(played)
    await store.shows.claim(replace(played, id="other", local_date="2027-01-02", state="skipped"))
    await store.shows.set_schedule(
        Schedule(guild_id=1, channel_id=2, clock="21:00:00", zone="UTC", days="sat")
    )
    assert await store.shows.get_claimed_dates(1) == {"2027-01-01"}


async def test_leases_exclude_overlaps_until_released_or_expired(store):
    leases = store.leases
    assert await leases.acquire("old", [0], 2, 60)
    assert await leases.acquire("crashed", [1], 2, -1)
    assert not await leases.acquire("new", [0, 1], 2, 60)
    assert not await leases.acquire("resharded", [2], 4, 60)
    await leases.release("old")
    assert await leases.acquire("new", [0, 1], 2, 60)
    assert (await leases.renew("new", 60), await leases.renew("crashed", 60)) == (2, 0)


async def test_suggestions_are_round_robin_and_limited(store):
    async def add_suggestion(user_id, line="Hello.", channel_id=2):
        return await store.suggestions.add(
            Suggestion(guild_id=1, channel_id=channel_id, user_id=user_id, opening=[line]), 2
        )

    show = Show(guild_id=1, channel_id=2)
    await store.shows.claim(show)
    await open_ballot(store, show_id=show.id, starter_id=VIV)
    for user_id, line in ((VIV, "v1"), (VIV, "v2"), (MO, "m1"), (MO, "m2")):
        await add_suggestion(user_id, line)

    assert [suggestion.opening[0] for suggestion in await store.suggestions.list_queued(1)] == [
        "m1",
        "v1",
        "m2",
        "v2",
    ]
    with pytest.raises(YesandError, match="one person"):
        await add_suggestion(VIV, channel_id=3)
    for user_id in range(46):
        await add_suggestion(user_id)
    with pytest.raises(YesandError, match="at most 50"):
        await add_suggestion(99)
    assert await add_suggestion(99, channel_id=3) == 51


async def test_forget_guild_deletes_only_its_rows(database, store):
    async def populate_guild(guild_id):
        show = Show(guild_id=guild_id, channel_id=2)
        await store.shows.claim(show)
        act_id = await open_ballot(store, (VIV, "🧑"), guild_id=guild_id, show_id=show.id)
        await store.acts.reserve_post(act_id, act_id, "A")
        await store.acts.claim_opening(guild_id, "an opening")
        await store.guilds.set_rule(guild_id, "user", str(MO), True)
        await store.suggestions.add(
            Suggestion(guild_id=guild_id, channel_id=2, user_id=VIV, opening=["Hi"]), 1
        )
        await store.shows.set_schedule(
            Schedule(guild_id=guild_id, channel_id=2, clock="20:00:00", zone="UTC", days="mon")
        )

    await populate_guild(1)
    expected_rows = await select_all_rows(database)
    await populate_guild(2)
    assert await store.guilds.forget(2) == 1
    assert await select_all_rows(database) == expected_rows
