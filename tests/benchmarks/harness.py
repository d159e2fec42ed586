"""Shared by the end-to-end benchmarks: a temporary installation and measurement helpers."""

import itertools
import json
import math
import time
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from tests.loopback.databases import POSTGRES_URL, create_postgres_database
from tests.loopback.process import Yesand
from tests.loopback.server import Discord

PREMISES_PATH = Path(__file__).with_name("premises.jsonl")


@asynccontextmanager
async def create_installation(trained_home: Path, **settings):
    """Yield a Yesand with the actors of `trained_home` and a new database, PostgreSQL if configured."""
    async with AsyncExitStack() as stack:
        home = Path(stack.enter_context(TemporaryDirectory(prefix="yesand-benchmark-")))
        (home / "actors").symlink_to(trained_home.resolve() / "actors")
        url = (
            await stack.enter_async_context(create_postgres_database())
            if POSTGRES_URL
            else f"sqlite:///{home}/yesand.db"
        )
        discord = await stack.enter_async_context(Discord())
        yield stack.enter_context(Yesand(discord, home, database_url=url, **settings))


def cycle_starters():
    rows = map(json.loads, PREMISES_PATH.read_text(encoding="utf-8").splitlines())
    return itertools.cycle(row["opening"][0] for row in rows)


def get_percentile(values, fraction):
    return sorted(values)[math.ceil(fraction * len(values)) - 1]


class CpuMonitor:
    """str() gives the mean cores used by yesand, the benchmark and other programs since the last call."""

    def __init__(self, process):
        self._processes = [psutil.Process(process.pid), psutil.Process()]
        self._last = self._read()

    def __str__(self):
        last, self._last = self._last, self._read()
        wall, *used = (now - then for now, then in zip(self._last, last, strict=True))
        yesand, loopback, machine = (seconds / wall for seconds in used)
        others = max(0, machine - yesand - loopback)
        return f"yesand {yesand:.2f}, the loopback Discord {loopback:.2f}, other programs {others:.2f}"

    def _read(self):
        machine = psutil.cpu_times()
        busy = machine.user + machine.nice + machine.system
        return [time.monotonic(), *(sum(process.cpu_times()[:2]) for process in self._processes), busy]


def get_memory_mb(process):
    return psutil.Process(process.pid).memory_info().rss / 1e6
