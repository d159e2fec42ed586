"""Loading the audience report from the database."""

from bot.export.request import format_filter
from bot.store.database import Database
from bot.store.records import ExportFilter
from bot.store.repositories.exports import ExportReader
from evaluation.report.model import Report


async def load_report(database: Database, filters: ExportFilter) -> Report:
    """Return the report on the acts that match `filters`, with the text of its highlights."""
    async with database.read() as connection:
        reader = ExportReader(connection, filters)
        report = Report(await reader.read_tallies(), format_filter(filters))
        act_ids = [highlight.tally.item for section in report.highlights.values() for highlight in section]
        report.lines = await reader.read_lines(act_ids)
        report.sources = await reader.read_sources(act_ids)
    return report
