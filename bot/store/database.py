"""Engines and transactions for SQLite and PostgreSQL."""

import asyncio
import logging
import math
import sqlite3
import stat
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, closing, nullcontext, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Table, event, func, make_url, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from bot.store.errors import MissingDatabaseError, StoreError
from bot.store.migrations import get_revision, upgrade_schema
from bot.tasks import TaskRegistry
from config.settings import Settings

type DatabaseUrl = URL

log = logging.getLogger(__name__)

ADVISORY_LOCK_ID = 0x7965_7361  # Arbitrary, but the same in every process and release.
BUSY_TIMEOUT_SECONDS = 15
CHECKPOINT_RETRY_SECONDS = 1


class Database:
    def __init__(self, url: DatabaseUrl) -> None:
        self.url = url
        self.path = Path(url.database or "") if url.get_backend_name() == "sqlite" else None
        self.name = f"SQLite file {self.path}" if self.path else f"PostgreSQL database {url.database}"
        self._engine = _create_sqlite_engine(url) if self.path else _create_postgres_engine(url)
        # SQLite allows one writer. This lock is FIFO and faster than polling in its busy handler.
        self._write_lock: AbstractAsyncContextManager[Any] = asyncio.Lock() if self.path else nullcontext()
        self._tasks = TaskRegistry(log_errors=False)
        self._wal_retries = TaskRegistry()

    def read(self) -> AbstractAsyncContextManager[AsyncConnection]:
        """Begin a read transaction on a consistent snapshot. It does not block writers."""
        return self._begin({} if self.path else {"isolation_level": "REPEATABLE READ"})

    @asynccontextmanager
    async def write(self, *, exclusive: bool = False) -> AsyncIterator[AsyncConnection]:
        """Begin a write transaction. `exclusive` transactions are serialized across all processes."""
        async with self._write_lock, self._begin({"is_write": True}) as connection:
            if exclusive and not self.path:
                await connection.execute(select(func.pg_advisory_xact_lock(ADVISORY_LOCK_ID)))
            yield connection

    async def run_transaction[T](
        self,
        operation: Callable[[Connection], T],
        *,
        write: bool,
        exclusive: bool = False,
        erase: bool = False,
    ) -> T:
        """Run `operation` in one transaction, which completes even if the caller is cancelled.

        With `erase`, the commit is followed by `erase_deleted_data`.
        """

        async def run() -> T:
            async with self.write(exclusive=exclusive) if write else self.read() as connection:
                result = await connection.run_sync(operation)
            if erase:
                await self.erase_deleted_data()
            return result

        return await asyncio.shield(self._tasks.start(run()))

    async def vacuum(self) -> None:
        """Rebuild the SQLite file, which drops the row copies that B-tree rebalancing leaves in unused space.

        Writers wait meanwhile, for a time proportional to the file's size. A failure is logged, not raised.
        """
        if self.path:
            async with self._write_lock:
                try:
                    await asyncio.to_thread(_execute_maintenance, self.path, "VACUUM", BUSY_TIMEOUT_SECONDS)
                except sqlite3.Error as error:
                    log.warning(
                        "Cannot vacuum the %s, so deleted text may remain in it: %s", self.name, error
                    )
            await self.erase_deleted_data()

    async def erase_deleted_data(self) -> None:
        """Remove deleted data from SQLite's files now or, if a reader prevents that, as soon as it ends."""
        if not await self.truncate_wal(timeout_seconds=0):
            await self._wal_retries.cancel_all()  # One retry loop covers every earlier deletion.
            self._wal_retries.start(self.truncate_wal(math.inf))

    async def truncate_wal(self, timeout_seconds: float) -> bool:
        """Checkpoint and empty SQLite's WAL, retrying for `timeout_seconds`. Return whether it succeeded.

        `secure_delete` zeroes deleted rows in the newest version of each page. Older versions remain in the
        WAL and in the main file until this runs.
        """
        deadline = time.monotonic() + timeout_seconds
        while self.path:
            async with self._write_lock:
                if await asyncio.to_thread(_try_checkpoint, self.path):
                    break
            if time.monotonic() >= deadline:
                return False
            await asyncio.sleep(CHECKPOINT_RETRY_SECONDS)
        return True

    def insert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        """Return the dialect's INSERT construct, which supports ON CONFLICT."""
        return sqlite.insert(table) if self.path else postgresql.insert(table)

    async def close(self) -> None:
        await self._tasks.wait_all(timeout_seconds=1)
        await self._wal_retries.cancel_all()
        await self._engine.dispose()

    @asynccontextmanager
    async def _begin(self, options: dict[str, Any]) -> AsyncIterator[AsyncConnection]:
        try:
            connection = await self._engine.connect()
        except Exception as error:  # Driver and OS errors are not wrapped while connecting.
            raise self._wrap_error(error) from error
        try:
            await connection.execution_options(**options)
            async with connection.begin():
                yield connection
        except (DBAPIError, PoolTimeoutError, ConnectionResetError, TimeoutError) as error:
            raise self._wrap_error(error) from error
        finally:
            await asyncio.shield(connection.close())

    def _wrap_error(self, error: Exception) -> StoreError:
        cause = error.orig if isinstance(error, DBAPIError) else error
        return StoreError(f"Cannot use the {self.name}: {str(cause) or 'the connection timed out'}.")


