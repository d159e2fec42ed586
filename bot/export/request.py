"""The options of an export. `yesand --help` imports this module, so its imports must stay light."""

from dataclasses import replace
from enum import StrEnum

from bot.export.dates import parse_date
from bot.store.records import ExportFilter
from config.errors import YesandError


class ExportTable(StrEnum):
    votes = "votes"
    tallies = "tallies"
    puns = "puns"
    authors = "authors"


class ExportFormat(StrEnum):
    csv = "csv"
    json = "json"
    html = "html"  # The report, which ignores ExportTable.


class VoteMode(StrEnum):
    open = "open"
    blind = "blind"
    pun = "pun"
    duel = "duel"


def parse_filter(
    guild_id: int | None,
    since: str | None,
    until: str | None,
    show: str | None,
    mode: VoteMode | None,
    author: str | None,
) -> ExportFilter:
    """Return the filter for a command's raw options. Raise YesandError for an invalid date range."""
    since, until = (parse_date(raw_text) if raw_text else None for raw_text in (since, until))
    if since and until and since > until:
        raise YesandError(f"`since` ({since}) is after `until` ({until}).")
    return ExportFilter(guild_id, since, until, show, mode, author)


def format_filter(filters: ExportFilter) -> str:
    values = {"server": filters.guild_id, "from": filters.since, "to": filters.until, "show": filters.show}
    values |= {"kind": filters.mode, "by": filters.author}
    return ", ".join(f"{name} {value}" for name, value in values.items() if value)


def explain_empty_result(filters: ExportFilter, table: ExportTable | None) -> str:
    """Return the message for an export of `table`, or a report if None, that has no rows."""
    is_filtered = replace(filters, guild_id=None) != ExportFilter()
    message = "No votes match those filters." if is_filtered else "There are no votes to show."
    message += (
        " Blind rounds and duels appear once they have closed, and enter the rates if they closed on time."
    )
    if table is ExportTable.votes and not filters.mode:
        message += " Pun ratings are a separate table: export puns."
    return message
