"""Failures that are commonly reported for chat bots: reply loops, pings and a blocked event loop."""

import re

from tests.loopback.helpers import ABORTED_TEXT, CLOSED_TEXT, OPENING, find_cards, get_lines, play_scene
from tests.loopback.instrumented_cli import INSTRUMENTED_COMMAND
from tests.loopback.models import Message


async def test_messages_from_bots_start_no_scene(discord, yesand):
    await yesand.start(scene_lines=6)
    channel, echo_bot, answered = discord.channel, discord.add_user("Parrot", bot=True), set()
    both = f"{discord.bot_a.mention} {discord.bot_b.mention}"

    def reply_to_every_message():
        for message in channel.messages:
            if message.author in discord.bots and message not in answered:
                answered.add(message)
                echo_bot.reply(message, f"{both} And then what happened?")

    discord.poll_hooks.append(reply_to_every_message)
    discord.add_user("Viv").send_message(channel, f"{both} {OPENING}")
    await discord.wait_for_ballot(channel)
    for bot, other in (discord.bots, discord.bots[::-1]):
        discord.send(Message(channel, bot, content=f"{other.mention} Your turn!", mentions=[other]))

    # Scenes play in the order asked for, so any that a bot had started would come before this one.
    await play_scene(discord, opening="That is quite enough of that.")
    posted_lines = [line.content for line in get_lines(channel) if "Your turn!" not in line.content]
    assert (len(posted_lines), posted_lines[0], posted_lines[6]) == (
        12,
        OPENING,
        "That is quite enough of that.",
    )
    assert len(find_cards(channel, "Lights up")) == 2


async def test_no_send_or_edit_can_ping(discord, yesand, clock):
    await yesand.start(open_ballot_seconds=1)
    viv, channel = discord.add_user("Viv"), discord.channel
    text_with_mentions = (
        f"Hey @everyone and @here and {discord.add_user('Target').mention} and <@&{discord.guild.id}>!"
    )

    ballots = [await play_scene(discord, opening=text_with_mentions)]
    starter = viv.send_message(channel, f"{discord.bot_b.mention} {text_with_mentions}")
    ballots.append(await discord.wait_for_ballot(channel, after=starter))
    await viv.run_menu(starter, "Start a scene")
    ballots.append(await discord.wait_for_ballot(channel, after=ballots[-1]))
    await viv.run_command(channel, "pun", title=f"The Lord of the Rings {text_with_mentions}")
    ballots.append(await discord.wait_for_ballot(channel, after=ballots[-1]))
    await viv.run_command(channel, "pun", food=text_with_mentions)
    await viv.run_command(channel, "duet", first=text_with_mentions)
    await discord.wait_until(lambda: get_lines(channel.threads[0]))
    clock.advance(1)
    await discord.wait_until(lambda: all(CLOSED_TEXT in ballot.text for ballot in ballots))

    assert "everyone" in get_lines(channel)[0].content
    assert not [line for line in get_lines(channel) if re.search(r"@everyone|@here|(?<!\\)<@", line.content)]
    assert not discord.unsafe_mentions


async def test_slow_actor_times_out_without_blocking_the_event_loop(discord, yesand):
    discord.gateway.heartbeat_seconds = 0.5
    yesand.command = INSTRUMENTED_COMMAND
    process = await yesand.start(turn_timeout_seconds=5, YESAND_TEST_SLOW_OPENING=OPENING)
    viv, channel, heartbeats = discord.add_user("Viv"), discord.channel, discord.gateway.heartbeats
    await viv.run_command(channel, "scene", first=OPENING)
    await discord.wait_until(lambda: get_lines(channel))

    before = heartbeats.copy()
    for command in ("help", "leaderboard"):
        assert (await viv.run_command(channel, command)).interaction.acknowledged_after < 3
    await discord.wait_until(lambda: all(heartbeats[bot] >= before[bot] + 3 for bot in discord.bots))
    assert "timed out" in (await discord.wait_for_message(channel, ABORTED_TEXT)).text
    assert len(get_lines(channel)) == 1
    assert await process.stop() == 0
