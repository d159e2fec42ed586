"""Cached per-guild configuration: channel lists, ratings, bans, the cooldown and the alert channel."""

from dataclasses import dataclass, field
from functools import lru_cache

from bot.show.protocols import ChatPlatform
from bot.store.records import GuildConfig, RuleKind
from bot.store.store import Store
from engine.content.filter import ContentFilter, Rating

_create_content_filter = lru_cache(maxsize=1024)(ContentFilter)


@dataclass
class GuildConfigService:
    store: Store
    platform: ChatPlatform
    # Only this process receives commands from its guilds, so the cache cannot become stale.
    _cache: dict[int, GuildConfig] = field(default_factory=dict, init=False)

    async def get(self, guild_id: int) -> GuildConfig:
        if guild_id not in self._cache:
            self._cache.setdefault(guild_id, await self.store.guilds.get_config(guild_id))
        return self._cache[guild_id]

    async def update(self, guild_id: int, **values: float | None) -> None:
        await self.store.guilds.update_config(guild_id, **values)
        self._cache[guild_id] = await self.store.guilds.get_config(guild_id)

    async def set_rule(self, guild_id: int, kind: RuleKind, value: str, enabled: bool) -> bool:
        """Add or remove a rule, and return whether the configuration changed."""
        changed = await self.store.guilds.set_rule(guild_id, kind, value, enabled)
        self._cache[guild_id] = await self.store.guilds.get_config(guild_id)
        return changed

    async def forget(self, guild_id: int) -> None:
        """Erase all of the guild's stored data, with its cached configuration."""
        await self.store.guilds.forget(guild_id)
        self._cache.pop(guild_id, None)

    async def get_content_filter(self, guild_id: int, channel_id: int) -> ContentFilter:
        """Return the channel's filter. The mature rating applies only while it is age-restricted."""
        rules = (await self.get(guild_id)).rules
        channel = self.platform.get_channel(guild_id, channel_id)
        is_mature = str(channel_id) in rules["mature"] and await channel.is_age_restricted()
        rating = Rating.MATURE if is_mature else Rating.GENERAL
        return _create_content_filter(rating, rules["word"], rules["line"])

    async def is_banned(self, guild_id: int, *user_ids: int | None) -> bool:
        """Return whether any of `user_ids` is banned."""
        return not (await self.get(guild_id)).rules["user"].isdisjoint(map(str, user_ids))
