"""The seeded fault run: live shows in several servers while Discord fails and the process is killed.

python -m tests.benchmarks.faults HOME [--faults 1000] [--kills 20] [--seed 1]

HOME holds trained actors. The seed fixes the order of the faults; where each lands depends on timing.
"""

import argparse
import asyncio
import itertools
import random
import sys
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from tests.benchmarks.fault_audit import audit_run, list_unfinished
from tests.benchmarks.harness import create_installation
from tests.loopback.helpers import CLOSED_TEXT, configure_alerts, is_ballot
from tests.loopback.process import FAST_SETTINGS

SHOW_SETTINGS = {
    "scene_lines": 6,
    "pace_min_seconds": 0.3,
    "pace_max_seconds": 0.3,
    "open_ballot_seconds": 5,
    "blind_ballot_seconds": 3,
    "show_scenes": 2,
    "show_blind_rounds": 2,
    "retry_seconds": 0.2,
    "lease_seconds": 3,
}
REST_FAULTS = {"429": 18, "500": 12, "503": 18, "reset": 28, "automod": 3}
OTHER_FAULTS = {
    "resume": 5,
    "fresh identify": 2,
    "lagging events": 4,
    "deleted message": 7,
    "archived thread": 3,
    "lost permission": 4,
}
EMOJI = ("🧑", "🤖", "🥱", "🎉") * 3 + ("🧑🏽", "🎉\ufe0f", "⭐")
PERMISSIONS = ("view_channel", "send_messages", "add_reactions", "read_message_history", "embed_links")
FAULT_SECONDS, VOTING_SECONDS, TIMEOUT_SECONDS = 0.2, 15, 3600


@dataclass
class GuildFixture:
    """One guild: a channel for shows, a thread for requested scenes, a moderator and users."""

    channel: object
    thread: object
    moderator: object
    users: list


@dataclass
class EventLog:
    """Ground truth, recorded by the loopback server."""

    faults: Counter = field(default_factory=Counter)
    kills: int = 0
    # ballot -> (time, its reactions from then on)
    reactions: dict = field(default_factory=lambda: defaultdict(list))
    # (from, until) for which the process was dead or bot A had no connection
    outages: list = field(default_factory=list)
    # channel -> (from, until) for which a bot was denied reading or editing in it
    permission_outages: dict = field(default_factory=lambda: defaultdict(list))


