"""Running a `/tally` export in a worker process. In a thread it would hold the GIL and delay scenes."""

import asyncio
import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bot.export.archive import compress_to_limit
from bot.export.request import ExportFormat, ExportTable, explain_empty_result
from bot.store.database import Database, DatabaseUrl
from bot.store.records import ExportFilter
from config.errors import YesandError
from engine.formatting import format_count


@dataclass(frozen=True)
class ExportJob:
    filters: ExportFilter
    table: ExportTable
    file_format: ExportFormat
    output_directory: Path
    size_limit: int  # Bytes per file.


@dataclass(frozen=True)
class ExportResult:
    summary: str
    paths: list[Path]


async def run_export_job(url: DatabaseUrl, job: ExportJob) -> ExportResult:
    """Run `job` in a new process, which is killed on cancellation and frees its memory afterwards."""
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _initialize_worker)
    try:
        return await asyncio.wrap_future(pool.submit(_run_in_worker, url, job))
    finally:
        pool.kill_workers()


def _initialize_worker() -> None:
    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    os.environ["OMP_NUM_THREADS"] = "1"
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C.
    threading.Thread(target=exit_with_parent, daemon=True).start()  # A killed parent cannot stop the pool.


def _run_in_worker(url: DatabaseUrl, job: ExportJob) -> ExportResult:
    async def write_files() -> ExportResult:
        database = Database(url)
        try:
            return await (_write_report if job.file_format is ExportFormat.html else _write_table)(
                database, job
            )
        finally:
            await database.close()

    try:
        result = asyncio.run(write_files())
        return ExportResult(
            result.summary, [compress_to_limit(path, job.size_limit) for path in result.paths]
        )
    except OSError as error:
        raise YesandError(f"The host could not write the file: {error.strerror}.") from None


# These functions import inside their bodies so that only the worker loads matplotlib and Jinja.
async def _write_table(database: Database, job: ExportJob) -> ExportResult:
    from bot.export.tables import write_table

    path = job.output_directory / f"yesand-{job.table}.{job.file_format}"
    with path.open("w", encoding="utf-8", newline="") as stream:
        row_count = await write_table(database, job.filters, job.table, job.file_format, stream)
    if not row_count:
        raise YesandError(explain_empty_result(job.filters, job.table))
    return ExportResult(f"{format_count(row_count, 'row')}. Voters are pseudonymous.", [path])


async def _write_report(database: Database, job: ExportJob) -> ExportResult:
    from bot.export.report import load_report
    from evaluation.report.chart import render_chart_png
    from evaluation.report.page import render_page

    report = await load_report(database, job.filters)
    if not report.summaries:
        raise YesandError(explain_empty_result(job.filters, None))
    chart_path, page_path = (
        job.output_directory / "yesand-chart.png",
        job.output_directory / "yesand-report.html",
    )
    chart_path.write_bytes(render_chart_png(report))
    page_path.write_text(render_page(report), encoding="utf-8")
    return ExportResult(report.format_message(), [chart_path, page_path])
