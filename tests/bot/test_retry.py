import asyncio

import pytest

from bot.retry import retry_channel_operation, retry_request, retry_write
from bot.show.protocols import ChannelError
from bot.store.errors import StoreError


@pytest.fixture
def delays(monkeypatch):
    """Records each backoff delay instead of sleeping."""
    recorded = []

    async def sleep(seconds):
        recorded.append(seconds)

    monkeypatch.setattr(asyncio, "sleep", sleep)
    return recorded


def create_operation(*errors):
    """Return an operation that raises each of `errors` in turn, and then returns "done"."""
    remaining = list(errors)

    async def run():
        if remaining:
            raise remaining.pop(0)
        return "done"

    return lambda: run()


async def test_retry_write_backs_off_up_to_15_seconds(delays):
    assert await retry_write(create_operation(*[StoreError()] * 8)) == "done"
    assert delays == [0.25, 0.5, 1, 2, 4, 8, 15, 15]


async def test_retry_request_raises_a_permanent_error_at_once(delays):
    operation = create_operation(OSError(), ValueError("permanent"))
    with pytest.raises(ValueError, match="permanent"):
        await retry_request(operation, lambda error: isinstance(error, OSError), 1, 60)
    assert delays == [1]


async def test_retry_channel_operation_stops_before_a_delay_that_exceeds_the_timeout(delays):
    with pytest.raises(ChannelError, match="forbidden"):
        await retry_channel_operation(create_operation(*[ChannelError("forbidden")] * 9), 10, 70)
    assert delays == [10, 20, 40]


async def test_cancellation_is_not_retried_and_keeps_its_reason(delays):
    with pytest.raises(asyncio.CancelledError, match="shutdown"):
        await retry_write(create_operation(asyncio.CancelledError("shutdown")))
    assert delays == []
