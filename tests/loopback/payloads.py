"""Builders for the JSON payloads that Discord sends."""

import re
from datetime import UTC, datetime
from itertools import count

from discord import ChannelType

from tests.loopback.models import EVERYONE_PERMISSIONS, INVITE_PERMISSIONS

FIXED_TIMESTAMP = "2020-01-01T00:00:00+00:00"
OWNER_ID = "1"


def build_null_fields(names):
    return dict.fromkeys(names.split())


def format_timestamp(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat() if seconds else None


def build_user(user):
    return {
        "id": str(user.id),
        "username": user.name,
        "discriminator": "0",
        "bot": user.bot,
        "flags": 0,
        "public_flags": 0,
        "avatar": None,
        "global_name": None,
        "primary_guild": None,
    }


def build_account(bot):
    return build_user(bot) | {"mfa_enabled": False, "locale": "en-US"}


def build_application(bot, guild_count):
    return build_null_fields("icon type team interactions_endpoint_url role_connections_verification_url") | {
        "id": str(bot.id),
        "name": bot.name,
        "description": "",
        "verify_key": "",
        "flags": 0,
        "flags_new": "0",
        "bot_public": True,
        "bot_require_code_grant": False,
        "owner": build_user(bot) | {"id": OWNER_ID, "username": "owner", "bot": False},
        "redirect_uris": [],
        "eligible_oauth2_scopes": [],
        "explicit_content_filter": 0,
        "approximate_guild_count": guild_count,
        "approximate_user_install_count": 0,
        "approximate_user_authorization_count": 0,
    }


def build_member(user):
    return build_null_fields("avatar banner communication_disabled_until premium_since") | {
        "user": build_user(user),
        "nick": user.nickname,
        "roles": [str(user.id)] if user.bot else [],
        "joined_at": FIXED_TIMESTAMP,
        "flags": 0,
        "pending": False,
        "mute": False,
        "deaf": False,
    }


def build_roles(guild):
    granted = [(guild.id, "@everyone", EVERYONE_PERMISSIONS)]
    granted += [(bot.id, bot.name, INVITE_PERMISSIONS) for bot in guild.bots]
    plain = build_null_fields("icon unicode_emoji") | dict.fromkeys(
        ["hoist", "managed", "mentionable"], False
    )
    colors = build_null_fields("secondary_color tertiary_color") | {"primary_color": 0}
    return [
        plain
        | {"id": str(role_id), "name": name, "permissions": str(permissions), "position": position}
        | {"color": 0, "colors": colors, "flags": 0}
        | ({"tags": {"bot_id": str(role_id)}} if position else {})
        for position, (role_id, name, permissions) in enumerate(granted)
    ]


def build_channel(channel):
    if channel.recipient:
        return {"id": str(channel.id), "type": 1, "flags": 0, "recipients": [build_user(channel.recipient)]}
    common = {"id": str(channel.id), "guild_id": str(channel.guild.id), "name": channel.name, "flags": 0}
    if channel.parent is None:
        overwrites = [
            {"id": str(user_id), "type": 1, "allow": "0", "deny": str(denied)}
            for user_id, denied in channel.denied.items()
        ]
        voice = {"bitrate": 64000, "user_limit": 0} if channel.type is ChannelType.voice else {}
        return (
            common
            | voice
            | {
                "type": channel.type.value,
                "position": 0,
                "nsfw": channel.nsfw,
                "permission_overwrites": overwrites,
            }
        )
    thread_type = channel.parent.get_thread_type() if channel.members is None else ChannelType.private_thread
    return common | {
        "type": thread_type.value,
        "parent_id": str(channel.parent.id),
        "owner_id": str(channel.owner.id),
        "member_count": 1,
        "message_count": len(channel.history),
        "total_message_sent": len(channel.history),
        "thread_metadata": {
            "archived": channel.archived,
            "locked": channel.locked,
            "archive_timestamp": FIXED_TIMESTAMP,
            "auto_archive_duration": 60,
        },
    }


def build_guild(guild):
    absent = build_null_fields(
        "icon description home_header splash discovery_splash banner application_id afk_channel_id "
        "widget_channel_id max_presences vanity_url_code rules_channel_id "
        "safety_alerts_channel_id public_updates_channel_id incidents_data"
    )
    zeros = build_null_fields(
        "system_channel_flags verification_level default_message_notifications mfa_level "
        "explicit_content_filter max_members max_stage_video_channel_users max_video_channel_users "
        "premium_tier premium_subscription_count nsfw_level"
    )
    return (
        absent
        | dict.fromkeys(zeros, 0)
        | dict.fromkeys(["widget_enabled", "premium_progress_bar_enabled", "nsfw"], False)
        | {"id": str(guild.id), "name": guild.name, "owner_id": OWNER_ID, "roles": build_roles(guild)}
        | {"region": "", "afk_timeout": 300, "preferred_locale": "en-US"}
        | {"system_channel_id": guild.system_channel and str(guild.system_channel.id)}
        | {"features": [], "emojis": [], "stickers": []}
    )


def build_guild_create(guild, viewer):
    """Without the members intent, `viewer` is the only member listed."""
    return build_guild(guild) | {
        "unavailable": False,
        "joined_at": FIXED_TIMESTAMP,
        "member_count": len(guild.bots),
        "members": [build_member(viewer)],
        "channels": [build_channel(channel) for channel in guild.channels if channel.parent is None],
        "threads": [
            build_channel(channel)
            for channel in guild.channels
            if channel.parent
            and not channel.archived
            and (channel.members is None or viewer in channel.members)
        ],
    }


def build_emoji(name):
    return {"id": None, "name": name}


def build_reaction(reactions, name, viewer):
    normal, burst = (reactions.get((name, kind), {}) for kind in (False, True))
    return {
        "emoji": build_emoji(name),
        "count": len(normal) + len(burst),
        "count_details": {"normal": len(normal), "burst": len(burst)},
        "burst_colors": [],
        "me": viewer.id in normal,
        "me_burst": viewer.id in burst,
    }


def can_read_content(message, viewer):
    """Return whether `viewer` receives the content of `message` without the message content intent."""
    answers_a_command = (
        message.reply_to and message.reply_to.interaction and viewer.mention not in message.content
    )
    return message.author is viewer or (viewer in message.mentions and not answers_a_command)


def number_components(components, ids):
    return [
        component
        | {"id": next(ids)}
        | (
            {"components": number_components(component["components"], ids)}
            if "components" in component
            else {}
        )
        for component in components
    ]


def build_message(message, viewer, *, readable=False, nested=False):
    body = {
        "id": str(message.id),
        "channel_id": str(message.channel.id),
        "type": 19 if message.reply_to else 20 if message.interaction else 0,
        "author": build_user(message.author),
        "content": "",
        "embeds": [],
        "attachments": [],
        "components": [],
        "mentions": [build_user(user) for user in message.mentions],
        "mention_roles": re.findall(r"<@&(\d+)>", message.content),
        "mention_everyone": False,
        "timestamp": format_timestamp(message.posted_at),
        "edited_timestamp": format_timestamp(message.edited_at),
        "flags": message.flags,
        "pinned": False,
        "tts": False,
    }
    if readable or can_read_content(message, viewer):
        body["content"] = message.content
        body["embeds"] = [{"type": "rich"} | embed for embed in message.embeds]
        body["components"] = number_components(message.components, count(1))
        body["attachments"] = [
            {"id": str(message.id + index), "filename": name, "size": len(data)}
            | dict.fromkeys(["url", "proxy_url"], f"http://127.0.0.1/attachments/{message.id}/{index}")
            for index, (name, data) in enumerate(message.files.items())
        ]
    if reactions := message.stale_reactions or message.reactions:
        names = dict.fromkeys(name for name, _ in reactions)
        body["reactions"] = [build_reaction(reactions, name, viewer) for name in names]
    if message.interaction:
        body["webhook_id"] = body["application_id"] = str(message.author.id)
    if message.forwarded:
        original = build_message(message.forwarded, viewer, readable=readable)
        body["message_reference"] = {
            "type": 1,
            "message_id": original["id"],
            "channel_id": original["channel_id"],
        }
        omitted = ("id", "channel_id", "author", "mention_everyone", "pinned", "tts")
        body["message_snapshots"] = [
            {"message": {key: original[key] for key in original if key not in omitted}}
        ]
    if referenced := message.reply_to:
        body["message_reference"] = {
            "type": 0,
            "message_id": str(referenced.id),
            "channel_id": str(referenced.channel.id),
            "guild_id": str(referenced.channel.guild.id),
        }
        if not nested:
            body["referenced_message"] = (
                None if referenced.deleted else build_message(referenced, viewer, nested=True)
            )
    return body


def build_message_event(message, viewer):
    extra = {"guild_id": str(message.channel.guild.id), "member": build_member(message.author)}
    return build_message(message, viewer) | extra | ({"nonce": message.nonce} if message.nonce else {})


def build_interaction(interaction):
    channel = interaction.channel
    body = {
        "id": str(interaction.id),
        "application_id": str(interaction.bot.id),
        "type": interaction.type,
        "token": interaction.token,
        "version": 1,
        "data": interaction.data,
        "guild_id": str(channel.guild.id),
        "guild": {"id": str(channel.guild.id), "locale": "en-US", "features": []},
        "channel_id": str(channel.id),
        "channel": build_channel(channel),
        "member": build_member(interaction.user)
        | {"permissions": str(channel.get_permissions(interaction.user).value)},
        "app_permissions": str(channel.get_permissions(interaction.bot).value),
        "attachment_size_limit": channel.guild.upload_limit,
        "authorizing_integration_owners": {"0": str(channel.guild.id)},
        "entitlements": [],
        "context": 0,
        "locale": "en-US",
        "guild_locale": "en-US",
    }
    return body | (
        {"message": build_message(interaction.message, interaction.bot)} if interaction.message else {}
    )
