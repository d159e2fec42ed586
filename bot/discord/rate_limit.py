"""Prioritizes a bot's requests, since exceeding Discord's global rate limit stalls all of them."""

import asyncio
import time
from collections import deque

import aiohttp

BACKGROUND_THRESHOLD = 0.8  # Above this fraction of the limit, background requests wait.
OPTIONAL_THRESHOLD = 0.6  # Above this fraction, optional requests are skipped.
MAX_WAIT_SECONDS = 0.2  # Bounds the wait, so that ballots are counted under any load.


class RateLimiter:
    def __init__(self, requests_per_second: float) -> None:
        self._requests_per_second = requests_per_second
        self._request_times: deque[float] = deque(maxlen=int(requests_per_second) + 1)
        self._background_lock = asyncio.Lock()
        self.trace_config = aiohttp.TraceConfig()
        self.trace_config.on_request_start.append(self._on_request_start)

    def record_request(self) -> None:
        self._request_times.append(time.monotonic())

    def allows_optional_request(self) -> bool:
        return self._get_usage() < OPTIONAL_THRESHOLD

    async def wait_for_background_slot(self) -> None:
        """Admit callers one at a time, evenly spaced, when usage is low or MAX_WAIT_SECONDS have passed."""
        async with self._background_lock:
            deadline = time.monotonic() + MAX_WAIT_SECONDS
            while True:
                await asyncio.sleep(1 / self._requests_per_second)
                if self._get_usage() < BACKGROUND_THRESHOLD or time.monotonic() > deadline:
                    return

    def _get_usage(self) -> float:
        """Return the last second's request count as a fraction of the limit."""
        window_start = time.monotonic() - 1
        while self._request_times and self._request_times[0] < window_start:
            self._request_times.popleft()
        return len(self._request_times) / self._requests_per_second

    async def _on_request_start(self, _: object, __: object, params: aiohttp.TraceRequestStartParams) -> None:
        if "Authorization" in params.headers:  # Interaction responses have no such header, and no limit.
            self.record_request()
