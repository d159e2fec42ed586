"""Publishes a ballot's status and result in its channel, exactly once."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field, replace

from bot.show.alerts import AlertService
from bot.show.ballots.state import Ballot
from bot.show.messages import acts as messages
from bot.show.messages.acts import ActResult
from bot.show.posting import ActPoster, is_within_nonce_window
from bot.show.protocols import Card, ChatPlatform, ThreadArchivedError
from bot.store.records import Act
from bot.store.store import Store
from engine.scenes.lines import Role

RESULT_ALERT = "A result could not be shown; its votes are kept"


async def load_results(store: Store, acts: list[Act]) -> list[ActResult]:
    """Return the suggestion or first line, and the vote counts of each act in `acts` that is still stored."""
    return [
        ActResult(act, act.suggestion or lines[0].text, await store.votes.count_votes(act.id))
        for act in acts
        if (lines := await store.acts.get_lines(act.id))
    ]


@dataclass
class ResultPublisher:
    store: Store
    platform: ChatPlatform
    alerts: AlertService
    _duel_lock: asyncio.Lock = field(default_factory=asyncio.Lock, init=False)

    async def show_status(self, ballot: Ballot, status: str, part: str) -> float:
        """Replace the ballot's instructions with `status`, and return the edit's timestamp."""
        poster = ActPoster(replace(ballot.act, ballot_id=ballot.message_id), self.store, self.platform)
        line = await poster.get_ballot_line()
        card = messages.format_closing_ballot(ballot.act, status, line.text)
        return await self._edit_ballot(poster, line.actor, card, part)

    async def announce(self, act_id: str) -> None:
        """Post the answer of a blind round or duel, then edit the result into the ballot."""
        if act := await self.store.acts.get(act_id):
            await self.alerts.retry_and_report(act, RESULT_ALERT, lambda: self._post_answer(act))
            await self.alerts.retry_and_report(act, RESULT_ALERT, lambda: self._show_result(act))
            await self.store.ballots.mark_announced(act_id)

    async def _post_answer(self, act: Act) -> None:
        if act.kind == "blind":
            card = messages.format_blind_answer(act, await self.store.votes.count_votes(act.id))
            await self._reply_to_ballot(act, "reveal", card)
        elif act.duel_id:
            async with self._duel_lock:
                results = await load_results(self.store, await self.store.acts.list_by_duel(act))
                if [result.act.state for result in results] == ["closed", "closed"]:
                    await self._reply_to_ballot(
                        results[0].act, "reveal", messages.format_duel_result(results)
                    )

    async def _show_result(self, act: Act) -> None:
        poster = ActPoster(act, self.store, self.platform)
        line = await poster.get_ballot_line()
        card = messages.format_closed_ballot(act, await self.store.votes.count_votes(act.id), line.text)
        await self._edit_ballot(poster, line.actor, card, "wake")

    async def _edit_ballot(self, poster: ActPoster, role: Role, card: Card, part: str) -> float:
        """Edit the ballot. In an archived thread, first post the message `part` to reopen the thread."""
        message_id = poster.act.ballot_id or 0
        with suppress(ThreadArchivedError):
            return await poster.channel.edit(role, message_id, card)
        await self._reply_to_ballot(poster.act, part, messages.VOTES_ARE_IN)
        return await poster.channel.edit(role, message_id, card)

    async def _reply_to_ballot(self, act: Act, part: str, card: Card) -> None:
        poster = ActPoster(act, self.store, self.platform)
        is_retry = poster.get_nonce(part) in await self.store.acts.get_posts(act.id)
        stored = await self.store.acts.get(act.id)
        if stored and (not is_retry or is_within_nonce_window(stored.updated_at)):
            await poster.post(part, card, reply_to=act.ballot_id)
