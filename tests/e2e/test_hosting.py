"""Hosting failures: SIGTERM, lost connections, bad tokens, a full disk and a database outage."""

import asyncio
import socket
from contextlib import suppress

import psutil
import pytest
from yarl import URL

from tests.loopback.helpers import (
    ABORTED_TEXT,
    ANNOUNCEMENT_TEXT,
    OPENING,
    RESULTS_TEXT,
    SHORT_SHOW,
    find_cards,
    get_lines,
    play_scene,
    wait_for_tally,
)

READING_PACE = {"pace_min_seconds": 1, "pace_max_seconds": 1, "scene_lines": 30}


class TcpProxy:
    """A TCP proxy to the tests' PostgreSQL server, which can be disconnected."""

    def __init__(self, url):
        self.target, self.is_connected, self._writers = URL(url), True, []

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._handle_connection, "127.0.0.1", 0)
        self.url = str(self.target.with_host("127.0.0.1").with_port(self._server.sockets[0].getsockname()[1]))
        return self

    async def __aexit__(self, *_):
        self.disconnect()
        self._server.close()

    def disconnect(self):
        self.is_connected = False
        for writer in self._writers:
            writer.transport.abort()

    async def _handle_connection(self, reader, writer):
        if not self.is_connected:
            return writer.transport.abort()
        upstream_reader, upstream_writer = await asyncio.open_connection(
            self.target.host, self.target.port or 5432
        )
        self._writers += [writer, upstream_writer]
        return await asyncio.gather(
            self._forward(reader, upstream_writer), self._forward(upstream_reader, writer)
        )

    async def _forward(self, reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()


async def wait_for_failure(process):
    assert await process.wait_for_exit() == 1
    assert "Traceback" not in process.log
    return process.log


async def test_sigterm_aborts_the_scene_and_the_next_process_plays_the_queue(discord, yesand):
    process = await yesand.start()
    viv, channel = discord.add_user("Viv"), discord.channel
    ballot = await play_scene(discord)
    await process.stop()

    process = await yesand.start(**READING_PACE)
    await viv.run_command(channel, "scene", first="Welcome aboard the night train.")
    assert "queued" in (await viv.run_command(channel, "scene", first="Is this seat taken?", lines=3)).text
    await discord.wait_for_message(channel, "night train")
    viv.react(ballot, "🎉")
    process.child.terminate()
    assert await process.stop() == 0
    assert "restarting" in find_cards(channel, ABORTED_TEXT)[0].text
    assert "Traceback" not in process.log

    await yesand.start()
    await discord.wait_for_ballot(
        channel, after=await discord.wait_for_message(channel, "Is this seat taken?")
    )
    assert len([line for line in get_lines(channel) if "night train." in line.content]) == 1


async def test_sigterm_exits_while_discord_hangs_and_the_show_resumes(discord, yesand):
    process = await yesand.start(**SHORT_SHOW)
    gate = discord.faults.add_gate("create_message", lambda _: get_lines(discord.channel))
    await discord.add_user("Mo", moderator=True).run_command(discord.channel, "show start")
    await discord.wait_until(lambda: gate.reached)
    assert await process.stop() == 0
    gate.open()
    await yesand.start(**SHORT_SHOW)
    await discord.wait_for_message(discord.channel, RESULTS_TEXT)
    assert len(find_cards(discord.channel, ANNOUNCEMENT_TEXT)) == 1


@pytest.mark.parametrize("reconnects", [True, False])
async def test_scene_waits_for_a_disconnected_bot_until_the_timeout(discord, yesand, reconnects):
    process = await yesand.start(**READING_PACE, partner_wait_seconds=60 if reconnects else 1)
    channel = discord.channel
    await discord.add_user("Viv").run_command(channel, "scene", first=OPENING, lines=5 if reconnects else 30)
    await discord.wait_until(lambda: get_lines(channel))
    discord.gateway.hold(discord.bot_b)
    discord.gateway.drop(discord.bot_b)
    await process.wait_for_log("Bot B lost its connection")
    if not reconnects:
        assert "lost the connection" in (await discord.wait_for_message(channel, ABORTED_TEXT)).text
    discord.gateway.release(discord.bot_b)
    if reconnects:
        await discord.wait_for_ballot(channel)
        assert (len(get_lines(channel)), find_cards(channel, ABORTED_TEXT)) == (5, [])


async def test_typing_indicator_is_skipped_near_the_rate_limit(discord, yesand):
    await yesand.start(requests_per_second=1)
    discord.add_user("Bea").react(await play_scene(discord), "🎉")
    await wait_for_tally(yesand, not_boring=1)
    assert len(discord.channel.typing) < len(get_lines(discord.channel)) == 4


async def test_invalid_token_error_names_the_setting_but_not_its_value(discord, yesand):
    log = await wait_for_failure(yesand.launch(token_b="not-the-real-one"))
    assert "YESAND_TOKEN_B" in log
    assert "not-the-real-one" not in log
    assert not discord.gateway.identifies


async def test_token_reset_stops_both_bots(discord, yesand):
    process = await yesand.start()
    process.may_exit = True
    discord.gateway.drop(discord.bot_b, code=4004)
    assert "Bot B was disconnected" in await wait_for_failure(process)
    assert not discord.gateway.get_sessions(discord.bot_a)


async def test_ephemeral_filesystem_requires_database_url(yesand):
    log = await wait_for_failure(yesand.launch(DYNO="worker.1", database_url=None))
    assert "DATABASE_URL=sqlite:////" in log


async def test_unreachable_database_error_omits_the_password(yesand):
    with socket.socket() as unused_socket:
        unused_socket.bind(("127.0.0.1", 0))
        url = f"postgres://yesand:opensesame@127.0.0.1:{unused_socket.getsockname()[1]}/shows"
        log = await wait_for_failure(yesand.launch(database_url=url))
    assert "PostgreSQL database shows" in log
    assert "opensesame" not in log


async def check_database_outage(discord, yesand, process, start_outage, end_outage):
    ballot, (before, during) = await play_scene(discord), discord.add_users(2)
    before.react(ballot, "🧑")
    await wait_for_tally(yesand, human=1)

    start_outage()
    during.react(ballot, "🤖")
    assert "database" in (await during.run_command(discord.channel, "scene", first=OPENING)).text
    await process.wait_for_log("Cannot use the")
    end_outage()

    await wait_for_tally(yesand, human=1, machine=1)
    await play_scene(discord)
    assert "Traceback" not in process.log


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="Needs a limit on a running process's files")
@pytest.mark.parametrize("database_url", [None])
async def test_full_disk_is_reported_and_loses_no_votes(discord, yesand):
    process = await yesand.start()
    handle = psutil.Process(process.pid)
    original_limit = handle.rlimit(psutil.RLIMIT_FSIZE)

    def limit_file_size():
        # The log is smaller than this and SQLite's journal larger, so only the database is refused space.
        handle.rlimit(psutil.RLIMIT_FSIZE, (50_000, original_limit[1]))

    await check_database_outage(
        discord, yesand, process, limit_file_size, lambda: handle.rlimit(psutil.RLIMIT_FSIZE, original_limit)
    )


async def test_database_outage_is_reported_and_loses_no_votes(discord, yesand, database_url):
    if not database_url.startswith("postgres"):
        pytest.skip("SQLite has no connection to lose")
    async with TcpProxy(database_url) as proxy:
        process = await yesand.start(database_url=proxy.url)
        await check_database_outage(
            discord, yesand, process, proxy.disconnect, lambda: setattr(proxy, "is_connected", True)
        )
