"""Sends Discord requests with retries, and converts permanent failures to ChannelError."""

import asyncio
import math
from collections.abc import Callable, Coroutine
from typing import Any

import aiohttp
import discord

from bot.discord.request_guard import abandoned_event, request_guard
from bot.retry import retry_request
from bot.show.protocols import (
    ChannelDeletedError,
    ChannelError,
    MessageBlockedError,
    MessageDeletedError,
    ThreadArchivedError,
)
from bot.tasks import TaskRegistry
from engine.formatting import format_count

type RequestFactory[T] = Callable[[], Coroutine[Any, Any, T]]

# Their sum must stay below bot.show.posting.NONCE_SECONDS.
RETRY_TIMEOUT_SECONDS = 60
ATTEMPT_TIMEOUT_SECONDS = 30


class MissingAccessError(ChannelError):
    pass


ERRORS_BY_CODE: dict[int, tuple[type[ChannelError], str]] = {
    10003: (ChannelDeletedError, "The channel was deleted."),
    10004: (ChannelDeletedError, "A bot is no longer in this server."),
    10008: (MessageDeletedError, "The message was deleted."),
    50001: (
        MissingAccessError,
        "A bot has lost access to the channel: it needs the View Channel permission.",
    ),
    50013: (ChannelError, "A bot has lost a permission that it needs in the channel."),
    50083: (ThreadArchivedError, "The thread is archived."),
    160005: (ChannelError, "The thread is locked."),
    200000: (MessageBlockedError, "AutoMod blocked one of our messages."),
}
# Requests run as tasks that are never cancelled: discord.py hangs if cancelled during a global rate limit.
request_tasks = TaskRegistry(log_errors=False)


class RateLimitedError(ChannelError):
    """Discord accepts no retry for `retry_after` seconds, which is longer than the request's timeout."""

    def __init__(self, retry_after: float) -> None:
        duration = format_count(math.ceil(retry_after / 60), "minute")
        super().__init__(f"Discord is rate limiting us. Try again in {duration}.")
        self.retry_after = retry_after


async def send_request[T](
    request: RequestFactory[T], delay_seconds: float, timeout_seconds: float = RETRY_TIMEOUT_SECONDS
) -> T:
    """Run the idempotent `request`, retrying what discord.py does not: 503s, resets and timeouts."""

    async def attempt() -> T:
        abandoned = asyncio.Event()
        with abandoned_event.set(abandoned):
            task = request_tasks.start(request())
        try:
            return await asyncio.wait_for(asyncio.shield(task), ATTEMPT_TIMEOUT_SECONDS)
        finally:
            abandoned.set()

    try:
        return await retry_request(attempt, _is_transient, delay_seconds, timeout_seconds, _get_retry_after)
    except Exception as error:
        if retry_after := _get_retry_after(error):
            raise RateLimitedError(retry_after) from error
        if _is_transient(error):
            raise ChannelError("Discord is not responding.") from error
        if isinstance(error, discord.HTTPException):
            default = (ChannelError, f"Discord rejected a request (error {error.code or error.status}).")
            error_type, message = ERRORS_BY_CODE.get(error.code, default)
            raise error_type(message) from error
        raise


def _is_transient(error: BaseException) -> bool:
    if isinstance(error, discord.HTTPException):
        return error.status >= 500 or error.status == 429
    return isinstance(error, aiohttp.ClientError | OSError | discord.RateLimited)


def _get_retry_after(error: BaseException | None) -> float:
    """Return the seconds for which Discord or Cloudflare refuses a retry after `error`, or 0."""
    if isinstance(error, discord.RateLimited):
        return error.retry_after
    if isinstance(error, discord.HTTPException) and error.status == 429:
        return request_guard.get_ban_seconds()
    return 0
