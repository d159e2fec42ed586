"""The minimum interval between one user's requests in a guild."""

import math
import time
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field

from bot.show.access import Request
from bot.show.guild_config import GuildConfigService
from config.errors import YesandError
from engine.formatting import format_count


class ExpiringKeys:
    """A set in which each key has its own time to live."""

    def __init__(self) -> None:
        self._expiry_times: dict[Hashable, float] = {}

    def get_remaining_seconds(self, key: Hashable) -> float:
        return max(0, self._expiry_times.get(key, 0) - time.monotonic())

    def add(self, key: Hashable, ttl_seconds: float) -> None:
        now = time.monotonic()
        self._expiry_times = {other: expiry for other, expiry in self._expiry_times.items() if expiry > now}
        self._expiry_times[key] = now + ttl_seconds


@dataclass
class CooldownTracker:
    default_seconds: float
    guild_config: GuildConfigService
    _by_guild: dict[int, ExpiringKeys] = field(default_factory=lambda: defaultdict(ExpiringKeys), init=False)

    async def get_duration(self, guild_id: int) -> float:
        seconds = (await self.guild_config.get(guild_id)).cooldown_seconds
        return self.default_seconds if seconds is None else seconds

    async def set_duration(self, guild_id: int, seconds: float) -> None:
        """Store `seconds` and clear running cooldowns, so that a mistyped duration can be undone."""
        await self.guild_config.update(guild_id, cooldown_seconds=seconds)
        self._by_guild.pop(guild_id, None)

    async def start(self, request: Request) -> None:
        """Start the user's cooldown, or raise if one is running. Call it after validating the request."""
        seconds = await self.get_duration(request.guild_id)
        users = self._by_guild[request.guild_id]
        if remaining := math.ceil(users.get_remaining_seconds(request.user_id)):
            raise YesandError(
                f"Catch your breath! Your cooldown ends in {format_count(remaining, 'second')}."
            )
        users.add(request.user_id, seconds)

    def clear(self, request: Request) -> None:
        self._by_guild[request.guild_id].add(request.user_id, 0)
