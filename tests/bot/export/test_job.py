import asyncio
import multiprocessing
import subprocess
import sys
import zipfile

import pytest
from sqlalchemy import make_url

from bot.export.job import ExportJob, run_export_job
from bot.export.request import ExportFormat, ExportTable
from bot.store.errors import StoreError
from bot.store.records import ExportFilter
from config.errors import YesandError
from tests.bot.store.factories import (
    insert_season,
)


async def test_export_over_the_size_limit_is_zipped_or_rejected(database, tmp_path):
    await insert_season(database, nights=2, voters=100)

    def run_job(size_limit):
        return run_export_job(
            database.url,
            ExportJob(ExportFilter(1), ExportTable.votes, ExportFormat.csv, tmp_path, size_limit),
        )

    uncompressed = (await run_job(10**7)).paths[0].read_bytes()
    assert uncompressed.count(b"\n") == 1 + 2 * 5 * 100
    (path,) = (await run_job(50_000)).paths
    with zipfile.ZipFile(path) as archive:
        assert archive.read("yesand-votes.csv") == uncompressed
    with pytest.raises(YesandError, match=r"upload limit of 1\.0 kB"):
        await run_job(1024)


async def test_store_error_propagates_from_the_worker(tmp_path):
    missing_url = make_url(f"sqlite+aiosqlite:///{tmp_path}/gone/yesand.db")
    with pytest.raises(StoreError):
        await run_export_job(
            missing_url, ExportJob(ExportFilter(1), ExportTable.votes, ExportFormat.csv, tmp_path, 1024)
        )


async def test_cancellation_kills_the_worker(database, tmp_path):
    job = ExportJob(ExportFilter(), ExportTable.votes, ExportFormat.csv, tmp_path, 1024)
    existing_children = set(multiprocessing.active_children())
    task = asyncio.create_task(run_export_job(database.url, job))
    await asyncio.sleep(0)
    (worker,) = set(multiprocessing.active_children()) - existing_children
    task.cancel()
    await asyncio.wait([task])
    assert multiprocessing.connection.wait([worker.sentinel], timeout=30)
    assert not (tmp_path / "yesand-votes.csv").exists()


def test_worker_exits_when_its_parent_is_killed():
    script = """
import multiprocessing, os, time
from concurrent.futures import ProcessPoolExecutor
from bot.export.job import _initialize_worker

pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _initialize_worker)
pool.submit(os.getpid).result()
pool.submit(time.sleep, 90)
os._exit(7)
"""
    # The worker inherits the pipes, so this returns only after it has exited too.
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60).returncode == 7
