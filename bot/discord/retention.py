"""Deletes a guild's data 30 days after it removes both bots, as Discord's terms require."""

import asyncio
import logging
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import discord

from bot.discord.adapter import DiscordPlatform
from bot.discord.requests import MissingAccessError
from bot.show.guild_config import GuildConfigService
from bot.show.protocols import ChannelDeletedError, ChannelError
from bot.show.scheduler import Scheduler
from bot.store.errors import StoreError
from bot.store.store import Store
from engine.scenes.lines import ROLES

log = logging.getLogger(__name__)
RETENTION_DAYS = 30
RETENTION_SECONDS = RETENTION_DAYS * 24 * 60 * 60
CHECK_INTERVAL_SECONDS = 60 * 60


@dataclass
class RetentionService:
    platform: DiscordPlatform
    store: Store
    guild_config: GuildConfigService
    scheduler: Scheduler

    async def check_forever(self) -> None:
        """Check every guild hourly, and whenever a bot joins or leaves one."""
        membership_changed = asyncio.Event()

        async def on_guild_join(_: discord.Guild) -> None:
            membership_changed.set()

        async def on_guild_remove(_: discord.Guild) -> None:
            membership_changed.set()

        for bot in self.platform.bots.values():
            bot.event(on_guild_join)
            bot.event(on_guild_remove)
        while True:
            membership_changed.clear()
            try:
                for guild_id, removed_at in sorted((await self.store.guilds.get_removal_times()).items()):
                    if self.platform.serves_guild(guild_id):
                        await self._check_guild(guild_id, removed_at)
            except (StoreError, ChannelError) as error:
                log.warning("Cannot check for removed servers. %s", error)
            with suppress(TimeoutError):
                await asyncio.wait_for(membership_changed.wait(), CHECK_INTERVAL_SECONDS)

    async def _check_guild(self, guild_id: int, removed_at: float | None) -> None:
        if self._is_cached(guild_id):
            if removed_at is not None:
                await self.guild_config.update(guild_id, removed_at=None)
                log.info("Server %s invited a bot again. Its data is kept.", guild_id)
        elif removed_at is None:
            if await self._confirm_removal(guild_id):
                await self.guild_config.update(guild_id, removed_at=time.time())
                log.info(
                    "Server %s removed both bots. Its data expires in %d days.", guild_id, RETENTION_DAYS
                )
        elif time.time() - removed_at >= RETENTION_SECONDS and await self._confirm_removal(guild_id):
            await self.scheduler.delete_schedule(guild_id)
            await self.guild_config.forget(guild_id)
            log.info("Server %s: its data expired and was deleted.", guild_id)

    async def _confirm_removal(self, guild_id: int) -> bool:
        """Return whether the gateway and the REST API agree that neither bot is in the guild."""
        if not all(self.platform.is_connected(role, guild_id) for role in ROLES):
            return False
        for bot in self.platform.bots.values():
            with suppress(ChannelDeletedError, MissingAccessError):
                await self.platform.call_in_background(partial(bot.http.get_guild, guild_id))
                return False
        return not self._is_cached(guild_id)

    def _is_cached(self, guild_id: int) -> bool:
        """Return whether either bot has the guild. During an outage it stays cached, as unavailable."""
        return any(bot.get_guild(guild_id) for bot in self.platform.bots.values())
