"""Shows and their schedules."""

import time
from dataclasses import asdict
from datetime import datetime
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, delete, insert, select, update

from bot.store.records import Schedule, Show, ShowState
from bot.store.repositories.base import Repository, read_transaction, write_transaction
from bot.store.schema import acts, schedules, shows


class ShowRepository(Repository):
    @write_transaction
    def set_schedule(self, connection: Connection, schedule: Schedule) -> None:
        connection.execute(delete(schedules).filter_by(guild_id=schedule.guild_id))
        connection.execute(insert(schedules), asdict(schedule))
        # Release the dates of skipped shows, so that one can be rescheduled for later the same day.
        skipped_shows = update(shows).filter_by(guild_id=schedule.guild_id, state="skipped")
        connection.execute(skipped_shows.values(local_date=None))

    @write_transaction
    def delete_schedule(self, connection: Connection, guild_id: int) -> bool:
        """Delete the guild's schedule. Return False if it had none."""
        return connection.execute(delete(schedules).filter_by(guild_id=guild_id)).rowcount > 0

    @read_transaction
    def list_schedules(self, connection: Connection) -> list[Schedule]:
        return [Schedule(**row._asdict()) for row in connection.execute(select(schedules))]

    @write_transaction
    def claim(self, connection: Connection, show: Show) -> bool:
        """Insert `show`. Return False if its guild already has a show on `show.local_date`."""
        statement = self.database.insert(shows).values(asdict(show)).on_conflict_do_nothing()
        return connection.execute(statement).rowcount > 0

    @write_transaction
    def begin_step(self, connection: Connection, show_id: str, step: int) -> None:
        """Advance the stored step to `step`. It never decreases."""
        statement = update(shows).where(shows.c.id == show_id, shows.c.step < step)
        connection.execute(statement.values(step=step, updated_at=time.time()))

    @write_transaction
    def end(self, connection: Connection, show_id: str, state: ShowState, note: str | None = None) -> None:
        """Move a running show to `state`. A show that has already ended is unchanged."""
        statement = update(shows).filter_by(id=show_id, state="running")
        connection.execute(statement.values(state=state, note=note, updated_at=time.time()))

    @write_transaction
    def set_results_message(self, connection: Connection, show_id: str, message_id: int) -> None:
        connection.execute(update(shows).filter_by(id=show_id).values(results_message_id=message_id))

    @read_transaction
    def get_results_location(self, connection: Connection, show_id: str) -> tuple[int, int] | None:
        """Return the (channel ID, message ID) of the show's results card, if it has one."""
        row = connection.execute(select(shows).filter_by(id=show_id)).first()
        return (row.channel_id, row.results_message_id) if row and row.results_message_id else None

    @read_transaction
    def list_running(self, connection: Connection) -> list[Show]:
        return [Show(**row._asdict()) for row in connection.execute(select(shows).filter_by(state="running"))]

    @read_transaction
    def get_latest(self, connection: Connection, guild_id: int) -> Show | None:
        query = select(shows).filter_by(guild_id=guild_id).order_by(shows.c.created_at.desc()).limit(1)
        row = connection.execute(query).first()
        return Show(**row._asdict()) if row else None

    @read_transaction
    def get_claimed_dates(self, connection: Connection, guild_id: int) -> set[str]:
        query = select(shows.c.local_date).filter_by(guild_id=guild_id).where(shows.c.local_date.is_not(None))
        return set(connection.scalars(query))

    @read_transaction
    def list_labels(self, connection: Connection, guild_id: int) -> list[tuple[str, str]]:
        return select_show_labels(connection, guild_id)


def select_show_labels(connection: Connection, guild_id: int | None) -> list[tuple[str, str]]:
    """Return the (ID, formatted local start time) of each show that has an act, latest first."""
    query = (
        select(shows.c.id, shows.c.created_at, schedules.c.zone)
        .outerjoin(schedules, schedules.c.guild_id == shows.c.guild_id)
        .where(select(acts.c.id).where(acts.c.show_id == shows.c.id).exists())
        .order_by(shows.c.created_at.desc())
    )
    if guild_id is not None:
        query = query.where(shows.c.guild_id == guild_id)
    rows = connection.execute(query)
    return [(row.id, f"{to_local_time(row.created_at, row.zone):%Y-%m-%d %H:%M}") for row in rows]


def to_local_time(timestamp: float, zone: str | None) -> datetime:
    return datetime.fromtimestamp(timestamp, ZoneInfo(zone or "UTC"))
