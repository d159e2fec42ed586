"""Scheduled shows across deleted channels, rescheduling, DST changes and restarts."""

from datetime import datetime

import pytest

from tests.loopback.helpers import (
    ANNOUNCEMENT_TEXT,
    OPENING,
    RESULTS_TEXT,
    SHORT_SHOW,
    configure_alerts,
    find_cards,
    get_lines,
    pause_at_line,
)


@pytest.fixture
def yesand(yesand):
    yesand.settings |= SHORT_SHOW
    return yesand


@pytest.fixture
def set_time(discord, clock):
    """Sets the clock, then wakes APScheduler, which sleeps in real time, by scheduling in another guild."""
    lobby = discord.add_channel("lobby", discord.add_guild("Elsewhere"))
    other_moderator = discord.add_user("Stranger", moderator=True)

    async def set_time(timestamp):
        clock.set(timestamp)
        await other_moderator.run_command(
            lobby, "show schedule", channel=lobby, time="4:44am", timezone="Asia/Tokyo"
        )
        await other_moderator.run_command(lobby, "show cancel")

    return set_time


async def schedule_show(mo, channel, time, zone="UTC"):
    response = await mo.run_command(channel, "show schedule", channel=channel, time=time, timezone=zone)
    assert "booked" in response.text


async def wait_for_show_count(discord, channel, count):
    """Wait until `count` shows have ended in `channel`, and check that no other has started."""
    await discord.wait_until(lambda: len(find_cards(channel, RESULTS_TEXT)) >= count)
    await wait_until_idle(discord, channel)
    assert len(find_cards(channel, ANNOUNCEMENT_TEXT)) == count


async def wait_until_idle(discord, channel):
    mo = discord.add_user("Mo", moderator=True)

    async def get_status():
        text = (await mo.run_command(channel, "show status")).text
        return "Running now" not in text and text

    return await discord.wait_until(get_status)


async def test_deletions_are_tolerated_or_reported_and_later_shows_run(discord, yesand, clock, set_time):
    clock.set("2027-05-01T12:00Z")
    await yesand.start()
    (mo, alerts), channel = await configure_alerts(discord), discord.channel
    await schedule_show(mo, channel, "8pm")

    gate = pause_at_line(discord, channel, 2)
    starter = discord.add_user("Viv").send_message(channel, f"{discord.bot_a.mention} {OPENING}")
    await discord.wait_until(lambda: gate.reached)
    discord.delete(starter)
    discord.delete(get_lines(channel)[1])
    gate.open()
    await discord.wait_for_ballot(channel)

    gate = pause_at_line(discord, channel, 6)
    await set_time("2027-05-01T20:00Z")
    await discord.wait_until(lambda: gate.reached)
    discord.delete_channel(channel)
    gate.open()
    assert "channel was deleted" in (await discord.wait_for_message(alerts, "could not go on")).text

    await set_time("2027-05-02T20:00Z")
    assert "channel was deleted" in (await discord.wait_for_message(alerts, "skipped")).text
    new_channel = discord.add_channel("new-stage")
    await schedule_show(mo, new_channel, "9pm")
    await set_time("2027-05-02T21:00Z")
    await wait_for_show_count(discord, new_channel, 1)


async def test_rescheduled_show_starts_only_at_its_new_time(discord, yesand, clock, set_time):
    clock.set("2027-05-01T12:00Z")
    process = await yesand.start()
    mo, channel = discord.add_user("Mo", moderator=True), discord.channel
    await schedule_show(mo, channel, "6pm")
    await schedule_show(mo, channel, "19:00")
    await process.stop()
    await yesand.start()
    assert "19:00" in await wait_until_idle(discord, channel)
    await schedule_show(mo, channel, "8pm")

    showtime = int(datetime.fromisoformat("2027-05-01T20:00Z").timestamp())
    for timestamp in ("18:00", "19:00", "19:59:59"):
        await set_time(f"2027-05-01T{timestamp}Z")
        status = await wait_until_idle(discord, channel)
        assert f"<t:{showtime}:" in status
        assert not find_cards(channel, ANNOUNCEMENT_TEXT)
    clock.advance(1)  # Without set_time, so APScheduler's own timer must fire.
    await wait_for_show_count(discord, channel, 1)


