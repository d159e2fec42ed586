"""Backup and restore for both databases. A backup is a SQLite file, so ordinary migrations upgrade it."""

import sqlite3
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import JSON, Text, cast, delete, func, insert, or_, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.store.database import Database, make_sqlite_url, open_database
from bot.store.schema import acts, leases, metadata
from config.errors import YesandError
from engine.formatting import format_count
from engine.io.atomic import replace_atomically

BATCH_SIZE = 2000
# Leases belong to running processes, so they are neither saved nor restored.
_TABLES = [table for table in metadata.sorted_tables if table is not leases]


async def create_backup(database: Database, path: Path, replace: bool = False) -> Counter[str]:
    """Atomically write a snapshot of `database` to `path` and return the row count of each table."""
    if path.is_dir() or not path.parent.is_dir():
        raise YesandError(f"Cannot write {path}. Name a file in an existing directory.")
    if path.exists() and database.path and path.samefile(database.path):
        raise YesandError(f"{path} is the database itself. Name another file.")
    if path.exists() and not replace:
        raise YesandError(f"{path} already exists. Name another file, or add --replace.")
    with replace_atomically(path.resolve()) as temporary_path:
        temporary_path.touch(mode=0o600)  # The file holds user IDs and the pseudonym keys.
        if database.path:
            _copy_sqlite_file(database.path, temporary_path)
        async with open_database(make_sqlite_url(temporary_path)) as backup, backup.write() as target:
            await target.execute(delete(leases))
            if not database.path:
                async with database.read() as source:
                    await _copy_rows(source, target)
            row_counts = await _count_rows(target)
        if path.exists() and not row_counts.total():
            raise YesandError(f"The {database.name} is empty, so {path} was not replaced. Check YESAND_HOME.")
        with closing(sqlite3.connect(temporary_path)) as connection:
            connection.execute("PRAGMA journal_mode = DELETE")  # Readable on a read-only file system.
    return row_counts


async def restore_backup(database: Database, path: Path, replace: bool = False) -> Counter[str]:
    """Load the backup at `path` in one transaction and return the row count of each table."""
    check_restore_source(path)
    with TemporaryDirectory(prefix="yesand-") as directory:
        copy_path = Path(directory, "backup.db")  # Opening runs migrations, which must not modify `path`.
        _copy_sqlite_file(path, copy_path)
        if _query_file(copy_path, "PRAGMA quick_check") != ("ok",):
            raise YesandError(f"{path} is corrupt. Nothing was changed.")
        async with (
            open_database(make_sqlite_url(copy_path)) as backup,
            database.write(exclusive=True) as target,
        ):
            await _clear_tables(target, database.name, replace)
            async with backup.read() as source:
                await _copy_rows(source, target)
            await _flag_unfinished_blind_acts(target)
            row_counts = await _count_rows(target)
    await database.erase_deleted_data()
    return row_counts


def check_restore_source(path: Path) -> None:
    """Raise unless `path` has a yesand schema. Any other SQLite file would migrate and restore as empty."""
    if not path.is_file():
        raise YesandError(f"There is no file {path}.")
    if not _has_schema(path):
        raise YesandError(f"{path} is corrupt, or is not a yesand backup. Nothing was changed.")


def is_backup_file(path: Path) -> bool:
    """Return whether `create_backup` wrote `path`. A database in use differs by being in WAL mode."""
    return _has_schema(path) and _query_file(path, "PRAGMA journal_mode") == ("delete",)


def format_row_counts(row_counts: Counter[str]) -> str:
    nouns = {"votes": "vote", "acts": "ballot", "shows": "show", "servers": "server"}
    return ", ".join(format_count(row_counts[table], noun) for table, noun in nouns.items())


async def _clear_tables(connection: AsyncConnection, database_name: str, replace: bool) -> None:
    """Delete all rows. Raise if a process holds a lease, or if rows exist and `replace` is false."""
    lease_seconds = (await connection.scalar(select(func.max(leases.c.expires_at))) or 0) - time.time()
    if lease_seconds > 0:
        raise YesandError(
            f"The bots are running on the {database_name}. Stop them first. "
            f"If they were killed, their lease expires in {lease_seconds:.0f} s."
        )
    row_counts = await _count_rows(connection)
    if row_counts.total() and not replace:
        raise YesandError(
            f"The {database_name} already has data ({format_row_counts(row_counts)}). "
            "Back it up, then add --replace to erase it."
        )
    for table in reversed(_TABLES):
        await connection.execute(delete(table))


async def _flag_unfinished_blind_acts(connection: AsyncConnection) -> None:
    """Flag unfinished blind rounds and duels, whose answers may have been revealed since the backup."""
    has_secret_author = or_(acts.c.kind == "blind", acts.c.duel_id.is_not(None))
    statement = update(acts).where(has_secret_author, acts.c.state.in_(("queued", "playing", "voting")))
    await connection.execute(statement.values(recounted_late=True))


async def _copy_rows(source: AsyncConnection, target: AsyncConnection) -> None:
    for table in _TABLES:
        # Rows bypass SQLAlchemy's type conversion, which would double the time.
        columns = [cast(column, Text) if isinstance(column.type, JSON) else column for column in table.c]
        statement = str(insert(table).compile(dialect=target.dialect))
        async with source.stream(select(*columns)) as result:
            async for rows in result.partitions(BATCH_SIZE):
                await target.exec_driver_sql(statement, [tuple(row) for row in rows])


async def _count_rows(connection: AsyncConnection) -> Counter[str]:
    row_counts: Counter[str] = Counter()
    for table in _TABLES:
        row_counts[table.name] = await connection.scalar(select(func.count()).select_from(table)) or 0
    return row_counts


def _copy_sqlite_file(source_path: Path, target_path: Path) -> None:
    try:
        with (
            _connect_read_only(source_path) as source,
            closing(sqlite3.connect(target_path)) as target,
        ):
            source.backup(target)
    except sqlite3.Error as error:
        raise YesandError(f"Cannot copy {source_path} as a yesand database: {error}.") from None


def _has_schema(path: Path) -> bool:
    return _query_file(path, "SELECT version_num, (SELECT 1 FROM acts) FROM alembic_version") is not None


def _query_file(path: Path, query: str) -> object:
    """Return the first row of `query` on the SQLite file `path`, or None if it is empty or fails."""
    try:
        with _connect_read_only(path) as connection:
            return connection.execute(query).fetchone()
    except sqlite3.Error:
        return None


def _connect_read_only(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True))
