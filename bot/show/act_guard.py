"""Checks, before each line of an act, that no ban, deletion or /forgetme has ruled it out."""

from dataclasses import dataclass, field

from bot.show.cancellation import CancelledByRuleError, CancelReason
from bot.show.guild_config import GuildConfigService
from bot.show.posting import ActPoster
from bot.store.records import Act
from engine.content.filter import ContentFilter
from engine.scenes.lines import Line, Role


@dataclass
class ActGuard:
    """A SceneOutput that forwards to `poster`. The engine already applies `content_filter` to new lines."""

    poster: ActPoster
    guild_config: GuildConfigService
    content_filter: ContentFilter
    has_posted_lines: bool = field(default=False, init=False)

    async def show_typing(self, role: Role) -> None:
        await self.poster.show_typing(role)

    async def post_line(self, index: int, line: Line) -> None:
        await self.check(line)
        if index == 0:
            await self.check_source_message()
        self.has_posted_lines = True
        await self.poster.post_line(index, line)

    async def check(self, *new_lines: Line) -> None:
        """Raise CancelledByRuleError if the act, continued with `new_lines`, may no longer play."""
        act, store = self.poster.act, self.poster.store
        stored = await store.acts.get(act.id)
        if stored is None or stored.state == "abandoned":
            raise CancelledByRuleError(CancelReason.WITHDRAWN)
        if await self.guild_config.is_banned(act.guild_id, act.starter_id, act.requester_id):
            raise CancelledByRuleError(CancelReason.MODERATOR)
        current_filter = await self.guild_config.get_content_filter(act.guild_id, act.channel_id)
        if current_filter is not self.content_filter:
            check_act(current_filter, stored, [*await store.acts.get_lines(act.id), *new_lines])

    async def check_source_message(self) -> None:
        message_id = self.poster.act.source_message_id
        if message_id and not await self.poster.channel.has_message(message_id):
            raise CancelledByRuleError(CancelReason.WITHDRAWN)


def check_act(content_filter: ContentFilter, act: Act, lines: list[Line]) -> None:
    """Raise CancelledByRuleError if `content_filter` refuses `lines` or the act's suggestion or tagline."""
    check_lines(
        content_filter, [*lines, *(Line("A", text) for text in (act.suggestion, act.tagline) if text)]
    )


def check_lines(content_filter: ContentFilter, lines: list[Line]) -> None:
    if not all(content_filter.allows(line.text) for line in lines):
        raise CancelledByRuleError(CancelReason.MODERATOR)
