"""Gateway behaviour that Discord documents: repeated and dropped events, and unavailable guilds."""

from tests.loopback.helpers import (
    ANNOUNCEMENT_TEXT,
    CLOSED_TEXT,
    CLOSING_TEXT,
    RESULTS_TEXT,
    SHORT_SHOW,
    export_rows,
    find_cards,
    get_vote_counts,
    play_scene,
    wait_for_tally,
)


async def play_and_recount_scene(discord):
    """Return a ballot after its first recount, which would otherwise find a vote that had no event."""
    ballot = await play_scene(discord)
    await discord.wait_until(lambda: sum(call.name == "list_reactions" for call in discord.calls) >= 8)
    return ballot


async def test_events_repeated_after_the_close_do_not_change_votes(discord, yesand, clock):
    await yesand.start(open_ballot_seconds=1)
    ballot, (voter, withdrawn_voter, unseen_voter) = (
        await play_and_recount_scene(discord),
        discord.add_users(3),
    )
    with discord.gateway.record_events() as events:
        voter.react(ballot, "🎉")
        withdrawn_voter.react(ballot, "🥱")
        withdrawn_voter.unreact(ballot, "🥱")
    with discord.gateway.record_events(deliver=False):
        unseen_voter.react(ballot, "🤖")
    await wait_for_tally(yesand, not_boring=1)

    listing = discord.faults.add_gate("get_message", lambda _: CLOSING_TEXT in ballot.text)
    clock.advance(1)
    await discord.wait_until(lambda: listing.reached)
    discord.gateway.replay_events(reversed(events))
    await voter.run_command(discord.channel, "help")
    listing.open()
    await discord.wait_until(lambda: CLOSED_TEXT in ballot.text)

    assert get_vote_counts((await export_rows(yesand))[-1]) == {"not_boring": 1, "machine": 1}


async def test_votes_cast_while_the_guild_was_unavailable_are_recounted(discord, yesand):
    await yesand.start()
    ballot, (first_voter, second_voter) = await play_and_recount_scene(discord), discord.add_users(2)
    with discord.gateway.record_events(deliver=False):
        first_voter.react(ballot, "🥱")
    discord.set_available(discord.guild, False)
    second_voter.react(ballot, "🎉")
    discord.set_available(discord.guild, True)
    await wait_for_tally(yesand, boring=1, not_boring=1)


async def test_due_and_resumed_shows_wait_for_a_late_guild(discord, yesand, clock):
    yesand.settings |= SHORT_SHOW | {"partner_wait_seconds": 0}
    due_channel = discord.add_channel("stage", discord.add_guild("Late"))
    lobby = discord.add_channel("lobby", discord.add_guild("Elsewhere"))
    clock.set("2027-05-01T19:59Z")
    process = await yesand.start(show_suggest_seconds=600, partner_wait_seconds=30)
    moderator = discord.add_user("Mo", moderator=True)
    await moderator.run_command(due_channel, "show schedule", channel=due_channel, time="8pm", timezone="UTC")
    await moderator.run_command(discord.channel, "show start")
    await discord.wait_for_message(discord.channel, ANNOUNCEMENT_TEXT)
    await process.stop()

    channels = (discord.channel, due_channel)
    clock.advance(90)
    for channel in channels:
        discord.set_available(channel.guild, False)
    await yesand.start()
    await play_scene(discord, lobby)
    for channel in channels:
        discord.set_available(channel.guild, True)
    for channel in channels:
        await discord.wait_for_message(channel, RESULTS_TEXT)
        assert len(find_cards(channel, ANNOUNCEMENT_TEXT)) == 1


async def test_compressed_stream_restarts_after_a_resume(discord, yesand):
    await yesand.start()
    ballot = await play_scene(discord)
    discord.gateway.drop(discord.bot_a)
    discord.add_user().react(ballot, "🎉")
    await wait_for_tally(yesand, not_boring=1)
    await discord.wait_until(lambda: discord.gateway.resumes[discord.bot_a] == 1)
    (session,) = discord.gateway.get_sessions(discord.bot_a)
    assert session.connection.compressor is not None
