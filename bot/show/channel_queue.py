"""Ordering of acts and shows: one at a time per channel, in a bounded number of channels."""

import asyncio
from dataclasses import dataclass, field

from config.errors import YesandError
from config.limits import MAX_QUEUED_SUGGESTIONS


@dataclass(eq=False)
class QueueEntry:
    """`async with` waits until the entry is active, and releases it on exit."""

    queue: ChannelQueue
    channel_id: int
    activated: asyncio.Event = field(default_factory=asyncio.Event)

    async def __aenter__(self) -> None:
        try:
            await self.activated.wait()
        except asyncio.CancelledError:
            self.queue.release(self)
            raise

    async def __aexit__(self, *_: object) -> None:
        self.queue.release(self)


class ChannelQueue:
    def __init__(self, max_active: int) -> None:
        self._max_active = max_active
        self._active: dict[int, QueueEntry] = {}
        self._waiting: list[QueueEntry] = []

    def check_capacity(self, channel_id: int) -> None:
        if sum(entry.channel_id == channel_id for entry in self._waiting) >= MAX_QUEUED_SUGGESTIONS:
            raise YesandError(
                f"The wings are packed: a channel's queue holds at most {MAX_QUEUED_SUGGESTIONS} scenes. "
                "Try again soon."
            )

    def enqueue(self, channel_id: int, *, at_front: bool = False) -> QueueEntry:
        entry = QueueEntry(self, channel_id)
        self._waiting.insert(0 if at_front else len(self._waiting), entry)
        self._activate_entries()
        return entry

    def get_position(self, entry: QueueEntry) -> int:
        """Return 0 if `entry` is active, 1 if it is next, and so on."""
        if entry.activated.is_set():
            return 0
        ahead = self._waiting[: self._waiting.index(entry)]
        if entry.channel_id in self._active:
            return 1 + sum(other.channel_id == entry.channel_id for other in ahead)
        return 1 + sum(other.channel_id not in self._active for other in ahead)

    def release(self, entry: QueueEntry) -> None:
        """Remove `entry`, active or waiting. Releasing it again has no effect."""
        if self._active.get(entry.channel_id) is entry:
            del self._active[entry.channel_id]
        elif entry in self._waiting:
            self._waiting.remove(entry)
        self._activate_entries()

    def _activate_entries(self) -> None:
        for entry in list(self._waiting):
            if len(self._active) < self._max_active and entry.channel_id not in self._active:
                self._waiting.remove(entry)
                self._active[entry.channel_id] = entry
                entry.activated.set()
