"""The Discord client for each bot account: login, the gateway connection and its state."""

import asyncio
import logging
import math
import time

import discord
from discord.gateway import DiscordWebSocket
from discord.http import Route
from yarl import URL

from bot.discord.rate_limit import RateLimiter
from bot.discord.request_guard import MAX_RATE_LIMIT_SECONDS, request_guard
from bot.discord.requests import RateLimitedError, send_request
from bot.show.protocols import ChannelError
from config.errors import YesandError
from config.settings import Settings
from engine.scenes.lines import Role

log = logging.getLogger(__name__)
LOGIN_TIMEOUT_FACTOR = 15  # The login timeout, as a multiple of retry_seconds.
CLOSE_CODE_MESSAGES = {
    4004: "Discord no longer accepts its token. Reset it in the Developer Portal and update the setting.",
    4010: "Discord refused its shard. Check shard_ids and shard_count.",
    4011: "It is in too many servers for one shard. Raise shard_count.",
}
# Voice is unused, so suppress the warnings about its missing libraries.
discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False


class BotClient(discord.AutoShardedClient):
    def __init__(self, role: Role, settings: Settings) -> None:
        # The rate limit applies per bot, so each process gets a share proportional to its shards.
        self.rate_limiter = RateLimiter(
            settings.requests_per_second * len(settings.shards) / settings.shard_count
        )
        request_guard.attach(self.rate_limiter.trace_config)
        super().__init__(
            intents=discord.Intents(guilds=True, guild_messages=True, guild_reactions=role == "A"),
            allowed_mentions=discord.AllowedMentions.none(),
            shard_count=settings.shard_count,
            shard_ids=settings.shards,
            max_messages=None,
            guild_ready_timeout=0.5,
            max_ratelimit_timeout=MAX_RATE_LIMIT_SECONDS,
            http_trace=self.rate_limiter.trace_config,
        )
        self.role = role
        # Reaction removal events have no member, so bots must be recognized by ID.
        self.known_bot_ids: set[int] = set()
        self._connected_shards: set[int] = set()
        self._session_starts: dict[int, float] = {}
        self._outage_ends: dict[int, float] = {}  # By guild ID.

    def get_shard_id(self, guild_id: int) -> int:
        return (guild_id >> 22) % (self.shard_count or 1)

    def is_connected(self, guild_id: int) -> bool:
        """Return whether the guild's events are arriving: its shard is connected and it is available."""
        return self.get_shard_id(guild_id) in self._connected_shards and not self.is_unavailable(guild_id)

    def is_unavailable(self, guild_id: int) -> bool:
        """Return whether the guild has an outage, or has not arrived since its shard identified."""
        guild = self.get_guild(guild_id)
        return guild is not None and guild.unavailable

    def get_session_start(self, guild_id: int) -> float:
        """Return when the last identify or guild outage ended. A resume loses no events."""
        if self.is_unavailable(guild_id):
            return math.inf
        session_start = self._session_starts.get(self.get_shard_id(guild_id), math.inf)
        return max(session_start, self._outage_ends.get(guild_id, 0))

    async def on_guild_available(self, guild: discord.Guild) -> None:
        if self.get_shard_id(guild.id) in self._session_starts:  # Otherwise on_shard_ready follows.
            self._outage_ends[guild.id] = time.time()
            self.dispatch("outage_end", guild.id)

    async def on_shard_connect(self, shard_id: int) -> None:
        self._session_starts.pop(shard_id, None)

    async def on_shard_ready(self, shard_id: int) -> None:
        self._connected_shards.add(shard_id)
        self._session_starts[shard_id] = time.time()
        self.dispatch("new_session", shard_id)

    async def on_shard_resumed(self, shard_id: int) -> None:
        self._connected_shards.add(shard_id)

    async def on_shard_disconnect(self, shard_id: int) -> None:
        if shard_id in self._connected_shards and not self.is_closed():
            log.warning("Bot %s lost its connection on shard %s, and is reconnecting.", self.role, shard_id)
        self._connected_shards.discard(shard_id)

    async def run_gateway(self) -> None:
        """Stay connected. discord.py reconnects by itself, so this raises only on a fatal close code."""
        await self._throttle_identify()
        try:
            await self.connect()
        except discord.ConnectionClosed as error:
            reason = CLOSE_CODE_MESSAGES.get(
                error.code, f"Discord closed its connection with code {error.code}."
            )
            raise YesandError(f"Bot {self.role} was disconnected. {reason}") from None

    async def _throttle_identify(self) -> None:
        """Slow down a crash loop: Discord resets the token of a bot that identifies 1,000 times a day."""
        try:
            limits = await send_request(self.fetch_session_start_limits, delay_seconds=1, timeout_seconds=0)
        except ChannelError:
            return
        if limits.remaining < limits.total / 2:
            delay = limits.reset_after / 1000 / max(1, limits.remaining / len(self.shard_ids or [0]) - 1)
            log.warning(
                "Bot %s used over half of its daily session starts. Waiting %.0f s.", self.role, delay
            )
            await asyncio.sleep(delay)


def get_token(role: Role, settings: Settings) -> str:
    token = settings.token_a if role == "A" else settings.token_b
    if token is None:
        raise YesandError(
            f"YESAND_TOKEN_{role} is not set. Create bot {role} at "
            "https://discord.com/developers/applications, copy the token from its Bot page, "
            "and put it in .env or the environment."
        )
    if role == "B" and token == settings.token_a:
        raise YesandError("YESAND_TOKEN_A and YESAND_TOKEN_B are the same. Two bot accounts are required.")
    text = token.get_secret_value().removeprefix("Bot ")
    if not (text.isascii() and text.isprintable()):
        raise YesandError(f"YESAND_TOKEN_{role} contains non-ASCII or control characters. Copy it again.")
    return text


async def log_in(role: Role, settings: Settings) -> BotClient:
    """Return a client that is logged in but not connected to the gateway. The caller must close it."""
    token = get_token(role, settings)
    if settings.discord_api:
        Route.BASE = settings.discord_api.rstrip("/")
    if settings.discord_gateway:
        DiscordWebSocket.DEFAULT_GATEWAY = URL(settings.discord_gateway)

    async def attempt() -> BotClient:
        bot = BotClient(role, settings)
        try:
            await bot.login(token)
        except BaseException:
            await bot.close()
            raise
        return bot

    try:
        return await send_request(
            attempt, settings.retry_seconds, settings.retry_seconds * LOGIN_TIMEOUT_FACTOR
        )
    except discord.LoginFailure:
        raise YesandError(
            f"Discord refused YESAND_TOKEN_{role}. Copy the token from the application's Bot page "
            "(Reset Token), not its client secret or public key."
        ) from None
    except RateLimitedError:
        raise
    except ChannelError as error:
        raise YesandError(f"Bot {role} cannot log in at {URL(Route.BASE).host}. {error}") from None


async def log_in_when_allowed(role: Role, settings: Settings) -> BotClient:
    """Call `log_in`, waiting out any rate limit or ban. Exiting would start a crash loop that prolongs it."""
    while True:
        try:
            return await log_in(role, settings)
        except RateLimitedError as error:
            await asyncio.sleep(error.retry_after)
