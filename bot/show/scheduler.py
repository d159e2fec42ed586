"""Starts each guild's scheduled show, at most once per local date."""

import asyncio
import logging
import time
from dataclasses import dataclass
from datetime import UTC
from datetime import time as time_of_day

from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.cron import CronTrigger

from bot.show.alerts import AlertService
from bot.show.messages.markdown import format_local_time
from bot.show.protocols import ChatPlatform
from bot.show.schedule import Showtime, find_last_showtime, find_next_showtime
from bot.show.show_runner import ShowRunner
from bot.store.errors import StoreError
from bot.store.records import Schedule, Show
from bot.store.store import Store
from bot.tasks import TaskRegistry
from config.settings import Settings
from engine.scenes.lines import ROLES

log = logging.getLogger(__name__)
POLL_SECONDS = 2


@dataclass
class Scheduler:
    """APScheduler only triggers a check. A unique constraint decides whether a date's show runs."""

    settings: Settings
    store: Store
    platform: ChatPlatform
    alerts: AlertService
    shows: ShowRunner

    def __post_init__(self) -> None:
        self._schedules: dict[int, Schedule] = {}
        self._cron = AsyncIOScheduler(timezone=UTC)
        self._tasks = TaskRegistry()

    async def start(self) -> None:
        schedules = await self.store.shows.list_schedules()
        self._cron.start()
        for schedule in schedules:
            if self.platform.serves_guild(schedule.guild_id):
                await self._register(schedule)

    async def stop(self) -> None:
        if self._cron.running:
            self._cron.shutdown(wait=False)
        await self._tasks.cancel_all()

    def get_schedule(self, guild_id: int) -> Schedule | None:
        return self._schedules.get(guild_id)

    async def set_schedule(self, schedule: Schedule) -> None:
        await self.store.shows.set_schedule(schedule)
        await self._register(schedule)

    async def delete_schedule(self, guild_id: int) -> bool:
        existed = await self.store.shows.delete_schedule(guild_id)
        if self._schedules.pop(guild_id, None):
            self._cron.remove_job(str(guild_id))
        return existed

    async def get_next_showtime(self, schedule: Schedule) -> Showtime:
        return find_next_showtime(
            schedule, time.time(), await self.store.shows.get_claimed_dates(schedule.guild_id)
        )

    async def _register(self, schedule: Schedule) -> None:
        """Create or replace the guild's cron job, and check for a showtime that was missed."""
        self._schedules[schedule.guild_id] = schedule
        clock = time_of_day.fromisoformat(schedule.clock)
        trigger = CronTrigger(
            day_of_week=schedule.days,
            hour=clock.hour,
            minute=clock.minute,
            second=clock.second,
            timezone=schedule.zone,
        )
        job_id = str(schedule.guild_id)
        self._cron.add_job(
            self._check_due, trigger, [schedule], id=job_id, replace_existing=True, misfire_grace_time=None
        )
        await self._check_due(schedule)

    async def _check_due(self, schedule: Schedule) -> None:
        if showtime := find_last_showtime(schedule, time.time()):
            self._tasks.start(self._claim_when_ready(schedule, showtime))

    async def _claim_when_ready(self, schedule: Schedule, showtime: Showtime) -> None:
        """Poll until both bots and the database are available, or show_late_seconds have passed."""
        while self._schedules.get(schedule.guild_id) is schedule:
            is_too_late = time.time() - showtime.timestamp > self.settings.show_late_seconds
            if is_too_late or all(self.platform.is_connected(role, schedule.guild_id) for role in ROLES):
                try:
                    async with self.shows.guild_locks[schedule.guild_id]:
                        await self._claim(schedule, showtime, is_too_late)
                    return
                except StoreError as error:
                    log.error("%s", error)
            await asyncio.sleep(POLL_SECONDS)

    async def _claim(self, schedule: Schedule, showtime: Showtime, is_too_late: bool) -> None:
        skip_note = None
        if is_too_late:
            skip_note = "The bots were offline for too long after showtime."
        elif self.shows.get_running(schedule.guild_id):
            skip_note = "Another show was still running."
        show = Show(
            guild_id=schedule.guild_id,
            channel_id=schedule.channel_id,
            local_date=showtime.local_date,
            state="skipped" if skip_note else "running",
            note=skip_note,
        )
        if not await self.store.shows.claim(show):
            return
        if skip_note:
            due_time = format_local_time(showtime.timestamp)
            text = f"It was due {due_time}. {skip_note} Later shows will run as usual."
            await self.alerts.send(show.guild_id, "A show was skipped", text, important=True)
        else:
            self.shows.start(show)
