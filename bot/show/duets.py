"""Duets: a user alternates lines with bot B in a thread. No text is stored."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from bot.show import starters
from bot.show.access import AccessPolicy, Request
from bot.show.act_guard import check_lines
from bot.show.cancellation import CancelledByRuleError, CancelReason, get_cancel_reason
from bot.show.cooldowns import CooldownTracker
from bot.show.engine_service import EngineService
from bot.show.guild_config import GuildConfigService
from bot.show.messages import acts as messages
from bot.show.messages.markdown import truncate
from bot.show.protocols import Card, ChannelError, ChatChannel, ChatPlatform
from bot.show.routine_history import RoutineHistory
from bot.show.scene_player import ScenePlayer
from bot.store.records import DuetRecord, generate_id
from bot.store.store import Store
from bot.tasks import TaskRegistry, run_with_grace_period
from config.errors import YesandError
from config.settings import Settings
from engine.content.filter import ContentFilter
from engine.scenes.lines import Line, Role


@dataclass(eq=False)
class Duet:
    """One duet's SceneOutput, and its queue of (message ID, text) from the user."""

    request: Request
    guild_config: GuildConfigService
    history: RoutineHistory
    content_filter: ContentFilter  # The filter at the start, which the engine applies to its lines.
    thread: ChatChannel
    idle_seconds: float
    is_user_turn: bool
    lines: list[Line] = field(default_factory=list)
    inbox: asyncio.Queue[tuple[int, str]] = field(default_factory=asyncio.Queue)
    reply_to: int | None = None
    task: asyncio.Task[None] = field(init=False)

    async def get_current_filter(self) -> ContentFilter:
        return await self.guild_config.get_content_filter(self.request.guild_id, self.request.channel_id)

    async def show_typing(self, role: Role) -> None:
        await self.thread.show_typing(role)

    async def post_line(self, index: int, line: Line) -> None:
        if line.source:
            self.history.add_duet_source(self.request.guild_id, line.source)
        if await self.guild_config.is_banned(self.request.guild_id, self.request.user_id):
            raise CancelledByRuleError(CancelReason.MODERATOR)
        if (current_filter := await self.get_current_filter()) is not self.content_filter:
            check_lines(current_filter, self.lines)
        self.is_user_turn = True  # Set first: the user's reply can arrive before the send returns.
        await self.send(line.text, self.reply_to)

    async def send(self, message: str | Card, reply_to: int | None = None) -> None:
        # The grace period lets an in-flight message arrive before a removal lists the thread.
        await run_with_grace_period(self.thread.send("B", message, generate_id(), reply_to))

    async def read_line(self) -> str | None:
        """Return the user's next line, or None after `idle_seconds`."""
        try:
            self.reply_to, text = await asyncio.wait_for(self.inbox.get(), self.idle_seconds)
        except TimeoutError:
            return None
        return text


