"""/setup: a guild's channels, alert channel, content rating, cooldown and bans."""

from collections.abc import Callable, Collection
from typing import Literal

import discord
from discord import app_commands

from bot.discord.adapter import DiscordPlatform
from bot.discord.replies import MODERATOR_PERMISSIONS, reply
from bot.discord.request_gate import RequestGate
from bot.show.cancellation import CancelReason
from bot.show.cooldowns import CooldownTracker
from bot.show.duets import DuetService
from bot.show.guild_config import GuildConfigService
from bot.show.messages.markdown import escape, join_truncated, mention_channel, mention_user
from bot.show.protocols import Card
from bot.show.queue_service import QueueService
from bot.show.starters import normalize_text
from bot.store.records import RuleKind
from config.errors import YesandError
from config.limits import MAX_STARTER_LENGTH, check_limit
from engine.formatting import format_count

MAX_COOLDOWN_SECONDS = 24 * 60 * 60
MAX_LIST_LENGTH = 700  # Five lists must fit in one embed.
BAN_OPTIONS = {
    "word": "A word or phrase, or several with commas between",
    "line": "A whole line",
    "user": "A person",
}


def add_setup_commands(
    tree: app_commands.CommandTree,
    gate: RequestGate,
    platform: DiscordPlatform,
    guild_config: GuildConfigService,
    cooldowns: CooldownTracker,
    queue: QueueService,
    duets: DuetService,
) -> None:
    group = app_commands.Group(
        name="setup", description="House rules", default_permissions=MODERATOR_PERMISSIONS
    )
    tree.add_command(group)

    @group.command(name="view", description="See this server's settings")
    async def show_config(interaction: discord.Interaction) -> None:
        request = await gate.admit(interaction, moderator=True)
        config = await guild_config.get(request.guild_id)
        rows = {
            "Channels": _format_list(config.rules["channel"], mention_channel) or "all",
            "Alert channel": mention_channel(config.alert_channel_id)
            if config.alert_channel_id
            else "not set",
            "Rated mature": _format_list(config.rules["mature"], mention_channel) or "nowhere",
            "Cooldown": f"{await cooldowns.get_duration(request.guild_id):g} s",
            "Banned words": _format_list(config.rules["word"], escape) or "none",
            "Banned lines": _format_list(config.rules["line"], lambda line: f"“{escape(line)}”") or "none",
            "Banned users": _format_list(config.rules["user"], mention_user) or "none",
        }
        text = "\n".join(f"**{name}:** {value}" for name, value in rows.items())
        await reply(interaction, Card("🔧 House rules", text))

    @group.command(
        name="channel", description="Choose where the bots perform. With none chosen, they perform anywhere"
    )
    @app_commands.describe(
        channel="The channel, with its threads. Leave it out to empty the list",
        allowed="False takes it off the list",
    )
    async def set_channel(
        interaction: discord.Interaction,
        channel: discord.TextChannel
        | discord.ForumChannel
        | discord.VoiceChannel
        | discord.StageChannel
        | None = None,
        allowed: bool = True,
    ) -> None:
        guild_id = (await gate.admit(interaction, moderator=True)).guild_id
        previous = (await guild_config.get(guild_id)).rules["channel"]
        for channel_id in [str(channel.id)] if channel else previous:
            await guild_config.set_rule(guild_id, "channel", channel_id, allowed and channel is not None)
        if current := _format_list((await guild_config.get(guild_id)).rules["channel"], mention_channel):
            await reply(interaction, f"We now perform only in {current}.")
        else:
            hint = "" if previous else " To keep us out of one, allow the ones that you do want."
            await reply(interaction, f"No channel is on the list, so we perform in all of them.{hint}")

    @group.command(name="alerts", description="Choose where trouble is reported, such as a missed show")
    @app_commands.describe(channel="A channel for moderators. Leave it out to have none")
    async def set_alert_channel(
        interaction: discord.Interaction, channel: discord.TextChannel | None = None
    ) -> None:
        guild_id = (await gate.admit(interaction, moderator=True)).guild_id
        if channel:
            required = ("view_channel", "send_messages", "embed_links")
            await platform.get_channel(guild_id, channel.id).check_permissions("A", required)
        await guild_config.update(guild_id, alert_channel_id=channel.id if channel else None)
        await reply(
            interaction, f"Alerts go to {channel.mention}." if channel else "There is no alert channel now."
        )

    @group.command(name="rating", description="Allow or forbid strong language in a channel")
    @app_commands.describe(rating="mature needs an age-restricted channel", channel="Default: this one")
    async def set_rating(
        interaction: discord.Interaction,
        rating: Literal["general", "mature"],
        channel: discord.TextChannel | None = None,
    ) -> None:
        request = await gate.admit(interaction, moderator=True)
        channel_id = channel.id if channel else request.channel_id
        if (
            rating == "mature"
            and not await platform.get_channel(request.guild_id, channel_id).is_age_restricted()
        ):
            raise YesandError("The mature rating can be set only in an age-restricted channel.")
        await guild_config.set_rule(request.guild_id, "mature", str(channel_id), rating == "mature")
        await reply(interaction, f"{mention_channel(channel_id)} is now rated {rating}. Slurs never play.")

    @group.command(name="cooldown", description="Set how long each person waits between requests")
    @app_commands.describe(seconds="0 for no wait")
    async def set_cooldown(
        interaction: discord.Interaction, seconds: app_commands.Range[int, 0, MAX_COOLDOWN_SECONDS]
    ) -> None:
        request = await gate.admit(interaction, moderator=True)
        await cooldowns.set_duration(request.guild_id, seconds)
        await reply(interaction, f"The cooldown is now {format_count(seconds, 'second')}.")

    async def update_bans(
        interaction: discord.Interaction,
        word: str | None,
        line: str | None,
        user: discord.User | None,
        banned: bool,
    ) -> None:
        request = await gate.admit(interaction, moderator=True)
        check_limit(MAX_STARTER_LENGTH, max(len(word or ""), len(line or "")), "A ban", "characters")
        raw_rules: list[tuple[RuleKind, str]] = [("word", text) for text in (word or "").split(",")]
        raw_rules += [("line", line or ""), ("user", str(user.id) if user else "")]
        rules = [(kind, value) for kind, text in raw_rules if (value := normalize_text(text).lower())]
        if not rules:
            raise YesandError("Name a word, a line or a user.")
        outcomes = (
            ("was already banned", "is now banned") if banned else ("was not banned", "is no longer banned")
        )
        rows = []
        for kind, value in rules:
            changed = await guild_config.set_rule(request.guild_id, kind, value, banned)
            subject = mention_user(value) if kind == "user" else f"The {kind} “{escape(value)}”"
            rows.append(f"{subject} {outcomes[changed]}.")
        if banned and user:
            duets.end(request.guild_id, user.id, CancelReason.MODERATOR)
            await queue.remove_user_starters(request, user.id)
        await reply(interaction, "\n".join(rows))

    @group.command(
        name="ban", description="Keep a word or a line off the stage, or stop someone starting things"
    )
    @app_commands.describe(**BAN_OPTIONS)
    async def add_ban(
        interaction: discord.Interaction,
        word: str | None = None,
        line: str | None = None,
        user: discord.User | None = None,
    ) -> None:
        await update_bans(interaction, word, line, user, banned=True)

    @group.command(name="unban", description="Lift a ban")
    @app_commands.describe(**BAN_OPTIONS)
    async def remove_ban(
        interaction: discord.Interaction,
        word: str | None = None,
        line: str | None = None,
        user: discord.User | None = None,
    ) -> None:
        await update_bans(interaction, word, line, user, banned=False)


def _format_list(values: Collection[str], format_value: Callable[[str], str]) -> str:
    return join_truncated([format_value(value) for value in sorted(values)], ", ", MAX_LIST_LENGTH)
