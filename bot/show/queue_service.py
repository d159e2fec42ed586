"""Listing and removing starters that have not been played yet."""

from dataclasses import dataclass

from bot.show.access import Request
from bot.show.act_runner import ActRunner
from bot.show.alerts import AlertService
from bot.show.messages.acts import format_attribution
from bot.show.messages.markdown import mention_user
from bot.store.store import Store
from engine.formatting import format_count


@dataclass(frozen=True)
class QueuedStarter:
    """A queued act or, if `is_suggestion`, a suggestion for the next show."""

    id: str
    requester_id: int | None
    author_id: int | None
    channel_id: int
    opening: list[str]
    is_suggestion: bool


@dataclass
class QueueService:
    store: Store
    alerts: AlertService
    acts: ActRunner

    async def list_starters(self, guild_id: int) -> list[QueuedStarter]:
        queued = []
        for act in await self.store.acts.list_queued(guild_id):
            # Held-out openings are omitted, since they may belong to a blind round.
            opening = [line.text for line in await self.store.acts.get_lines(act.id) if line.source is None]
            queued.append(
                QueuedStarter(act.id, act.requester_id, act.starter_id, act.channel_id, opening, False)
            )
        for row in await self.store.suggestions.list_queued(guild_id):
            queued.append(QueuedStarter(row.id, row.user_id, row.user_id, row.channel_id, row.opening, True))
        return queued

    async def remove_starter(self, request: Request, queued: QueuedStarter) -> None:
        await self._delete(request.guild_id, queued)
        attribution = format_attribution(queued.requester_id, queued.author_id)
        await self.alerts.log_removal(request, "a queued starter", attribution)

    async def remove_user_starters(self, request: Request, user_id: int) -> None:
        """Remove every starter that `user_id` requested or wrote."""
        starters = await self.list_starters(request.guild_id)
        if matches := [queued for queued in starters if user_id in (queued.requester_id, queued.author_id)]:
            for queued in matches:
                await self._delete(request.guild_id, queued)
            subject = format_count(len(matches), "queued starter")
            await self.alerts.log_removal(
                request, subject, f"They came from {mention_user(user_id)}, who is now banned."
            )

    async def _delete(self, guild_id: int, queued: QueuedStarter) -> None:
        if queued.is_suggestion:
            await self.store.suggestions.remove(guild_id, queued.id)
        else:
            await self.acts.cancel(queued.id)
            await self.store.acts.remove(queued.id)
