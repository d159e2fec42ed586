"""Exactly-once posting of an act's messages, across retries and restarts."""

import time
from dataclasses import dataclass

from bot.retry import retry_write
from bot.show.protocols import Card, ChatChannel, ChatPlatform, MessageDeletedError
from bot.store.records import IMPROV, Act, make_nonce
from bot.store.store import Store
from bot.tasks import run_with_grace_period
from engine.scenes.lines import Line, Role

# Discord deduplicates a nonce for "a few minutes". After this, an unconfirmed message is not resent.
NONCE_SECONDS = 120
DELETED_MESSAGE_ID = 0  # Stored for a message that was deleted before its ID was received.


def is_within_nonce_window(timestamp: float) -> bool:
    return time.time() - timestamp < NONCE_SECONDS


@dataclass
class ActPoster:
    """A SceneOutput that stores each message's nonce before sending it. `part` names the message."""

    act: Act
    store: Store
    platform: ChatPlatform

    @property
    def channel(self) -> ChatChannel:
        return self.platform.get_channel(self.act.guild_id, self.act.channel_id)

    def get_nonce(self, part: str | int) -> str:
        return make_nonce(self.act.id, part)

    async def count_posted_lines(self) -> int:
        posts = await self.store.acts.get_posts(self.act.id)
        return sum(posts.get(self.get_nonce(index)) is not None for index in range(self.act.length))

    async def get_ballot_line(self) -> Line:
        """Return the ballot's sender and text: the pun for a pun act, and otherwise bot A with no text."""
        lines = await self.store.acts.get_lines(self.act.id) if self.act.kind == "pun" else []
        return lines[0] if lines else Line("A", "")

    async def show_typing(self, role: Role) -> None:
        await self.channel.show_typing(role)

    async def post_line(self, index: int, line: Line) -> None:
        if self.act.author != IMPROV:  # Already stored, and /forgetme may just have deleted it.
            await self.store.acts.add_lines(self.act.id, [line], index)
        await self.post(index, line.text, line.actor)

    async def post(
        self, part: str | int, message: str | Card, role: Role = "A", reply_to: int | None = None
    ) -> int:
        """Send `message` unless `part` is already confirmed, and return its message ID."""
        nonce = self.get_nonce(part)

        async def send() -> int:
            try:
                message_id = await self.channel.send(role, message, nonce, reply_to)
            except MessageDeletedError:
                message_id = DELETED_MESSAGE_ID
            await retry_write(lambda: self.store.acts.confirm_post(nonce, message_id))
            return message_id

        confirmed_id = await self.store.acts.reserve_post(self.act.id, nonce, role)
        # The grace period stores the ID of an in-flight message, which "Remove scene" needs to delete it.
        return await run_with_grace_period(send()) if confirmed_id is None else confirmed_id
