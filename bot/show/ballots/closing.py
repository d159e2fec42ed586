"""Closes a ballot at a defined point in Discord's event stream.

Reactions have no timestamps, so arrival time cannot distinguish a late reaction from a delayed event.
The ballot is therefore edited at its deadline, and that edit's event is the close. Discord may reorder
events, so a reaction made at about the same time can fall on either side of it.
"""

import logging
import time
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto

from bot.retry import retry_write
from bot.show.alerts import AlertService
from bot.show.ballots.counting import RECOUNT_ALERT, VoteCounter
from bot.show.ballots.results import ResultPublisher
from bot.show.ballots.state import Ballot, BallotState
from bot.show.messages import acts as messages
from bot.show.protocols import ChannelDeletedError, ChatPlatform, MessageDeletedError
from bot.store.store import Store

log = logging.getLogger(__name__)
EDIT_EVENT_TIMEOUT_SECONDS = 5  # Long enough for a dropped connection to resume and replay its events.
MAX_DELAY_SECONDS = 10


class LateReason(Enum):
    """Why a ballot's votes may differ from the reactions at its deadline."""

    DELAYED = auto()
    EDIT_FAILED = auto()
    EDIT_EVENT_TIMED_OUT = auto()
    RECOUNT_FAILED = auto()
    DISCONNECTED = auto()


@dataclass
class BallotCloser:
    store: Store
    platform: ChatPlatform
    alerts: AlertService
    counter: VoteCounter
    results: ResultPublisher

    async def close(self, ballot: Ballot) -> None:
        """Move `ballot` from OPEN to CLOSED. Any LateReason sets its stored `recounted_late` flag."""
        act = ballot.act
        ballot.begin_closing()
        reasons = await self._edit_and_wait(ballot, messages.TIME_IS_UP, "time")
        if time.time() > ballot.closes_at + MAX_DELAY_SECONDS:
            reasons.append(LateReason.DELAYED)

        async def drain_events() -> None:
            if ballot.state is BallotState.SEALED:
                reasons.extend(await self._edit_and_wait(ballot, messages.CHECKING, "check"))

        if await self.alerts.retry_and_report(
            act, RECOUNT_ALERT, lambda: self.counter.recount_at_close(ballot, drain_events)
        ):
            reasons.append(LateReason.RECOUNT_FAILED)
        if self.platform.get_channel(act.guild_id, act.channel_id).get_session_start() > ballot.closes_at:
            reasons.append(LateReason.DISCONNECTED)
        if reasons:
            names = ", ".join(reason.name for reason in reasons)
            log.info("Act %s is flagged as recounted late: %s.", act.id, names)
        await retry_write(self.counter.flush)
        await retry_write(lambda: self.store.ballots.close(act.id, bool(reasons)))
        ballot.finish_closing()

    async def _edit_and_wait(self, ballot: Ballot, status: str, part: str) -> list[LateReason]:
        """Show `status` on the ballot and wait for the edit's event, which marks a point in the stream."""
        reasons = [LateReason.EDIT_EVENT_TIMED_OUT]

        async def edit() -> None:
            with suppress(MessageDeletedError, ChannelDeletedError):  # No further events can arrive.
                edited_at = await self.results.show_status(ballot, status, part)
                if not await ballot.wait_for_edit(edited_at, EDIT_EVENT_TIMEOUT_SECONDS):
                    return
            reasons.clear()

        title = "A ballot could not be closed on time"
        has_failed = await retry_write(lambda: self.alerts.retry_and_report(ballot.act, title, edit))
        return [LateReason.EDIT_FAILED] if has_failed else reasons
