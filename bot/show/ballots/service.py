"""The registry of active ballots. It runs one task per ballot and routes chat events to it."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from bot.retry import retry_write
from bot.show.alerts import AlertService
from bot.show.ballots.closing import BallotCloser
from bot.show.ballots.counting import RECOUNT_ALERT, VoteCounter
from bot.show.ballots.posting import BallotPoster
from bot.show.ballots.results import ResultPublisher
from bot.show.ballots.state import Ballot, BallotState, ReactionChange
from bot.show.ballots.voting import VOTE_EMOJI
from bot.show.protocols import ChatPlatform
from bot.store.errors import StoreError
from bot.store.records import Act
from bot.store.store import Store
from bot.tasks import TaskRegistry
from config.settings import Settings

RECOUNT_TIMEOUT_SECONDS = 5


class BallotService:
    def __init__(
        self, settings: Settings, store: Store, platform: ChatPlatform, alerts: AlertService
    ) -> None:
        self._store = store
        self._platform = platform
        self._alerts = alerts
        self._counter = VoteCounter(store, platform)
        self._results = ResultPublisher(store, platform, alerts)
        self._poster = BallotPoster(settings, store, platform, alerts)
        self._closer = BallotCloser(store, platform, alerts, self._counter, self._results)
        self._ballots: dict[str, Ballot] = {}  # By act ID.
        self._message_index: dict[int, Ballot] = {}  # The posted ones, by message ID.
        self._tasks = TaskRegistry()
        self._tasks.start(self._counter.flush_forever())

    async def open(self, act: Act) -> None:
        """Start a ballot for `act` and wait until it is posted. It outlives a cancelled caller."""
        closes_at = await self._poster.set_deadline(act)
        ballot = self.resume(replace(act, state="playing", closes_at=closes_at, updated_at=time.time()))
        await ballot.wait_until_posted()

    def resume(self, act: Act) -> Ballot:
        """Run the ballot of an act that has a closing time, from its stored state."""

        def unregister(_: object) -> None:
            ballot.cancel()
            del self._ballots[act.id]
            self._message_index.pop(ballot.message_id, None)

        self._ballots[act.id] = ballot = Ballot(act)
        self._tasks.start(self._run(ballot), act.id).add_done_callback(unregister)
        return ballot

    def handle_reaction(self, message_id: int, change: ReactionChange) -> None:
        if ballot := self._message_index.get(message_id):
            self._counter.handle_reaction(ballot, change)

    def handle_clear(self, message_id: int, emoji: str | None = None) -> None:
        """Handle the removal of every `emoji` reaction or, if `emoji` is None, of all reactions."""
        if (ballot := self._message_index.get(message_id)) and (emoji is None or ballot.accepts_emoji(emoji)):
            ballot.handle_clear()
            self._tasks.start(self._seed_reactions(ballot, then_recount=False))
            self._tasks.start(self._recount(ballot))

    def handle_edit(self, message_id: int, edited_at: float) -> None:
        if ballot := self._message_index.get(message_id):
            ballot.handle_edit(edited_at)

    def handle_new_session(self, includes_guild: Callable[[int], bool]) -> None:
        """Recount the affected guilds' ballots, since a new session does not replay missed events."""
        for ballot in self._ballots.values():
            if includes_guild(ballot.act.guild_id):
                ballot.handle_event_gap()
                self._tasks.start(self._recount(ballot))

    async def synchronize(self) -> list[str]:
        """Store the reactions received so far, and return the IDs of the acts that can have no others."""
        ballots = list(self._ballots.values())
        await asyncio.gather(*(ballot.wait_until_synchronized(RECOUNT_TIMEOUT_SECONDS) for ballot in ballots))
        await self._counter.flush()
        return [
            ballot.act.id
            for ballot in ballots
            if ballot.is_synchronized and self._platform.is_connected("A", ballot.act.guild_id)
        ]

    async def close_early(self, act_id: str) -> None:
        if ballot := self._ballots.get(act_id):
            await ballot.wait_until_posted()
            if ballot.is_open:
                ballot.reschedule(time.time())
                await self._store.ballots.set_close_time(act_id, ballot.closes_at)

    async def wait_until_announced(self, act_id: str) -> None:
        await self._tasks.wait(act_id)

    async def cancel(self, act_id: str) -> None:
        await self._tasks.cancel(act_id)

    async def stop(self) -> None:
        """Cancel every task. Open ballots stay open in the store, and the next process recounts them."""
        await self._tasks.cancel_all()
        with suppress(StoreError):
            await self._counter.flush()

    async def _run(self, ballot: Ballot) -> None:
        is_new = ballot.state is BallotState.POSTING
        if is_new:
            await self._poster.post(ballot)
        if ballot.state is BallotState.OPEN:
            self._message_index[ballot.message_id] = ballot
            self._tasks.start(self._seed_reactions(ballot, then_recount=is_new))
            if not is_new:
                self._tasks.start(self._recount(ballot))
            await ballot.wait_until_due()
            await self._closer.close(ballot)
        if ballot.state is BallotState.CLOSED:
            await retry_write(lambda: self._results.announce(ballot.act.id))

    async def _seed_reactions(self, ballot: Ballot, *, then_recount: bool) -> None:
        """Add the vote emoji. `then_recount` finds reactions that arrived before the message ID did."""
        channel = self._platform.get_channel(ballot.act.guild_id, ballot.act.channel_id)

        async def add_reactions() -> None:
            for emoji in VOTE_EMOJI[ballot.act.kind]:
                await channel.add_reaction(ballot.message_id, emoji)

        if ballot.is_open:
            await self._alerts.retry_and_report(
                ballot.act, "A ballot is missing its reactions", add_reactions
            )
        if then_recount:
            await self._recount(ballot)

    async def _recount(self, ballot: Ballot) -> None:
        if ballot.is_open:  # BallotCloser does its own recount.
            await self._alerts.retry_and_report(
                ballot.act, RECOUNT_ALERT, lambda: self._counter.recount(ballot)
            )
