"""The routines that each guild has seen recently, in stored scenes and in this process's duets."""

import asyncio
import time
from collections import defaultdict, deque

from bot.store.store import Store

RECENT_SCENE_COUNT = 100


class RoutineHistory:
    def __init__(self, store: Store) -> None:
        self._store = store
        # Held from reading the history until the new scene is stored, so concurrent scenes see each other.
        self.guild_locks: dict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._duet_sources: dict[int, deque[tuple[float, str]]] = defaultdict(
            lambda: deque(maxlen=RECENT_SCENE_COUNT)
        )

    async def get_recent_sources(self, guild_id: int) -> list[str]:
        """Return the distinct sources of the guild's recent scenes and duets, newest first."""
        # One extra, because the scene that is about to be generated is already among the newest.
        played = await self._store.acts.get_recent_routines(guild_id, RECENT_SCENE_COUNT + 1)
        played += self._duet_sources.get(guild_id, ())
        return list(dict.fromkeys(source for _, source in sorted(played, reverse=True)))

    def add_duet_source(self, guild_id: int, source: str) -> None:
        entries = self._duet_sources[guild_id]
        if entries and entries[-1][1] == source:
            entries.pop()
        entries.append((time.time(), source))
