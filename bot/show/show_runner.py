"""Runs a show: the announcement, each act of the running order, and the results card."""

import asyncio
import logging
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from bot.retry import retry_write
from bot.show.access import Request
from bot.show.act_factory import ActFactory, ActTarget, OpeningsExhaustedError
from bot.show.act_runner import ActRunner
from bot.show.alerts import AlertService
from bot.show.ballots.results import load_results
from bot.show.ballots.service import BallotService
from bot.show.blind_actors import BlindRoundUnavailableError
from bot.show.cancellation import CancelReason, get_cancel_reason
from bot.show.channel_queue import ChannelQueue
from bot.show.engine_service import PunRequest
from bot.show.guild_config import GuildConfigService
from bot.show.messages import shows as messages
from bot.show.messages.markdown import mention_channel
from bot.show.posting import is_within_nonce_window
from bot.show.protocols import Card, ChannelError, ChatPlatform, MessageDeletedError
from bot.store.errors import StoreError
from bot.store.records import Act, ActKind, Show, ShowState
from bot.store.store import Store
from bot.tasks import TaskRegistry
from config.errors import YesandError
from config.settings import Settings

log = logging.getLogger(__name__)
STOP_TIMEOUT_SECONDS = 5
# The acts are steps 2 and up. The results have a fixed number, so that changed settings cannot skip them.
ANNOUNCEMENT_STEP, RESULTS_STEP = 1, 99


def build_running_order(scene_count: int, blind_round_count: int, pun_count: int) -> list[ActKind]:
    """Return the kinds of a show's acts, each kind spread evenly through the list."""
    counts: dict[ActKind, int] = {"open": scene_count, "pun": pun_count, "blind": blind_round_count}
    offsets = [((index + 0.5) / count, kind) for kind, count in counts.items() for index in range(count)]
    return [kind for _, kind in sorted(offsets, key=lambda pair: pair[0])]


def get_act_id(show: Show, step_number: int) -> str:
    return f"{show.id}{step_number:02}"


@dataclass
class RunningShow:
    show: Show
    task: asyncio.Task[None]
    step_number: int  # 0 until the announcement.


