"""The Discord implementations of ChatPlatform and ChatChannel."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Any

import discord

from bot.discord import permissions
from bot.discord.clients import BotClient
from bot.discord.requests import MissingAccessError, RequestFactory, request_tasks, send_request
from bot.show.messages.markdown import escape, truncate
from bot.show.protocols import BotDisconnectedError, Card, CardStyle, ChannelError, MessageDeletedError
from bot.store.records import Reaction
from config.settings import Settings
from engine.scenes.lines import ROLES, Role

COLOURS = {
    CardStyle.INFO: 0xC0392B,
    CardStyle.VOTE: 0xF1C40F,
    CardStyle.RESULT: 0x2ECC71,
    CardStyle.ERROR: 0x95A5A6,
}
MAX_MESSAGE_LENGTH = 2000
MAX_EMBED_LENGTH = 4096
REACTION_PAGE_SIZE = 100
HISTORY_SEARCH_LIMIT = 500
TYPING_TIMEOUT_SECONDS = 0.5  # The longest that a typing indicator may delay a line.


def build_embed(card: Card) -> discord.Embed:
    description = truncate(card.text, MAX_EMBED_LENGTH)
    embed = discord.Embed(
        title=card.title or None, description=description or None, colour=COLOURS[card.style]
    )
    return embed.set_footer(text=card.footer) if card.footer else embed


@dataclass
class DiscordPlatform:
    settings: Settings
    bots: Mapping[Role, BotClient]

    def get_channel(self, guild_id: int, channel_id: int) -> DiscordChannel:
        return DiscordChannel(self, guild_id, channel_id)

    def serves_guild(self, guild_id: int) -> bool:
        return self.bots["A"].get_shard_id(guild_id) in self.settings.shards

    def is_connected(self, role: Role, guild_id: int) -> bool:
        return self.bots[role].is_connected(guild_id)

    def get_notice_channel_id(self, guild_id: int) -> int | None:
        guild = self.bots["A"].get_guild(guild_id)
        channel = guild and (guild.public_updates_channel or guild.system_channel)
        return channel.id if channel else None

    async def call[T](self, request: RequestFactory[T]) -> T:
        return await send_request(request, self.settings.retry_seconds)

    async def call_in_background[T](self, request: RequestFactory[T]) -> T:
        """Send a request of bot A's at a lower priority than scene lines."""
        await self.bots["A"].rate_limiter.wait_for_background_slot()
        return await self.call(request)


