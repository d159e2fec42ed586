"""Resumes the ballots, acts and shows that the previous process left unfinished."""

import asyncio
import time
from dataclasses import dataclass, field

from bot.show.act_runner import ActRunner
from bot.show.ballots.service import BallotService
from bot.show.protocols import ChatPlatform
from bot.show.show_runner import ShowRunner
from bot.store.records import Act
from bot.store.store import Store

STALE_SECONDS = 900  # An older act is abandoned without a message, unless it is a queued scene.


@dataclass
class StartupRecovery:
    store: Store
    platform: ChatPlatform
    ballots: BallotService
    acts: ActRunner
    shows: ShowRunner
    _unplayed: list[Act] = field(default_factory=list, init=False)

    async def resume_ballots(self) -> None:
        """Needs only bot A, so ballots close on time while bot B is still connecting."""
        for act in await self.store.acts.list_unfinished():
            if self.platform.serves_guild(act.guild_id):
                if act.closes_at:
                    self.ballots.resume(act)
                else:
                    self._unplayed.append(act)

    async def resume_acts_and_shows(self) -> None:
        """Queue interrupted acts first, then shows, then the acts that were waiting."""
        shows = [
            show
            for show in await self.store.shows.list_running()
            if self.platform.serves_guild(show.guild_id)
        ]
        resumed_ids = {show.id for show in shows if self.shows.can_resume(show)}
        standalone = []
        for act in self._unplayed:
            is_waiting_scene = act.kind == "open" and act.state == "queued"
            if act.show_id:
                if act.show_id not in resumed_ids:
                    await self.store.acts.abandon(act.id, suggest_again=True)
            elif time.time() - act.updated_at > STALE_SECONDS and not is_waiting_scene:
                await self.store.acts.abandon(act.id)
            elif act.kind == "pun":
                self.acts.start(act)
            else:
                standalone.append(act)
        for act in standalone:
            if act.state == "playing":
                self.acts.enqueue(act)
        for show in shows:
            self.shows.start(show)
        await asyncio.sleep(0)  # Lets each show's task enter the channel queue.
        for act in standalone:
            if act.state == "queued":
                self.acts.enqueue(act)
