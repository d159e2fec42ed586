import re

from bot.store.store import Store
from config.settings import Settings
from engine.scenes.blind import make_opening_key
from engine.scenes.factory import load_scene_factory
from tests.loopback.helpers import find_cards, open_test_database, pause_at_line


async def test_guild_config_applies_and_survives_a_restart(discord, yesand):
    process = await yesand.start()
    viv, al, mo = discord.add_user("Viv"), discord.add_user("Al"), discord.add_user("Mo", moderator=True)
    channel, lobby = discord.channel, discord.add_channel("lobby")
    nsfw_channel = discord.add_channel("late", nsfw=True)

    async def run_setup(command, **options):
        return (await mo.run_command(channel, f"setup {command}", **options)).text

    async def request_scene(user, channel, first="Hello."):
        return (await user.run_command(channel, "scene", first=first)).text

    assert "Manage Server" in (await viv.run_command(channel, "setup cooldown", seconds=0)).text
    assert "age-restricted" in await run_setup("rating", rating="mature")
    await run_setup("rating", rating="mature", channel=nsfw_channel)
    await run_setup("channel", channel=channel)
    await run_setup("channel", channel=nsfw_channel)
    await run_setup("alerts", channel=lobby)
    await run_setup("ban", word="Turnip, swede", line="Is it you?", user=al)
    await process.stop()
    await yesand.start()

    assert f"<#{channel.id}>" in await request_scene(viv, lobby)
    assert "banned" in await request_scene(al, channel)
    for starter, reason in (
        ("A TURNIP!", "banned"),
        ("Is it you?", "banned"),
        ("What the fuck.", "profanity"),
    ):
        assert reason in await request_scene(viv, channel, starter)
    assert "You're on" in await request_scene(viv, nsfw_channel, "What the fuck.")
    discord.update_channel(nsfw_channel, nsfw=False)
    assert "profanity" in await request_scene(viv, nsfw_channel, "What the fuck.")
    assert "no longer banned" in await run_setup("unban", user=al)
    await run_setup("cooldown", seconds=600)
    assert "You're on" in await request_scene(al, channel)
    assert "cooldown" in await request_scene(al, channel)
    view = await run_setup("view")
    assert all(part in view for part in ("swede, turnip", "600 s", f"<#{lobby.id}>", "users:** none"))


async def test_moderator_lists_the_queue_and_removes_scenes(discord, yesand):
    await yesand.start(pace_min_seconds=0.5, pace_max_seconds=0.5, scene_lines=3)
    viv, mo, channel = discord.add_user("Viv"), discord.add_user("Mo", moderator=True), discord.channel
    other_guild_channel = discord.add_channel("stage", discord.add_guild("Abroad"))
    await viv.run_command(channel, "scene", first="A long one.", lines=30)
    await viv.run_command(channel, "scene", first="An unwanted one.")
    await viv.run_command(channel, "scene", first="A wanted one.")
    await viv.run_command(channel, "suggest", first="One for later.")

    codes = re.findall(r"`(\w+)`", (await mo.run_command(channel, "queue list")).text)
    assert len(codes) == 3
    assert await viv.autocomplete(channel, "queue remove", id="") == []
    assert (
        "Nothing with that code"
        in (await mo.run_command(other_guild_channel, "queue remove", id=codes[0])).text
    )
    assert "An unwanted one" in (await mo.run_command(channel, "queue remove", id=codes[0])).text
    (choices,) = await mo.autocomplete(channel, "queue remove", id="later")
    await mo.run_command(channel, "queue remove", id=choices["value"])

    line = await discord.wait_for_message(channel, "A long one.")
    assert "Manage Server" in (await viv.run_menu(line, "Remove scene")).text
    assert "Removed" in (await mo.run_menu(line, "Remove scene")).text
    ballot = await discord.wait_for_ballot(channel)
    assert next(m.content for m in channel.messages if m.content) == "A wanted one."
    assert len(channel.messages) == 5

    viv.react(ballot, "🎉")
    await mo.run_menu(ballot, "Remove scene")
    assert not channel.messages
    assert not (await mo.run_command(channel, "tally export")).files
    assert (
        "not part of a scene" in (await mo.run_menu(viv.send_message(channel, "Hello"), "Remove scene")).text
    )


async def test_line_ban_drops_a_queued_blind_round(discord, yesand):
    await yesand.start()
    viv, mo, channel = discord.add_user("Viv"), discord.add_user("Mo", moderator=True), discord.channel
    gate = pause_at_line(discord, channel, 1)
    await viv.run_command(channel, "scene", first="Hold the stage.")
    await viv.run_command(channel, "guess")
    await viv.run_command(channel, "scene", first="After the round.")
    async with open_test_database(yesand) as database:
        blind, _ = await Store(database).acts.list_queued(discord.guild.id)
    held_out = load_scene_factory(Settings(home=yesand.home), "classic").held_out
    (original,) = [dialogue for dialogue in held_out if make_opening_key(dialogue.lines) == blind.opening_key]

    await mo.run_command(channel, "setup ban", line=original.lines[2])
    gate.open()
    await discord.wait_until(lambda: len(find_cards(channel, "Lights up")) == 2)

    assert not find_cards(channel, "Blind round")


async def test_user_ban_removes_queued_starters_and_ends_the_duet(discord, yesand):
    await yesand.start()
    viv, al, mo = discord.add_user("Viv"), discord.add_user("Al"), discord.add_user("Mo", moderator=True)
    channel = discord.channel
    pause_at_line(discord, channel, 1)
    await viv.run_command(channel, "scene", first="Hold the stage.")
    await al.run_command(channel, "scene", first="Al's scene.")
    await al.run_command(channel, "suggest", first="Al's suggestion.")
    await viv.run_command(channel, "suggest", first="Viv's suggestion.")
    await al.run_command(channel, "duet")

    await mo.run_command(channel, "setup ban", user=al)

    queue = (await mo.run_command(channel, "queue list")).text
    assert "Viv's" in queue and "Al's" not in queue
    await discord.wait_for_message(channel.threads[0], "A moderator")


async def test_changing_the_cooldown_clears_running_cooldowns(discord, yesand):
    await yesand.start()
    viv, mo, channel = discord.add_user("Viv"), discord.add_user("Mo", moderator=True), discord.channel
    await mo.run_command(channel, "setup cooldown", seconds=86400)
    await viv.run_command(channel, "scene")

    await mo.run_command(channel, "setup cooldown", seconds=0)

    assert "cooldown" not in (await viv.run_command(channel, "scene")).text


async def test_show_channel_accepts_suggestions_even_if_unlisted(discord, yesand):
    await yesand.start()
    viv, mo, channel = discord.add_user("Viv"), discord.add_user("Mo", moderator=True), discord.channel
    await mo.run_command(channel, "setup channel", channel=discord.add_channel("lobby"))
    await mo.run_command(channel, "show schedule", channel=channel, time="8pm", timezone="UTC")

    assert "In the hat" in (await viv.run_command(channel, "suggest", first="Is this on?")).text
    assert "don't perform" in (await viv.run_command(channel, "scene")).text
    assert (
        "don't perform" in (await viv.run_command(discord.add_channel("rules"), "suggest", first="Hi.")).text
    )
