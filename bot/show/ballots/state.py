"""The ballot state machine. It does no I/O, and only its own methods assign its fields."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from enum import Enum, auto
from typing import NamedTuple

from bot.show.ballots.voting import is_vote_emoji
from bot.store.records import Act, Reaction

EDIT_TOLERANCE_SECONDS = 0.001  # An edit's timestamp may be rounded differently in its response and event.


class BallotState(Enum):
    POSTING = auto()  # The ballot's message ID is not known yet.
    OPEN = auto()
    CLOSING = auto()  # The deadline passed. Reactions count until the closing edit's event arrives.
    SEALED = auto()  # That event arrived, so later reactions do not count.
    CLOSED = auto()  # The final votes are stored.
    CANCELLED = auto()  # Posting failed, the act was removed, or the process is stopping.


_TRANSITIONS = {
    BallotState.POSTING: {BallotState.OPEN},
    BallotState.OPEN: {BallotState.CLOSING},
    BallotState.CLOSING: {BallotState.SEALED, BallotState.CLOSED},
    BallotState.SEALED: {BallotState.CLOSED},
}


class ReactionChange(NamedTuple):
    reaction: Reaction
    added: bool


class Ballot:
    def __init__(self, act: Act) -> None:
        """Start in the state that the stored `act` implies."""
        self.act = act
        self.state = BallotState.OPEN if act.ballot_id else BallotState.POSTING
        if act.state == "closed":
            self.state = BallotState.CLOSED
        self.message_id = act.ballot_id or 0
        self.closes_at = act.closes_at or 0.0
        self.is_listing = False
        self.cleared_after_seal = False
        self.pending_since = 0.0  # When the earliest unwritten change was received.
        self._pending: dict[Reaction, bool] = {}
        self._withdrawn: set[Reaction] = set()  # Those whose last event before the seal was a removal.
        self._first_change_after_seal: dict[Reaction, bool] = {}
        self._last_edit_time = 0.0
        self._gap_count, self._recounted_gap_count = 1, 0
        self._listing_lock = asyncio.Lock()
        self._changed = asyncio.Event()

    @property
    def is_open(self) -> bool:
        return self.state is BallotState.OPEN and time.time() < self.closes_at

    @property
    def is_synchronized(self) -> bool:
        """Whether every reaction so far is stored or pending: a recount followed the last gap in events."""
        return self.is_open and not self.is_listing and self._recounted_gap_count == self._gap_count

    def open(self, message_id: int) -> None:
        self._transition(BallotState.OPEN)
        self.message_id = message_id

    def reschedule(self, closes_at: float) -> None:
        if self.state not in (BallotState.POSTING, BallotState.OPEN):
            raise RuntimeError(f"Cannot reschedule ballot {self.act.id} in state {self.state.name}.")
        self.closes_at = closes_at
        self._changed.set()

    def begin_closing(self) -> None:
        self._transition(BallotState.CLOSING)

    def finish_closing(self) -> None:
        self._transition(BallotState.CLOSED)

    def cancel(self) -> None:
        """Move to CANCELLED from any state but CLOSED."""
        if self.state is not BallotState.CLOSED:
            self.state = BallotState.CANCELLED
            self._changed.set()

    def accepts_emoji(self, emoji: str) -> bool:
        return is_vote_emoji(self.act.kind, emoji)

    def handle_reaction(self, change: ReactionChange) -> bool:
        """Record `change`, and return whether it must be written to the store."""
        if not self.accepts_emoji(change.reaction.emoji):
            return False
        if self.state in (BallotState.OPEN, BallotState.CLOSING):
            if not self._pending:
                self.pending_since = time.time()
            self._pending[change.reaction] = change.added
            (self._withdrawn.discard if change.added else self._withdrawn.add)(change.reaction)
            return True
        if change.added or change.reaction not in self._withdrawn:  # Otherwise it is a repeated event.
            self._first_change_after_seal.setdefault(*change)
        return False

    def handle_clear(self) -> None:
        """Record a bulk removal of reactions. Its event lists no users, so it cannot be rewound."""
        self.cleared_after_seal = self.state is BallotState.SEALED

    def handle_event_gap(self) -> None:
        self._gap_count += 1

    def handle_edit(self, edited_at: float) -> None:
        if self.state is BallotState.CLOSING:
            self._transition(BallotState.SEALED)
        if self.state is BallotState.SEALED:
            self._last_edit_time = max(self._last_edit_time, edited_at)
            self._changed.set()

    def rewind_to_seal(self, listed: set[Reaction], stored: set[Reaction]) -> set[Reaction]:
        """Return `listed` as it was at the seal, whichever of the later changes it already reflects.

        An addition of a reaction in `stored` is a repeated or reordered event, so that reaction is kept.
        """
        changes = self._first_change_after_seal
        return (listed - changes.keys()) | {
            reaction for reaction, added in changes.items() if not added or reaction in stored
        }

    @contextmanager
    def take_pending(self) -> Iterator[dict[Reaction, bool]]:
        """Yield the unwritten changes. If the block raises, they are restored under any newer ones."""
        batch, since, self._pending = self._pending, self.pending_since, {}
        try:
            yield batch
        except BaseException:
            self._pending, self.pending_since = batch | self._pending, since
            raise

    @asynccontextmanager
    async def begin_listing(self, flush: Callable[[], Awaitable[None]]) -> AsyncIterator[None]:
        """Run one recount at a time, after `flush`. `is_listing` defers later changes until it ends."""
        async with self._listing_lock:
            await flush()
            self.is_listing, gap_count = True, self._gap_count
            try:
                yield
                self._recounted_gap_count = gap_count
            finally:
                self.is_listing = False
                self._changed.set()

    async def wait_until_posted(self) -> None:
        await self._wait_until(lambda: self.state is not BallotState.POSTING)

    async def wait_until_synchronized(self, timeout_seconds: float) -> None:
        active_states = (BallotState.POSTING, BallotState.OPEN)
        await self._wait_until(
            lambda: self.is_synchronized or self.state not in active_states, timeout_seconds
        )

    async def wait_until_due(self) -> None:
        while self.is_open:
            await self._wait_until(lambda: not self.is_open, self.closes_at - time.time())

    async def wait_for_edit(self, edited_at: float, timeout_seconds: float) -> bool:
        """Return whether the event for the edit made at `edited_at` arrives within `timeout_seconds`."""
        earliest = edited_at - EDIT_TOLERANCE_SECONDS
        return await self._wait_until(lambda: self._last_edit_time >= earliest, timeout_seconds)

    async def _wait_until(self, condition: Callable[[], bool], timeout_seconds: float | None = None) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout_seconds):
                while not condition():
                    self._changed.clear()
                    await self._changed.wait()
        return condition()

    def _transition(self, state: BallotState) -> None:
        if state not in _TRANSITIONS.get(self.state, ()):
            raise RuntimeError(f"Ballot {self.act.id} cannot go from {self.state.name} to {state.name}.")
        self.state = state
        self._changed.set()
