"""`yesand export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from bot.cli.commands.database import parse_discord_id, run_with_database
from bot.cli.output import print_warning
from bot.cli.output_files import open_output
from bot.export.request import ExportFormat, ExportTable, VoteMode, explain_empty_result, parse_filter
from bot.store.errors import MissingDatabaseError

if TYPE_CHECKING:
    from bot.store.database import Database

app = typer.Typer()


@app.command("export")
def export_votes(
    table: Annotated[
        ExportTable,
        typer.Option(
            "--what",
            case_sensitive=False,
            help="Votes on scenes, tallies with transcripts, pun ratings, or rates by author and writer.",
        ),
    ] = ExportTable.votes,
    requested_format: Annotated[
        ExportFormat | None,
        typer.Option(
            "--format", case_sensitive=False, help="html is the report. Default: the file's, or csv."
        ),
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Default: standard output.")] = None,
    since: Annotated[str | None, typer.Option(help="The first night, such as 2027-03-31.")] = None,
    until: Annotated[str | None, typer.Option(help="The last night.")] = None,
    show: Annotated[str | None, typer.Option(help="A show's ID or date, or 'last'.")] = None,
    kind: Annotated[VoteMode | None, typer.Option(case_sensitive=False, help="One kind of vote.")] = None,
    author: Annotated[str | None, typer.Option(help="human, an actor kind or a pun writer.")] = None,
    server: Annotated[str | None, typer.Option(help="A server's ID. Default: every server.")] = None,
) -> None:
    """Export votes or tallies, or write the report."""
    from bot.export.tables import write_table

    filters = parse_filter(
        None if server is None else parse_discord_id(server), since, until, show, kind, author
    )
    extension = output.suffix[1:].lower() if output else ""
    file_format = requested_format or ExportFormat.__members__.get(extension, ExportFormat.csv)
    is_report = file_format is ExportFormat.html

    async def write_export(database: Database, stream: TextIO) -> int:
        if is_report:
            from bot.export.report import load_report
            from evaluation.report.page import render_page

            report = await load_report(database, filters)
            stream.write(render_page(report))
            return report.vote_count
        return await write_table(database, filters, table, file_format, stream)

    with open_output(output) as stream:
        try:
            row_count = run_with_database(lambda database: write_export(database, stream))
        except MissingDatabaseError as error:
            # A new installation exports no rows. A mistyped home must not replace an earlier export.
            if output and output.is_file():
                raise
            print_warning(str(error))
            row_count = 0
            _write_empty_export(table, file_format, stream)
    if not row_count:
        print_warning(explain_empty_result(filters, None if is_report else table))


def _write_empty_export(table: ExportTable, file_format: ExportFormat, stream: TextIO) -> None:
    if file_format is ExportFormat.html:
        from evaluation.report.model import Report
        from evaluation.report.page import render_page

        stream.write(render_page(Report([])))
    else:
        from bot.export.tables import create_writer

        create_writer(table, file_format, stream).finish()
