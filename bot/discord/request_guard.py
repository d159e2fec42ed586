"""Stops HTTP requests that must not be sent: abandoned ones, and those under a long rate limit or a ban."""

import asyncio
import logging
import time
from contextvars import ContextVar
from http import HTTPStatus

import aiohttp
import discord

log = logging.getLogger(__name__)
MAX_RATE_LIMIT_SECONDS = 30  # discord.py sleeps through a shorter rate limit, and raises on a longer one.
DEFAULT_BAN_SECONDS = 60  # For a ban whose response has no usable Retry-After header.

# Set when a request's caller stops waiting. discord.py may still be sleeping before it sends the request.
abandoned_event: ContextVar[asyncio.Event | None] = ContextVar("abandoned_event", default=None)


class RequestAbandonedError(Exception):
    pass


class RequestGuard:
    """Raises discord.RateLimited in place of a request that Discord has already said it would refuse."""

    def __init__(self) -> None:
        self._ban_end = 0.0
        self._limit_ends: dict[tuple[str, ...], float] = {}  # By (token,) or (token, method, path).

    def attach(self, trace_config: aiohttp.TraceConfig) -> None:
        trace_config.on_request_start.insert(0, self._check_request)
        trace_config.on_request_end.append(self._record_response)

    def get_ban_seconds(self) -> float:
        """Return the time until the Cloudflare ban ends, or 0 if there is none."""
        return max(0, self._ban_end - time.monotonic())

    async def _check_request(self, _: object, __: object, params: aiohttp.TraceRequestStartParams) -> None:
        if "Upgrade" in params.headers or params.url.scheme in ("ws", "wss"):
            return  # discord.py backs off gateway connections itself, and any other error there is fatal.
        if (event := abandoned_event.get()) and event.is_set():
            raise RequestAbandonedError
        key = _get_route_key(params)
        end = max(self._ban_end, self._limit_ends.get(key, 0), self._limit_ends.get(key[:1], 0))
        if (seconds := end - time.monotonic()) > 0:
            raise discord.RateLimited(seconds)

    async def _record_response(self, _: object, __: object, params: aiohttp.TraceRequestEndParams) -> None:
        if params.response.status != HTTPStatus.TOO_MANY_REQUESTS:
            return
        headers, now = params.response.headers, time.monotonic()
        retry_after = headers.get("Retry-After", "")
        if "Via" not in headers:  # Cloudflare answered, and the request never reached Discord.
            seconds = int(retry_after) if retry_after.isdecimal() else DEFAULT_BAN_SECONDS
            if now >= self._ban_end:
                log.error("Cloudflare has banned this IP address from Discord. Waiting %d s.", seconds)
            self._ban_end = now + seconds
        elif retry_after.isdecimal() and int(retry_after) > MAX_RATE_LIMIT_SECONDS + 1:  # It is rounded up.
            key = _get_route_key(params)
            self._limit_ends = {other: end for other, end in self._limit_ends.items() if end > now}
            self._limit_ends[key[:1] if "X-RateLimit-Global" in headers else key] = now + int(retry_after)


def _get_route_key(
    params: aiohttp.TraceRequestStartParams | aiohttp.TraceRequestEndParams,
) -> tuple[str, ...]:
    return params.headers.get("Authorization", ""), params.method, params.url.path


request_guard = RequestGuard()  # Shared by both bots, since a ban applies to the IP address.
