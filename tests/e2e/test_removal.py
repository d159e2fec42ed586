"""Removals, bans and /forgetme reach content wherever it is: queued, playing, posted or summarized."""

import pytest

from tests.loopback.helpers import (
    ABORTED_TEXT,
    CLOSED_TEXT,
    OPENING,
    RESULTS_TEXT,
    SHORT_SHOW,
    configure_alerts,
    export_rows,
    find_cards,
    get_lines,
    get_vote_counts,
    is_ballot,
    pause_at_line,
    play_scene,
)


async def test_removed_scene_leaves_the_results_card_which_is_itself_removable(discord, yesand):
    settings = SHORT_SHOW | {"show_break_seconds": 3}
    process = await yesand.start(**settings)
    viv, mo, channel = discord.add_user("Viv"), discord.add_user("Mo", moderator=True), discord.channel
    await viv.run_command(channel, "suggest", first=OPENING)
    await mo.run_command(channel, "show start")
    ballot = await discord.wait_for_ballot(channel)
    viv.react(ballot, "🎉")
    results = await discord.wait_for_message(channel, RESULTS_TEXT)
    assert OPENING in results.text
    await process.stop()
    await yesand.start(**settings)

    await mo.run_menu(ballot, "Remove scene")
    assert OPENING not in results.text and viv.mention not in results.text
    await mo.run_menu(results, "Remove scene")
    assert results.deleted


@pytest.mark.parametrize("ban", ["user", "word"])
async def test_ban_stops_a_playing_scene(discord, yesand, ban):
    await yesand.start(scene_lines=10)
    viv, mo, channel = discord.add_user("Viv"), discord.add_user("Mo", moderator=True), discord.channel
    gate = pause_at_line(discord, channel, 1)
    await viv.run_command(channel, "scene", first=OPENING)
    await discord.wait_until(lambda: gate.reached)

    await mo.run_command(channel, "setup ban", **{ban: viv if ban == "user" else "rent"})
    gate.open()

    ending = await discord.wait_for_message(channel, where=lambda m: is_ballot(m) or ABORTED_TEXT in m.text)
    assert "A moderator" in ending.text
    assert len(get_lines(channel)) == 2  # The second line was already in flight.


async def test_word_ban_applies_to_a_running_duet(discord, yesand):
    await yesand.start()
    viv, mo, channel = discord.add_user("Viv"), discord.add_user("Mo", moderator=True), discord.channel
    await viv.run_command(channel, "duet", first=OPENING)
    (thread,) = channel.threads
    (line,) = await discord.wait_until(lambda: get_lines(thread))
    await mo.run_command(channel, "setup ban", word="rent, turnip")

    viv.reply(line, "Have a turnip.")
    await discord.wait_for_message(discord.get_dm_channel(viv), "banned")
    viv.reply(line, "Never mind.")
    await discord.wait_for_message(thread, "A moderator")
    assert get_lines(thread) == [line]


@pytest.mark.parametrize("after_restart", [False, True])
async def test_duet_is_removed_and_logged(discord, yesand, after_restart):
    process = await yesand.start()
    (mo, alerts), viv = await configure_alerts(discord), discord.add_user("Viv")
    await viv.run_command(discord.channel, "duet", first=OPENING)
    (thread,) = discord.channel.threads
    (line,) = await discord.wait_until(lambda: get_lines(thread))
    if after_restart:
        await process.stop()
        await yesand.start()

    assert viv.mention in (await mo.run_menu(line, "Remove scene")).text

    assert not thread.messages
    assert viv.mention in (await discord.wait_for_message(alerts, "removed")).text
    assert "not in a duet" in (await viv.run_command(thread, "duet", end=True)).text


@pytest.mark.parametrize("is_queued", [True, False])
async def test_deleted_mention_is_not_played(discord, yesand, is_queued):
    await yesand.start()
    viv, channel = discord.add_user("Viv"), discord.channel
    gate = discord.faults.add_gate("create_message", lambda call: "Lights up" in str(call.body))
    if is_queued:
        await viv.run_command(channel, "scene", first=OPENING)
    mention = viv.send_message(channel, f"{discord.bot_a.mention} I regret this one.")
    await discord.wait_until(lambda: find_cards(channel, "queued") if is_queued else gate.reached)

    discord.delete(mention)
    gate.open()

    await viv.run_command(channel, "scene", first="Is this seat taken?")
    await discord.wait_for_message(channel, "Is this seat taken?")
    assert "I regret this one." not in [line.content for line in get_lines(channel)]


@pytest.mark.parametrize("crashes", [True, False])
async def test_forgotten_starter_is_not_played_further(discord, yesand, crashes):
    process = await yesand.start(lease_seconds=1)
    viv, channel = discord.add_user("Viv"), discord.channel
    gate = discord.faults.add_gate("create_message", lambda call: "Lights up" in str(call.body))
    await viv.run_command(channel, "scene", first="My secret is marmalade.")
    await discord.wait_until(lambda: gate.reached)

    await viv.run_command(channel, "forgetme")
    if crashes:
        process.kill()
    gate.open()
    if crashes:
        await yesand.start()

    await discord.add_user("Bea").run_command(channel, "scene", first=OPENING)
    await discord.wait_for_message(channel, OPENING)
    assert get_lines(channel)[0].content == OPENING


async def test_forgotten_pun_is_not_shown_as_a_placeholder(discord, yesand, clock):
    await yesand.start(open_ballot_seconds=1)
    viv, channel = discord.add_user("Viv"), discord.channel
    await viv.run_command(channel, "pun", title="Top Gun")
    ballot = await discord.wait_for_ballot(channel)
    await viv.run_command(channel, "forgetme")
    clock.advance(1)
    await discord.wait_until(lambda: CLOSED_TEXT in ballot.text)
    assert "removed" not in ballot.text and "Top Gun" not in ballot.text


@pytest.mark.parametrize("missed_by", ["outage", "pending_recount"])
async def test_forget_covers_a_reaction_that_is_not_stored_yet(discord, yesand, clock, missed_by):
    process = await yesand.start(open_ballot_seconds=1)
    ballot, (viv, other_voter) = await play_scene(discord), discord.add_users(2)
    await process.stop()
    viv.react(ballot, "🎉")
    other_voter.react(ballot, "🤖")

    gate = discord.faults.add_gate("get_message")
    if missed_by == "outage":
        await yesand.run_cli("forget", viv.id)
    await yesand.start()
    if missed_by == "pending_recount":
        await viv.run_command(discord.channel, "forgetme")
    gate.open()

    clock.advance(0.5)
    viv.react(ballot, "🧑")  # A later vote counts.
    await viv.run_command(discord.channel, "help")
    clock.advance(1)
    await discord.wait_until(lambda: CLOSED_TEXT in ballot.text)
    assert get_vote_counts((await export_rows(yesand))[-1]) == {"human": 1, "machine": 1}
