"""Tracking and cancellation of asyncio tasks that outlive their caller."""

import asyncio
import logging
from collections.abc import Coroutine, Hashable
from functools import partial
from typing import Any

from config.errors import YesandError

log = logging.getLogger(__name__)


class TaskRegistry:
    """Holds a strong reference to each task until it finishes.

    Pass `log_errors=False` when callers await the tasks and handle their exceptions.
    """

    def __init__(self, *, log_errors: bool = True) -> None:
        self._log_errors = log_errors
        self._tasks: dict[Hashable, asyncio.Task[Any]] = {}

    def start[T](self, coroutine: Coroutine[Any, Any, T], key: Hashable = None) -> asyncio.Task[T]:
        """Run `coroutine` as a task. `key` must be unique among the running tasks."""
        task = asyncio.create_task(coroutine)
        key = task if key is None else key
        self._tasks[key] = task
        task.add_done_callback(partial(self._remove, key))
        return task

    async def wait(self, key: Hashable) -> None:
        """Wait for the task under `key`, if any. Cancelling the caller does not cancel the task."""
        if task := self._tasks.get(key):
            await asyncio.wait([task])

    async def cancel(self, key: Hashable, reason: object = None) -> None:
        """Cancel the task under `key`, if any, and wait for it. Its CancelledError carries `reason`."""
        if task := self._tasks.get(key):
            task.cancel(reason)
            await asyncio.wait([task])

    async def wait_all(self, timeout_seconds: float) -> None:
        if self._tasks:
            await asyncio.wait(self._tasks.values(), timeout=timeout_seconds)

    async def cancel_all(self, reason: object = None, timeout_seconds: float = 1) -> None:
        """Cancel every task, allow `timeout_seconds` for cleanup, then cancel the cleanup too."""
        for seconds in (timeout_seconds, 0.1):
            for task in self._tasks.values():
                task.cancel(reason)
            await self.wait_all(seconds)

    def _remove(self, key: Hashable, task: asyncio.Task[Any]) -> None:
        if self._tasks.get(key) is task:
            del self._tasks[key]
        if not task.cancelled() and (error := task.exception()) and self._log_errors:
            log.error("%s", error, exc_info=None if isinstance(error, YesandError) else error)


async def run_with_grace_period[T](coroutine: Coroutine[Any, Any, T], grace_seconds: float = 2) -> T:
    """Await `coroutine`. If the caller is cancelled, let it run for up to `grace_seconds` more."""
    task = asyncio.create_task(coroutine)
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        await asyncio.wait([task], timeout=grace_seconds)
        task.cancel()
        raise
