"""The lifecycle of `yesand run`: login, handler registration, startup recovery and graceful shutdown."""

import asyncio
import logging
import os
import signal
import threading
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress

import discord
from discord import app_commands

from bot.application import Application
from bot.background_training import train_in_background
from bot.discord.adapter import DiscordPlatform
from bot.discord.clients import BotClient, log_in_when_allowed
from bot.discord.command_sync import sync_commands
from bot.discord.commands import audience, moderation, setup, show, tally
from bot.discord.listeners import MentionListener, add_ballot_listeners
from bot.discord.replies import handle_command_error
from bot.discord.request_gate import RequestGate
from bot.discord.retention import RetentionService
from bot.retry import retry_write
from bot.show.blind_actors import BlindActors
from bot.show.engine_service import EngineService
from bot.show.lease import ShardLease
from bot.show.protocols import ChannelError
from bot.show.worker import EngineWorker, Priority
from bot.store.database import open_database
from bot.store.store import Store
from bot.tasks import TaskRegistry
from config.settings import Settings
from engine.scenes.lines import ROLES, Role
from engine.scenes.model_store import has_actors

log = logging.getLogger(__name__)
type EngineLoader = Callable[[EngineWorker], EngineService]
SHUTDOWN_TIMEOUT_SECONDS = 9


async def run_bots(settings: Settings, load_engine: EngineLoader) -> None:
    """Run until SIGTERM or SIGINT. An error that needs the operator is raised after shutdown."""
    stop_requested = asyncio.Event()
    loop = asyncio.get_running_loop()
    for signal_number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(signal_number, lambda *_: loop.call_soon_threadsafe(stop_requested.set))
    # The exit stack unwinds in this task, which no signal cancels.
    async with AsyncExitStack() as stack:
        run_task = asyncio.create_task(_run(settings, load_engine, stack))
        stop_task = asyncio.create_task(stop_requested.wait())
        await asyncio.wait([run_task, stop_task], return_when=asyncio.FIRST_COMPLETED)
        if stop_requested.is_set():
            log.info("Stopping.")
        _schedule_forced_exit(0 if stop_requested.is_set() else 1)
        stop_task.cancel()
        run_task.cancel()
        with suppress(asyncio.CancelledError):
            await run_task


async def _run(settings: Settings, load_engine: EngineLoader, stack: AsyncExitStack) -> None:
    bots: dict[Role, BotClient] = {}
    for role in ROLES:
        bots[role] = await log_in_when_allowed(role, settings)
        stack.push_async_callback(bots[role].close)
    database = await stack.enter_async_context(open_database(settings))
    store = Store(database)
    worker = EngineWorker(settings.turn_timeout_seconds)
    stack.callback(worker.close)
    engine = await worker.run(lambda: load_engine(worker), Priority.STARTUP)

    lease = ShardLease(settings, store)
    stack.push_async_callback(lease.release)
    await lease.acquire()

    if not has_actors(settings.home):
        training_tasks = TaskRegistry()
        stack.push_async_callback(training_tasks.cancel_all)
        training_tasks.start(_train_blind_actors(engine.blind_actors))

    platform = DiscordPlatform(settings, bots)
    app = Application(settings, store, platform, engine)
    gate = RequestGate(settings.partner_wait_seconds)
    tree: app_commands.CommandTree[discord.Client] = app_commands.CommandTree(
        bots["A"],
        allowed_contexts=app_commands.AppCommandContext(guild=True),
        allowed_installs=app_commands.AppInstallationType(guild=True),
    )
    tree.error(handle_command_error)
    audience.add_scene_commands(tree, gate, app.audience, app.shows, app.scheduler)
    audience.add_duet_command(tree, gate, app.duets)
    audience.add_pun_command(tree, gate, app.audience, engine.puns)
    audience.add_personal_commands(tree, gate, app.audience, store)
    moderation.add_moderation_commands(tree, gate, bots, app.starter_queue, app.removal)
    show.add_show_commands(tree, gate, platform, store, app.guild_config, app.shows, app.scheduler)
    setup.add_setup_commands(
        tree, gate, platform, app.guild_config, app.cooldowns, app.starter_queue, app.duets
    )
    tally.add_tally_commands(tree, database)
    add_ballot_listeners(bots["A"], app.ballots)
    mention_listener = MentionListener(gate, platform, app.access, app.audience, app.duets)
    for bot in bots.values():
        mention_listener.attach(bot)

    coroutines = (lease.renew_forever(), *(bot.run_gateway() for bot in bots.values()))
    tasks = [asyncio.create_task(coroutine) for coroutine in coroutines]
    stack.push_async_callback(_disconnect, bots, tasks)
    stack.push_async_callback(app.stop)
    stack.callback(gate.close)
    startup_task = asyncio.create_task(_start_application(app, platform, tree, gate))
    stack.callback(startup_task.cancel)

    async def enforce_retention() -> None:
        await startup_task
        await RetentionService(platform, store, app.guild_config, app.scheduler).check_forever()

    retention_task = asyncio.create_task(enforce_retention())
    stack.callback(retention_task.cancel)
    for finished in asyncio.as_completed([*tasks, retention_task]):
        await finished


async def _train_blind_actors(blind_actors: BlindActors) -> None:
    blind_actors.has_training_failed = not await train_in_background()


async def _start_application(
    app: Application, platform: DiscordPlatform, tree: app_commands.CommandTree, gate: RequestGate
) -> None:
    bots = platform.bots

    async def register_commands() -> None:
        if 0 in platform.settings.shards:  # Commands are global, so only one process registers them.
            try:
                await platform.call(lambda: sync_commands(tree))
            except ChannelError as error:
                log.error("Cannot register the commands, so Discord keeps the previous list. %s", error)

    async def start_services() -> None:
        await bots["A"].wait_until_ready()
        await retry_write(app.recovery.resume_ballots)
        await bots["B"].wait_until_ready()
        await app.start()
        gate.open()

    await asyncio.gather(register_commands(), start_services())
    guild_count = len({guild.id for guild in bots["A"].guilds} & {guild.id for guild in bots["B"].guilds})
    log.info("Ready: %s and %s. Servers with both: %d.", bots["A"].user, bots["B"].user, guild_count)
    if not guild_count:
        log.warning("No server has both bots yet. `yesand doctor` prints their invite links.")


async def _disconnect(bots: dict[Role, BotClient], tasks: list[asyncio.Task[None]]) -> None:
    """Runs before the lease is released, so that two processes never handle the same command."""
    await asyncio.gather(*(bot.close() for bot in bots.values()), return_exceptions=True)
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


def _schedule_forced_exit(status: int) -> None:
    """Exit with `status` after SHUTDOWN_TIMEOUT_SECONDS, even if the network or database hangs."""
    timer = threading.Timer(SHUTDOWN_TIMEOUT_SECONDS, os._exit, [status])
    timer.daemon = True
    timer.start()
