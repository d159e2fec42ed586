"""Constructs the show services and starts and stops them in order."""

import asyncio

from bot.recovery import StartupRecovery
from bot.show.access import AccessPolicy
from bot.show.act_factory import ActFactory
from bot.show.act_runner import ActRunner
from bot.show.alerts import AlertService
from bot.show.audience_service import AudienceService
from bot.show.ballots.service import BallotService
from bot.show.channel_queue import ChannelQueue
from bot.show.cooldowns import CooldownTracker
from bot.show.duets import DuetService
from bot.show.engine_service import EngineService
from bot.show.guild_config import GuildConfigService
from bot.show.protocols import ChatPlatform
from bot.show.queue_service import QueueService
from bot.show.removal import RemovalService
from bot.show.routine_history import RoutineHistory
from bot.show.scene_player import ScenePlayer
from bot.show.scheduler import Scheduler
from bot.show.show_runner import ShowRunner
from bot.store.store import Store
from config.settings import Settings


class Application:
    """Only bot.discord.runner holds this object. It passes each handler the services that it calls."""

    def __init__(
        self, settings: Settings, store: Store, platform: ChatPlatform, engine: EngineService
    ) -> None:
        queue = ChannelQueue(settings.stages)
        player = ScenePlayer(settings, engine.worker)
        self.guild_config = config = GuildConfigService(store, platform)
        self.access = access = AccessPolicy(config)
        self.cooldowns = cooldowns = CooldownTracker(settings.cooldown_seconds, config)
        alerts = AlertService(settings, platform, config)
        history = RoutineHistory(store)
        factory = ActFactory(store, engine, config, history)
        self.ballots = ballots = BallotService(settings, store, platform, alerts)
        self.acts = acts = ActRunner(
            settings, store, platform, config, alerts, engine, factory, player, queue, ballots
        )
        self.shows = shows = ShowRunner(
            settings, store, platform, config, alerts, queue, factory, acts, ballots
        )
        self.scheduler = scheduler = Scheduler(settings, store, platform, alerts, shows)
        self.duets = DuetService(
            settings, store, platform, config, access, cooldowns, engine, player, history
        )
        self.audience = AudienceService(
            settings,
            store,
            platform,
            config,
            access,
            cooldowns,
            queue,
            factory,
            acts,
            ballots,
            shows,
            scheduler,
        )
        self.starter_queue = QueueService(store, alerts, acts)
        self.removal = RemovalService(store, platform, alerts, acts, ballots, shows, self.duets)
        self.recovery = StartupRecovery(store, platform, ballots, acts, shows)

    async def start(self) -> None:
        """Call once both bots are connected, after `recovery.resume_ballots`."""
        await self.recovery.resume_acts_and_shows()
        await self.scheduler.start()

    async def stop(self) -> None:
        await self.scheduler.stop()
        await asyncio.gather(self.acts.stop(), self.shows.stop(), self.duets.stop())
        await self.ballots.stop()
