import asyncio

import pytest

from bot.show.cancellation import CancelReason, get_cancel_reason
from bot.tasks import TaskRegistry, run_with_grace_period


async def test_cancel_all_delivers_the_reason_and_cancels_a_hung_cleanup():
    registry, reasons = TaskRegistry(), []

    async def hang_twice():
        try:
            await asyncio.Event().wait()
        except asyncio.CancelledError as error:
            reasons.append(get_cancel_reason(error))
            await asyncio.Event().wait()

    task = registry.start(hang_twice())
    await asyncio.sleep(0)
    await registry.cancel_all(CancelReason.RESTART, timeout_seconds=0.01)
    assert (reasons, task.cancelled()) == ([CancelReason.RESTART], True)


@pytest.mark.parametrize("log_errors", [True, False])
async def test_task_error_is_logged_unless_disabled(caplog, log_errors):
    async def fail():
        raise ValueError("task failed")

    registry = TaskRegistry(log_errors=log_errors)
    registry.start(fail(), "key")
    await registry.wait("key")
    assert ("task failed" in caplog.text) == log_errors


async def test_grace_period_lets_the_coroutine_finish_after_cancellation():
    unblock, completed = asyncio.Event(), []

    async def finish_when_unblocked():
        completed.append(await unblock.wait())

    task = asyncio.create_task(run_with_grace_period(finish_when_unblocked(), 60))
    await asyncio.sleep(0)
    task.cancel()
    await asyncio.sleep(0)
    unblock.set()
    await asyncio.wait([task])
    assert (task.cancelled(), completed) == (True, [True])
