"""/queue and the "Remove scene" context menu."""

from collections.abc import Mapping

import discord
from discord import app_commands

from bot.discord.adapter import MAX_EMBED_LENGTH
from bot.discord.clients import BotClient
from bot.discord.replies import MAX_CHOICES, MODERATOR_PERMISSIONS, Choices, is_moderator, reply
from bot.discord.request_gate import RequestGate
from bot.show.messages.acts import format_attribution
from bot.show.messages.markdown import escape, mention_channel, truncate
from bot.show.protocols import Card
from bot.show.queue_service import QueuedStarter, QueueService
from bot.show.removal import RemovalService
from config.errors import YesandError
from engine.formatting import format_count
from engine.scenes.lines import Role

SHORT_ID_LENGTH = 6


def add_moderation_commands(
    tree: app_commands.CommandTree,
    gate: RequestGate,
    bots: Mapping[Role, BotClient],
    queue: QueueService,
    removal: RemovalService,
) -> None:
    group = app_commands.Group(
        name="queue", description="Starters that are waiting", default_permissions=MODERATOR_PERMISSIONS
    )
    tree.add_command(group)

    async def complete_starter(interaction: discord.Interaction, query: str) -> Choices:
        if interaction.guild_id is None or not is_moderator(interaction):
            return []
        return [
            app_commands.Choice(name=truncate(label, 90), value=queued.id)
            for queued in await queue.list_starters(interaction.guild_id)
            if query.lower() in (label := f"{queued.id[:SHORT_ID_LENGTH]} {_format_opening(queued)}").lower()
        ][:MAX_CHOICES]

    @group.command(name="list", description="See the starters that are waiting, in playing order")
    async def list_starters(interaction: discord.Interaction) -> None:
        request = await gate.admit(interaction, moderator=True)
        pages = [""]
        for row in map(_format_row, await queue.list_starters(request.guild_id)):
            if len(pages[-1]) + len(row) >= MAX_EMBED_LENGTH:
                pages.append("")
            pages[-1] += f"{row}\n"
        for page in pages:
            footer = "/queue remove takes one out, by its code." if page else ""
            await reply(interaction, Card("🎩 The queue", page or "Nothing is waiting.", footer))

    @group.command(name="remove", description="Take a starter out of the queue")
    @app_commands.rename(code="id")
    @app_commands.describe(code="Its code from /queue list, or start typing its words")
    @app_commands.autocomplete(code=complete_starter)
    async def remove_starter(interaction: discord.Interaction, code: str) -> None:
        request = await gate.admit(interaction, moderator=True)
        code = code.strip("` ").lower()
        for queued in await queue.list_starters(request.guild_id):
            if code in (queued.id, queued.id[:SHORT_ID_LENGTH]):
                await queue.remove_starter(request, queued)
                return await reply(interaction, f"Removed: {_format_row(queued)}")
        raise YesandError("Nothing with that code is waiting. It may have played already: see `/queue list`.")

    @tree.context_menu(name="Remove scene")
    @app_commands.default_permissions(MODERATOR_PERMISSIONS)
    async def remove_scene(interaction: discord.Interaction, message: discord.Message) -> None:
        request = await gate.admit(interaction, moderator=True)
        sender = next((role for role, bot in bots.items() if bot.user == message.author), None)
        subject, attribution, failure_count = await removal.remove_by_message(request, message.id, sender)
        warning = (
            f"Discord would not let us change {format_count(failure_count, 'message')}."
            if failure_count
            else ""
        )
        sentences = (
            f"Removed {subject}.",
            attribution,
            warning,
            "`/setup ban` keeps a word or a person away.",
        )
        await reply(interaction, " ".join(filter(None, sentences)))


def _format_opening(queued: QueuedStarter) -> str:
    return " / ".join(queued.opening) or "(an opening of our own)"


def _format_row(queued: QueuedStarter) -> str:
    location = "for the show" if queued.is_suggestion else f"in {mention_channel(queued.channel_id)}"
    attribution = format_attribution(queued.requester_id, queued.author_id)
    return f"`{queued.id[:SHORT_ID_LENGTH]}` {location}: {escape(_format_opening(queued))} · {attribution}"
