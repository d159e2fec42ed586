"""Per-guild settings and rules. The `servers` table has one row per guild."""

import secrets
from typing import get_args

from sqlalchemy import Connection, delete, select, union, update

from bot.store.database import Database
from bot.store.records import GuildConfig, RuleKind
from bot.store.repositories.base import (
    Repository,
    erasing_transaction,
    read_transaction,
    write_transaction,
)
from bot.store.schema import acts, metadata, rules, servers, votes


def ensure_guild(database: Database, connection: Connection, guild_id: int) -> None:
    """Insert the guild's row, with a new pseudonym key, unless it exists."""
    row = {"guild_id": guild_id, "salt": secrets.token_hex(16)}
    connection.execute(database.insert(servers).on_conflict_do_nothing(), row)


class GuildRepository(Repository):
    @read_transaction
    def get_config(self, connection: Connection, guild_id: int) -> GuildConfig:
        guild = connection.execute(select(servers).filter_by(guild_id=guild_id)).first()
        rows = connection.execute(select(rules).filter_by(guild_id=guild_id)).all()
        return GuildConfig(
            guild.alert_channel_id if guild else None,
            guild.cooldown_seconds if guild else None,
            {kind: frozenset(row.value for row in rows if row.kind == kind) for kind in get_args(RuleKind)},
        )

    @write_transaction
    def update_config(self, connection: Connection, /, guild_id: int, **values: float | None) -> None:
        """Set the `servers` columns named in `values`."""
        ensure_guild(self.database, connection, guild_id)
        connection.execute(update(servers).filter_by(guild_id=guild_id).values(values))

    @write_transaction
    def set_rule(
        self, connection: Connection, guild_id: int, kind: RuleKind, value: str, enabled: bool
    ) -> bool:
        """Insert the rule if `enabled`, else delete it. Return whether a row changed."""
        rule = {"guild_id": guild_id, "kind": kind, "value": value}
        insertion = self.database.insert(rules).values(rule).on_conflict_do_nothing()
        return connection.execute(insertion if enabled else delete(rules).filter_by(**rule)).rowcount > 0

    @read_transaction
    def get_removal_times(self, connection: Connection) -> dict[int, float | None]:
        """Return `removed_at` for every guild that has stored data."""
        # The largest tables are skipped, since a guild with acts has a row in `servers`.
        tables = [
            table for table in metadata.sorted_tables if "guild_id" in table.c and table not in (acts, votes)
        ]
        guild_ids = connection.scalars(union(*(select(table.c.guild_id) for table in tables))).all()
        rows = connection.execute(select(servers.c.guild_id, servers.c.removed_at))
        return dict.fromkeys(guild_ids) | {row.guild_id: row.removed_at for row in rows}

    async def forget(self, guild_id: int) -> int:
        """Erase the guild's rows from every table. Return the number of acts deleted."""
        act_count = await self._delete_rows(guild_id)
        await self.database.vacuum()
        return act_count

    @erasing_transaction
    def _delete_rows(self, connection: Connection, guild_id: int) -> int:
        row_counts = {
            table: connection.execute(delete(table).filter_by(guild_id=guild_id)).rowcount
            for table in reversed(metadata.sorted_tables)
            if "guild_id" in table.c
        }
        return row_counts[acts]
