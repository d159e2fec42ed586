"""Requests that any user can make: scenes, blind rounds, puns, suggestions and data deletion."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, replace

from bot.show import starters
from bot.show.access import AccessPolicy, Request
from bot.show.act_factory import ActFactory, ActTarget
from bot.show.act_runner import ActRunner
from bot.show.ballots.service import BallotService
from bot.show.channel_queue import ChannelQueue
from bot.show.cooldowns import CooldownTracker
from bot.show.engine_service import PunRequest
from bot.show.guild_config import GuildConfigService
from bot.show.protocols import ChatPlatform
from bot.show.scheduler import Scheduler
from bot.show.show_runner import ShowRunner
from bot.store.records import Act, Suggestion
from bot.store.store import Store
from config.errors import YesandError
from config.settings import Settings


@dataclass
class AudienceService:
    settings: Settings
    store: Store
    platform: ChatPlatform
    guild_config: GuildConfigService
    access: AccessPolicy
    cooldowns: CooldownTracker
    queue: ChannelQueue
    factory: ActFactory
    acts: ActRunner
    ballots: BallotService
    shows: ShowRunner
    scheduler: Scheduler

    async def request_scene(
        self,
        request: Request,
        raw_lines: Iterable[str | None],
        length: int | None = None,
        author_id: int | None = None,
        message_id: int | None = None,
    ) -> int:
        """Queue a scene and return its position. `author_id` and `message_id` identify a source message."""
        await self.access.check(request)
        content_filter = await self.guild_config.get_content_filter(request.guild_id, request.channel_id)
        opening = starters.parse_opening(raw_lines, content_filter)
        length = starters.validate_length(self.settings.scene_lines if length is None else length)
        if await self.guild_config.is_banned(request.guild_id, author_id):
            raise YesandError("The moderators have ruled out starters from that person.")
        self.queue.check_capacity(request.channel_id)
        target = replace(await self._accept(request), source_message_id=message_id)
        act = await self.factory.create_scene(target, opening, length, author_id or request.user_id)
        return self.acts.enqueue(act)

    async def request_blind_round(self, request: Request) -> int:
        """Queue a blind round and return its position."""
        await self.access.check(request)
        self.queue.check_capacity(request.channel_id)
        await self.factory.engine.blind_actors.load_factory()  # First, so that a refusal starts no cooldown.
        return self.acts.enqueue(await self.factory.create_blind_round(await self._accept(request)))

    async def request_pun(self, request: Request, pun_request: PunRequest) -> tuple[Act, str | None]:
        """Post a pun or duel, bypassing the channel queue. Return its first act and a private note."""
        await self.access.check(request)
        starters.reject_spoilers(pun_request.title, pun_request.food)
        target = await self._accept(request)
        # A title is the user's own text, so /forgetme must be able to find it.
        starter_id = request.user_id if pun_request.title else None
        try:
            acts, note = await self.factory.create_puns(target, pun_request, starter_id)
        except YesandError:
            self.cooldowns.clear(request)
            raise
        await asyncio.wait([self.acts.start(act) for act in acts])
        stored = await self.store.acts.get(acts[0].id)
        if stored and stored.state == "abandoned":
            raise YesandError("Discord would not let us post that pun. Try another.")
        return acts[0], note

    async def add_suggestion(self, request: Request, raw_lines: Iterable[str | None]) -> int:
        """Store a starter for the next show and return the guild's suggestion count. No cooldown applies."""
        guild_id = request.guild_id
        running = self.shows.get_running(guild_id)
        show = running.show if running else self.scheduler.get_schedule(guild_id)
        channel_id = show.channel_id if show else request.channel_id
        # A show's own channel accepts suggestions even if it is not on the guild's channel list.
        in_show_channel = show is not None and channel_id in (request.channel_id, request.parent_id)
        await self.access.check(request, any_channel=in_show_channel)
        content_filter = await self.guild_config.get_content_filter(guild_id, channel_id)
        opening = starters.parse_opening(raw_lines, content_filter)
        suggestion = Suggestion(
            guild_id=guild_id, channel_id=channel_id, user_id=request.user_id, opening=opening
        )
        return await self.store.suggestions.add(suggestion, self.settings.suggestions_per_person)

    async def forget_user(self, user_id: int) -> tuple[int, int]:
        """Delete the user's data in every guild, and return (vote count, starter count)."""
        return await self.store.users.forget(user_id, await self.ballots.synchronize())

    def describe_position(self, request: Request, position: int) -> str:
        """Return the reply for an act that was queued at `position`."""
        if position == 0:
            return "🎬 Places, everyone. You're on!"
        running = self.shows.get_running(request.guild_id)
        if running and running.show.channel_id == request.channel_id:
            return (
                f"🎟️ Queued at number {position}, for after the show. "
                "`/suggest` gets a starter into the show itself."
            )
        return f"🎟️ The stage is busy, so you're queued: number {position} in line."

    async def _accept(self, request: Request) -> ActTarget:
        """Check the bots' channel permissions and start the user's cooldown."""
        await self.platform.get_channel(request.guild_id, request.channel_id).check_access()
        await self.cooldowns.start(request)
        return ActTarget(request.guild_id, request.channel_id, requester_id=request.user_id)
