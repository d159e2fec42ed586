"""Which users may make requests, and in which channels."""

from dataclasses import dataclass

from bot.show.guild_config import GuildConfigService
from bot.show.messages.markdown import mention_channel
from config.errors import YesandError


class AccessDeniedError(YesandError):
    """The user is banned or the channel is not allowed, so no reply may be posted in the channel."""


@dataclass(frozen=True)
class Request:
    """The sender and location of a request. `parent_id` is set in threads, which inherit its rules."""

    guild_id: int
    channel_id: int
    user_id: int
    parent_id: int | None = None


@dataclass
class AccessPolicy:
    guild_config: GuildConfigService

    async def check(self, request: Request, *, any_channel: bool = False) -> None:
        """Raise AccessDeniedError for a banned user or, unless `any_channel`, an unlisted channel."""
        if await self.guild_config.is_banned(request.guild_id, request.user_id):
            raise AccessDeniedError("The moderators have banned you from starting things in this server.")
        allowed = (await self.guild_config.get(request.guild_id)).rules["channel"]
        if allowed and not any_channel and not allowed & {str(request.channel_id), str(request.parent_id)}:
            channels = ", ".join(map(mention_channel, sorted(allowed)))
            raise AccessDeniedError(f"We don't perform in this channel. Find us in {channels}.")
