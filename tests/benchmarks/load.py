"""Load: many channels playing under a burst of reactions and commands, and memory over many scenes.

python -m tests.benchmarks.load HOME [--actor classic] [--profile light] [--scenes 0]

HOME holds trained actors. The burst runs at the default pace, under Discord's rate limits.
"""

import argparse
import asyncio
import itertools
import random
import time
from pathlib import Path

from config.settings import Settings
from tests.benchmarks.harness import (
    CpuMonitor,
    create_installation,
    cycle_starters,
    get_memory_mb,
    get_percentile,
)
from tests.loopback.helpers import (
    ABORTED_TEXT,
    CLOSED_TEXT,
    CLOSING_TEXT,
    count_expected_votes,
    export_rows,
    find_cards,
    get_lines,
    get_vote_counts,
    is_ballot,
)
from tests.loopback.process import NO_DELAY_SETTINGS

COMMANDS = [("help", {}), ("leaderboard", {}), ("suggest", {"first": "Is this seat taken?"})] * 3 + [
    ("pun", {})
]
COMMANDS_PER_SECOND = 10
SOAK_SCENE_LINES = 4
TIMEOUT_SECONDS = 600
DEFAULTS = Settings()


def add_channels(discord, count):
    return [discord.add_channel(f"stage {n}", discord.add_guild(f"Server {n}")) for n in range(count)]


async def call_at_rate(rate, seconds, action):
    """Call `action` rate * seconds times, and return the elapsed seconds."""
    start_time, done = time.monotonic(), 0
    while done < rate * seconds:
        await asyncio.sleep(0.01)
        while done < min(time.monotonic() - start_time, seconds) * rate:
            action()
            done += 1
    return time.monotonic() - start_time


def iter_line_delays(channel, since, until):
    """Yield each line's delay beyond its reading pause, within a scene."""
    lines = set(get_lines(channel))
    posts = [message for message in channel.history if message in lines or "Lights up" in message.text]
    shortest, longest = DEFAULTS.pace_min_seconds, DEFAULTS.pace_max_seconds
    for earlier, later in itertools.pairwise(posts):
        if {earlier, later} <= lines and since <= later.posted_at <= until:
            pace = shortest + (longest - shortest) * min(1, len(earlier.content) / 80)
            yield later.posted_at - earlier.posted_at - pace


def format_percentiles(values, unit, scale=1):
    if not values:
        return "none came"
    percentiles = (get_percentile(values, fraction) * scale for fraction in (0.5, 0.95, 0.99, 1))
    digits = 2 if scale == 1 else 0
    return "median {} · 95% {} · 99% {} · worst {}".format(*(f"{x:.{digits}f} {unit}" for x in percentiles))


class LoadTest:
    def __init__(self, yesand, channels):
        self.yesand, self.discord = yesand, yesand.discord
        self.channels = add_channels(self.discord, channels)
        self.overflow_channels = add_channels(self.discord, DEFAULTS.stages - channels + 5)
        self.users, self.random, self.starters = (
            self.discord.add_users(1000),
            random.Random(1),
            cycle_starters(),
        )
        self.interactions = []

    async def run(self, rate, seconds):
        discord = self.discord
        process = await self.yesand.start(cooldown_seconds=0, open_ballot_seconds=seconds + 45)
        discord.faults.real_rate_limits = True
        for length in (3, None, None, None, None):
            await call_at_rate(len(self.channels) / 3, 3, self._create_requester(self.channels, length))
        ballots = [await discord.wait_for_ballot(channel) for channel in self.channels]

        start_time, cpu = time.time(), CpuMonitor(process)
        elapsed, _ = await asyncio.gather(
            call_at_rate(rate, seconds, lambda: self._react(ballots)),
            call_at_rate(COMMANDS_PER_SECOND, seconds, self._send_command),
        )
        end_time = time.time()
        print(f"{len(self.channels)} channels, {rate * seconds:,} reactions in {elapsed:.1f} s")
        print(f"Cores in the burst: {cpu}")
        await self._verify_counts(ballots, end_time)
        print(f"Cores after it: {cpu}")
        self._print_report(start_time, end_time)
        print(f"Memory: {get_memory_mb(process):,.0f} MB")
        await self._test_overflow()
        start_time = time.monotonic()
        status = await process.stop()
        print(
            f"SIGTERM with every channel playing: status {status} after {time.monotonic() - start_time:.1f} s"
        )

    def _create_requester(self, channels, length=None):
        remaining = iter(channels)

        def request_scene():
            options = {"first": next(self.starters)} | ({"lines": length} if length else {})
            if channel := next(remaining, None):
                return self.random.choice(self.users).start_command(channel, "scene", **options)
            return None

        return request_scene

    def _react(self, ballots):
        ballot, user, emoji = map(self.random.choice, (ballots, self.users, "🧑🤖🥱🎉"))
        (user.unreact if user.id in ballot.reactions[emoji, False] else user.react)(ballot, emoji)

    def _send_command(self):
        user, channel, (name, options) = map(self.random.choice, (self.users, self.channels, COMMANDS))
        self.interactions.append(user.start_command(channel, name, **options))

    async def _verify_counts(self, ballots, end_time):
        expected = {f"server-{b.channel.guild.id}": count_expected_votes(b.reactions) for b in ballots}

        async def are_counts_exact():
            await asyncio.sleep(0.5)
            first_scenes = {row["server"]: row for row in reversed(await export_rows(self.yesand))}
            return all(get_vote_counts(first_scenes[server]) == tally for server, tally in expected.items())

        await self.discord.wait_until(are_counts_exact, "every reaction to be counted")
        answers = sum(sum(tally.values()) for tally in expected.values())
        print(f"{answers:,} answers were stored {time.time() - end_time:.1f} s after the last reaction")
        await self.discord.wait_until(
            lambda: all(CLOSED_TEXT in b.text for b in ballots), seconds=TIMEOUT_SECONDS
        )
        print(f"After the final recount, every tally is {'exact' if await are_counts_exact() else 'WRONG'}")

    def _print_report(self, start_time, end_time):
        for when, span in (
            ("in the burst", (start_time, end_time)),
            ("after it, with the recounts", (end_time, time.time())),
        ):
            delays = [delay for channel in self.channels for delay in iter_line_delays(channel, *span)]
            print(f"Lateness of {len(delays):,} lines {when}: {format_percentiles(delays, 's')}")
        print(f"Scenes cut short: {sum(len(find_cards(channel, ABORTED_TEXT)) for channel in self.channels)}")
        waits = [interaction.acknowledged_after or float("inf") for interaction in self.interactions]
        print(f"Acknowledging {len(waits):,} commands: {format_percentiles(waits, 'ms', 1000)}")
        print(f"Requests refused by a rate limit: {self.discord.faults.rate_limited:,}")

    async def _test_overflow(self):
        for channel in self.channels:
            self._create_requester([channel], 30)()
        await asyncio.sleep(3)
        answers = [
            await self.discord.wait_for_response(self._create_requester([channel], 30)())
            for channel in self.overflow_channels
        ]
        queued = sum("queued" in answer.text for answer in answers)
        channel_count = len(self.channels + self.overflow_channels)
        print(f"With {channel_count} channels asking, {queued} were told that they are queued")


