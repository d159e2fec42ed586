"""Shard leases, which keep two processes from serving one guild during an overlapping deploy."""

import time
from collections.abc import Collection

from sqlalchemy import Connection, delete, insert, or_, select, update

from bot.store.repositories.base import Repository, exclusive_transaction, write_transaction
from bot.store.schema import leases


class LeaseRepository(Repository):
    @exclusive_transaction
    def acquire(
        self,
        connection: Connection,
        holder: str,
        shard_ids: Collection[int],
        shard_count: int,
        seconds: float,
    ) -> bool:
        """Lease all of `shard_ids` for `seconds`. Return False, leasing none, if any is unavailable."""
        now = time.time()
        # With a different shard count, any shard may contain some of the same guilds.
        overlaps = or_(leases.c.shard_id.in_(shard_ids), leases.c.shard_count != shard_count)
        if connection.execute(select(leases).where(overlaps, leases.c.expires_at > now)).first():
            return False
        connection.execute(delete(leases).where(overlaps))
        lease = {"holder": holder, "shard_count": shard_count, "expires_at": now + seconds}
        connection.execute(insert(leases), [{"shard_id": shard_id, **lease} for shard_id in shard_ids])
        return True

    @exclusive_transaction
    def renew(self, connection: Connection, holder: str, seconds: float) -> int:
        """Extend the leases of `holder` to `seconds` from now. Return how many it still holds."""
        statement = update(leases).filter_by(holder=holder).values(expires_at=time.time() + seconds)
        return connection.execute(statement).rowcount

    @write_transaction
    def release(self, connection: Connection, holder: str) -> None:
        connection.execute(delete(leases).filter_by(holder=holder))
