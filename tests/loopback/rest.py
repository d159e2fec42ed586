"""The REST routes for accounts, servers, channels, messages, reactions and threads."""

import time

from tests.loopback import limits, payloads
from tests.loopback.models import ApiError, Message
from tests.loopback.routing import route

CHANNEL = "/channels/{channel_id}"
MESSAGE = CHANNEL + "/messages/{message_id}"
REACTION = MESSAGE + "/reactions/{emoji_name}"


def list_joined_guilds(call):
    return [guild for guild in call.discord.guilds if call.bot in guild.bots]


@route("GET", "/users/@me")
def get_account(call):
    return payloads.build_account(call.bot)


@route("GET", "/applications/@me")
@route("GET", "/oauth2/applications/@me")
def get_application(call):
    return payloads.build_application(call.bot, len(list_joined_guilds(call)))


@route("GET", "/gateway/bot")
def get_gateway(call):
    limit = {"total": 1000, "remaining": 1000, "reset_after": 0, "max_concurrency": 1}
    return {"url": call.discord.gateway.url, "shards": 1, "session_start_limit": limit}


@route("GET", "/users/@me/guilds")
def list_guilds(call):
    granted = str(payloads.EVERYONE_PERMISSIONS | payloads.INVITE_PERMISSIONS)
    common = {"icon": None, "banner": None, "owner": False, "features": [], "permissions": granted}
    later = [guild for guild in list_joined_guilds(call) if guild.id > int(call.query.get("after", 0))]
    return [common | {"id": str(guild.id), "name": guild.name} for guild in later[:200]]


@route("POST", "/users/@me/channels")
def open_direct_messages(call):
    return payloads.build_channel(
        call.discord.get_dm_channel(call.discord.users[int(call.body["recipient_id"])])
    )


@route("GET", "/guilds/{guild_id}")
def get_guild(call):
    return payloads.build_guild(call.get_guild())


@route("GET", "/guilds/{guild_id}/roles")
def list_roles(call):
    return payloads.build_roles(call.get_guild())


@route("GET", "/guilds/{guild_id}/channels")
def list_channels(call):
    return [
        payloads.build_channel(channel) for channel in call.get_guild().channels if channel.parent is None
    ]


@route("GET", "/guilds/{guild_id}/members/{user_id}")
def get_member(call):
    user = call.discord.users.get(int(call.path["user_id"]))
    if user is None or (user in call.discord.bots and user not in call.get_guild().bots):
        raise ApiError(404, 10007, "Unknown Member")
    return payloads.build_member(user)


@route("GET", CHANNEL)
def get_channel(call):
    return payloads.build_channel(call.get_channel())


@route("PATCH", CHANNEL)
def update_thread(call):
    thread = call.get_channel()
    if thread.owner is not call.bot or call.body.get("locked"):
        call.get_channel("manage_threads")
    attributes = {name: call.body[name] for name in ("name", "archived", "locked") if name in call.body}
    call.discord.update_channel(thread, **attributes)
    return payloads.build_channel(thread)


@route("POST", CHANNEL + "/typing")
def start_typing(call):
    call.get_channel().typing.append((call.bot, time.time()))


@route("POST", CHANNEL + "/messages")
def create_message(call):
    body = call.body
    message = Message(
        call.get_channel(), call.bot, flags=body.get("flags", 0), **call.parse_message_fields(body)
    )
    message.nonce = str(body["nonce"]) if "nonce" in body else None
    if reference := body.get("message_reference"):
        referenced = call.discord.messages.get(int(reference["message_id"]))
        if referenced and not referenced.deleted:
            message.reply_to = referenced
        elif reference.get("fail_if_not_exists", True):
            raise ApiError(400, 50035, "Invalid Form Body: message_reference: Unknown message")
    return payloads.build_message(call.discord.send(message, body.get("enforce_nonce")), call.bot)


@route("GET", CHANNEL + "/messages")
def list_messages(call):
    channel, limit = call.get_channel(), int(call.query.get("limit", 50))
    if not channel.get_permissions(call.bot).read_message_history:
        return []
    after, before = int(call.query.get("after", 0)), int(call.query.get("before", 1 << 63))
    found = [message for message in channel.messages if after < message.id < before]
    page = found[:limit] if "after" in call.query else found[-limit:]
    return [payloads.build_message(message, call.bot) for message in reversed(page)]


@route("GET", MESSAGE)
def get_message(call):
    return payloads.build_message(call.get_message("read_message_history"), call.bot)


@route("PATCH", MESSAGE)
def edit_message(call):
    message = call.get_message()
    if message.author is not call.bot:
        raise ApiError(403, 50005, "Cannot edit a message authored by another user")
    call.discord.require_unarchived(message.channel)
    call.discord.edit(message, **call.parse_message_fields(call.body))
    return payloads.build_message(message, call.bot)


@route("DELETE", MESSAGE)
def delete_message(call):
    message = call.get_message()
    if message.author is not call.bot:
        call.get_channel("manage_messages")
    call.discord.delete(message)


@route("PUT", REACTION + "/@me")
def add_reaction(call):
    message, emoji = call.get_message("read_message_history"), call.path["emoji_name"]
    if emoji not in message.emoji:
        call.get_channel("add_reactions")
    call.discord.react(message, call.bot, emoji)


@route("DELETE", REACTION + "/@me")
def remove_own_reaction(call):
    call.discord.unreact(call.get_message(), call.bot, call.path["emoji_name"])


@route("DELETE", REACTION + "/{user_id}")
def remove_reaction(call):
    user = call.discord.users[int(call.path["user_id"])]
    call.discord.unreact(call.get_message("manage_messages"), user, call.path["emoji_name"])


@route("DELETE", REACTION)
@route("DELETE", MESSAGE + "/reactions")
def clear_reactions(call):
    call.discord.clear_reactions(call.get_message("manage_messages"), call.path.get("emoji_name"))


@route("GET", REACTION)
def list_reactions(call):
    limit, after = int(call.query.get("limit", 25)), int(call.query.get("after", 0))
    limits.check_length(100, range(limit), "limit")
    key = (call.path["emoji_name"], call.query.get("type") == "1")
    users = call.get_message("read_message_history").reactions.get(key, {})
    page = sorted(user_id for user_id in users if user_id > after)[:limit]
    return [payloads.build_user(users[user_id]) for user_id in page]


@route("POST", CHANNEL + "/threads")
@route("POST", MESSAGE + "/threads")
def create_thread(call):
    parent = call.get_channel("create_public_threads")
    if parent.parent:
        raise ApiError(400, 50024, "Cannot execute action on this channel type")
    limits.check_length(100, call.body["name"], "name")
    attributes = {"parent": parent, "owner": call.bot}
    if "message_id" in call.path:
        attributes["id"] = call.get_message().id
        if attributes["id"] in call.discord.channels:
            raise ApiError(400, 160004, "A thread has already been created for this message")
    elif call.body.get("type", 12) == 12:
        call.get_channel("create_private_threads")
    elif call.body["type"] != parent.get_thread_type().value:
        raise ApiError(400, 50035, "Invalid Form Body: type")
    return payloads.build_channel(call.discord.add_channel(call.body["name"], parent.guild, **attributes))


@route("PUT", CHANNEL + "/thread-members/{user_id}")
@route("PUT", CHANNEL + "/thread-members/@me")
def join_thread(call):
    call.discord.require_unarchived(call.get_channel())
