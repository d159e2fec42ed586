"""Keeps stored votes equal to the channel's reactions, through batched writes and recounts."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from bot.retry import Operation, retry_write
from bot.show.ballots.state import Ballot, ReactionChange
from bot.show.ballots.voting import VOTE_EMOJI, parse_vote
from bot.show.protocols import ChatPlatform
from bot.store.records import Reaction
from bot.store.store import Store

MIN_PAUSE_SECONDS = 0.1
MAX_PAUSE_SECONDS = 3
PAUSE_TO_WRITE_RATIO = 9
RECOUNT_ALERT = "A ballot could not be recounted; the votes already received are kept"


def get_pause_seconds(write_seconds: float) -> float:
    """Return the pause after a batch that took `write_seconds`. Under load, batches get fewer and larger."""
    return min(max(MIN_PAUSE_SECONDS, write_seconds * PAUSE_TO_WRITE_RATIO), MAX_PAUSE_SECONDS)


@dataclass
class VoteCounter:
    store: Store
    platform: ChatPlatform

    def __post_init__(self) -> None:
        self._dirty: set[Ballot] = set()
        self._flush_requested = asyncio.Event()
        self._flush_lock = asyncio.Lock()

    def handle_reaction(self, ballot: Ballot, change: ReactionChange) -> None:
        if ballot.handle_reaction(change):
            self._dirty.add(ballot)
            self._flush_requested.set()

    async def flush_forever(self) -> None:
        while True:
            await self._flush_requested.wait()
            self._flush_requested.clear()
            start_time = time.monotonic()
            await retry_write(self.flush)
            await asyncio.sleep(get_pause_seconds(time.monotonic() - start_time))

    async def flush(self) -> None:
        """Write the pending changes of every ballot that is not being listed."""
        async with self._flush_lock:
            # One transaction per ballot, so that storing a line never waits for the whole batch.
            for ballot in list(self._dirty):
                if not ballot.is_listing:
                    await self._flush_ballot(ballot)

    async def recount(self, ballot: Ballot) -> None:
        """Replace an open ballot's stored reactions with the channel's list."""
        async with self._list_reactions(ballot) as (_, listed):
            if ballot.is_open:  # After the deadline, the list may include late reactions.
                await self._replace_reactions(ballot, listed)

    async def recount_at_close(self, ballot: Ballot, drain_events: Operation[None]) -> None:
        """Replace the stored reactions if they differ from the channel's list, rewound to the seal."""
        async with self._list_reactions(ballot) as (stored, listed):
            if ballot.rewind_to_seal(listed, stored) != stored:
                await drain_events()  # The list may include a late reaction whose event is still in transit.
                if not ballot.cleared_after_seal:
                    await self._replace_reactions(ballot, ballot.rewind_to_seal(listed, stored))

    async def _flush_ballot(self, ballot: Ballot) -> None:
        self._dirty.remove(ballot)
        try:
            with ballot.take_pending() as changes:
                await self.store.votes.apply_reactions(
                    ballot.act.id, changes, parse_vote, ballot.pending_since
                )
        except BaseException:
            self._dirty.add(ballot)
            raise

    @asynccontextmanager
    async def _list_reactions(self, ballot: Ballot) -> AsyncIterator[tuple[set[Reaction], set[Reaction]]]:
        """Yield the (stored, listed) reactions."""
        channel = self.platform.get_channel(ballot.act.guild_id, ballot.act.channel_id)
        try:
            async with ballot.begin_listing(lambda: retry_write(self.flush)):
                stored = await retry_write(lambda: self.store.votes.get_reactions(ballot.act.id))
                emoji = {*VOTE_EMOJI[ballot.act.kind], *(reaction.emoji for reaction in stored)}
                yield stored, await channel.list_reactions(ballot.message_id, emoji, ballot.accepts_emoji)
        finally:
            self._flush_requested.set()

    async def _replace_reactions(self, ballot: Ballot, reactions: set[Reaction]) -> None:
        await retry_write(lambda: self.store.votes.replace_reactions(ballot.act.id, reactions, parse_vote))
