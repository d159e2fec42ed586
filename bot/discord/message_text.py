"""Replaces Discord's mention, custom emoji and timestamp tags with readable text."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime

import discord

_TAG = re.compile(r"<(@!?|@&|#)(\d{1,20})>|<a?:(\w+):\d+>|<t:(-?\d{1,10})(?::([a-zA-Z]))?>")
_TIME_STYLES, _DATE_STYLES = ("t", "T"), ("d", "D")


def resolve_option_tags(interaction: discord.Interaction, text: str | None) -> str | None:
    if text is None:
        return None
    data: Mapping[str, dict[str, dict[str, dict[str, str]]]] = interaction.data or {}  # type: ignore[assignment]
    users = data.get("resolved", {}).get("users", {})
    names = {int(key): user.get("global_name") or user["username"] for key, user in users.items()}
    members = data.get("resolved", {}).get("members", {})
    names |= {int(key): member["nick"] for key, member in members.items() if member.get("nick")}
    return _resolve_tags(text, interaction.guild, names)


def resolve_message_tags(message: discord.Message, text: str) -> str:
    """Resolve the tags in `text`, which is all or part of `message.content`."""
    return _resolve_tags(text, message.guild, {user.id: user.display_name for user in message.mentions})


def get_message_text(message: discord.Message) -> str:
    """Return the resolved text of `message`. A forwarded message has its text in a snapshot."""
    source = message.message_snapshots[0] if message.message_snapshots else message
    return resolve_message_tags(message, source.content)


def _resolve_tags(text: str, guild: discord.Guild | None, user_names: Mapping[int, str]) -> str:
    def resolve(tag: re.Match[str]) -> str:
        if tag[4]:
            return _format_timestamp(int(tag[4]), tag[5])
        if tag[3]:
            return f":{tag[3]}:"
        if tag[1] == "#":
            channel = guild and guild.get_channel_or_thread(int(tag[2]))
            return channel.name if channel else "somewhere"
        if tag[1] == "@&":
            role = guild and guild.get_role(int(tag[2]))
            return role.name if role else "everyone"
        return user_names.get(int(tag[2]), "someone")

    return _TAG.sub(resolve, text)


def _format_timestamp(timestamp: int, style: str | None) -> str:
    """Return the date, the time or both, as `style` selects. Discord does not send the author's time zone."""
    moment = datetime.fromtimestamp(timestamp, UTC)
    date_text, time_text = f"{moment.day} {moment:%B %Y}", f"{moment:%H:%M} UTC"
    if style in _TIME_STYLES:
        return time_text
    return date_text if style in _DATE_STYLES else f"{date_text} at {time_text}"
