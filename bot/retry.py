"""Every retry policy. Each doubles its delay after a failed attempt, and re-raises the last error."""

import logging
import math
from collections.abc import Awaitable, Callable

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_before_delay, wait_exponential

from bot.show.protocols import ChannelError
from bot.store.errors import StoreError

log = logging.getLogger(__name__)
type Operation[T] = Callable[[], Awaitable[T]]
type ErrorPredicate = Callable[[BaseException], bool]


async def retry_write[T](write: Operation[T]) -> T:
    """Retry `write` on StoreError indefinitely, with delays from 0.25 s up to 15 s."""
    wait = wait_exponential(0.25, max=15)
    return await _retry(write, lambda error: isinstance(error, StoreError), wait, math.inf, logging.ERROR)


async def retry_request[T](
    request: Operation[T],
    is_transient: ErrorPredicate,
    delay_seconds: float,
    timeout_seconds: float,
    get_retry_after: Callable[[BaseException | None], float] = lambda _: 0,
) -> T:
    """Retry `request` on transient errors for `timeout_seconds`, with delays from `delay_seconds` to 8 s.

    `get_retry_after` returns the minimum delay that an error demands.
    """
    backoff = wait_exponential(delay_seconds, max=8)

    def get_delay(state: RetryCallState) -> float:
        return max(backoff(state), get_retry_after(state.outcome.exception() if state.outcome else None))

    return await _retry(request, is_transient, get_delay, timeout_seconds, logging.INFO)


async def retry_channel_operation[T](
    operation: Operation[T], delay_seconds: float, timeout_seconds: float
) -> T:
    """Retry `operation` on ChannelError for `timeout_seconds`, in case a lost permission is restored."""
    wait = wait_exponential(delay_seconds)
    return await _retry(
        operation, lambda error: isinstance(error, ChannelError), wait, timeout_seconds, logging.DEBUG
    )


async def _retry[T](
    operation: Operation[T],
    is_retryable: ErrorPredicate,
    wait: Callable[[RetryCallState], float],
    timeout_seconds: float,
    log_level: int,
) -> T:
    def log_retry(state: RetryCallState) -> None:
        error = state.outcome and state.outcome.exception()
        log.log(log_level, "%s: %s Retrying in %g s.", type(error).__name__, error, state.upcoming_sleep)

    async def attempt() -> T:  # tenacity awaits only coroutine functions, and `operation` may be a lambda.
        return await operation()

    retrying = AsyncRetrying(
        retry=retry_if_exception(is_retryable),
        wait=wait,
        stop=stop_before_delay(timeout_seconds),
        before_sleep=log_retry,
        reraise=True,
    )
    return await retrying(attempt)
