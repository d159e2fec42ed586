import asyncio
from types import SimpleNamespace

import pytest

from bot.discord import rate_limit
from bot.discord.rate_limit import RateLimiter


@pytest.fixture
def fake_time(monkeypatch):
    """Replaces the module's clock with one that only its own sleeps advance."""
    state = SimpleNamespace(now=0.0)

    async def sleep(seconds):
        await asyncio.sleep(0)
        state.now += seconds

    monkeypatch.setattr(rate_limit, "time", SimpleNamespace(monotonic=lambda: state.now))
    monkeypatch.setattr(rate_limit, "asyncio", SimpleNamespace(sleep=sleep, Lock=asyncio.Lock))
    return state


def create_limiter(request_count):
    limiter = RateLimiter(requests_per_second=50)
    for _ in range(request_count):
        limiter.record_request()
    return limiter


def test_optional_requests_stop_at_60_percent_and_resume_after_a_second(fake_time):
    limiter = create_limiter(29)
    assert limiter.allows_optional_request()
    limiter.record_request()
    assert not limiter.allows_optional_request()
    fake_time.now += 1.01
    assert limiter.allows_optional_request()


async def test_background_requests_are_evenly_spaced(fake_time):
    limiter = create_limiter(39)
    await asyncio.gather(*(limiter.wait_for_background_slot() for _ in range(5)))
    assert fake_time.now == pytest.approx(5 / 50)


async def test_background_request_waits_a_bounded_time_under_load(fake_time):
    await create_limiter(40).wait_for_background_slot()
    assert rate_limit.MAX_WAIT_SECONDS < fake_time.now < rate_limit.MAX_WAIT_SECONDS + 2 / 50
