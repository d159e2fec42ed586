"""Export queries. They share one snapshot and return batches, so memory use is bounded."""

from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import BigInteger, ColumnElement, Row, Text, and_, case, cast, func, or_, select
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.store.records import LATEST_SHOW, ExportFilter
from bot.store.repositories.shows import select_show_labels, to_local_time
from bot.store.schema import acts, lines, schedules, shows, votes
from config.errors import YesandError
from engine.scenes.lines import Line
from evaluation.aggregation import MODES, ItemTally

BATCH_SIZE = 500

# Each item is [Unix second, pseudonym, guess, boring], with "" for an unanswered question.
type VoteRows = Iterator[list[str]]

_DISABLED_PLANNER_SETTINGS = ("enable_seqscan", "jit")
_MODE = case((acts.c.duel_id.is_not(None), "duel"), else_=acts.c.kind)
# Blind rounds and duels are hidden until closed, because `author` reveals the answer.
_IS_VISIBLE = or_(acts.c.state == "closed", and_(acts.c.state == "voting", _MODE.in_(["open", "pun"])))


@dataclass(frozen=True, slots=True)
class ActExportRow:
    id: str
    mode: str
    author: str
    guild_id: int
    show_id: str | None
    created_at: float
    source: str | None
    food: str | None
    is_closed: bool
    recounted_late: bool
    suggestion: str | None
    tagline: str | None
    night: str  # The local ISO date on which the act, or its show, started.


class ExportReader:
    """Reads the acts that match `filters` through `connection`, a read transaction."""

    def __init__(self, connection: AsyncConnection, filters: ExportFilter) -> None:
        self._connection = connection
        self._filters = filters

    async def read_acts(self, modes: Collection[str] = MODES) -> AsyncIterator[list[ActExportRow]]:
        """Yield batches of the visible acts in `modes`, oldest first."""
        query = (
            select(
                *(acts.c.id, _MODE, *acts.c["author", "guild_id", "show_id", "created_at", "source", "food"]),
                *(acts.c.state == "closed", acts.c.recounted_late, acts.c.suggestion, acts.c.tagline),
                *(shows.c.local_date, func.coalesce(shows.c.created_at, acts.c.created_at), schedules.c.zone),
            )
            .select_from(acts.outerjoin(shows).outerjoin(schedules, schedules.c.guild_id == acts.c.guild_id))
            .where(_IS_VISIBLE, _MODE.in_(modes), *await self._build_conditions())
            .order_by(acts.c.created_at, acts.c.id)
        )
        if self._connection.dialect.name == "postgresql":
            # Before a restored table is analyzed, the planner would choose a full scan for every batch.
            settings = (func.set_config(name, "off", True) for name in _DISABLED_PLANNER_SETTINGS)
            await self._connection.execute(select(*settings))
        since, until = self._filters.since or "0000", self._filters.until or "9999-99"
        async with self._connection.stream(query) as result:
            async for rows in result.partitions(BATCH_SIZE):
                if batch := [act for act in map(_convert_row, rows) if since <= act.night <= until]:
                    yield batch

    async def read_votes(self, batch: Sequence[ActExportRow]) -> Iterator[tuple[ActExportRow, VoteRows]]:
        """Return each act in `batch` that has votes, with its votes, oldest first."""
        # Fetching one concatenated string per act is several times faster than one row per vote.
        second = cast(cast(func.round(votes.c.voted_at), BigInteger), Text)
        boring = case((votes.c.boring, "yes"), (~votes.c.boring, "no"), else_="")
        vote = second + " " + votes.c.voter + " " + func.coalesce(votes.c.guess, "") + " " + boring
        query = (
            select(votes.c.act_id, func.aggregate_strings(vote, ","))
            .where(votes.c.act_id.in_([act.id for act in batch]))
            .where(or_(votes.c.guess.is_not(None), votes.c.boring.is_not(None)))
            .group_by(votes.c.act_id)
        )
        packed_votes = {row[0]: row[1] for row in await self._connection.execute(query)}
        return (
            (act, (vote.split(" ") for vote in sorted(packed_votes[act.id].split(","))))
            for act in batch
            if act.id in packed_votes
        )

    async def count_votes(self, batch: Sequence[ActExportRow]) -> list[ItemTally]:
        """Return one tally per act in `batch`, in order, including acts without votes."""
        answers = (votes.c.guess == "human", votes.c.guess == "machine", votes.c.boring, ~votes.c.boring)
        query = (
            select(votes.c.act_id, *(func.count().filter(answer) for answer in (or_(*answers), *answers)))
            .where(votes.c.act_id.in_([act.id for act in batch]))
            .group_by(votes.c.act_id)
        )
        counts = {row[0]: row[1:] for row in await self._connection.execute(query)}
        tallies = []
        for act in batch:
            tally = ItemTally(
                act.id, act.mode, act.author, night=act.night, recounted_late=act.recounted_late
            )
            if act.id in counts:
                tally.votes, tally.human, tally.machine, tally.boring, tally.not_boring = counts[act.id]
            tallies.append(tally)
        return tallies

    async def read_tallies(self) -> list[ItemTally]:
        """Return the tally of every act that has votes."""
        return [
            tally
            async for batch in self.read_acts()
            for tally in await self.count_votes(batch)
            if tally.votes
        ]

    async def read_lines(self, act_ids: Collection[str]) -> dict[str, list[Line]]:
        query = select(*lines.c["act_id", "actor", "text", "source"]).where(lines.c.act_id.in_(act_ids))
        rows = await self._connection.execute(query.order_by(lines.c.act_id, lines.c.position))
        lines_by_act: dict[str, list[Line]] = defaultdict(list)
        for act_id, actor, text, source in rows.all():
            lines_by_act[act_id].append(Line(actor, text, source))
        return lines_by_act

    async def read_sources(self, act_ids: Collection[str]) -> dict[str, str]:
        rows = await self._connection.execute(select(acts.c.id, acts.c.source).where(acts.c.id.in_(act_ids)))
        return {act_id: source or "" for act_id, source in rows}

    async def _build_conditions(self) -> list[ColumnElement[bool]]:
        filters = self._filters
        required_values = [
            (acts.c.guild_id, filters.guild_id),
            (_MODE, filters.mode),
            (acts.c.author, filters.author and filters.author.strip().lower()),
            (acts.c.show_id, filters.show and await self._resolve_show_id(filters.show)),
        ]
        return [column == value for column, value in required_values if value is not None]

    async def _resolve_show_id(self, reference: str) -> str:
        labels = await self._connection.run_sync(select_show_labels, self._filters.guild_id)
        reference = reference.strip().removeprefix("show-").lower()
        for show_id, label in labels:
            if reference in (LATEST_SHOW, show_id.lower(), label, label.split()[0]):
                return show_id
        if not labels:
            raise YesandError("There is no such show. None has played yet.")
        raise YesandError(
            f"There is no such show. The latest began {labels[0][1]}; {LATEST_SHOW!r} selects it."
        )


def _convert_row(row: Row[*tuple[Any, ...]]) -> ActExportRow:
    *fields, local_date, started_at, zone = row
    fields.append(local_date or to_local_time(started_at, zone).date().isoformat())
    return ActExportRow(*fields)
