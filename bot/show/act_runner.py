"""Runs a stored act: waits for its channel, posts its lines and opens its ballot, or aborts it."""

import asyncio
import logging
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import partial

from bot.retry import retry_write
from bot.show.act_factory import ActFactory, get_dialogue_lines
from bot.show.act_guard import ActGuard, check_act
from bot.show.alerts import AlertService
from bot.show.ballots.service import BallotService
from bot.show.cancellation import CancelledByRuleError, CancelReason, get_cancel_reason
from bot.show.channel_queue import ChannelQueue, QueueEntry
from bot.show.engine_service import EngineService
from bot.show.guild_config import GuildConfigService
from bot.show.messages import acts as messages
from bot.show.messages.markdown import mention_channel
from bot.show.posting import ActPoster, is_within_nonce_window
from bot.show.protocols import BotDisconnectedError, ChannelError, ChatPlatform
from bot.show.scene_player import ScenePlayer
from bot.store.errors import StoreError
from bot.store.records import Act
from bot.store.store import Store
from bot.tasks import TaskRegistry, run_with_grace_period
from config.errors import YesandError
from config.settings import Settings
from engine.scenes.blind import HUMAN, OPENING_LINES, normalize_typography
from engine.scenes.lines import Line, Role
from engine.scenes.scene import Scene

log = logging.getLogger(__name__)
REQUEUE_REASONS = (CancelReason.RESTART, CancelReason.OUTAGE)  # A show's starter is suggested again.


