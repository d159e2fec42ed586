"""Posts a ballot exactly once, even if the response to an earlier attempt was lost."""

import time
from contextlib import suppress
from dataclasses import dataclass

from bot.retry import retry_write
from bot.show.alerts import AlertService
from bot.show.ballots.state import Ballot
from bot.show.messages.acts import format_open_ballot
from bot.show.posting import ActPoster, is_within_nonce_window
from bot.show.protocols import ChannelError, ChatPlatform
from bot.store.records import Act
from bot.store.store import Store
from config.settings import Settings

CLOCK_SKEW_SECONDS = 30


@dataclass
class BallotPoster:
    settings: Settings
    store: Store
    platform: ChatPlatform
    alerts: AlertService

    async def set_deadline(self, act: Act) -> float:
        """Store and return a closing time one voting period from now."""
        is_blind = act.kind == "blind" or act.duel_id
        seconds = self.settings.blind_ballot_seconds if is_blind else self.settings.open_ballot_seconds
        closes_at = time.time() + seconds
        await self.store.ballots.set_close_time(act.id, closes_at)
        return closes_at

    async def post(self, ballot: Ballot) -> None:
        """Move `ballot` from POSTING to OPEN or, if it has no message, to CANCELLED."""
        if message_id := await retry_write(lambda: self._find_or_send(ballot)):
            await retry_write(lambda: self.store.ballots.open(ballot.act.id, message_id))
            ballot.open(message_id)
        else:
            await retry_write(lambda: self.store.ballots.cancel(ballot.act.id))
            ballot.cancel()

    async def _find_or_send(self, ballot: Ballot) -> int | None:
        act, message_id = ballot.act, None
        poster = ActPoster(act, self.store, self.platform)
        line = await poster.get_ballot_line()

        async def find() -> int | None:
            """Find an unconfirmed ballot by its text, which includes the closing time."""
            nonce, posts = poster.get_nonce("ballot"), await self.store.acts.get_posts(act.id)
            if nonce not in posts or posts[nonce] is not None:
                return posts.get(nonce)
            card = format_open_ballot(act, ballot.closes_at, line.text)
            for found_id in await poster.channel.find_messages(
                line.actor, act.updated_at - CLOCK_SKEW_SECONDS, card
            ):
                if await self.store.acts.find_by_message(act.guild_id, found_id) is None:
                    await self.store.acts.confirm_post(nonce, found_id)
                    return found_id
            return None

        async def attempt() -> None:
            nonlocal message_id
            message_id = await find()
            if message_id is None and is_within_nonce_window(act.updated_at):
                if ballot.closes_at <= time.time():
                    ballot.reschedule(await self.set_deadline(act))
                card = format_open_ballot(act, ballot.closes_at, line.text)
                message_id = await poster.post("ballot", card, line.actor)

        await self.alerts.retry_and_report(act, "A ballot could not be posted", attempt)
        if message_id is None:
            with suppress(ChannelError):
                return await find()
        return message_id
