"""`yesand forget`, `yesand backup` and `yesand restore`."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.output_files import check_output_path
from config.errors import YesandError
from engine.formatting import format_count

if TYPE_CHECKING:
    from bot.store.database import Database

ERASURE_TIMEOUT_SECONDS = 60

app = typer.Typer()


@app.command("forget")
def forget_data(
    raw_id: Annotated[str, typer.Argument(metavar="ID")],
    is_guild: Annotated[
        bool, typer.Option("--server", help="ID is a server that has removed the bots. Delete all its data.")
    ] = False,
) -> None:
    """Run /forgetme for a user who can no longer use it."""
    from bot.store.store import Store

    discord_id = parse_discord_id(raw_id)

    async def forget(database: Database) -> None:
        if is_guild:
            act_count = await Store(database).guilds.forget(discord_id)
            print(
                f"Deleted {format_count(act_count, 'ballot')}, and any votes, shows and rules of that server."
            )
        else:
            vote_count, starter_count = await Store(database).users.forget(discord_id)
            votes, starters = format_count(vote_count, "vote"), format_count(starter_count, "starter")
            print(f"Deleted {votes} and {starters}, across every server.")
        if not await database.truncate_wal(ERASURE_TIMEOUT_SECONDS):
            raise YesandError(
                f"Another process is reading the {database.name}, so the deleted data is still on disk. "
                "Run this command again when it has finished."
            )

    run_with_database(forget)


@app.command("backup")
def back_up_database(
    file: Path,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite an older backup.")] = False,
) -> None:
    """Save the database to one file. The bots can keep running."""
    from bot.store.backup import create_backup, format_row_counts

    check_output_path(file, allow_backup=True)

    async def back_up(database: Database) -> str:
        row_counts = await create_backup(database, file, replace)
        return f"Saved the {database.name} to {file}: {format_row_counts(row_counts)}."

    print(run_with_database(back_up))


@app.command("restore")
def restore_database(
    file: Path,
    replace: Annotated[bool, typer.Option("--replace", help="Erase the database's current data.")] = False,
) -> None:
    """Load a backup into the database, SQLite or PostgreSQL. Stop the bots first."""
    from bot.store.backup import check_restore_source, format_row_counts, restore_backup

    check_restore_source(file)  # Before a database is created for it.

    async def restore(database: Database) -> str:
        row_counts = await restore_backup(database, file, replace)
        return f"Restored {file} into the {database.name}: {format_row_counts(row_counts)}."

    print(run_with_database(restore, create=True))


def run_with_database[T](operation: Callable[[Database], Awaitable[T]], *, create: bool = False) -> T:
    """Open the configured database and run `operation` on it in a new event loop."""
    import asyncio

    from bot.store.database import open_database
    from config.settings import load_settings

    async def run() -> T:
        async with open_database(load_settings(), create=create) as database:
            return await operation(database)

    return asyncio.run(run())


def parse_discord_id(raw_text: str) -> int:
    digits = raw_text.strip().removeprefix("server-")  # Exports write guild IDs with this prefix.
    if not (digits.isdecimal() and len(digits) < 20 and int(digits) < 2**63):
        raise YesandError(f"A Discord ID is a number, not {raw_text!r}. Copy it with Developer Mode on.")
    return int(digits)
