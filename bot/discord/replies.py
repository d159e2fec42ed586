"""Ephemeral responses to interactions, including the error handler for every command."""

import logging
from contextlib import suppress
from typing import Any

import discord
from discord import app_commands

from bot.discord.adapter import MAX_MESSAGE_LENGTH, build_embed
from bot.discord.requests import send_request
from bot.show.messages.markdown import truncate
from bot.show.protocols import Card, ChannelError
from bot.store.errors import StoreError
from config.errors import YesandError

log = logging.getLogger(__name__)
type Choices = list[app_commands.Choice[str]]
MODERATOR_PERMISSIONS = discord.Permissions(manage_guild=True)
MAX_CHOICES = 25
MAX_CHOICE_LENGTH = 100
ALREADY_ACKNOWLEDGED_CODE = 40060


async def acknowledge(interaction: discord.Interaction) -> None:
    """Defer the response. Discord discards an interaction that is not acknowledged within 3 seconds."""

    async def defer() -> None:
        try:
            await interaction.response.defer(ephemeral=True, thinking=True)
        except discord.HTTPException as error:
            if (
                error.code != ALREADY_ACKNOWLEDGED_CODE
            ):  # An earlier attempt succeeded; its response was lost.
                raise

    await send_request(defer, delay_seconds=0.05, timeout_seconds=2.5)


def is_moderator(interaction: discord.Interaction) -> bool:
    return interaction.permissions.manage_guild or interaction.permissions.administrator


async def reply(interaction: discord.Interaction, message: str | Card) -> None:
    """Edit `message` into the deferred response or, if that is already answered, send it as a followup."""
    body: dict[str, Any] = {}
    if isinstance(message, Card):
        body["embed"] = build_embed(message)
    else:
        body["content"] = truncate(message, MAX_MESSAGE_LENGTH)

    async def send() -> None:
        if interaction.extras.get("is_answered"):
            await interaction.followup.send(**body, ephemeral=True)
        else:
            await interaction.edit_original_response(**body)

    await send_request(send, delay_seconds=0.25, timeout_seconds=15)
    interaction.extras["is_answered"] = True


def build_choices(names: list[str]) -> Choices:
    valid_names = [name for name in names if len(name) <= MAX_CHOICE_LENGTH]
    return [app_commands.Choice(name=name, value=name) for name in valid_names[:MAX_CHOICES]]


def describe_error(error: BaseException) -> str:
    """Return the user-facing text for `error`. Details of store and unexpected errors are only logged."""
    if isinstance(error, StoreError):
        log.error("%s", error)
        return "Our database is unreachable or full, so that was not done. Nothing already saved is lost."
    if isinstance(error, YesandError):
        return str(error)
    log.error("A request failed", exc_info=error)
    return "Something broke backstage. Sorry! Please try again."


async def handle_command_error(interaction: discord.Interaction, error: app_commands.AppCommandError) -> None:
    with suppress(ChannelError):
        if isinstance(error, app_commands.CommandInvokeError):
            await reply(interaction, describe_error(error.original))
        elif interaction.type is not discord.InteractionType.autocomplete:
            # The handler never ran: an option had the wrong type, or Discord's command list is stale.
            log.warning("%s", error)
            await acknowledge(interaction)
            await reply(
                interaction, "I could not make sense of that command. Check its options and try again."
            )
