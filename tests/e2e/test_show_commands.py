from datetime import UTC, datetime, timedelta

SHORT_SHOW = {"show_scenes": 2, "show_blind_rounds": 1, "show_puns": 1, "blind_ballot_seconds": 2}


def get_titles(channel):
    return [embed["title"] for message in channel.messages for embed in message.embeds]


async def test_scheduled_show_plays_its_running_order_and_posts_results(discord, yesand):
    await yesand.start(**SHORT_SHOW)
    viv, al, mo = discord.add_user("Viv"), discord.add_user("Al"), discord.add_user("Mo", moderator=True)
    channel, lobby = discord.channel, discord.add_channel("lobby")
    for user, starter in ((viv, "Viv goes first."), (viv, "Viv goes again."), (al, "Al gets a turn.")):
        assert "In the hat" in (await user.run_command(lobby, "suggest", first=starter)).text
    showtime = datetime.now(UTC) + timedelta(seconds=4)

    await mo.run_command(lobby, "show schedule", channel=channel, time=f"{showtime:%H:%M:%S}", timezone="utc")
    viv.react(await discord.wait_for_ballot(channel), "🎉")
    blind = await discord.wait_for_message(channel, "Human or machine", where=discord.is_seeded_ballot)
    viv.react(blind, "🧑")
    al.react(blind, "🤖")
    assert "Running now" in (await mo.run_command(lobby, "show status")).text
    results = await discord.wait_for_message(channel, "The results")

    starters = [m.content for m in channel.messages if m.content.startswith(("Viv goes", "Al gets"))]
    assert starters == ["Viv goes first.", "Al gets a turn."]
    assert [get_titles(channel).count(title) for title in ("🎟️ It's showtime!", "🍿 Now showing")] == [1, 1]
    assert all(
        "Voting closed" in message.text for message in channel.messages if discord.is_seeded_ballot(message)
    )
    assert all(part in results.text for part in ("Viv goes first.", "1 of 2 blind guesses", "🥇"))

    async def get_finished_status():
        text = (await mo.run_command(lobby, "show status")).text
        return "finished" in text and text

    assert f"<t:{int((showtime + timedelta(days=1)).timestamp())}:F>" in await discord.wait_until(
        get_finished_status
    )


async def test_start_stop_status_and_cancel_work_in_every_state(discord, yesand):
    await yesand.start(pace_min_seconds=1, pace_max_seconds=1, scene_lines=30)
    viv, mo, channel = discord.add_user("Viv"), discord.add_user("Mo", moderator=True), discord.channel

    async def run_show_command(command, **options):
        response = await mo.run_command(channel, f"show {command}", **options)
        assert response.ephemeral
        return response.text

    assert "Manage Server" in (await viv.run_command(channel, "show start")).text
    assert "No show is running" in await run_show_command("stop")
    assert "No show is scheduled" in await run_show_command("cancel")
    assert "Morning or evening" in await run_show_command(
        "schedule", channel=channel, time="8", timezone="UTC"
    )
    confirmation = await run_show_command(
        "schedule", channel=channel, time="8 PM", timezone="new york", days="Fri-Sun"
    )
    assert r"20:00 (8:00pm) America/New\_York, on Fri, Sat, Sun" in confirmation
    choices = await mo.autocomplete(channel, "show schedule", timezone="lond")
    assert choices[0]["value"] == "Europe/London"

    await run_show_command("start")
    await discord.wait_for_message(channel, where=lambda message: message.content)
    assert "already running" in await run_show_command("start")
    assert "after the show" in (await viv.run_command(channel, "scene", first="Is it over?", lines=3)).text
    assert "cancelled" in await run_show_command("cancel")
    assert "stopped" in await run_show_command("stop")

    await discord.wait_for_message(channel, "Is it over?")
    assert get_titles(channel)[2:5] == ["🎭 We have to stop there", "🌙 That's all for now", "🎭 Lights up"]
    assert "Last show:** stopped" in await run_show_command("status")


async def test_only_one_of_several_concurrent_starts_succeeds(discord, yesand):
    await yesand.start(show_suggest_seconds=600)
    mo = discord.add_user("Mo", moderator=True)
    interactions = [mo.start_command(discord.channel, "show start") for _ in range(5)]
    responses = [await discord.wait_for_response(interaction) for interaction in interactions]
    assert sorted("already running" in response.text for response in responses) == [False, *[True] * 4]
