"""Injected REST failures, request gates and Discord's rate limits."""

import asyncio
import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from tests.loopback.models import ApiError

API_ERRORS = {
    "500": (500, 0, "500: Internal Server Error"),
    "503": (503, 0, "503: Service Unavailable"),
    "forbidden": (403, 50013, "Missing Permissions"),
    "automod": (400, 200000, "Message was blocked by automatic moderation"),
}
KINDS = (*API_ERRORS, "429", "reset")

# (requests, seconds) allowed per bot and channel.
REAL_BUCKETS = {
    "create_message": (5, 5.0),
    "edit_message": (5, 5.0),
    "delete_message": (5, 1.0),
    "start_typing": (5, 5.0),
    "add_reaction": (1, 0.25),
}
REAL_GLOBAL = (50, 1.0)
UNLIMITED_BUCKET = (10_000, 1.0)


class RateLimitError(ApiError):
    def __init__(self, retry_after, is_global=False):
        super().__init__(429, 0, "You are being rate limited.")
        self.retry_after, self.is_global = retry_after, is_global


@dataclass
class Fault:
    kind: str
    route: str | None
    when: Callable
    remaining: int
    retry_after: float


@dataclass
class Gate:
    route: str
    when: Callable
    after: bool
    reached: bool = False
    is_open: bool = False

    def open(self):
        self.is_open = True


class Faults:
    def __init__(self):
        self.real_rate_limits = False
        self.rate_limited = 0
        self.pending, self.gates = [], []
        self.banned_request_count = 0
        self._ban_end = 0
        self._windows = {}

    def fail(self, kind, route="create_message", times=1, when=lambda call: True, retry_after=0.2):
        """Fail the next `times` calls to `route`, a handler name or None for any route.

        A "reset" lets the call take effect, then resets the connection before the response.
        """
        assert kind in KINDS, f"A fault is one of {KINDS}"
        self.pending.append(Fault(kind, route, when, times, retry_after))
        return self.pending[-1]

    def ban(self, seconds):
        """Answer every REST request for `seconds` as Cloudflare answers a banned IP address."""
        self._ban_end = time.monotonic() + seconds

    def get_ban_seconds(self):
        return max(0, math.ceil(self._ban_end - time.monotonic()))

    def add_gate(self, route="create_message", when=lambda call: True, *, after=False):
        """Block matching calls until Gate.open, before they take effect or, with `after`, just after."""
        self.gates.append(Gate(route, when, after))
        return self.gates[-1]

    async def wait_at_gates(self, call, *, after):
        for gate in self.gates:
            if not gate.is_open and (gate.route, gate.after) == (call.name, after) and gate.when(call):
                gate.reached = True
                while not gate.is_open:
                    await asyncio.sleep(0.02)

    def inject_fault(self, call):
        """Raise the pending fault that matches `call`, or return True if its connection must be reset."""
        fault = next((f for f in self.pending if f.route in (None, call.name) and f.when(call)), None)
        if fault is None:
            return False
        fault.remaining -= 1
        self.pending = [fault for fault in self.pending if fault.remaining]
        if fault.kind == "429":
            raise RateLimitError(fault.retry_after)
        if fault.kind in API_ERRORS:
            raise ApiError(*API_ERRORS[fault.kind])
        return True

    def apply_rate_limits(self, call, headers):
        """Count the call against its buckets and fill in the rate limit headers."""
        if call.bot is None:
            return
        if self.real_rate_limits:
            remaining, wait = self._consume(call.bot, *REAL_GLOBAL)
            if remaining < 0:
                self.rate_limited += 1
                raise RateLimitError(wait, is_global=True)
        limit, seconds = (
            REAL_BUCKETS.get(call.name, UNLIMITED_BUCKET) if self.real_rate_limits else UNLIMITED_BUCKET
        )
        remaining, wait = self._consume((call.bot, call.name, call.path.get("channel_id")), limit, seconds)
        headers["X-RateLimit-Bucket"] = call.name
        headers["X-RateLimit-Limit"] = str(limit)
        headers["X-RateLimit-Remaining"] = str(max(remaining, 0))
        headers["X-RateLimit-Reset"] = f"{time.time() + wait:.3f}"
        headers["X-RateLimit-Reset-After"] = f"{wait:.3f}"
        if remaining < 0:
            self.rate_limited += 1
            raise RateLimitError(wait)

    def _consume(self, key, limit, seconds):
        now = time.monotonic()
        window_end, used = self._windows.get(key, (now, 0))
        if now >= window_end:
            window_end, used = now + seconds, 0
        self._windows[key] = (window_end, used + 1)
        return limit - used - 1, window_end - now + 0.001
