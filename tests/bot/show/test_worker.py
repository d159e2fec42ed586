import asyncio
import threading
from contextlib import closing
from functools import partial

import pytest

from bot.show.worker import EngineWorker, Priority
from config.errors import YesandError


async def test_jobs_run_in_priority_order():
    completed, unblock = [], threading.Event()
    with closing(EngineWorker()) as worker:
        jobs = [worker.run(partial(completed.append, priority), priority) for priority in reversed(Priority)]
        all_jobs = asyncio.gather(worker.run(unblock.wait), *jobs)
        await asyncio.sleep(0)
        unblock.set()
        await all_jobs
    assert completed == [Priority.LIVE, Priority.DEFERRED, Priority.STARTUP]


async def test_job_that_timed_out_in_the_queue_is_skipped():
    completed, unblock = [], threading.Event()
    with closing(EngineWorker(timeout_seconds=0.05)) as worker:
        for job in (unblock.wait, lambda: completed.append("expired")):
            with pytest.raises(YesandError, match="timed out"):
                await worker.run(job)
        unblock.set()
        await worker.run(lambda: completed.append("new"), Priority.STARTUP)
    assert completed == ["new"]
