"""Vote counting: withdrawn votes, emoji variants, bots' reactions and concurrent voters."""

import zipfile
from io import BytesIO

import pytest

from tests.loopback.helpers import (
    CLOSED_TEXT,
    CLOSING_TEXT,
    count_expected_votes,
    export_rows,
    find_cards,
    get_vote_counts,
    play_scene,
    read_attached_table,
    wait_for_tally,
)


async def close_ballot(discord, clock, ballot):
    """Advance the frozen clock past a one-second ballot's deadline, and wait for its result."""
    clock.advance(1)
    await discord.wait_until(lambda: CLOSED_TEXT in ballot.text)


async def test_votes_changed_during_an_outage_reach_the_export(discord, yesand):
    process = await yesand.start()
    ballot, voters = await play_scene(discord), discord.add_users(260)
    for voter in voters[:40]:
        voter.react(ballot, "🧑", "🥱")
    await wait_for_tally(yesand, human=40, boring=40)
    assert await process.stop() == 0

    for voter in voters[:15]:
        voter.unreact(ballot, "🧑")
    for voter in voters[40:]:
        voter.react(ballot, "🤖", burst=voter in voters[-7:])
    await yesand.start()

    await wait_for_tally(yesand, human=25, machine=220, boring=40)
    export = await discord.add_user("Mo", moderator=True).run_command(
        discord.channel, "tally export", what="tallies"
    )
    assert [get_vote_counts(row) for row in read_attached_table(export)] == [
        count_expected_votes(ballot.reactions)
    ]


async def test_withdrawn_and_conflicting_votes_do_not_count(discord, yesand):
    await yesand.start()
    ballot, (toggling_voter, conflicted_voter) = await play_scene(discord), discord.add_users(2)
    toggling_voter.react(ballot, "🥱")
    toggling_voter.unreact(ballot, "🥱")
    toggling_voter.react(ballot, "🥱")
    conflicted_voter.react(ballot, "🧑", "🤖", "🎉")
    await wait_for_tally(yesand, boring=1, not_boring=1)

    conflicted_voter.unreact(ballot, "🧑")
    toggling_voter.unreact(ballot, "🥱")
    assert (await wait_for_tally(yesand, machine=1, not_boring=1))["votes"] == 1


async def test_rapid_toggling_leaves_the_final_reaction_state(discord, yesand, clock):
    await yesand.start(open_ballot_seconds=1)
    ballot = await play_scene(discord)
    for clicks, voter in enumerate(discord.add_users(7), start=1):
        for click in range(clicks):
            (voter.unreact if click % 2 else voter.react)(ballot, "🎉")
    await wait_for_tally(yesand, not_boring=4)
    await close_ballot(discord, clock, ballot)
    assert "Fun: 4" in ballot.text
    await wait_for_tally(yesand, **count_expected_votes(ballot.reactions))


async def test_export_returns_a_file_or_an_error(discord, yesand):
    await yesand.start()
    mo, channel = discord.add_user("Mo", moderator=True), discord.channel
    assert "no votes" in (await mo.run_command(channel, "tally export")).text

    ballot = await play_scene(discord)
    for voter in discord.add_users(400):
        voter.react(ballot, "🤖")
    await wait_for_tally(yesand, machine=400)

    discord.guild.upload_limit = 20_000
    (zip_data,) = (await mo.run_command(channel, "tally export")).files.values()
    with zipfile.ZipFile(BytesIO(zip_data)) as archive:
        assert len(archive.read("yesand-votes.csv").splitlines()) == 401
    discord.guild.upload_limit = 500
    assert "upload limit" in (await mo.run_command(channel, "tally export")).text

    discord.guild.upload_limit = 10**7
    discord.deny(channel, discord.bot_a, "attach_files")
    assert len(read_attached_table(await mo.run_command(channel, "tally export"))) == 400
    discord.faults.fail("forbidden", "update_response", when=lambda call: call.files)
    assert "Attach Files" in (await mo.run_command(channel, "tally export")).text


