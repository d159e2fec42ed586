"""The pytest fixtures: a loopback Discord, a database, and an installation of yesand that uses both."""

import shutil

import pytest

from tests.loopback.databases import POSTGRES_URL, create_postgres_database
from tests.loopback.instrumented_cli import INSTRUMENTED_COMMAND, Clock
from tests.loopback.process import FAST_SETTINGS, Yesand
from tests.loopback.server import Discord


@pytest.fixture(params=["sqlite", "postgres"] if POSTGRES_URL else ["sqlite"])
async def database_url(request, tmp_path):
    """A DATABASE_URL for an empty database, of each kind available."""
    if request.param == "sqlite":
        yield f"sqlite:///{tmp_path / 'yesand.db'}"
    else:
        async with create_postgres_database() as url:
            yield url


@pytest.fixture
async def discord():
    """Fails the test if anything posted could have pinged, or any request was malformed."""
    async with Discord() as server:
        yield server
    print(server.format_transcript()[-20_000:])
    assert not server.unsafe_mentions
    assert not server.violations


@pytest.fixture
def yesand(discord, database_url, trained_home, tmp_path):
    """Trained and pointed at the loopback Discord, but not started. Fails the test if a log holds a token."""
    home = tmp_path / "home"
    shutil.copytree(trained_home / "actors", home / "actors")
    with Yesand(discord, home, database_url=database_url, **FAST_SETTINGS) as installation:
        yield installation
    for process in installation.processes:
        print(f"--- {process.log_path.name}\n{process.log[-20_000:]}")
        assert not any(bot.token in process.log for bot in discord.bots)


@pytest.fixture
def clock(yesand):
    """Freezes the wall clock of every process started afterwards, until the test sets or advances it."""
    frozen_clock = Clock(yesand.home / "clock")
    yesand.settings["YESAND_TEST_CLOCK"] = frozen_clock.path
    yesand.command = INSTRUMENTED_COMMAND
    return frozen_clock
