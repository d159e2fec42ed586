"""The columns and rows of each export table. Column names are public: append, but never rename."""

import time
from collections.abc import AsyncIterator, Callable
from functools import lru_cache
from typing import TextIO

from bot.export.request import ExportFormat, ExportTable
from bot.store.database import Database
from bot.store.records import ExportFilter
from bot.store.repositories.exports import ActExportRow, ExportReader
from evaluation.aggregation import PUN_MODES, SCENE_MODES, aggregate_by_author
from evaluation.table_writers import CsvWriter, JsonWriter, Row

_SECOND_SUFFIXES = [f":{second:02}Z" for second in range(60)]
_CONTEXT_COLUMNS = ("night", "show", "server", "judge_kind", "closed", "recounted_late")
_COUNT_COLUMNS = ("votes", "human", "machine", "boring", "not_boring")
_RATE_COLUMNS = ("human_rate", "human_low", "human_high", "boring_rate", "boring_low", "boring_high")


async def write_table(
    database: Database, filters: ExportFilter, table: ExportTable, file_format: ExportFormat, stream: TextIO
) -> int:
    """Write the rows of `table` that match `filters` to `stream`, and return the row count."""
    if table is ExportTable.votes and filters.mode in PUN_MODES:
        table = ExportTable.puns
    _, generate_rows = _TABLES[table]
    writer = create_writer(table, file_format, stream)
    row_count = 0
    async with database.read() as connection:
        async for rows in generate_rows(ExportReader(connection, filters)):
            writer.write_rows(rows)
            row_count += len(rows)
    writer.finish()
    return row_count


def create_writer(table: ExportTable, file_format: ExportFormat, stream: TextIO) -> CsvWriter | JsonWriter:
    columns, _ = _TABLES[table]
    return (JsonWriter if file_format is ExportFormat.json else CsvWriter)(stream, columns)


async def _generate_vote_rows(reader: ExportReader) -> AsyncIterator[list[Row]]:
    async for batch in reader.read_acts(SCENE_MODES):
        for act, votes in await reader.read_votes(batch):
            item, context = _format_item_id(act), _get_context_values(act)
            yield [
                (
                    item,
                    voter,
                    act.mode,
                    act.author,
                    guess or None,
                    boring or None,
                    _format_utc(second),
                    *context,
                )
                for second, voter, guess, boring in votes
            ]


async def _generate_pun_rows(reader: ExportReader) -> AsyncIterator[list[Row]]:
    async for batch in reader.read_acts(PUN_MODES):
        lines_by_act = await reader.read_lines([act.id for act in batch])
        for act, votes in await reader.read_votes(batch):
            item, context = _format_item_id(act), _get_context_values(act)
            pun = (act.source, " ".join(line.text for line in lines_by_act[act.id]), act.food)
            yield [
                (
                    item,
                    voter,
                    act.mode,
                    act.author,
                    boring or None,
                    *pun,
                    _format_utc(second),
                    *context,
                    act.tagline,
                )
                for second, voter, _, boring in votes
            ]


async def _generate_tally_rows(reader: ExportReader) -> AsyncIterator[list[Row]]:
    async for batch in reader.read_acts():
        lines_by_act = await reader.read_lines([act.id for act in batch])
        rows: list[Row] = []
        for act, tally in zip(batch, await reader.count_votes(batch), strict=True):
            lines = lines_by_act[act.id]
            starter = "\n".join(line.text for line in lines[:2] if act.mode == "open" and line.source is None)
            transcript = "\n".join(
                line.text if act.mode in PUN_MODES else f"{line.actor}: {line.text}" for line in lines
            )
            counts = (getattr(tally, column) for column in _COUNT_COLUMNS)
            details = (act.suggestion or starter or None, transcript, act.source, _format_utc(act.created_at))
            rows.append(
                (
                    _format_item_id(act),
                    act.mode,
                    act.author,
                    *counts,
                    *details,
                    *_get_context_values(act),
                    act.tagline,
                )
            )
        yield rows


async def _generate_author_rows(reader: ExportReader) -> AsyncIterator[list[Row]]:
    rows: list[Row] = []
    for summary in aggregate_by_author(await reader.read_tallies()):
        rates = [
            round(getattr(rate, field), 4) if rate else None
            for rate in (summary.human, summary.boring)
            for field in ("value", "low", "high")
        ]
        counts = (summary.item_count, summary.vote_count)
        qualifiers = (summary.has_too_few, summary.judge_kind, summary.recounted_late)
        rows.append((summary.mode, summary.author, *counts, *rates, *qualifiers))
    yield rows


# IDs have a text prefix because spreadsheets round values that look like long numbers.
def _format_item_id(act: ActExportRow) -> str:
    return f"{'pun' if act.mode in PUN_MODES else 'scene'}-{act.id}"


def _get_context_values(act: ActExportRow) -> Row:
    show = act.show_id and f"show-{act.show_id}"
    return act.night, show, f"server-{act.guild_id}", "person", act.is_closed, act.recounted_late


def _format_utc(timestamp: float | str) -> str:
    """Return `timestamp` in ISO 8601. This runs once per vote, so the minute part is cached."""
    minute, second = divmod(int(timestamp), 60)
    return _format_utc_minute(minute) + _SECOND_SUFFIXES[second]


@lru_cache(maxsize=1024)
def _format_utc_minute(minute: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M", time.gmtime(minute * 60))


_TABLES: dict[ExportTable, tuple[tuple[str, ...], Callable[[ExportReader], AsyncIterator[list[Row]]]]] = {
    ExportTable.votes: (
        ("item", "voter", "mode", "author", "guess", "boring", "time", *_CONTEXT_COLUMNS),
        _generate_vote_rows,
    ),
    ExportTable.puns: (
        (
            "item",
            "voter",
            "mode",
            "author",
            "boring",
            "title",
            "text",
            "food",
            "time",
            *_CONTEXT_COLUMNS,
            "tagline",
        ),
        _generate_pun_rows,
    ),
    ExportTable.tallies: (
        (
            "item",
            "mode",
            "author",
            *_COUNT_COLUMNS,
            "starter",
            "transcript",
            "source",
            "time",
            *_CONTEXT_COLUMNS,
            "tagline",
        ),
        _generate_tally_rows,
    ),
    ExportTable.authors: (
        ("mode", "author", "items", "votes", *_RATE_COLUMNS, "too_few", "judge_kind", "recounted_late"),
        _generate_author_rows,
    ),
}