def make_sqlite_url(path: Path) -> DatabaseUrl:
    return URL.create("sqlite+aiosqlite", database=str(path))


def get_database_url(settings: Settings) -> DatabaseUrl:
    """Return `settings.database_url` with an async driver, or by default the SQLite file in `home`."""
    if settings.database_url is None:
        return make_sqlite_url(settings.home / "yesand.db")
    try:
        url = make_url(settings.database_url.get_secret_value())
        if url.get_backend_name() in ("postgres", "postgresql"):
            return url.set(drivername="postgresql+asyncpg")
        if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
            return url.set(drivername="sqlite+aiosqlite")
    except ArgumentError, ValueError:
        pass
    raise StoreError(
        "DATABASE_URL must look like postgres://user:password@host:5432/name or sqlite:////data/yesand.db."
    )


def list_sqlite_files(url: DatabaseUrl) -> list[Path]:
    """Return the paths of the SQLite database at `url` and its journals, or none for PostgreSQL."""
    if url.get_backend_name() != "sqlite":
        return []
    path = Path(url.database or "").resolve()
    return [Path(f"{path}{suffix}") for suffix in ("", "-wal", "-shm", "-journal")]


@asynccontextmanager
async def open_database(source: Settings | DatabaseUrl, *, create: bool = True) -> AsyncIterator[Database]:
    """Yield the database at `source`, migrated to the latest schema.

    If it does not exist, create it, or raise MissingDatabaseError if `create` is false.
    """
    database = Database(get_database_url(source) if isinstance(source, Settings) else source)
    missing_error = MissingDatabaseError(
        f"There is no yesand database in the {database.name}. "
        "Check YESAND_HOME and DATABASE_URL. Only `yesand run` and `yesand restore` create one."
    )
    if database.path and not database.path.exists():
        if not create:
            raise missing_error
        if isinstance(source, Settings) and source.database_url is None:
            source.home.mkdir(parents=True, exist_ok=True)
        with suppress(OSError):  # Connecting reports the same problem as a StoreError.
            database.path.touch(mode=0o600)  # SQLite gives the journal files the same mode.
    try:
        async with database.write(exclusive=True) as connection:
            if not create and await connection.run_sync(get_revision) is None:
                raise missing_error
            await connection.run_sync(upgrade_schema)
        _restrict_permissions(database.url)
        if create:
            await database.erase_deleted_data()  # An earlier process may have exited before it could.
        yield database
    finally:
        await database.close()


def _restrict_permissions(url: DatabaseUrl) -> None:
    """Make world-accessible SQLite files private. Access that is limited to a group is left unchanged."""
    for path in list_sqlite_files(url):
        with suppress(FileNotFoundError, PermissionError):  # Only the file's owner can change its mode.
            if path.stat().st_mode & stat.S_IRWXO:
                path.chmod(0o600)


def _try_checkpoint(path: Path) -> bool:
    with suppress(sqlite3.Error):
        # Writers are blocked while a checkpoint waits for readers, so the timeout is short.
        is_busy, _, _ = _execute_maintenance(path, "PRAGMA wal_checkpoint(TRUNCATE)", timeout_seconds=0.1)
        return not is_busy
    return False


def _execute_maintenance(path: Path, statement: str, timeout_seconds: float) -> Any:
    """Run `statement` outside a transaction, on a new connection, and return its first row."""
    uri = f"{path.resolve().as_uri()}?mode=rw"
    with closing(sqlite3.connect(uri, timeout=timeout_seconds, uri=True)) as connection:
        connection.execute("PRAGMA secure_delete = ON")
        return connection.execute(statement).fetchone()


def _create_postgres_engine(url: URL) -> AsyncEngine:
    # asyncpg parses the DSN itself, so libpq options such as sslmode keep their meaning.
    dsn = url.set(drivername="postgresql").difference_update_query(["channel_binding"])
    return create_async_engine(
        "postgresql+asyncpg://",
        connect_args={"dsn": dsn.render_as_string(hide_password=False), "timeout": 5, "command_timeout": 60},
        pool_pre_ping=True,
        max_overflow=3,
        hide_parameters=True,
    )


def _create_sqlite_engine(url: URL) -> AsyncEngine:
    engine = create_async_engine(
        url, connect_args={"timeout": BUSY_TIMEOUT_SECONDS, "isolation_level": None}, hide_parameters=True
    )

    @event.listens_for(engine.sync_engine, "connect")
    def set_pragmas(connection: Any, _: object) -> None:
        for pragma in ("journal_mode = WAL", "foreign_keys = ON", "secure_delete = ON"):
            connection.cursor().execute(f"PRAGMA {pragma}")

    @event.listens_for(engine.sync_engine, "begin")
    def begin_transaction(connection: Connection) -> None:
        # sqlite3 emits no BEGIN for reads or DDL, and defers the write lock until the first write.
        is_write = connection.get_execution_options().get("is_write")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if is_write else "BEGIN")

    return engine