@dataclass
class ShowRunner:
    settings: Settings
    store: Store
    platform: ChatPlatform
    guild_config: GuildConfigService
    alerts: AlertService
    queue: ChannelQueue
    factory: ActFactory
    acts: ActRunner
    ballots: BallotService

    def __post_init__(self) -> None:
        settings = self.settings
        self.order = build_running_order(settings.show_scenes, settings.show_blind_rounds, settings.show_puns)
        self._running: dict[int, RunningShow] = {}
        self._tasks = TaskRegistry()
        # Held while a guild's show is claimed and started, and while a results card is written.
        self.guild_locks: dict[int, asyncio.Lock] = defaultdict(asyncio.Lock)

    def get_running(self, guild_id: int) -> RunningShow | None:
        return self._running.get(guild_id)

    def can_resume(self, show: Show) -> bool:
        return time.time() - show.updated_at <= self.settings.show_late_seconds

    async def start_unscheduled(self, request: Request, channel_id: int) -> None:
        """Start a show that has no local date, so the day's scheduled show still runs."""
        await self.platform.get_channel(request.guild_id, channel_id).check_access()
        async with self.guild_locks[request.guild_id]:
            if request.guild_id in self._running:
                raise YesandError("A show is already running. `/show stop` ends it.")
            show = Show(guild_id=request.guild_id, channel_id=channel_id, requester_id=request.user_id)
            await self.store.shows.claim(show)
            self.start(show)

    def start(self, show: Show) -> None:
        """Run a stored show from `show.step`."""
        if show.guild_id in self._running:
            self._tasks.start(self._end(show, "skipped", "Another show was still running."))
            return
        task = self._tasks.start(self._run(show))
        self._running[show.guild_id] = RunningShow(show, task, show.step)
        task.add_done_callback(lambda _: self._running.pop(show.guild_id))

    async def stop_show(self, guild_id: int) -> bool:
        """End the guild's show for a moderator, and return whether one was running."""
        running = self._running.get(guild_id)
        if running is None:
            return False
        await self.store.shows.end(running.show.id, "stopped", "A moderator stopped it.")
        if not running.task.cancelling():
            running.task.cancel(CancelReason.MODERATOR)
        await asyncio.wait([running.task], timeout=STOP_TIMEOUT_SECONDS)
        return True

    async def refresh_results(self, guild_id: int, show_id: str) -> None:
        """Rebuild the show's results card, if it is posted, from the acts that are still stored."""
        async with self.guild_locks[guild_id]:
            if location := await self.store.shows.get_results_location(show_id):
                channel_id, message_id = location
                card = await self._build_results(guild_id, show_id)
                with suppress(MessageDeletedError):
                    await self.platform.get_channel(guild_id, channel_id).edit("A", message_id, card)

    async def stop(self) -> None:
        """Cancel every show's task. Their stored state stays `running`, so the next process resumes them."""
        await self._tasks.cancel_all()

    async def _run(self, show: Show) -> None:
        running = self._running[show.guild_id]
        if not self.can_resume(show):
            return await self._end(show, "failed", "The bots went offline in the middle of it.")
        try:
            async with self.queue.enqueue(show.channel_id, at_front=True):
                await self._run_steps(running)
        except Exception as error:
            note = str(error)
            if not isinstance(error, ChannelError):
                log.error("Show %s failed", show.id, exc_info=error)
                note = "An internal error occurred; the operator's log has the details."
            await self._end(show, "failed" if running.step_number else "skipped", note)
        else:
            await self._end(show, "finished")

    async def _run_steps(self, running: RunningShow) -> None:
        show = running.show
        channel = self.platform.get_channel(show.guild_id, show.channel_id)
        try:
            await channel.check_access(outage_seconds=self.settings.show_late_seconds)
            if show.step <= ANNOUNCEMENT_STEP:
                if await self._begin_step(running, ANNOUNCEMENT_STEP):
                    await self._announce(show)
            else:  # An act is stored before its step, so a missing one was removed and is not replaced.
                await self._play_act(
                    await retry_write(lambda: self.store.acts.get(get_act_id(show, show.step)))
                )
            for number, kind in enumerate(self.order, start=ANNOUNCEMENT_STEP + 1):
                if number > show.step:
                    await channel.check_access(outage_seconds=self.settings.show_late_seconds)
                    running.step_number = number
                    act = await retry_write(
                        partial(self._get_or_create_act, show, kind, get_act_id(show, number))
                    )
                    await self._begin_step(running, number)
                    await self._play_act(act)
            may_post = await self._begin_step(running, RESULTS_STEP)
            await retry_write(lambda: self._close_ballots(show))
            if may_post:
                await retry_write(lambda: self._post_results(show))
        except asyncio.CancelledError as error:
            # Handled here so that the notice is posted while the show still holds the channel.
            if get_cancel_reason(error) is CancelReason.MODERATOR:
                act_id = get_act_id(show, running.step_number)
                await self.acts.cancel(act_id, CancelReason.MODERATOR)
                with suppress(ChannelError, StoreError):
                    await self.store.acts.abandon(act_id)
                    await self._post(show, "stopped", messages.SHOW_STOPPED)
            raise

    async def _begin_step(self, running: RunningShow, number: int) -> bool:
        """Store the step, and return whether its card can be posted without risking a duplicate."""
        show, running.step_number = running.show, number
        await retry_write(lambda: self.store.shows.begin_step(show.id, number))
        return number > show.step or is_within_nonce_window(show.updated_at)

    async def _play_act(self, act: Act | None) -> None:
        if act is None:
            return
        if act.state in ("queued", "playing") and not act.closes_at:
            await asyncio.wait([self.acts.start(act)])
        if act.kind == "blind":
            await self.ballots.wait_until_announced(act.id)
        await asyncio.sleep(self.settings.show_break_seconds)

    async def _announce(self, show: Show) -> None:
        suggestions = await retry_write(lambda: self.store.suggestions.list_queued(show.guild_id))
        start_time = time.time() + self.settings.show_suggest_seconds
        await self._post(
            show,
            "start",
            messages.format_announcement(self.settings, start_time, len(suggestions), show.requester_id),
        )
        await asyncio.sleep(start_time - time.time())

    async def _get_or_create_act(self, show: Show, kind: ActKind, act_id: str) -> Act | None:
        if act := await self.store.acts.get(act_id):
            return act
        target = ActTarget(show.guild_id, show.channel_id, show.id, act_id)
        try:
            if kind == "blind":
                return await self.factory.create_blind_round(target)
            if kind == "pun":
                return (await self.factory.create_puns(target, PunRequest()))[0][0]
            return await self._create_scene(target)
        except StoreError, ChannelError:
            raise
        except (OpeningsExhaustedError, BlindRoundUnavailableError) as error:
            await self._post(show, f"no-{kind}", messages.format_skip_notice(str(error)))
        except YesandError as error:
            await self.alerts.send(show.guild_id, "Part of a show was left out", str(error))
        return None

    async def _create_scene(self, target: ActTarget) -> Act:
        """Create a scene from the first suggestion that is still allowed, deleting those that are not."""
        guild_id, length = target.guild_id, self.settings.scene_lines
        content_filter = await self.guild_config.get_content_filter(guild_id, target.channel_id)
        for row in await self.store.suggestions.list_queued(guild_id):
            is_banned = await self.guild_config.is_banned(guild_id, row.user_id)
            if not is_banned and all(map(content_filter.allows, row.opening)):
                target = replace(target, requester_id=row.user_id)
                return await self.factory.create_scene(target, row.opening, length, row.user_id, row.id)
            await self.store.suggestions.remove(guild_id, row.id)
        return await self.factory.create_scene(target, [], length, None)

    async def _close_ballots(self, show: Show) -> None:
        acts = await self.store.acts.list_by_show(show.id)
        for act in acts:
            await self.ballots.close_early(act.id)
        for act in acts:
            await self.ballots.wait_until_announced(act.id)

    async def _post_results(self, show: Show) -> None:
        async with self.guild_locks[show.guild_id]:
            if message_id := await self._post(
                show, "finale", await self._build_results(show.guild_id, show.id)
            ):
                await self.store.shows.set_results_message(show.id, message_id)

    async def _build_results(self, guild_id: int, show_id: str) -> Card:
        results = await load_results(self.store, await self.store.acts.list_by_show(show_id))
        return messages.format_results(results, await self.store.votes.get_leaderboard(guild_id, show_id))

    async def _post(self, show: Show, part: str, card: Card) -> int | None:
        """Return the message ID, or None if an earlier attempt's message was deleted."""
        with suppress(MessageDeletedError):
            return await self.platform.get_channel(show.guild_id, show.channel_id).send(
                "A", card, f"{show.id}-{part}"
            )
        return None

    async def _end(self, show: Show, state: ShowState, note: str | None = None) -> None:
        # A resumed show can end before it returns to an act that the restart interrupted.
        for act in await retry_write(lambda: self.store.acts.list_by_show(show.id)):
            await retry_write(partial(self.store.acts.abandon, act.id, suggest_again=True))
        await retry_write(lambda: self.store.shows.end(show.id, state, note))
        if note:
            title = "A show was skipped" if state == "skipped" else "A show could not go on"
            text = f"In {mention_channel(show.channel_id)}: {note} Later shows will run as usual."
            await self.alerts.send(show.guild_id, title, text, important=True)
