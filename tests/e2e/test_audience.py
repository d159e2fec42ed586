"""The commands that any user can run."""

import json

from tests.loopback.helpers import export_rows, get_lines


async def test_scene_votes_reach_the_export(discord, yesand):
    await yesand.start(open_ballot_seconds=4, scene_lines=6)
    viv, mo, channel = discord.add_user("Viv"), discord.add_user("Mo", moderator=True), discord.channel

    response = await viv.run_command(channel, "scene", first="My cat pays rent.", second="Since *when*?")
    ballot = await discord.wait_for_ballot(channel)
    viv.react(ballot, "🧑", "🎉")
    mo.react(ballot, "🤖")

    assert response.ephemeral and "You're on" in response.text
    assert [line.author for line in get_lines(channel)] == [discord.bot_a, discord.bot_b] * 3
    assert [line.content for line in get_lines(channel)[:2]] == ["My cat pays rent.", r"Since \*when\*?"]
    assert {bot for bot, _ in channel.typing} == set(discord.bots)
    assert set(ballot.emoji) == set("🧑🤖🥱🎉")
    await discord.wait_until(lambda: "Voting closed" in ballot.text)
    assert all(count in ballot.text for count in ("Human: 1", "Machine: 1", "Fun: 1", "Boring: 0"))
    (table,) = (await mo.run_command(channel, "tally export", format="json")).files.values()
    assert sorted(row["guess"] for row in json.loads(table)) == ["human", "machine"]


async def test_scene_starts_from_command_mention_and_context_menu(discord, yesand):
    await yesand.start()
    viv, mo, channel = discord.add_user("Viv"), discord.add_user("Mo"), discord.channel
    a, b = discord.bot_a.mention, discord.bot_b.mention
    ballot = None

    async def wait_for_opening():
        nonlocal ballot
        previous_id = ballot.id if ballot else 0
        ballot = await discord.wait_for_ballot(channel, after=ballot)
        lines = [line.content for line in get_lines(channel) if line.id > previous_id]
        assert len(lines) == 4
        return lines[:2]

    await viv.run_command(channel, "scene")
    assert all(await wait_for_opening())
    viv.send_message(channel, f"{a} Is that you, {mo.mention}?")
    assert (await wait_for_opening())[0] == "Is that you, Mo?"
    viv.send_message(channel, f"{a} {b} Who is it?\nThe plumber.")
    assert await wait_for_opening() == ["Who is it?", "The plumber."]
    await viv.run_menu(mo.send_message(channel, "# The soup is watching me"), "Start a scene")
    assert (await wait_for_opening())[0] == r"\# The soup is watching me"
    await viv.run_menu(
        mo.send_message(channel, "News!\nThe cake has escaped.\nIt took the car."), "Start a scene"
    )
    assert await wait_for_opening() == ["The cake has escaped.", "It took the car."]
    viv.send_message(channel, f"<@&{discord.bot_a.id}> Who is it?")
    await discord.wait_for_message(channel, "That was my role")
    assert sum("Lights up" in message.text for message in channel.messages) == 5


async def test_invalid_starter_gets_a_private_error_and_no_cooldown(discord, yesand):
    await yesand.start(cooldown_seconds=600)
    viv, channel = discord.add_user("Viv"), discord.channel
    invalid_inputs = [
        ({"first": "x" * 301}, "300 characters"),
        ({"first": "Hello", "lines": 31}, "30 lines"),
        ({"first": "\u200b"}, "empty"),
        ({"first": "🎉🎉"}, "at least one word"),
        ({"first": "مرحبا بالعالم"}, "English"),
        ({"first": "What the fuck"}, "profanity"),
    ]
    for options, expected in invalid_inputs:
        response = await viv.run_command(channel, "scene", **options)
        assert response.ephemeral and expected in response.text
    discord.deny(channel, discord.bot_a, "add_reactions")
    assert "Add Reactions" in (await viv.run_command(channel, "scene")).text
    discord.deny(channel, discord.bot_a)
    single_bot_channel = discord.add_channel("stage", discord.add_guild("Solo", bots=[discord.bot_a]))
    assert f"client_id={discord.bot_b.id}" in (await viv.run_command(single_bot_channel, "scene")).text
    assert not channel.messages

    assert "You're on" in (await viv.run_command(channel, "scene")).text
    assert "cooldown" in (await viv.run_command(channel, "guess")).text
    assert "/forgetme" in (await viv.run_command(channel, "help")).text


async def test_scenes_queue_in_order_and_beyond_capacity(discord, yesand):
    await yesand.start(pace_min_seconds=0.6, pace_max_seconds=0.6, stages=1)
    viv, channel, second_channel = discord.add_user("Viv"), discord.channel, discord.add_channel("studio")

    responses = [
        await viv.run_command(channel, "scene", first=f"Take {word}.") for word in ("one", "two", "three")
    ]
    overflow_response = await viv.run_command(second_channel, "scene")
    await discord.wait_for_ballot(second_channel)

    for response, expected in zip(responses, ("You're on", "number 1", "number 2"), strict=True):
        assert expected in response.text
    assert "queued" in overflow_response.text
    assert [line.content for line in get_lines(channel)[::4]] == ["Take one.", "Take two.", "Take three."]
    first, second = get_lines(channel)[:2]
    assert second.posted_at - first.posted_at > 0.3


async def test_blind_round_is_revealed_once_and_scored(discord, yesand):
    await yesand.start(blind_ballot_seconds=3)
    viv, mo, channel = discord.add_user("Viv"), discord.add_user("Mo"), discord.channel
    assert "Nobody has guessed" in (await viv.run_command(channel, "leaderboard")).text

    await viv.run_command(channel, "guess")
    ballot = await discord.wait_for_ballot(channel)
    viv.react(ballot, "🧑")
    mo.react(ballot, "🤖")
    await discord.wait_until(lambda: "Voting closed" in ballot.text)

    (reveal,) = [message for message in channel.messages if message.reply_to is ballot]
    winner, loser = (viv, mo) if "It was people" in reveal.text else (mo, viv)
    assert "1 of 2 got it right" in reveal.text
    leaderboard = (await viv.run_command(channel, "leaderboard")).text
    assert f"🥇 {winner.mention}: 1 of 1" in leaderboard and f"{loser.mention}: 0 of 1" in leaderboard


async def test_forgetme_survives_a_recount_and_later_votes_count(discord, yesand):
    process = await yesand.start()
    viv, mo, channel = discord.add_user("Viv"), discord.add_user("Mo", moderator=True), discord.channel
    other_guild_channel = discord.add_channel("stage", discord.add_guild("Abroad"))
    await viv.run_command(channel, "scene", first="My secret is marmalade.")
    await viv.run_command(channel, "suggest", first="More marmalade.")
    await mo.run_command(other_guild_channel, "scene")
    ballot, other = await discord.wait_for_ballot(channel), await discord.wait_for_ballot(other_guild_channel)
    viv.react(ballot, "🧑")
    viv.react(other, "🧑")

    assert "2 votes and 2 starters" in (await viv.run_command(channel, "forgetme")).text
    await process.stop()
    viv.react(ballot, "🎉")
    await yesand.start()

    (vote,) = await discord.wait_until(lambda: export_rows(yesand, "votes"))
    assert (vote["guess"] or None, vote["boring"]) == (None, "no")
    assert "My secret" not in (await yesand.run_cli("export", "--what", "tallies")).stdout
    assert "Nothing is waiting" in (await mo.run_command(channel, "queue list")).text
