"""/tally: exports and reports of a guild's votes, sent to a moderator as ephemeral attachments."""

import asyncio
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import discord
from discord import app_commands

from bot.discord.replies import MAX_CHOICES, MODERATOR_PERMISSIONS, Choices, is_moderator
from bot.discord.request_gate import parse_request
from bot.export.job import ExportJob, run_export_job
from bot.export.request import ExportFormat, ExportTable, VoteMode, parse_filter
from bot.store.database import Database
from bot.store.records import ExportFilter
from bot.store.store import Store
from config.errors import YesandError

MAX_JOBS_PER_GUILD = 3  # Stops one guild from filling the export queue.
UPLOAD_SECONDS = 60  # Reserved for the upload before the interaction's token expires.
HTTP_PAYLOAD_TOO_LARGE = 413

FilterText = app_commands.Range[str, 1, 60]
FILTER_OPTIONS = {
    "since": "The first night, such as 2027-03-31",
    "until": "The last night",
    "show": "One show, or 'last'",
    "kind": "One kind of vote",
    "author": "human, a kind of actor or a pun writer",
}


def add_tally_commands(tree: app_commands.CommandTree, database: Database) -> None:
    group = app_commands.Group(
        name="tally",
        description="Votes and reports",
        default_permissions=MODERATOR_PERMISSIONS,
        guild_only=True,
    )
    tree.add_command(group)
    job_lock = asyncio.Lock()  # Each job is a process, so running one at a time bounds memory use.
    job_counts: Counter[int | None] = Counter()

    async def send_export(
        interaction: discord.Interaction, filters: ExportFilter, table: ExportTable, file_format: ExportFormat
    ) -> None:
        if job_counts[filters.guild_id] >= MAX_JOBS_PER_GUILD:
            raise YesandError(
                f"This server has {MAX_JOBS_PER_GUILD} exports under way. Ask again after those."
            )
        with TemporaryDirectory(prefix="yesand-") as directory:
            job = ExportJob(filters, table, file_format, Path(directory), interaction.filesize_limit)
            job_counts[filters.guild_id] += 1
            token_seconds = (interaction.expires_at - discord.utils.utcnow()).total_seconds()
            try:
                async with asyncio.timeout(token_seconds - UPLOAD_SECONDS), job_lock:
                    result = await run_export_job(database.url, job)
            except TimeoutError:
                raise YesandError(
                    "That export did not finish in the 15 minutes that Discord allows. "
                    "Choose fewer dates or one show, or ask the operator to run `yesand export`."
                ) from None
            finally:
                job_counts[filters.guild_id] -= 1
            await _upload_files(interaction, result.summary, result.paths)

    async def complete_show(interaction: discord.Interaction, query: str) -> Choices:
        if interaction.guild_id is None or not is_moderator(interaction):
            return []
        shows = await Store(database).shows.list_labels(interaction.guild_id)
        choices = [app_commands.Choice(name=label, value=show) for show, label in shows if query in label]
        return choices[:MAX_CHOICES]

    @group.command(name="export", description="Download this server's votes")
    @app_commands.describe(
        what="votes on scenes (default), tallies with transcripts, pun ratings, or rates by author",
        format="csv (default) or json",
        **FILTER_OPTIONS,
    )
    @app_commands.autocomplete(show=complete_show)
    async def export_table(
        interaction: discord.Interaction,
        what: ExportTable = ExportTable.votes,
        format: Literal["csv", "json"] = "csv",
        since: FilterText | None = None,
        until: FilterText | None = None,
        show: FilterText | None = None,
        kind: VoteMode | None = None,
        author: FilterText | None = None,
    ) -> None:
        request = await parse_request(interaction, moderator=True)
        filters = parse_filter(request.guild_id, since, until, show, kind, author)
        await send_export(interaction, filters, what, ExportFormat(format))

    @group.command(name="report", description="A chart and a page on how the scenes and puns went down")
    @app_commands.describe(**FILTER_OPTIONS)
    @app_commands.autocomplete(show=complete_show)
    async def export_report(
        interaction: discord.Interaction,
        since: FilterText | None = None,
        until: FilterText | None = None,
        show: FilterText | None = None,
        kind: VoteMode | None = None,
        author: FilterText | None = None,
    ) -> None:
        request = await parse_request(interaction, moderator=True)
        filters = parse_filter(request.guild_id, since, until, show, kind, author)
        await send_export(interaction, filters, ExportTable.authors, ExportFormat.html)


async def _upload_files(interaction: discord.Interaction, summary: str, paths: list[Path]) -> None:
    try:
        with ExitStack() as stack:
            files = [stack.enter_context(closing(discord.File(path))) for path in paths]
            await interaction.edit_original_response(content=summary, attachments=files)
    except discord.Forbidden:
        raise YesandError(
            "I cannot upload here. Give me the Attach Files permission in this channel."
        ) from None
    except discord.HTTPException as error:
        if error.status != HTTP_PAYLOAD_TOO_LARGE:
            raise
        raise YesandError("Discord refused the file as too large. Choose fewer dates or one show.") from None
