"""Reporting failures to a guild's moderators."""

import logging
from contextlib import suppress
from dataclasses import dataclass, field

from bot.retry import Operation, retry_channel_operation
from bot.show.access import Request
from bot.show.cooldowns import ExpiringKeys
from bot.show.guild_config import GuildConfigService
from bot.show.messages.markdown import mention_channel, mention_user
from bot.show.protocols import (
    Card,
    CardStyle,
    ChannelDeletedError,
    ChannelError,
    ChatPlatform,
    MessageBlockedError,
    MessageDeletedError,
)
from bot.store.errors import StoreError
from bot.store.records import Act, generate_id
from config.settings import Settings

log = logging.getLogger(__name__)
DEDUPLICATION_SECONDS = 600


@dataclass
class AlertService:
    settings: Settings
    platform: ChatPlatform
    guild_config: GuildConfigService
    _recent: ExpiringKeys = field(default_factory=ExpiringKeys, init=False)

    async def send(self, guild_id: int, title: str, text: str, *, important: bool = False) -> None:
        """Log an alert and post it in the alert channel, at most once per DEDUPLICATION_SECONDS.

        An `important` alert is never deduplicated, and falls back to the guild's notice channel.
        """
        log.warning("Server %s: %s. %s", guild_id, title, text)
        if not important and self._recent.get_remaining_seconds((guild_id, text)):
            return
        self._recent.add((guild_id, text), DEDUPLICATION_SECONDS)
        fallback_id = self.platform.get_notice_channel_id(guild_id) if important else None
        await self._post(guild_id, Card(f"⚠️ {title}", text, style=CardStyle.ERROR), fallback_id)

    async def log_removal(self, request: Request, subject: str, attribution: str) -> None:
        """Post in the alert channel that the sender of `request` removed `subject`."""
        moderator, channel = mention_user(request.user_id), mention_channel(request.channel_id)
        text = f"In {channel}, {moderator} removed {subject}. {attribution}"
        await self._post(request.guild_id, Card("🧹 Removal", text.strip(), style=CardStyle.ERROR))

    async def retry_and_report(self, act: Act, title: str, operation: Operation[None]) -> bool:
        """Run `operation`, alerting under `title` on ChannelError. Return whether any attempt failed.

        A deleted message or channel and an AutoMod block are neither retried nor counted as failures.
        """
        has_failed = False

        async def attempt() -> None:
            nonlocal has_failed
            try:
                with suppress(MessageDeletedError):
                    await operation()
            except ChannelError as error:
                await self.send(act.guild_id, title, f"In {mention_channel(act.channel_id)}: {error}")
                if not isinstance(error, ChannelDeletedError | MessageBlockedError):
                    has_failed = True
                    raise

        settings = self.settings
        with suppress(ChannelError):
            await retry_channel_operation(attempt, settings.retry_seconds, settings.partner_wait_seconds)
        return has_failed

    async def _post(self, guild_id: int, card: Card, fallback_id: int | None = None) -> None:
        channel_ids = [fallback_id]
        with suppress(StoreError):
            channel_ids.insert(0, (await self.guild_config.get(guild_id)).alert_channel_id)
        for channel_id in filter(None, channel_ids):
            try:
                await self.platform.get_channel(guild_id, channel_id).send("A", card, generate_id())
                return
            except ChannelError as error:
                log.warning("Server %s: cannot post the alert in channel %s. %s", guild_id, channel_id, error)
