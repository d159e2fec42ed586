"""Rate limits that last minutes, and Cloudflare bans."""

from tests.loopback.helpers import get_lines, pause_at_line, play_scene


async def test_long_rate_limit_is_reported_and_not_retried(discord, yesand):
    await yesand.start(cooldown_seconds=600)
    user, other_channel = discord.add_user(), discord.add_channel("other")
    discord.faults.fail("429", "create_thread", retry_after=219)
    for _ in range(2):
        assert "Try again in 4 minutes" in (await user.run_command(discord.channel, "duet")).text
    assert [call.status for call in discord.calls if call.name == "create_thread"] == [429]
    assert "stage is ready" in (await user.run_command(other_channel, "duet")).text
    assert not discord.channel.threads


async def test_ban_at_login_is_waited_out_and_logged_once(discord, yesand):
    gate = discord.faults.add_gate("get_account", after=True)
    process = yesand.launch()
    await discord.wait_until(lambda: gate.reached)
    discord.faults.ban(3)  # Longer than the login timeout.
    gate.open()
    await process.wait_until_ready()
    assert (discord.faults.banned_request_count, process.log.count("Cloudflare")) == (1, 1)


async def test_scene_continues_after_a_short_ban(discord, yesand):
    process = await yesand.start()
    gate = pause_at_line(discord, discord.channel, 1)
    await discord.add_user().run_command(discord.channel, "scene")
    await discord.wait_until(lambda: gate.reached)
    discord.faults.ban(3)
    gate.open()
    await discord.wait_for_ballot(discord.channel)
    assert len(get_lines(discord.channel)) == 4
    assert process.log.count("Cloudflare") == 1
    assert discord.faults.banned_request_count <= 2  # A typing indicator and a line can be in flight.
    await play_scene(discord)
