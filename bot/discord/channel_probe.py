"""`yesand doctor --channel`: both bots use one channel, to test what the show assumes about Discord."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from functools import partial

import discord

from bot.discord.adapter import REACTION_PAGE_SIZE, DiscordChannel, DiscordPlatform
from bot.discord.clients import BotClient, log_in
from bot.discord.doctor import CheckResult
from bot.show.ballots.state import EDIT_TOLERANCE_SECONDS
from bot.show.ballots.voting import FUN
from bot.show.protocols import Card, ChannelError
from bot.store.records import generate_id
from config.errors import YesandError
from config.settings import Settings
from engine.scenes.lines import ROLES, Role

EVENT_TIMEOUT_SECONDS = 10
TITLE = "yesand doctor"


async def probe_channel(settings: Settings, channel_id: int) -> AsyncIterator[CheckResult]:
    """Yield the result of each check, then delete what was posted. A failed request ends the checks."""
    async with AsyncExitStack() as stack:
        try:
            probe = ChannelProbe(await _connect(settings, channel_id, stack))
        except YesandError as error:
            yield CheckResult(False, f"Channel {channel_id}: {error}")
            return
        try:
            async for result in probe.run_checks():
                yield result
        except YesandError as error:
            yield CheckResult(False, f"Channel {channel_id}: {error}")
        finally:
            cleanup_failures = await probe.clean_up()
        for result in cleanup_failures:
            yield result


async def _connect(settings: Settings, channel_id: int, stack: AsyncExitStack) -> DiscordChannel:
    bots: dict[Role, BotClient] = {}
    # Every shard, since the channel's guild may belong to another process.
    settings = settings.model_copy(update={"shard_ids": ()})
    for role in ROLES:
        bots[role] = await log_in(role, settings)
        stack.push_async_callback(bots[role].close)
    platform = DiscordPlatform(settings, bots)
    channel = await platform.call(lambda: bots["A"].fetch_channel(channel_id))
    if isinstance(channel, discord.abc.PrivateChannel):
        raise YesandError("It is not in a server.")
    for bot in bots.values():
        stack.callback(asyncio.create_task(bot.run_gateway()).cancel)
    return platform.get_channel(channel.guild.id, channel_id)


@dataclass
class ChannelProbe:
    channel: DiscordChannel
    _posted: set[tuple[Role, int, int]] = field(default_factory=set)  # (role, channel ID, message ID)
    _thread_id: int | None = None

    async def run_checks(self) -> AsyncIterator[CheckResult]:
        await self.channel.check_access()
        yield CheckResult(True, "Both bots connect to the gateway and have the permissions for a scene.")
        message_ids = {}
        for role in ROLES:
            nonce = generate_id()
            message_ids[role] = await self._post(self.channel, role, nonce)
            is_same = await self._post(self.channel, role, nonce) == message_ids[role]
            yield _judge(is_same, f"Bot {role} posts, and a repeated nonce returns the first message")
        async for result in self._check_ballot(message_ids["A"]):
            yield result
        platform = self.channel.platform
        if isinstance(platform.bots["A"].get_channel(self.channel.channel_id), discord.TextChannel):
            await self.channel.check_access(for_duet=True)
            self._thread_id = await self.channel.create_thread(TITLE)
            await self._post(platform.get_channel(self.channel.guild_id, self._thread_id), "B", generate_id())
            yield CheckResult(True, "Bot A opens a thread, and bot B posts in it.")

    async def clean_up(self) -> list[CheckResult]:
        """Delete the messages, archive the thread (deleting needs Manage Threads) and return failures."""
        platform, failures = self.channel.platform, []
        for role, channel_id, message_id in self._posted:
            try:
                await platform.get_channel(self.channel.guild_id, channel_id).delete(role, message_id)
            except ChannelError as error:
                failures.append(CheckResult(False, f"Cannot delete test message {message_id}. {error}"))
        if self._thread_id:
            try:
                await platform.call(
                    partial(platform.bots["A"].http.edit_channel, self._thread_id, archived=True)
                )
            except ChannelError as error:
                failures.append(CheckResult(False, f"Cannot archive test thread {self._thread_id}. {error}"))
        return failures

    async def _check_ballot(self, message_id: int) -> AsyncIterator[CheckResult]:
        """React to the message and edit it, as a ballot's voter and its close do."""
        platform, channel_id = self.channel.platform, self.channel.channel_id
        bot = platform.bots["A"]
        events: asyncio.Queue[float | None] = asyncio.Queue()  # An edit's timestamp, or None for a reaction.

        @bot.event
        async def on_raw_reaction_add(event: discord.RawReactionActionEvent) -> None:
            if event.message_id == message_id:
                events.put_nowait(None)

        @bot.event
        async def on_raw_message_edit(event: discord.RawMessageUpdateEvent) -> None:
            if event.message_id == message_id and event.message.edited_at:
                events.put_nowait(event.message.edited_at.timestamp())

        for client in platform.bots.values():
            await platform.call(partial(client.http.add_reaction, channel_id, message_id, FUN))
        list_users = partial(bot.http.get_reaction_users, channel_id, message_id, FUN, REACTION_PAGE_SIZE)
        listed_ids = {int(user["id"]) for user in await platform.call(list_users)}
        bot_ids = {client.user.id for client in platform.bots.values() if client.user}
        yield _judge(bot_ids <= listed_ids, "Both bots react, and the list of users includes them at once")

        edited_at = await self.channel.edit("A", message_id, Card(TITLE, "This message is edited."))
        reaction_count, has_edit_event = 0, False
        with suppress(TimeoutError):
            async with asyncio.timeout(EVENT_TIMEOUT_SECONDS):
                while (timestamp := await events.get()) is None:
                    reaction_count += 1
                has_edit_event = abs(timestamp - edited_at) <= EDIT_TOLERANCE_SECONDS
        yield _judge(has_edit_event, "Bot A edits its message, and the edit's event has the same timestamp")
        yield _judge(reaction_count >= len(ROLES), "The reactions' events arrive before the edit's event")

    async def _post(self, channel: DiscordChannel, role: Role, nonce: str) -> int:
        message_id = await channel.send(role, Card(TITLE, "A test message. It deletes itself."), nonce)
        self._posted.add((role, channel.channel_id, message_id))
        return message_id


def _judge(holds: bool, assumption: str) -> CheckResult:
    return CheckResult(holds, f"{assumption}." if holds else f"This did not hold: {assumption}.")
