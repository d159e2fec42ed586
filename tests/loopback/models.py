"""The loopback Discord's data model: users, guilds, channels, messages and interactions."""

import time
from dataclasses import dataclass, field

from discord import ChannelType, Permissions

DISCORD_EPOCH_MS = 1_420_070_400_000
EPHEMERAL = 1 << 6
LOADING = 1 << 7
INVITE_PERMISSIONS = 309237763136
EVERYONE_PERMISSIONS = Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    read_message_history=True,
    add_reactions=True,
    connect=True,
    use_application_commands=True,
).value

_last_id = 0


def generate_snowflake():
    global _last_id
    _last_id = max(_last_id + 1, (int(time.time() * 1000) - DISCORD_EPOCH_MS) << 22)
    return _last_id


class ApiError(Exception):
    """An API error response: an HTTP status and a JSON error code."""

    def __init__(self, status, code, message):
        super().__init__(f"{status} ({code}): {message}")
        self.status, self.code, self.message = status, code, message


@dataclass(eq=False)
class User:
    name: str
    id: int = field(default_factory=generate_snowflake)
    bot: bool = False
    moderator: bool = False
    nickname: str | None = None

    @property
    def mention(self):
        return f"<@{self.id}>"


@dataclass(eq=False)
class Bot(User):
    """A bot account. Its application and its role in each server share its id."""

    bot: bool = True
    token: str = field(default="", repr=False)
    commands: list = field(default_factory=list, repr=False)


@dataclass(eq=False)
class Guild:
    name: str
    id: int
    bots: list = field(repr=False)
    channels: list = field(default_factory=list, repr=False)
    available: bool = True
    upload_limit: int = 10 * 1024**2
    system_channel: Channel | None = field(default=None, repr=False)


@dataclass(eq=False)
class Channel:
    """A text channel, a thread if it has a parent, or direct messages if it has a recipient."""

    name: str
    guild: Guild = field(repr=False)
    id: int = field(default_factory=generate_snowflake)
    type: ChannelType = ChannelType.text  # A thread's type follows from its parent and `members`.
    members: list | None = field(default=None, repr=False)  # Set only in a private thread.
    nsfw: bool = False
    parent: Channel | None = field(default=None, repr=False)
    owner: User | None = field(default=None, repr=False)
    recipient: User | None = field(default=None, repr=False)
    archived: bool = False
    locked: bool = False
    deleted: bool = False
    denied: dict = field(default_factory=dict, repr=False)
    history: list = field(default_factory=list, repr=False)
    typing: list = field(default_factory=list, repr=False)

    @property
    def messages(self):
        """The publicly visible messages. `history` also includes ephemeral and deleted ones."""
        return [message for message in self.history if not message.deleted and not message.ephemeral]

    @property
    def threads(self):
        return [channel for channel in self.guild.channels if channel.parent is self]

    def get_permissions(self, user):
        granted = EVERYONE_PERMISSIONS
        if user.bot:
            granted |= INVITE_PERMISSIONS
        if user.moderator:
            granted |= Permissions(manage_guild=True, manage_messages=True).value
        permissions = Permissions(granted & ~(self.parent or self).denied.get(user.id, 0))
        if self.members is not None and user not in self.members:
            permissions.view_channel = False
        if self.type is ChannelType.voice and not permissions.connect:
            permissions.read_message_history = False
        return permissions

    def get_thread_type(self):
        if self.type is ChannelType.news:
            return ChannelType.news_thread
        return ChannelType.public_thread

    def format_transcript(self):
        return "\n".join(str(message) for message in self.history)


@dataclass(eq=False, repr=False)
class Message:
    channel: Channel
    author: User
    id: int = field(default_factory=generate_snowflake)
    content: str = ""
    embeds: list = field(default_factory=list)
    components: list = field(default_factory=list)
    files: dict = field(default_factory=dict)
    flags: int = 0
    nonce: str | None = None
    reply_to: Message | None = None
    forwarded: Message | None = None
    mentions: list = field(default_factory=list)
    interaction: Interaction | None = None
    deleted: bool = False
    posted_at: float = field(default_factory=time.time)
    edited_at: float | None = None
    first_edited_at: float | None = None
    # (emoji, is a super reaction) -> the users who hold it, by id
    reactions: dict = field(default_factory=dict)
    # If set, the message payload reports these instead, as Discord's cached counts can.
    stale_reactions: dict | None = None

    @property
    def ephemeral(self):
        return bool(self.flags & EPHEMERAL)

    @property
    def loading(self):
        return bool(self.flags & LOADING)

    @property
    def text(self):
        """The content and the text of all embeds."""
        return "\n".join(
            part
            for part in [self.content, *(text for embed in self.embeds for text in iter_embed_texts(embed))]
            if part
        )

    @property
    def buttons(self):
        return [button for row in self.components for button in row.get("components", [])]

    @property
    def emoji(self):
        return list(dict.fromkeys(emoji for emoji, _ in self.reactions))

    def get_reacting_users(self, emoji):
        return {user for burst in (False, True) for user in self.reactions.get((emoji, burst), {}).values()}

    def __repr__(self):
        tags = [name for name in ("ephemeral", "loading", "deleted") if getattr(self, name)]
        tags += [*self.files, *(str(button.get("label")) for button in self.buttons)]
        tags += [f"{emoji} {len(self.get_reacting_users(emoji))}" for emoji in self.emoji]
        return f"{self.author.name}: {self.text}" + "".join(f" [{tag}]" for tag in tags)


@dataclass(eq=False)
class Interaction:
    user: User
    channel: Channel
    bot: Bot = field(repr=False)
    type: int
    data: dict
    message: Message | None = field(default=None, repr=False)
    id: int = field(default_factory=generate_snowflake)
    sent_at: float = field(default_factory=time.time)
    acknowledged_after: float | None = None
    original: Message | None = None
    messages: list = field(default_factory=list)
    choices: list | None = None
    modal: dict | None = None

    @property
    def token(self):
        return f"interaction-{self.id}"

    @property
    def responses(self):
        return [message for message in self.messages if not message.loading]


def iter_embed_texts(embed):
    yield embed.get("author", {}).get("name", "")
    yield embed.get("title", "")
    yield embed.get("description", "")
    for entry in embed.get("fields", []):
        yield entry["name"]
        yield entry["value"]
    yield embed.get("footer", {}).get("text", "")
