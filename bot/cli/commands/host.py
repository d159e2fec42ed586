"""`yesand run` and `yesand doctor`."""

import os
from typing import TYPE_CHECKING, Annotated

import typer

from config.errors import YesandError
from engine.formatting import format_count

if TYPE_CHECKING:
    from bot.show.engine_service import EngineService
    from bot.show.worker import EngineWorker
    from config.settings import Settings

app = typer.Typer()


@app.command()
def run() -> None:
    """Run both Discord bots and the show scheduler."""
    from config.settings import load_settings

    settings = load_settings()
    _check_persistent_storage(settings)

    import asyncio
    import sys

    from bot.discord.logs import configure_logging
    from bot.discord.runner import run_bots

    configure_logging(settings)
    sys.setswitchinterval(0.001)  # Shortens the event loop's wait for the GIL while an actor runs.
    asyncio.run(run_bots(settings, lambda worker: _load_engine(settings, worker)))


@app.command()
def doctor(
    channel: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Also post, react, edit and open a thread there, then clean up."),
    ] = None,
) -> None:
    """Check the tokens, permissions, actors and database, and print both invite links."""
    import asyncio

    from bot.cli.commands.database import parse_discord_id
    from config.settings import load_settings

    channel_id = None if channel is None else parse_discord_id(channel)
    failure_count = asyncio.run(_run_checks(load_settings(), channel_id))
    if failure_count:
        raise YesandError(f"{format_count(failure_count, 'thing')} to fix.")
    print("All set. Start the bots with: yesand run")


def _check_persistent_storage(settings: Settings) -> None:
    if "DYNO" in os.environ and settings.database_url is None:
        raise YesandError(
            "DYNO is set and DATABASE_URL is not. This host may erase its disk at every restart, and the "
            "votes with it. Attach PostgreSQL, or on Dokku mount a volume and name a file on it: "
            "DATABASE_URL=sqlite:////data/yesand.db"
        )


def _load_engine(settings: Settings, worker: EngineWorker) -> EngineService:
    import ctypes
    import gc
    import platform

    from bot.cli.commands.play import prepare_scene_factory
    from bot.show.blind_actors import BlindActors
    from bot.show.engine_service import EngineService
    from engine.content.filter import ContentFilter
    from engine.puns.service import PunService

    factory, puns = prepare_scene_factory(settings), PunService(settings)
    factory.warm_up()
    if factory.kind == "improv":
        # Improv scenes are stored whole, so the first pun can load its writer without delaying their lines.
        puns.complete_title("")
        puns.complete_food("")
    else:
        puns.warm_up()
    ContentFilter().screen_submission("Is the filter awake?")
    engine = EngineService(factory, BlindActors(settings, factory), puns, worker)
    gc.freeze()  # Excludes long-lived models from garbage collection, which would stall the bots.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)  # glibc otherwise keeps the memory that loading has freed.
    return engine


async def _run_checks(settings: Settings, channel_id: int | None) -> int:
    """Print the result of each check and return the number of failures."""
    from bot.discord.channel_probe import probe_channel
    from bot.discord.doctor import CheckResult, check_bots

    def print_result(result: CheckResult) -> bool:
        print(f"{'ok ' if result.ok else 'FIX'}  {result.text}", flush=True)
        return not result.ok

    failure_count = sum([print_result(result) async for result in check_bots(settings)])
    if channel_id is not None:
        failure_count += sum([print_result(result) async for result in probe_channel(settings, channel_id)])
    for check in (_check_database, _check_actors, _check_blind_actors):
        try:
            print_result(CheckResult(True, await check(settings)))
        except (YesandError, OSError) as error:
            failure_count += print_result(CheckResult(False, str(error)))
    return failure_count


async def _check_database(settings: Settings) -> str:
    from bot.store.database import Database, get_database_url, open_database
    from bot.store.errors import MissingDatabaseError

    _check_persistent_storage(settings)
    try:
        async with open_database(settings, create=False) as database:
            return f"Votes are kept in the {database.name}."
    except MissingDatabaseError:
        database = Database(get_database_url(settings))
    if database.path:
        # `open_database` creates a missing home directory, but not a directory in DATABASE_URL.
        directory = database.path.absolute().parent
        while settings.database_url is None and not directory.exists():
            directory = directory.parent
        if not (directory.is_dir() and os.access(directory, os.W_OK)):
            raise YesandError(f"Cannot create the {database.name}: {directory} is not a writable directory.")
    return f"Votes will be kept in the {database.name}. It has no data yet."


async def _check_actors(settings: Settings) -> str:
    from engine.scenes.factory import load_scene_factory

    factory = load_scene_factory(settings)
    factory.warm_up()
    return f"Scenes and duets: the {factory.kind} actors are trained on {factory.corpus}."


async def _check_blind_actors(settings: Settings) -> str:
    from engine.scenes.factory import get_blind_kind, load_scene_factory
    from engine.scenes.model_store import has_actors

    kind = get_blind_kind(settings)
    if not has_actors(settings.home):
        return f"Blind rounds: the {kind} actors are not trained yet. `yesand run` trains them."
    factory = load_scene_factory(settings, kind)
    factory.warm_up()
    held_out = f"{len(factory.held_out):,} held-out openings"
    return f"Blind rounds: the {kind} actors are trained on {factory.corpus}, with {held_out}."
