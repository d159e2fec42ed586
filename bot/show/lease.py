"""A database lease that gives one process exclusive use of its shards."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass, field

from bot.retry import retry_write
from bot.store.errors import StoreError
from bot.store.records import generate_id
from bot.store.store import Store
from config.errors import YesandError
from config.settings import Settings

log = logging.getLogger(__name__)
STANDBY_POLL_SECONDS = 0.5


@dataclass
class ShardLease:
    settings: Settings
    store: Store
    _holder_id: str = field(default_factory=generate_id, init=False)

    async def acquire(self) -> None:
        """Block until no other process holds any of the shards."""
        if not await self._try_acquire():
            log.info("Another process holds these shards. Standing by until it exits or its lease expires.")
            while not await retry_write(self._try_acquire):
                await asyncio.sleep(STANDBY_POLL_SECONDS)

    async def renew_forever(self) -> None:
        """Renew the lease periodically. Raise if it expired and another process acquired it."""
        while True:
            await asyncio.sleep(self.settings.lease_seconds / 4)
            try:
                held_count = await self.store.leases.renew(self._holder_id, self.settings.lease_seconds)
            except StoreError as error:
                log.error("%s", error)  # Safe to continue: every post needs a database write first.
                continue
            if held_count < len(self.settings.shards):
                raise YesandError(
                    "The lease expired and another process has taken over these shards. Exiting."
                )

    async def release(self) -> None:
        with suppress(StoreError):  # An unreleased lease expires after lease_seconds.
            await self.store.leases.release(self._holder_id)

    async def _try_acquire(self) -> bool:
        settings = self.settings
        return await self.store.leases.acquire(
            self._holder_id, settings.shards, settings.shard_count, settings.lease_seconds
        )