async def test_fifty_concurrent_votes_are_counted_and_announced_once(discord, yesand, clock):
    process = await yesand.start(blind_ballot_seconds=1)
    await discord.add_user("Viv").run_command(discord.channel, "guess")
    ballot = await discord.wait_for_ballot(discord.channel)
    for voter in discord.add_users(50):
        voter.react(ballot, "🥱")
    await close_ballot(discord, clock, ballot)
    await process.stop()
    await (await yesand.start()).stop()

    (reveal,) = find_cards(discord.channel, "It was")
    assert "Boring: 50" in reveal.text
    assert len(await export_rows(yesand, "votes")) == 50


async def test_other_emoji_and_bot_reactions_are_ignored(discord, yesand, clock):
    await yesand.start(open_ballot_seconds=1)
    ballot, voters = await play_scene(discord), discord.add_users(12)
    for voter in voters:
        voter.react(ballot, "⭐", "🧑‍🍳")
    discord.add_user("Starboard", bot=True).react(ballot, "🥱", "🧑")
    for voter in voters[:8]:
        voter.react(ballot, "🤖")
    voters[-1].react(ballot, "🥱")
    await wait_for_tally(yesand, machine=8, boring=1)
    await close_ballot(discord, clock, ballot)
    assert (await wait_for_tally(yesand, machine=8, boring=1))["votes"] == 9


async def test_emoji_variants_count_as_one_vote(discord, yesand, clock):
    await yesand.start(open_ballot_seconds=1)
    ballot, (viv, other_voter) = await play_scene(discord), discord.add_users(2)
    viv.react(ballot, "🧑", "🧑\ufe0f", "🧑🏻", "🧑🏿")
    await wait_for_tally(yesand, human=1)

    viv.unreact(ballot, "🧑", "🧑🏻")
    other_voter.react(ballot, "🎉\ufe0f")
    await wait_for_tally(yesand, human=1, not_boring=1)
    await close_ballot(discord, clock, ballot)
    await wait_for_tally(yesand, human=1, not_boring=1)


@pytest.mark.parametrize("is_online", [True, False])
async def test_bot_reaction_removed_after_the_close_is_not_a_vote(discord, yesand, clock, is_online):
    process = await yesand.start(open_ballot_seconds=1)
    ballot, viv, other_bot = await play_scene(discord), discord.add_user(), discord.add_user(bot=True)
    if not is_online:
        await process.stop()
    other_bot.react(ballot, "🥱")
    viv.react(ballot, "🎉")
    if not is_online:
        await yesand.start()
    await wait_for_tally(yesand, not_boring=1)

    listing = discord.faults.add_gate("get_message", lambda _: CLOSING_TEXT in ballot.text)
    clock.advance(1)
    await discord.wait_until(lambda: listing.reached)
    other_bot.unreact(ballot, "🥱")
    discord.unreact(ballot, discord.bot_a, "🧑", False)
    await viv.run_command(discord.channel, "help")
    listing.open()
    await discord.wait_until(lambda: CLOSED_TEXT in ballot.text)

    assert get_vote_counts((await export_rows(yesand))[-1]) == {"not_boring": 1}


async def test_recount_lists_voters_even_if_the_reaction_counts_are_stale(discord, yesand, clock):
    await yesand.start(open_ballot_seconds=1)
    ballot, voters = await play_scene(discord), discord.add_users(8)
    ballot.stale_reactions = {key: dict(users) for key, users in ballot.reactions.items()}
    for voter, emoji in zip(voters, ("🧑", "🧑🏽") * 4, strict=True):
        voter.react(ballot, emoji, burst=voter in voters[:2])
    await wait_for_tally(yesand, human=8)
    await close_ballot(discord, clock, ballot)
    assert "Human: 8" in ballot.text


async def test_cleared_reactions_are_seeded_again(discord, yesand):
    await yesand.start()
    ballot = await play_scene(discord)
    discord.add_user().react(ballot, "🧑", "🎉")
    await wait_for_tally(yesand, human=1, not_boring=1)
    for emoji, expected in (("🎉", {"human": 1}), (None, {})):
        discord.clear_reactions(ballot, emoji)
        await discord.wait_until(lambda: set(ballot.emoji) == set("🧑🤖🥱🎉"))
        await wait_for_tally(yesand, **expected)
