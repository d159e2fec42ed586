import pytest

from bot.store.database import open_database
from config.settings import Settings


@pytest.fixture
async def database(database_url):
    """An empty, migrated database of each available kind."""
    async with open_database(Settings(database_url=database_url)) as database:
        yield database