class FaultRun:
    def __init__(self, yesand, seed):
        self.yesand, self.discord = yesand, yesand.discord
        self.fault_random, self.user_random = random.Random(seed), random.Random(-seed)
        self.event_log, self.fixtures = EventLog(), []
        self._numbers = itertools.count(1)

    async def run(self, faults, kills, servers):
        """Return (metrics, invariant violations)."""
        self.yesand.settings |= SHOW_SETTINGS
        guilds = [self.discord.add_guild(f"Server {number}") for number in range(servers)]
        self.process = await self.yesand.start()
        self.fixtures = [await self._set_up_guild(guild) for guild in guilds]
        self.discord.faults.real_rate_limits = True
        async with asyncio.timeout(TIMEOUT_SECONDS), asyncio.TaskGroup() as group:
            vote_task, request_task, outage_task = map(
                group.create_task, (self._cast_votes(), self._send_requests(), self._record_outages())
            )
            await self._inject_faults(faults, kills)
            request_task.cancel()
            recovery_errors = await self._wait_for_recovery()
            vote_task.cancel()
            outage_task.cancel()
        metrics, violations = await audit_run(self.yesand, self.fixtures, self.event_log)
        return metrics, recovery_errors + violations

    async def _set_up_guild(self, guild):
        moderator, _ = await configure_alerts(self.discord, guild)
        channel = self.discord.add_channel(f"stage of {guild.name}", guild)
        thread = self.discord.add_channel(f"thread of {guild.name}", guild, parent=channel, owner=moderator)
        showtime = datetime.fromtimestamp(time.time() + self.user_random.uniform(2, 30), UTC)
        await moderator.run_command(
            channel, "show schedule", channel=channel, time=f"{showtime:%H:%M:%S}", timezone="UTC"
        )
        return GuildFixture(channel, thread, moderator, self.discord.add_users(12))

    def _create_starter(self):
        return f"Parcel number {next(self._numbers)} has started ticking."

    async def _send_requests(self):
        """Send commands without waiting for responses, since the process may be down."""
        while True:
            for fixture in self.fixtures:
                user = self.user_random.choice(fixture.users)
                fixture.moderator.start_command(fixture.channel, "show start")
                if self.user_random.random() < 0.2:
                    user.start_command(fixture.channel, "suggest", first=self._create_starter())
                if self.user_random.random() < 0.25:
                    user.start_command(fixture.thread, "scene", first=self._create_starter())
                await asyncio.sleep(3 / len(self.fixtures))

    async def _record_outages(self):
        gateway, bot = self.discord.gateway, self.discord.bot_a
        while True:
            connections, began = gateway.identifies[bot] + gateway.resumes[bot], time.time()
            await asyncio.sleep(0.1)
            if not gateway.get_sessions(bot) or gateway.identifies[bot] + gateway.resumes[bot] > connections:
                self.event_log.outages.append((began, time.time()))

    async def _cast_votes(self):
        """Toggle reactions until each result is shown, so that some arrive after the close."""
        while True:
            await asyncio.sleep(0.15)
            for fixture in self.fixtures:
                for message in fixture.channel.history[-40:] + fixture.thread.history[-20:]:
                    is_recent = time.time() - message.posted_at < VOTING_SECONDS and not message.deleted
                    if is_recent and is_ballot(message) and CLOSED_TEXT not in message.text:
                        self._toggle_reaction(message, self.user_random.choice(fixture.users))

    def _toggle_reaction(self, ballot, user):
        if not ballot.channel.archived:
            emoji, burst = self.user_random.choice(EMOJI), self.user_random.random() < 0.1
            has_reacted = user.id in ballot.reactions.get((emoji, burst), {})
            (user.unreact if has_reacted else user.react)(ballot, emoji, burst=burst)
            now = {key: dict(users) for key, users in ballot.reactions.items()}
            self.event_log.reactions[ballot].append((time.time(), now))

    async def _inject_faults(self, faults, kills):
        weights = REST_FAULTS | OTHER_FAULTS
        kinds = list(weights) + self.fault_random.choices(list(weights), list(weights.values()), k=faults)
        kill_after = set(self.fault_random.sample(range(faults), kills))
        await self.discord.wait_until(lambda: self.event_log.reactions, "the first ballot")
        for number, kind in enumerate(kinds[:faults]):
            await self._inject_fault(
                kind, self.fault_random.choice(self.fixtures), self.fault_random.choice(self.discord.bots)
            )
            self.event_log.faults[kind] += 1
            await asyncio.sleep(self.fault_random.uniform(0, FAULT_SECONDS))
            if number in kill_after:
                self.process.kill()
                self.event_log.kills += 1
                self.process = await self.yesand.start()

    async def _inject_fault(self, kind, fixture, bot):
        """Return only after the fault has taken effect, so that the fault count is exact."""
        discord = self.discord
        if kind in REST_FAULTS:
            targets_post = kind == "automod" or self.fault_random.random() < 0.4
            fault = discord.faults.fail(kind, "create_message" if targets_post else None)
            await discord.wait_until(lambda: not fault.remaining, f"a request to fail with {kind}")
        elif kind in ("resume", "fresh identify"):
            await discord.wait_until(lambda: discord.gateway.get_sessions(bot), f"{bot.name} to reconnect")
            (discord.gateway.drop if kind == "resume" else discord.gateway.invalidate)(bot)
        elif kind == "lagging events":
            await discord.wait_until(
                lambda: discord.gateway.get_sessions(discord.bot_a), "bot A to reconnect"
            )
            with discord.gateway.delay_events(discord.bot_a):
                await asyncio.sleep(1)
        elif kind == "deleted message":
            recent = await discord.wait_until(lambda: fixture.channel.messages[-4:])
            discord.delete(self.user_random.choice(recent))
        elif kind == "archived thread":
            discord.update_channel(fixture.thread, archived=True)
        else:
            await self._deny_permission(fixture, bot, self.fault_random.choice(PERMISSIONS))

    async def _deny_permission(self, fixture, bot, permission):
        began = time.time()
        self.discord.deny(fixture.channel, bot, permission)
        await asyncio.sleep(0.5)
        self.discord.deny(fixture.channel, bot)
        if permission in ("view_channel", "read_message_history", "embed_links"):
            self.event_log.permission_outages[fixture.channel].append((began, time.time()))

    async def _wait_for_recovery(self):
        """Check that every act and show finishes, and that every channel can play a new scene."""

        async def is_idle():
            return not await list_unfinished(self.yesand)

        async def play_scene(fixture, channel):
            starter = self._create_starter()
            fixture.users[0].send_message(channel, f"{self.discord.bot_b.mention} {starter}")
            line = await self.discord.wait_until(
                lambda: [m for m in channel.history if m.content == starter], seconds=300
            )
            await self.discord.wait_for_ballot(channel, after=line[0])

        try:
            await self.discord.wait_until(
                lambda: all(map(self.discord.gateway.get_sessions, self.discord.bots))
            )
            await asyncio.gather(
                *(play_scene(h, channel) for h in self.fixtures for channel in (h.channel, h.thread))
            )
            await self.discord.wait_until(is_idle, "every show and ballot to finish", seconds=300)
        except TimeoutError as error:
            return [f"Stuck: {error}. Unfinished: {await list_unfinished(self.yesand)}"]
        return []


async def main(home, faults, kills, seed, servers, actor, keep):
    began = time.monotonic()
    async with create_installation(home, **FAST_SETTINGS | {"actor": actor}) as yesand:
        try:
            metrics, violations = await FaultRun(yesand, seed).run(faults, kills, servers)
        finally:
            if keep:
                logs = [process.log for process in yesand.processes]
                keep.write_text("\n".join([yesand.discord.format_transcript(), *logs]), encoding="utf-8")
    for name, value in metrics.items():
        print(f"{name:<62}{value:>7,}")
    print(
        f"{len(violations)} invariant violations in {time.monotonic() - began:.0f} s", *violations, sep="\n"
    )
    return bool(violations)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("home", type=Path)
    parser.add_argument("--faults", type=int, default=1000)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--servers", type=int, default=8)
    parser.add_argument("--actor", choices=["classic", "modern", "improv"], default="classic")
    parser.add_argument("--keep", type=Path, help="write the channels and logs to this file")
    sys.exit(asyncio.run(main(**vars(parser.parse_args()))))
