"""Cold and warm latency of every feature, in the terminal and through the loopback Discord.

python -m tests.benchmarks.features HOME [--actor classic] [--votes 100000]

Cold is the first run in a new process, including startup in the terminal. Warm is the median of later runs.
Delays between lines are disabled.
"""

import argparse
import asyncio
import json
import statistics
import subprocess
import time
from itertools import count, islice, pairwise
from pathlib import Path

from bot.store.database import open_database
from config.settings import Settings
from tests.benchmarks.harness import create_installation, cycle_starters, get_memory_mb
from tests.bot.store.factories import insert_season
from tests.loopback.helpers import ANNOUNCEMENT_TEXT, get_lines
from tests.loopback.process import NO_DELAY_SETTINGS

WARM_RUNS = 3
VOTERS, ACTS_PER_NIGHT = 40, 6
TITLES = ["Casablanca", "The Wizard of Oz", "Raging Bull", "A Fish Called Wanda"]


def print_timing(feature, cold, warm=()):
    median = f"{statistics.median(warm):8.3f}" if warm else ""
    print(f"{feature:<52}{cold:8.3f}{median}", flush=True)


async def time_output_lines(yesand, *arguments, stdin_text=None):
    """Run a command and return the seconds from its start to each output line, and then to its exit."""
    started_at = time.perf_counter()
    child = await asyncio.create_subprocess_exec(
        *yesand.command,
        *map(str, arguments),
        env=yesand.get_environment(PYTHONUNBUFFERED=1),
        cwd=yesand.home,
        **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE),
    )
    child.stdin.write((stdin_text or "").encode())
    child.stdin.close()
    stderr_task = asyncio.create_task(child.stderr.read())
    offsets = [time.perf_counter() - started_at async for _ in child.stdout]
    if await child.wait():
        raise RuntimeError(f"yesand {arguments} failed: {(await stderr_task).decode()}")
    return [*offsets, time.perf_counter() - started_at]


def compute_intervals(offsets):
    return [later - earlier for earlier, later in pairwise(offsets)]


async def time_terminal_scenes(yesand):
    _, *generated, exit_offset = await time_output_lines(yesand, "scene", next(cycle_starters()))
    print_timing("scene: the first generated line, then each", generated[0], compute_intervals(generated))
    rows = (
        json.dumps({"opening": [text], "length": 8}) for text in islice(cycle_starters(), 1, 2 + WARM_RUNS)
    )
    (yesand.home / "openings.jsonl").write_text("\n".join(rows), encoding="utf-8")
    scenes = await time_output_lines(yesand, "scene", "--from", "openings.jsonl", "--json")
    print_timing("scene: all eight lines", exit_offset, compute_intervals(scenes[:-1]))
    replies = await time_output_lines(
        yesand, "duet", stdin_text="\n".join(islice(cycle_starters(), 5, 6 + WARM_RUNS))
    )
    print_timing("duet: a reply", replies[0], compute_intervals(replies[:-1]))
    await time_terminal_commands(yesand, "eval sheets panel --scenes openings.jsonl --actor classic")


async def time_terminal_puns(yesand):
    (yesand.home / "titles.txt").write_text("\n".join(TITLES), encoding="utf-8")
    for writer in ("search", "master"):
        puns = await time_output_lines(yesand, "pun", "--from", "titles.txt", "--json", "--writer", writer)
        print_timing(f"pun --writer {writer}", puns[0], compute_intervals(puns[:-1]))
    await time_terminal_commands(yesand, "titles import titles.txt", "foods add pavlova")


async def time_terminal_commands(yesand, *commands):
    for command in commands:
        print_timing(command, (await time_output_lines(yesand, *command.split()))[-1])


async def time_terminal_records(yesand):
    await time_terminal_commands(
        yesand, "export -o votes.csv", "export -o report.html", "eval report votes.csv", "backup backup.db"
    )
    await time_terminal_commands(yesand, "forget 900000000000000007", "restore backup.db --replace")


