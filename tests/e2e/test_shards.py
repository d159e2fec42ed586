"""Several processes on one database."""

import signal

from tests.loopback.helpers import (
    ANNOUNCEMENT_TEXT,
    RESULTS_TEXT,
    SHORT_SHOW,
    export_rows,
    find_cards,
    get_lines,
    pause_at_line,
    play_scene,
    wait_for_tally,
)


async def start_show_and_pause(discord):
    gate = pause_at_line(discord, discord.channel, 2)
    await discord.add_user("Mo", moderator=True).run_command(discord.channel, "show start")
    await discord.wait_until(lambda: gate.reached)
    return gate


def assert_one_complete_show(channel):
    assert [len(find_cards(channel, text)) for text in (ANNOUNCEMENT_TEXT, "Lights up", RESULTS_TEXT)] == [
        1,
        1,
        1,
    ]
    assert len(get_lines(channel)) == 4


async def test_each_process_serves_its_shard_and_shares_the_database(discord, yesand):
    channels = [discord.channel, discord.add_channel("annex", discord.add_guild("Annex"))]
    processes = [yesand.launch(shard_count=2, shard_ids=shard) for shard in (0, 1)]
    for process in processes:
        await process.wait_until_ready()
    viv = discord.add_user("Viv")
    for channel in channels:
        viv.react(await play_scene(discord, channel), "🤖")
        await wait_for_tally(yesand, machine=1)
    assert [row["server"] for row in await export_rows(yesand)] == [f"server-{s.guild.id}" for s in channels]
    assert "2 votes" in (await viv.run_command(channels[1], "forgetme")).text

    await processes[0].stop()
    await play_scene(discord, channels[1])
    assert [len(get_lines(channel)) for channel in channels] == [4, 8]


async def test_standby_process_finishes_the_show_after_a_crash(discord, yesand, clock):
    old = await yesand.start(**SHORT_SHOW)
    gate = await start_show_and_pause(discord)
    new = yesand.launch(**SHORT_SHOW)
    await new.wait_for_log("Standing by")
    assert [discord.gateway.identifies[bot] for bot in discord.bots] == [1, 1]

    old.kill()
    gate.open()
    clock.advance(10)
    await discord.wait_for_message(discord.channel, RESULTS_TEXT)
    assert_one_complete_show(discord.channel)


async def test_suspended_process_that_lost_its_lease_exits_without_duplicates(discord, yesand, clock):
    # It freezes long before its first renewal is due, so never while holding the database's lock.
    old = await yesand.start(**SHORT_SHOW, lease_seconds=60)
    gate = await start_show_and_pause(discord)
    old.child.send_signal(signal.SIGSTOP)
    gate.open()
    clock.advance(61)
    await yesand.start(**SHORT_SHOW)
    await discord.wait_for_message(discord.channel, RESULTS_TEXT)

    old.child.send_signal(signal.SIGCONT)
    assert await old.wait_for_exit() == 1
    assert "taken over" in old.log
    assert_one_complete_show(discord.channel)


async def test_new_shard_count_waits_for_the_old_process(discord, yesand, clock):
    old = await yesand.start()
    new = yesand.launch(shard_count=2, shard_ids=1)
    await new.wait_for_log("Standing by")
    await old.stop()
    await new.wait_until_ready()
    assert [
        (session.shard, session.shard_count) for session in discord.gateway.get_sessions(discord.bot_a)
    ] == [(1, 2)]
