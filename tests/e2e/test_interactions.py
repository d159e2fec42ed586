"""What Discord sends with a command, and how long it waits for the response."""

from functools import partial

from tests.loopback import users
from tests.loopback.helpers import OPENING, get_lines, play_scene
from tests.loopback.models import Interaction, generate_snowflake
from tests.loopback.users import find_by_name


async def test_export_is_explained_before_its_token_expires(discord, yesand, monkeypatch):
    await yesand.start()
    aged_id = generate_snowflake() - (14 * 60 * 1000 << 22)  # An ID holds its creation time.
    monkeypatch.setattr(users, "Interaction", partial(Interaction, id=aged_id))
    response = await discord.add_user("Mo", moderator=True).run_command(discord.channel, "tally export")
    assert "15 minutes" in response.text


async def test_forwarded_message_starts_a_scene(discord, yesand):
    await yesand.start()
    user = discord.add_user()
    forwarded = user.forward(user.send_message(discord.add_channel("other"), OPENING), discord.channel)
    assert "You're on" in (await user.run_menu(forwarded, "Start a scene")).text
    await discord.wait_for_ballot(discord.channel)
    assert get_lines(discord.channel)[0].content == OPENING


async def test_scene_shows_nicknames_and_readable_timestamps(discord, yesand):
    await yesand.start()
    friend = discord.add_user("account_name")
    friend.nickname = "Captain"
    opening = f"{friend.mention}, we sail <t:1799438400:R>, <t:1799438400:D> or <t:1799438400:t>."
    await play_scene(discord, opening=opening)
    expected = "Captain, we sail 8 January 2027 at 20:00 UTC, 8 January 2027 or 20:00 UTC."
    assert get_lines(discord.channel)[0].content.replace("\\", "") == expected


async def test_commands_are_registered_only_when_they_differ(discord, yesand):
    def count_registrations():
        return sum(call.name == "register_commands" for call in discord.calls)

    for _ in range(2):
        await (await yesand.start()).stop()
    assert count_registrations() == 1

    find_by_name(discord.bot_a.commands, "scene", "command")["options"][0]["required"] = True
    gate = discord.faults.add_gate("register_commands")
    process = yesand.launch()
    await discord.wait_until(lambda: gate.reached and discord.gateway.get_sessions(discord.bot_a))
    await play_scene(discord)  # The bots perform while the registration is pending.
    gate.open()
    await process.wait_until_ready()
    assert count_registrations() == 2
