"""Reasons for ending an act, show or duet early. A reason is passed as the argument of Task.cancel."""

import asyncio
from enum import Enum, auto


class CancelReason(Enum):
    RESTART = auto()  # The process is shutting down.
    OUTAGE = auto()  # The act was interrupted too long ago to resume.
    MODERATOR = auto()  # /show stop or a ban.
    WITHDRAWN = auto()  # The starter's message was deleted, or its sender ran /forgetme.
    USER = auto()  # The user ended their duet.


class CancelledByRuleError(Exception):
    """Raised inside an act or duet when a check finds that it may not continue."""

    def __init__(self, reason: CancelReason) -> None:
        super().__init__(reason.name)
        self.reason = reason


def get_cancel_reason(error: asyncio.CancelledError) -> CancelReason | None:
    """Return the reason passed to Task.cancel. None means that the task must end without a message."""
    return error.args[0] if error.args else None
