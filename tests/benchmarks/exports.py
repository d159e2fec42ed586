"""Time and memory of each export on a large database, and its effect on a running scene's line latency.

python -m tests.benchmarks.exports HOME [--votes N] [--actor KIND]

HOME contains trained actors. The database is temporary: PostgreSQL if YESAND_TEST_POSTGRES is set,
else SQLite.
"""

import argparse
import asyncio
import time
from contextlib import AsyncExitStack, suppress
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from bot.store.database import open_database
from config.settings import Settings
from tests.bot.store.factories import insert_season
from tests.loopback.databases import POSTGRES_URL, create_postgres_database
from tests.loopback.process import Yesand
from tests.loopback.server import Discord

VOTERS, SCENES_PER_NIGHT, PUNS_PER_NIGHT = 20, 100, 20
PACE_SECONDS = 2
COMMANDS = [
    ("export", "-o", "votes.csv"),
    ("export", "-o", "votes.json"),
    ("export", "--what", "tallies", "-o", "tallies.csv"),
    ("export", "-o", "report.html"),
    ("eval", "report", "votes.csv"),
    ("backup", "backup.db"),
    ("forget", "0", "--server"),  # Deletes no rows, so it measures VACUUM.
]


def get_children_memory_mb():
    total = 0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += child.memory_info().rss
    return total / 1e6


def get_exited_cpu_seconds():
    """Return the CPU time of the commands and export workers that have exited."""
    times = [process.cpu_times() for process in (psutil.Process(), *psutil.Process().children())]
    return sum(entry.children_user + entry.children_system for entry in times)


async def measure_operation(name, operation):
    baseline = peak = get_children_memory_mb()
    cpu = get_exited_cpu_seconds()
    started_at, task = time.perf_counter(), asyncio.ensure_future(operation)
    while not task.done():
        peak = max(peak, get_children_memory_mb())
        await asyncio.wait([task], timeout=0.1)
    wall = time.perf_counter() - started_at
    await asyncio.sleep(0.3)  # A worker's CPU time is counted only once it has been reaped.
    cpu = get_exited_cpu_seconds() - cpu
    print(f"{name:<48}{wall:6.1f} s {cpu:6.1f} s CPU {peak - baseline:5.0f} MB extra", flush=True)
    return task.result()


async def measure_terminal_commands(yesand):
    for command in COMMANDS:
        result = await measure_operation(f"yesand {' '.join(command)}", yesand.run_cli(*command))
        assert result.returncode == 0, result.stderr


async def measure_discord_commands(discord, yesand):
    await yesand.start(scene_lines=30, pace_min_seconds=PACE_SECONDS, pace_max_seconds=PACE_SECONDS)
    moderator, channel = discord.add_user("Mo", moderator=True), discord.channel
    await discord.add_user("Viv").run_command(
        channel, "scene", first="Doctor, my cat has started paying rent."
    )
    await discord.wait_until(lambda: len(channel.messages) >= 7)
    count_before = len(channel.messages)

    responses = []
    for command, limit in (("tally export", 100), ("tally export", 10), ("tally report", 10)):
        discord.guild.upload_limit = limit * 2**20
        responses.append(
            await measure_operation(
                f"/{command}, {limit} MB upload limit", moderator.run_command(channel, command)
            )
        )
        print("   ", {name: len(data) for name, data in responses[-1].files.items()} or responses[-1].text)
    count_after = len(channel.messages)
    await discord.wait_until(
        lambda: len(channel.messages) > count_after or discord.is_seeded_ballot(channel.messages[-1])
    )

    for phase, messages in (
        ("before", channel.messages[2:count_before]),
        ("during", channel.messages[count_before - 1 :]),
    ):
        gap = max(later.posted_at - earlier.posted_at for earlier, later in pairwise(messages))
        print(f"Longest gap between lines {phase} the exports: {gap:.2f} s (the pace is {PACE_SECONDS} s)")
    slowest = max(response.interaction.acknowledged_after for response in responses)
    print(f"Slowest acknowledgement: {slowest * 1000:.0f} ms")


async def main(home, votes, actor):
    async with AsyncExitStack() as stack:
        directory = Path(stack.enter_context(TemporaryDirectory()))
        (directory / "actors").symlink_to(home.resolve() / "actors")
        discord = await stack.enter_async_context(Discord())
        url = (
            await stack.enter_async_context(create_postgres_database())
            if POSTGRES_URL
            else f"sqlite:///{directory}/votes.db"
        )
        nights = max(1, votes // (VOTERS * SCENES_PER_NIGHT))
        async with open_database(Settings(database_url=url)) as database:
            await insert_season(database, nights, VOTERS, SCENES_PER_NIGHT + PUNS_PER_NIGHT, discord.guild.id)
        scenes = nights * SCENES_PER_NIGHT
        print(f"{url.split(':')[0]}: {scenes * VOTERS:,} votes on {scenes:,} scenes, plus pun ratings")
        yesand = stack.enter_context(Yesand(discord, directory, database_url=url, actor=actor))
        await measure_terminal_commands(yesand)
        await measure_discord_commands(discord, yesand)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("home", type=Path)
    parser.add_argument("--votes", type=int, default=1_000_000)
    parser.add_argument("--actor", default="modern")
    asyncio.run(main(**vars(parser.parse_args())))
