"""Interfaces to the chat service. The terminal implements SceneOutput; Discord implements all three."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

from bot.store.records import Reaction
from config.errors import YesandError
from engine.scenes.lines import Line, Role


class ChannelError(YesandError):
    """A channel operation failed permanently. The message is written for moderators."""


class MessageDeletedError(ChannelError):
    pass


class ChannelDeletedError(ChannelError):
    pass


class MessageBlockedError(ChannelError):
    """The guild's AutoMod rejected the message, so a retry would fail too."""


class ThreadArchivedError(ChannelError):
    """The thread rejects edits and reactions until a new message reopens it."""


class BotDisconnectedError(ChannelError):
    pass


class CardStyle(Enum):
    INFO = auto()
    VOTE = auto()
    RESULT = auto()
    ERROR = auto()


@dataclass(frozen=True)
class Card:
    """A formatted message that is not an actor's line. Only `text` is Markdown and may quote users."""

    title: str
    text: str = ""
    footer: str = ""
    style: CardStyle = CardStyle.INFO


class SceneOutput(Protocol):
    async def show_typing(self, role: Role) -> None: ...

    async def post_line(self, index: int, line: Line) -> None: ...


class ChatChannel(Protocol):
    """One channel. Methods retry transient failures and raise ChannelError for permanent ones."""

    async def check_access(self, *, for_duet: bool = False, outage_seconds: float = 0) -> None:
        """Raise unless both bots are connected and have the permissions for a scene, or for a duet.

        If the guild is unavailable, wait up to `outage_seconds` for it.
        """

    async def is_age_restricted(self) -> bool: ...

    async def create_thread(self, name: str) -> int:
        """Create a public thread and return its ID."""

    async def show_typing(self, role: Role) -> None: ...

    async def send(self, role: Role, message: str | Card, nonce: str, reply_to: int | None = None) -> int:
        """Return the message ID. Reusing `nonce` within a few minutes returns the first message's ID."""

    async def find_messages(
        self, role: Role, since: float | None = None, card: Card | None = None
    ) -> list[int]:
        """Return the IDs of `role`'s earliest messages after `since`, or only of those showing `card`."""

    async def has_message(self, message_id: int) -> bool: ...

    async def edit(self, role: Role, message_id: int, card: Card) -> float:
        """Return the edit's timestamp, by the chat service's clock."""

    async def delete(self, role: Role, message_id: int) -> None: ...

    async def add_reaction(self, message_id: int, emoji: str) -> None: ...

    async def list_reactions(
        self, message_id: int, known_emoji: Collection[str], include: Callable[[str], bool]
    ) -> set[Reaction]:
        """Return users' current reactions with `known_emoji`, and with other emoji that pass `include`."""

    def get_session_start(self) -> float:
        """Return the time since which no event was lost, or infinity if there is no session yet."""


class ChatPlatform(Protocol):
    def get_channel(self, guild_id: int, channel_id: int) -> ChatChannel: ...

    def serves_guild(self, guild_id: int) -> bool:
        """Return whether `guild_id` is on one of this process's shards."""

    def is_connected(self, role: Role, guild_id: int) -> bool: ...

    def get_notice_channel_id(self, guild_id: int) -> int | None:
        """Return the guild's community updates channel, or else its system channel."""