@dataclass
class DuetService:
    settings: Settings
    store: Store
    platform: ChatPlatform
    guild_config: GuildConfigService
    access: AccessPolicy
    cooldowns: CooldownTracker
    engine: EngineService
    player: ScenePlayer
    history: RoutineHistory
    _by_thread_id: dict[int, Duet] = field(default_factory=dict, init=False)
    _tasks: TaskRegistry = field(default_factory=TaskRegistry, init=False)

    async def start(self, request: Request, raw_line: str | None, display_name: str) -> int:
        """Start a duet in a new thread named after `display_name`, and return the thread ID."""
        await self.access.check(request)
        content_filter = await self.guild_config.get_content_filter(request.guild_id, request.channel_id)
        first_line = None if raw_line is None else starters.parse_line(raw_line, content_filter)
        if self._find_duet(request.guild_id, request.user_id):
            raise YesandError("You are already in a duet. Say **end scene** there first.")
        if len(self._by_thread_id) >= self.settings.stages:
            raise YesandError("Every stage is taken by a duet just now. Try again in a few minutes.")
        channel = self.platform.get_channel(request.guild_id, request.channel_id)
        await channel.check_access(for_duet=True)
        await self.cooldowns.start(request)
        name = f"🎭 Duet with {display_name}" if content_filter.allows(display_name) else "🎭 A duet"
        try:
            thread_id = await channel.create_thread(truncate(name, 90))
        except ChannelError:
            self.cooldowns.clear(request)
            raise
        await self.store.duets.add(
            DuetRecord(thread_id=thread_id, guild_id=request.guild_id, requester_id=request.user_id)
        )
        thread = self.platform.get_channel(request.guild_id, thread_id)
        duet = Duet(
            request,
            self.guild_config,
            self.history,
            content_filter,
            thread,
            self.settings.duet_idle_seconds,
            first_line is None,
        )
        self._by_thread_id[thread_id] = duet
        duet.task = self._tasks.start(self._run(duet, first_line), thread_id)
        duet.task.add_done_callback(lambda _: self._by_thread_id.pop(thread_id))
        return thread_id

    def is_duet_thread(self, channel_id: int) -> bool:
        return channel_id in self._by_thread_id

    def is_waiting_for(self, request: Request) -> bool:
        """Return whether the duet in `request.channel_id` is waiting for a line from `request.user_id`."""
        duet = self._by_thread_id[request.channel_id]
        return duet.is_user_turn and duet.request.user_id == request.user_id

    async def handle_line(self, request: Request, message_id: int, raw_text: str) -> None:
        duet = self._by_thread_id[request.channel_id]
        is_partner = request.user_id == duet.request.user_id
        if is_partner and starters.is_end_command(raw_text):
            duet.task.cancel(CancelReason.USER)
            return
        text = starters.parse_line(raw_text, await duet.get_current_filter())
        if not is_partner:
            raise YesandError("This duet is cast already. Start your own with `/duet`!")
        if not duet.is_user_turn:
            raise YesandError("One line at a time: I'm still working on the last one.")
        duet.inbox.put_nowait((message_id, text))
        duet.is_user_turn = False

    async def cancel(self, thread_id: int) -> None:
        """End the duet in `thread_id`, if any, without a closing message."""
        await self._tasks.cancel(thread_id)

    def end(self, guild_id: int, user_id: int, reason: CancelReason) -> bool:
        """End the user's duet, and return whether there was one."""
        duet = self._find_duet(guild_id, user_id)
        return bool(duet and duet.task.cancel(reason))

    async def stop(self) -> None:
        await self._tasks.cancel_all(CancelReason.RESTART, timeout_seconds=3)

    def _find_duet(self, guild_id: int, user_id: int) -> Duet | None:
        for duet in self._by_thread_id.values():
            if (duet.request.guild_id, duet.request.user_id) == (guild_id, user_id):
                return duet
        return None

    async def _run(self, duet: Duet, first_line: str | None) -> None:
        try:
            is_complete = await self._play(duet, first_line)
            card = messages.format_duet_ending(messages.DUET_COMPLETE if is_complete else messages.DUET_IDLE)
        except asyncio.CancelledError as error:
            if (reason := get_cancel_reason(error)) is None:
                raise
            card = messages.format_duet_ending(messages.CANCEL_TEXTS[reason])
        except CancelledByRuleError as error:
            card = messages.format_duet_ending(messages.CANCEL_TEXTS[error.reason])
        except YesandError as error:
            card = messages.format_abort_notice(str(error))
        duet.is_user_turn = False
        with suppress(ChannelError):
            await duet.send(card)

    async def _play(self, duet: Duet, first_line: str | None) -> bool:
        """Return True if the duet reached duet_lines, and False if the user stopped answering."""
        length = self.settings.duet_lines
        card = messages.format_duet_introduction(duet.request.user_id, first_line, length)
        await duet.send(card)
        if not (opening := first_line or await duet.read_line()):
            return False
        recent_sources = await self.history.get_recent_sources(duet.request.guild_id)
        scene = await self.engine.create_scene(
            [opening], length, duet.content_filter, recent_sources=recent_sources, is_duet=True
        )
        duet.lines = scene.lines  # The same list, which grows with the scene.
        await self.player.play_duet(duet, scene, duet.read_line)
        return scene.is_finished
