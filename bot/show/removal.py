"""Removes posted content from the channel, the store and the show's results card, and logs the removal."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from bot.show.access import Request
from bot.show.act_runner import ActRunner
from bot.show.alerts import AlertService
from bot.show.ballots.service import BallotService
from bot.show.duets import DuetService
from bot.show.messages.acts import format_attribution
from bot.show.protocols import ChannelError, ChatPlatform
from bot.show.show_runner import ShowRunner
from bot.store.records import Act
from bot.store.store import Store
from config.errors import YesandError
from engine.scenes.lines import Role


class Removal(NamedTuple):
    subject: str  # Such as "a duet".
    attribution: str
    failure_count: int  # The messages that could not be deleted or edited.


@dataclass
class RemovalService:
    store: Store
    platform: ChatPlatform
    alerts: AlertService
    acts: ActRunner
    ballots: BallotService
    shows: ShowRunner
    duets: DuetService

    async def remove_by_message(self, request: Request, message_id: int, sender: Role | None) -> Removal:
        """Remove the act or duet that `message_id` belongs to, or else that message if a bot sent it."""
        if act := await self.store.acts.find_by_message(request.guild_id, message_id):
            subject = "a pun" if act.kind == "pun" else "a scene"
            attribution = format_attribution(act.requester_id, act.starter_id)
            removal = Removal(
                f"{subject} with its ballot and votes", attribution, await self._remove_act(request, act)
            )
        elif duet := await self.store.duets.get(request.channel_id):
            removal = Removal(
                "a duet", format_attribution(duet.requester_id), await self._remove_duet(request)
            )
        elif sender:
            removal = Removal(
                "a bot message", "", await self._delete_messages(request, [(sender, message_id)])
            )
        else:
            raise YesandError(
                "That message is not part of a scene, a pun or a duet. Pick one that we posted."
            )
        await self.alerts.log_removal(request, removal.subject, removal.attribution)
        return removal

    async def _remove_act(self, request: Request, selected: Act) -> int:
        failure_count = 0
        for act in await self.store.acts.list_by_duel(selected) if selected.duel_id else [selected]:
            await self.acts.cancel(act.id)
            await self.ballots.cancel(act.id)
            failure_count += await self._delete_messages(request, await self.store.acts.remove(act.id))
        if selected.show_id:
            try:
                await self.shows.refresh_results(selected.guild_id, selected.show_id)
            except ChannelError:
                failure_count += 1
        return failure_count

    async def _remove_duet(self, request: Request) -> int:
        """Delete bot B's messages in the thread, except those of acts that were played there."""
        await self.duets.cancel(request.channel_id)
        thread = self.platform.get_channel(request.guild_id, request.channel_id)
        messages: list[tuple[Role, int]] = [
            ("B", message_id)
            for message_id in await thread.find_messages("B")
            if await self.store.acts.find_by_message(request.guild_id, message_id) is None
        ]
        return await self._delete_messages(request, messages)

    async def _delete_messages(self, request: Request, messages: Iterable[tuple[Role, int]]) -> int:
        """Delete each (sender, message ID), and return the number of failures."""
        channel, failure_count = self.platform.get_channel(request.guild_id, request.channel_id), 0
        for role, message_id in messages:
            try:
                await channel.delete(role, message_id)
            except ChannelError:
                failure_count += 1
        return failure_count
