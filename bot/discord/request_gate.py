"""The first step of every command: acknowledge it, check the sender and wait for startup to finish."""

import asyncio

import discord

from bot.discord.replies import acknowledge, is_moderator
from bot.show.access import Request
from bot.show.cancellation import CancelReason
from bot.show.messages.acts import CANCEL_TEXTS
from config.errors import YesandError


async def parse_request(interaction: discord.Interaction, *, moderator: bool = False) -> Request:
    """Acknowledge `interaction` and return its Request. `moderator` requires Manage Server."""
    await acknowledge(interaction)
    if interaction.guild_id is None:
        raise YesandError("We only perform in servers.")
    if moderator and not is_moderator(interaction):  # Guilds can override a command's default permissions.
        raise YesandError("That one is for moderators: it needs the Manage Server permission.")
    parent_id = getattr(interaction.channel, "parent_id", None)
    return Request(interaction.guild_id, interaction.channel_id or 0, interaction.user.id, parent_id)


class RequestGate:
    """Delays requests until `open` is called, and rejects them after `close`."""

    def __init__(self, timeout_seconds: float) -> None:
        self._timeout_seconds = timeout_seconds
        self._opened = asyncio.Event()
        self._is_closed = False

    def open(self) -> None:
        self._opened.set()

    def close(self) -> None:
        self._is_closed = True

    async def admit(self, interaction: discord.Interaction, *, moderator: bool = False) -> Request:
        request = await parse_request(interaction, moderator=moderator)
        await self.wait_until_open()
        return request

    async def wait_until_open(self) -> None:
        if self._is_closed:
            raise YesandError(CANCEL_TEXTS[CancelReason.RESTART])
        try:
            async with asyncio.timeout(self._timeout_seconds):
                await self._opened.wait()
        except TimeoutError:
            raise YesandError(
                "One of us is still on the way to the theatre. Try again in a minute."
            ) from None