class DiscordBenchmark:
    """Times Discord commands. Each run uses a new channel, so it never queues behind another."""

    def __init__(self, discord):
        self.discord, self.moderator = discord, discord.add_user("Mo", moderator=True)
        self._numbers, self._starters = count(), cycle_starters()

    async def time_action(self, feature, action, warm_runs=WARM_RUNS):
        """Time `action`, which takes a channel and returns the message that completes it."""
        seconds = []
        for _ in range(1 + warm_runs):
            channel = self.discord.add_channel(f"channel {next(self._numbers)}")
            await asyncio.sleep(0.1)
            started_at = time.time()
            message = await action(channel)
            seconds.append(max(message.posted_at, message.edited_at or 0) - started_at)
        print_timing(feature, seconds[0], seconds[1:])

    async def time_command(self, name, warm_runs=WARM_RUNS, **options):
        label = " ".join([f"/{name}", *(f"{key}:{value}" for key, value in options.items())])
        await self.time_action(
            label, lambda channel: self.moderator.run_command(channel, name, **options), warm_runs
        )

    async def time_scenes(self):
        discord, moderator = self.discord, self.moderator

        async def wait_for_first_generated_line(channel):
            await discord.wait_for_ballot(channel)
            return get_lines(channel)[1]

        async def run_scene(channel):
            await moderator.run_command(channel, "scene", first=next(self._starters), lines=3)
            return await wait_for_first_generated_line(channel)

        async def send_mention(channel):
            moderator.send_message(channel, f"{discord.bot_b.mention} {next(self._starters)}")
            return await discord.wait_for_ballot(channel)

        async def run_guess(channel):
            await moderator.run_command(channel, "guess")
            return await discord.wait_for_ballot(channel)

        async def run_duet(channel):
            partner = discord.add_user("Viv")
            await partner.run_command(channel, "duet", first=next(self._starters))
            return (await discord.wait_until(lambda: get_lines(channel.threads[0])))[0]

        await self.time_action("/scene: the first generated line", run_scene)
        await self.time_action("a mention: eight lines and the ballot", send_mention, 1)
        await self.time_action("/guess: the round and its ballot", run_guess, 1)
        await self.time_action("/duet: the first reply", run_duet)

    async def time_puns(self):
        async def post_and_remove_pun(channel):
            await self.moderator.run_command(channel, "pun")
            return await self.moderator.run_menu(channel.messages[0], "Remove scene")

        for options in ({}, {"food": "brie"}, {"writer": "master"}, {"duel": True}):
            await self.time_command("pun", **options)
        await self.time_action("/pun and then Remove scene", post_and_remove_pun)
        seconds = []
        for title in TITLES:
            await self.moderator.autocomplete(self.discord.channel, "pun", title=title[:5])
            seconds.append(next(reversed(self.discord.interactions.values())).acknowledged_after)
        print_timing("/pun: completing a title", seconds[0], seconds[1:])

    async def time_admin(self):
        async def start_show(channel):
            await self.moderator.run_command(channel, "show start")
            announcement = await self.discord.wait_for_message(channel, ANNOUNCEMENT_TEXT)
            await self.moderator.run_command(channel, "show stop")
            return announcement

        def schedule_show(channel):
            return self.moderator.run_command(
                channel, "show schedule", channel=channel, time="8pm", timezone="Lima"
            )

        await self.time_command("suggest", first="Is this seat taken?")
        for name in ("help", "setup view", "queue list"):
            await self.time_command(name)
        await self.time_action("/show schedule", schedule_show)
        await self.time_action("/show start: the announcement", start_show, 1)

    async def time_records(self):
        for name in ("leaderboard", "show status", "forgetme"):
            await self.time_command(name)
        for name in ("tally export", "tally report"):
            await self.time_command(name, 1)


async def main(home, actor, votes, parts):
    async with create_installation(home, actor=actor, **NO_DELAY_SETTINGS) as yesand:
        discord = yesand.discord
        discord.guild.upload_limit = 100 * 2**20
        if "records" in parts:
            async with open_database(Settings(database_url=yesand.settings["database_url"])) as database:
                nights = max(1, round(votes / VOTERS / ACTS_PER_NIGHT))
                await insert_season(database, nights, VOTERS, ACTS_PER_NIGHT, discord.guild.id)
        heading = f"{actor} actor" + (f", {votes:,} votes" if "records" in parts else "")
        print(f"{'Terminal, ' + heading + ', in seconds':<52}    cold    warm")
        if "admin" in parts:
            await time_terminal_commands(yesand, "--help", "doctor")
        timers = {
            "scenes": time_terminal_scenes,
            "puns": time_terminal_puns,
            "records": time_terminal_records,
        }
        for part in filter(timers.get, parts):
            await timers[part](yesand)

        print(f"\n{'Discord, ' + heading + ', in seconds':<52}    cold    warm")
        started_at = time.perf_counter()
        process = await yesand.start()
        print_timing("yesand run: until both bots are ready", time.perf_counter() - started_at)
        benchmark = DiscordBenchmark(discord)
        for part in parts:
            await getattr(benchmark, f"time_{part}")()
        print(f"Memory afterwards: {get_memory_mb(process):,.0f} MB")


if __name__ == "__main__":
    all_parts = ["scenes", "puns", "records", "admin"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("home", type=Path)
    parser.add_argument("--actor", choices=["improv", "modern", "classic"], default="improv")
    parser.add_argument("--votes", type=int, default=100_000, help="the default is a year of nightly shows")
    parser.add_argument("--parts", nargs="+", choices=all_parts, default=all_parts)
    asyncio.run(main(**vars(parser.parse_args())))
