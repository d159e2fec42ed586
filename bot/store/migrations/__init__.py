"""Schema migrations. Add each to versions/ and update LATEST_REVISION. Never edit a released one."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from bot.store.errors import StoreError

LATEST_REVISION = "0003"


def get_revision(connection: Connection) -> str | None:
    """Return the schema revision, or None if the database has no yesand schema."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def upgrade_schema(connection: Connection) -> None:
    """Apply pending migrations and record the revision, inside the caller's transaction."""
    if get_revision(connection) == LATEST_REVISION:
        return  # Skips the slow import of Alembic.

    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise StoreError(
            f"This database was written by a newer yesand, or by another program ({error}). Upgrade yesand."
        ) from None
