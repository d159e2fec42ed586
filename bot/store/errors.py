"""Store exceptions, importable without SQLAlchemy."""

from config.errors import YesandError


class StoreError(YesandError):
    """The database is unreachable, full or corrupt. Show the message to the operator, never in Discord."""


class MissingDatabaseError(StoreError):
    """The database was opened with `create=False`, and it does not exist or has no yesand schema."""