@pytest.mark.parametrize("minutes", [5, 20])
async def test_show_waits_for_bot_b_or_is_reported_as_skipped(discord, yesand, clock, minutes):
    clock.set("2027-05-01T12:00Z")
    process = await yesand.start()
    (mo, alerts), channel = await configure_alerts(discord), discord.channel
    await schedule_show(mo, channel, "8pm")
    await process.stop()

    clock.set("2027-05-01T20:00:05Z")
    discord.gateway.hold(discord.bot_b)
    process = yesand.launch()
    await discord.wait_until(lambda: discord.gateway.get_sessions(discord.bot_a))
    assert "/scene" in (await mo.run_command(channel, "help")).text
    assert not channel.messages
    clock.advance(minutes * 60)
    discord.gateway.release(discord.bot_b)

    if minutes == 5:
        await wait_for_show_count(discord, channel, 1)
        assert {line.author for line in get_lines(channel)} == set(discord.bots)
    else:
        await discord.wait_for_message(alerts, "skipped")
        assert "skipped" in await wait_until_idle(discord, channel)
        assert not channel.messages


# Each step is a New York time, and each guild's expected show count by then.
SPRING = [
    ("03-13T01:30-05:00", (1, 0, 0)),
    ("03-13T02:30-05:00", (1, 1, 0)),
    ("03-13T20:00-05:00", (1, 1, 1)),
    ("03-14T01:30-05:00", (2, 1, 1)),
    ("03-14T03:30-04:00", (2, 2, 1)),
    ("03-14T20:00-04:00", (2, 2, 2)),
    ("03-14T21:00-04:00", (2, 2, 2)),
    ("03-15T01:30-04:00", (3, 2, 2)),
    ("03-15T02:30-04:00", (3, 3, 2)),
    ("03-15T20:00-04:00", (3, 3, 3)),
]
AUTUMN = [
    ("11-06T01:30-04:00", (1, 0, 0)),
    ("11-06T02:30-04:00", (1, 1, 0)),
    ("11-06T20:00-04:00", (1, 1, 1)),
    ("11-07T01:30-04:00", (2, 1, 1)),
    ("11-07T01:30-05:00", (2, 1, 1)),
    ("11-07T02:30-05:00", (2, 2, 1)),
    ("11-07T19:00-05:00", (2, 2, 1)),
    ("11-07T20:00-05:00", (2, 2, 2)),
    ("11-08T01:30-05:00", (3, 2, 2)),
    ("11-08T02:30-05:00", (3, 3, 2)),
    ("11-08T20:00-05:00", (3, 3, 3)),
]


async def test_one_show_per_local_date_across_both_dst_changes(discord, yesand, clock, set_time):
    times = ("1:30am", "02:30", "20:00")
    channels = [discord.add_channel(time, discord.add_guild(f"Server for {time}")) for time in times]
    mo = discord.add_user("Mo", moderator=True)
    clock.set("2027-03-01T00:00Z")
    await yesand.start(show_scenes=0)
    for earlier, season in ((0, SPRING), (3, AUTUMN)):
        await set_time(f"2027-{season[0][0][:5]}T00:00-04:00")
        for channel, time in zip(channels, times, strict=True):
            await schedule_show(mo, channel, time, "America/New_York")
        for timestamp, expected in season:
            await set_time(f"2027-{timestamp}")
            for channel, count in zip(channels, expected, strict=True):
                await wait_for_show_count(discord, channel, earlier + count)
        for channel in channels:
            await mo.run_command(channel, "show cancel")


async def test_reconnects_and_a_second_process_start_only_one_show(discord, yesand, clock, set_time):
    clock.set("2027-05-01T19:59:59Z")
    first = await yesand.start()
    mo, channel, gateway = discord.add_user("Mo", moderator=True), discord.channel, discord.gateway
    await schedule_show(mo, channel, "8pm")
    for identifies in (2, 3, 4):
        for bot in discord.bots:
            gateway.invalidate(bot)
        await discord.wait_until(
            lambda n=identifies: all(gateway.identifies[bot] == n for bot in discord.bots)
        )
    second = yesand.launch()
    await second.wait_for_log("Standing by")

    clock.advance(1)
    await wait_for_show_count(discord, channel, 1)
    await first.stop()
    await second.wait_until_ready()
    await set_time("2027-05-01T20:00:03Z")
    await wait_for_show_count(discord, channel, 1)
    assert len(get_lines(channel)) == 4