async def run_soak_test(yesand, scenes, channels, think_seconds):
    """Play, vote on and close `scenes` short scenes, printing memory use after each tenth."""
    discord, scene_numbers, opening = yesand.discord, iter(range(1, scenes + 1)), cycle_starters()
    scene_channels, users = add_channels(discord, channels), discord.add_users(10)
    settings = {"scene_lines": SOAK_SCENE_LINES, "open_ballot_seconds": 2, "think_seconds": think_seconds}
    # Scenes come faster than Discord's real limit would let them, so it is lifted on both sides.
    process = await yesand.start(**NO_DELAY_SETTINGS | settings, requests_per_second=5000)
    start_time = time.monotonic()

    def get_final_message(channel):
        last = channel.history[-1]
        return (is_ballot(last) or ABORTED_TEXT in last.text) and last

    async def play_scenes(channel):
        for number in scene_numbers:
            request = users[0].send_message(channel, f"{discord.bot_b.mention} {next(opening)}")
            final_message = await discord.wait_until(
                lambda: get_final_message(channel), f"the scene after {request}"
            )
            for user in users:
                user.react(final_message, random.choice("🧑🤖"), random.choice("🥱🎉"))
            if number % max(1, scenes // 10) == 0:
                print(f"Memory after {number:,} scenes: {get_memory_mb(process):,.0f} MB", flush=True)

    await asyncio.gather(*map(play_scenes, scene_channels))
    aborted_count = sum(len(find_cards(channel, ABORTED_TEXT)) for channel in scene_channels)
    elapsed = time.monotonic() - start_time
    still_open = sum(
        len(find_cards(channel, "Voting closes") + find_cards(channel, CLOSING_TEXT))
        for channel in scene_channels
    )
    print(f"{scenes:,} scenes of {SOAK_SCENE_LINES} lines in {elapsed:.0f} s, {aborted_count} cut short")
    print(f"Ballots not yet counted at the end: {still_open}")


async def main(home, actor, profile, channels, reactions, seconds, scenes):
    print(f"The {actor} actor, {profile} profile")
    if seconds:
        async with create_installation(home, actor=actor, profile=profile) as yesand:
            await LoadTest(yesand, channels).run(reactions, seconds)
    if scenes:
        async with create_installation(home, actor=actor, profile=profile) as yesand:
            await run_soak_test(yesand, scenes, channels=8, think_seconds=0.05)
    if scenes and (actor, profile) == ("modern", "full"):
        print("One scene at a time, so that the language model reads every line")
        async with create_installation(home, actor=actor, profile=profile) as yesand:
            await run_soak_test(
                yesand, max(1, scenes // 10), channels=1, think_seconds=DEFAULTS.think_seconds
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("home", type=Path)
    parser.add_argument("--actor", choices=["improv", "modern", "classic"], default="improv")
    parser.add_argument("--profile", choices=["full", "light"], default="full")
    parser.add_argument("--channels", type=int, default=50)
    parser.add_argument("--reactions", type=int, default=2000, help="each second")
    parser.add_argument("--seconds", type=int, default=30, help="of the burst; 0 leaves it out")
    parser.add_argument("--scenes", type=int, default=2000, help="for the memory readings; 0 leaves them out")
    asyncio.run(main(**vars(parser.parse_args())))