@dataclass
class ActRunner:
    settings: Settings
    store: Store
    platform: ChatPlatform
    guild_config: GuildConfigService
    alerts: AlertService
    engine: EngineService
    factory: ActFactory
    player: ScenePlayer
    queue: ChannelQueue
    ballots: BallotService
    _tasks: TaskRegistry = field(default_factory=TaskRegistry, init=False)

    def enqueue(self, act: Act) -> int:
        """Run `act` when its channel is free, and return its queue position (0 if it starts now)."""
        entry = self.queue.enqueue(act.channel_id)
        task = self._tasks.start(self._run(act, entry), act.id)
        # A task that is cancelled before its first step never enters `async with entry`.
        task.add_done_callback(lambda _: self.queue.release(entry))
        return self.queue.get_position(entry)

    def start(self, act: Act) -> asyncio.Task[None]:
        """Run `act` without waiting for its channel. The task ends when the ballot is posted."""
        return self._tasks.start(self._run(act, None), act.id)

    async def cancel(self, act_id: str, reason: CancelReason | None = None) -> None:
        """Cancel a queued or playing act. Without `reason`, nothing is posted or stored."""
        await self._tasks.cancel(act_id, reason)

    async def stop(self) -> None:
        """Abort the playing acts. Queued acts stay in the store for the next process."""
        await self._tasks.cancel_all(CancelReason.RESTART, timeout_seconds=4)

    async def _run(self, act: Act, entry: QueueEntry | None) -> None:
        async with entry or nullcontext():
            poster, guard = ActPoster(act, self.store, self.platform), None
            try:
                content_filter = await self.guild_config.get_content_filter(act.guild_id, act.channel_id)
                guard = ActGuard(poster, self.guild_config, content_filter)
                if await self._play(guard):
                    await guard.check()
                    # The scene is complete, so a cancellation from here on must not post an abort notice.
                    with suppress(asyncio.CancelledError):
                        await run_with_grace_period(self.ballots.open(poster.act), grace_seconds=1)
            except asyncio.CancelledError as error:
                if reason := get_cancel_reason(error):
                    await self._abort(poster, messages.CANCEL_TEXTS[reason], reason in REQUEUE_REASONS)
                raise
            except CancelledByRuleError as error:
                await self._abort(
                    poster, messages.CANCEL_TEXTS[error.reason], error.reason in REQUEUE_REASONS
                )
            except Exception as error:
                is_unplayed = act.state == "queued" and not (guard and guard.has_posted_lines)
                await self._handle_error(poster, error, is_unplayed)

    async def _play(self, guard: ActGuard) -> bool:
        """Post the lines that are not yet posted, and return whether the act should get a ballot."""
        poster, act = guard.poster, guard.poster.act
        if act.state == "playing" and not is_within_nonce_window(act.updated_at):
            raise CancelledByRuleError(CancelReason.OUTAGE)
        if act.kind == "blind":
            await self.engine.blind_actors.load_factory()
        lines = await self.store.acts.get_lines(act.id)
        if not await self._is_allowed(guard, lines):
            await self.store.acts.abandon(act.id)
            return False
        poster.act = act = replace(act, author=self._resolve_author(act, lines))
        if not await self.store.acts.mark_playing(act.id, act.author):
            return False
        if act.kind == "pun":
            return True
        await poster.channel.check_access()
        if act.kind == "open":
            act, lines = await self.factory.prepare_scene(act, lines, guard.content_filter)
            poster.act = act
        await poster.post("intro", messages.format_introduction(act))
        start_index = await poster.count_posted_lines()
        if len(lines) == act.length:
            await self.player.play_lines(guard, lines, start_index)
            return True
        create_scene = self.engine.create_blind_scene if act.kind == "blind" else self.engine.create_scene
        scene = await create_scene([line.text for line in lines], act.length, guard.content_filter)
        if act.kind == "open":
            await self.player.play_scene(guard, scene, start_index)
        else:
            await self.player.play_lines(
                guard, await self._generate_blind_lines(act, scene, lines), start_index
            )
        return True

    async def _is_allowed(self, guard: ActGuard, lines: list[Line]) -> bool:
        """Check the act against what may have changed since it was queued."""
        act = guard.poster.act
        if act.kind == "blind" and (dialogue := self.engine.get_dialogue(act.opening_key)):
            # Checked for either author: a banned word in the human version alone would identify it.
            lines = lines + get_dialogue_lines(dialogue, act.length)
        try:
            await guard.check()
            check_act(guard.content_filter, act, lines)
            if act.state == "queued":
                await guard.check_source_message()
        except CancelledByRuleError:
            return False
        return True

    def _resolve_author(self, act: Act, lines: list[Line]) -> str:
        """Return who writes the act's lines. A restart may have changed the actor since it was queued."""
        actor_kind = self.engine.blind_actors.kind if act.kind == "blind" else self.engine.actor_kind
        if act.kind == "pun" or act.author in (HUMAN, actor_kind) or len(lines) == act.length:
            return act.author
        opening_length = OPENING_LINES if act.opening_key else sum(line.source is None for line in lines)
        if len(lines) > opening_length:  # A scene by two actors could be attributed to neither.
            raise CancelledByRuleError(CancelReason.OUTAGE)
        return actor_kind

    async def _generate_blind_lines(self, act: Act, scene: Scene, opening: list[Line]) -> list[Line]:
        """Store and return the lines of `act.author`'s version."""
        # The actors' version is generated for either author, so that delays and failures do not differ.
        await self.player.complete_scene(scene, self.settings.blind_lead_seconds)
        dialogue = self.engine.get_dialogue(act.opening_key)
        if dialogue is None:
            raise YesandError("The actors were retrained while this round was waiting.")
        generated = [
            replace(line, text=normalize_typography(line.text)) for line in scene.lines[OPENING_LINES:]
        ]
        lines = get_dialogue_lines(dialogue, act.length) if act.author == HUMAN else [*opening, *generated]
        await self.store.acts.add_lines(act.id, lines, 0)
        return lines

    async def _handle_error(self, poster: ActPoster, error: Exception, is_unplayed: bool) -> None:
        act, public_text = poster.act, str(error)
        if isinstance(error, BotDisconnectedError):
            public_text = "One of us has lost the connection and has not found the way back."
        elif isinstance(error, ChannelError):
            public_text = "Discord would not let us go on."
        elif isinstance(error, StoreError):
            log.error("%s", error)
            public_text = "We cannot reach our records just now."
        elif not isinstance(error, YesandError):
            log.error("Act %s failed", act.id, exc_info=error)
            public_text = "Something broke backstage."
        # A starter that made the engine fail is not requeued, since it could fail in every show.
        await self._abort(poster, public_text, is_unplayed and isinstance(error, ChannelError | StoreError))
        cause = error if isinstance(error, ChannelError) else public_text
        alert_text = f"In {mention_channel(act.channel_id)}: {cause}"
        await self.alerts.send(act.guild_id, "A scene was cut short", alert_text)

    async def _abort(self, poster: ActPoster, text: str, requeue_starter: bool) -> None:
        """Mark the act as abandoned and post `text`. Each step still runs if the other fails."""
        abandon = partial(self.store.acts.abandon, poster.act.id, suggest_again=requeue_starter)
        abandon_task = self._tasks.start(retry_write(abandon))
        role: Role = "A" if self.platform.is_connected("A", poster.act.guild_id) else "B"
        card = messages.format_abort_notice(text)
        with suppress(ChannelError):
            try:
                await poster.post("curtain", card, role)
            except StoreError:
                await poster.channel.send(role, card, poster.get_nonce("curtain"))
        await asyncio.wait([abandon_task], timeout=1)
