"""The thread that runs engine jobs, so that they never block the event loop."""

import asyncio
import itertools
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from enum import Enum
from queue import PriorityQueue
from typing import Any

from config.errors import YesandError


class Priority(Enum):
    """Each value is added to a job's submission time, in seconds. The earliest sum runs first."""

    LIVE = 0.0
    DEFERRED = 2.0
    STARTUP = math.inf  # Also exempt from the timeout.


class EngineWorker:
    def __init__(self, timeout_seconds: float | None = None) -> None:
        self._timeout_seconds = timeout_seconds
        self._jobs: PriorityQueue[tuple[float, int, Callable[[], Any] | None, Future[Any]]] = PriorityQueue()
        self._sequence = itertools.count()
        # A daemon thread, so that a long job cannot delay process exit.
        self._thread = threading.Thread(target=self._process_jobs, name="engine", daemon=True)
        self._thread.start()

    async def run[T](self, job: Callable[[], T], priority: Priority = Priority.LIVE) -> T:
        """Return the result of `job`. It is skipped if the caller times out or is cancelled first."""
        future: Future[T] = Future()
        self._jobs.put((time.monotonic() + priority.value, next(self._sequence), job, future))
        try:
            async with asyncio.timeout(None if priority is Priority.STARTUP else self._timeout_seconds):
                return await asyncio.wrap_future(future)
        except TimeoutError:
            raise YesandError("An actor took too long to think of a line, so the turn timed out.") from None

    def close(self) -> None:
        self._jobs.put((-math.inf, next(self._sequence), None, Future()))
        self._thread.join(timeout=1.5)

    def _process_jobs(self) -> None:
        while True:
            _, _, job, future = self._jobs.get()
            if job is None:
                return
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(job())
                except Exception as error:
                    future.set_exception(error)