@dataclass
class DiscordChannel:
    platform: DiscordPlatform
    guild_id: int
    channel_id: int

    async def check_access(self, *, for_duet: bool = False, outage_seconds: float = 0) -> None:
        await self._wait_until_connected(outage_seconds)
        for role in ROLES:
            await self.check_permissions(
                role, (permissions.FOR_DUETS if for_duet else permissions.FOR_SCENES)[role]
            )

    async def check_permissions(self, role: Role, required: tuple[str, ...]) -> None:
        bot = self.platform.bots[role]
        bot_name = escape(bot.user.name if bot.user else f"Bot {role}")
        guild = bot.get_guild(self.guild_id)
        if guild is None:
            url = permissions.build_invite_url(bot.application_id or 0)
            raise ChannelError(
                f"It takes two: {bot_name} is not in this server. A moderator can invite it: <{url}>"
            )
        if guild.unavailable:
            raise ChannelError("Discord is having trouble with this server.")
        try:
            channel = await self._fetch_channel(bot)
        except MissingAccessError:
            raise ChannelError(
                f"{bot_name} cannot see this channel. In a private thread, mention both bots to add them. "
                "Elsewhere it needs the View Channel permission."
            ) from None
        if isinstance(channel, discord.VoiceChannel | discord.StageChannel):
            required = (*required, "connect")  # Reading a voice channel's chat requires it.
        if isinstance(channel, discord.Thread):
            if channel.parent is None:
                raise ChannelError("The channel was deleted.")
            required = tuple(
                "send_messages_in_threads" if name == "send_messages" else name for name in required
            )
        if missing := permissions.format_missing(channel.permissions_for(guild.me), required):
            raise ChannelError(f"{bot_name} needs permission in this channel: {missing}.")

    async def is_age_restricted(self) -> bool:
        return bool((await self._fetch_channel(self.platform.bots["A"])).is_nsfw())

    async def create_thread(self, name: str) -> int:
        channel = await self._fetch_channel(self.platform.bots["A"])
        thread_type = (
            discord.ChannelType.news_thread if channel.is_news() else discord.ChannelType.public_thread
        )
        options = {"name": name, "type": thread_type, "auto_archive_duration": 60}
        thread: discord.Thread = await self.platform.call(partial(channel.create_thread, **options))
        return thread.id

    async def show_typing(self, role: Role) -> None:
        await self._wait_until_connected()
        if (bot := self.platform.bots[role]).rate_limiter.allows_optional_request():
            task = request_tasks.start(bot.http.send_typing(self.channel_id))
            await asyncio.wait([task], timeout=TYPING_TIMEOUT_SECONDS)

    async def send(self, role: Role, message: str | Card, nonce: str, reply_to: int | None = None) -> int:
        options: dict[str, Any] = {"nonce": nonce}
        if isinstance(message, Card):
            options["embed"] = build_embed(message)
        else:
            options["content"] = truncate(escape(message), MAX_MESSAGE_LENGTH)
        if reply_to:
            options["reference"] = self._get_message(role, reply_to).to_reference(fail_if_not_exists=False)
        return (await self.platform.call(lambda: self._get_messageable(role).send(**options))).id

    async def find_messages(
        self, role: Role, since: float | None = None, card: Card | None = None
    ) -> list[int]:
        async def search() -> list[int]:
            after = datetime.fromtimestamp(since, UTC) if since else None
            history = self._get_messageable(role).history(
                limit=HISTORY_SEARCH_LIMIT, after=after, oldest_first=True
            )
            return [
                message.id
                async for message in history
                if message.author == self.platform.bots[role].user
                and (card is None or [embed.description for embed in message.embeds] == [card.text])
            ]

        return await self.platform.call(search)

    async def has_message(self, message_id: int) -> bool:
        with suppress(MessageDeletedError):
            await self.platform.call(self._get_message("A", message_id).fetch)
            return True
        return False

    async def edit(self, role: Role, message_id: int, card: Card) -> float:
        message, no_mentions = self._get_message(role, message_id), discord.AllowedMentions.none()
        edited = await self.platform.call(
            lambda: message.edit(embed=build_embed(card), allowed_mentions=no_mentions)
        )
        return (edited.edited_at or edited.created_at).timestamp()

    async def delete(self, role: Role, message_id: int) -> None:
        with suppress(MessageDeletedError):
            await self.platform.call(self._get_message(role, message_id).delete)

    async def add_reaction(self, message_id: int, emoji: str) -> None:
        await self.platform.call_in_background(lambda: self._get_message("A", message_id).add_reaction(emoji))

    async def list_reactions(
        self, message_id: int, known_emoji: Collection[str], include: Callable[[str], bool]
    ) -> set[Reaction]:
        # A message's reaction counts can be stale, so they only add emoji variants to list.
        message = await self.platform.call_in_background(self._get_message("A", message_id).fetch)
        variants = [summary.emoji for summary in message.reactions if isinstance(summary.emoji, str)]
        return {
            Reaction(user_id, emoji, burst)
            for emoji in {*known_emoji, *filter(include, variants)}
            for burst in (False, True)
            async for user_id in self._iter_reacting_users(message_id, emoji, burst)
        }

    def get_session_start(self) -> float:
        return self.platform.bots["A"].get_session_start(self.guild_id)

    async def _iter_reacting_users(self, message_id: int, emoji: str, burst: bool) -> AsyncIterator[int]:
        # Raw pages, so that a retry repeats only one page and no User objects are built.
        bot = self.platform.bots["A"]
        get_page = partial(
            bot.http.get_reaction_users, self.channel_id, message_id, emoji, REACTION_PAGE_SIZE
        )
        after: int | None = None
        while True:
            page = await self.platform.call_in_background(partial(get_page, after, type=1 if burst else 0))
            for user in page:
                if user.get("bot"):
                    bot.known_bot_ids.add(int(user["id"]))
                else:
                    yield int(user["id"])
            if len(page) < REACTION_PAGE_SIZE:
                return
            after = max(int(user["id"]) for user in page)

    async def _wait_until_connected(self, outage_seconds: float = 0) -> None:
        start_time, timeout_seconds = time.monotonic(), self.platform.settings.partner_wait_seconds
        while offline := [role for role in ROLES if not self.platform.is_connected(role, self.guild_id)]:
            is_outage = any(bot.is_unavailable(self.guild_id) for bot in self.platform.bots.values())
            if is_outage:
                timeout_seconds = max(timeout_seconds, outage_seconds)
            if time.monotonic() - start_time >= timeout_seconds:
                if is_outage:
                    raise BotDisconnectedError("Discord is having trouble with this server.")
                raise BotDisconnectedError(f"Bot {offline[0]} has lost its connection to Discord.")
            await asyncio.sleep(0.1)

    async def _fetch_channel(self, bot: BotClient) -> Any:
        guild = bot.get_guild(self.guild_id)
        cached = guild and guild.get_channel_or_thread(self.channel_id)
        return cached or await self.platform.call(lambda: bot.fetch_channel(self.channel_id))

    def _get_messageable(self, role: Role) -> discord.PartialMessageable:
        return self.platform.bots[role].get_partial_messageable(self.channel_id, guild_id=self.guild_id)

    def _get_message(self, role: Role, message_id: int) -> discord.PartialMessage:
        return self._get_messageable(role).get_partial_message(message_id)
