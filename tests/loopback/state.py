"""The loopback Discord's state changes, and the gateway events that they publish."""

import re
import time

from discord import Permissions

from tests.loopback import limits, payloads
from tests.loopback.gateway import Gateway
from tests.loopback.models import ApiError, Bot, Channel, Guild

# Divisible by every small shard count, so that the nth server added lives on shard n modulo the count.
FIRST_GUILD = 5040 * 10**7
NONCE_SECONDS = 180


class State:
    def __init__(self):
        self.gateway = Gateway(self)
        self.users, self.channels, self.messages, self.interactions = {}, {}, {}, {}
        self.guilds = []
        self.bot_a = self.add_bot("Ada", 900_000_000_000_000_001)
        self.bot_b = self.add_bot("Bo", 900_000_000_000_000_002)
        self.bots = (self.bot_a, self.bot_b)
        self.unsafe_mentions = []
        self._dm_guild = Guild("Direct messages", 0, self.bots)
        self._nonces = {}

    def add_bot(self, name, user_id):
        self.users[user_id] = Bot(name, user_id, token=f"loopback-token-of-{name.lower()}")
        return self.users[user_id]

    def find_bot(self, token):
        return next((bot for bot in self.bots if bot.token == token), None)

    def add_guild(self, name, bots=None):
        guild = Guild(name, (FIRST_GUILD + len(self.guilds)) << 22, list(self.bots if bots is None else bots))
        self.guilds.append(guild)
        self.set_available(guild, True)
        return guild

    def set_available(self, guild, available):
        """Start or end an outage of `guild`, during which it publishes no events."""
        if available:
            guild.available = True
            self.gateway.publish(
                guild, "guilds", "GUILD_CREATE", lambda bot: payloads.build_guild_create(guild, bot)
            )
        else:
            data = {"id": str(guild.id), "unavailable": True}
            self.gateway.publish(guild, "guilds", "GUILD_DELETE", lambda _: data)
            guild.available = False

    def remove_bot(self, guild, bot):
        self.gateway.publish(guild, "guilds", "GUILD_DELETE", lambda _: {"id": str(guild.id)}, [bot])
        guild.bots.remove(bot)

    def invite_bot(self, guild, bot):
        guild.bots.append(bot)
        data = payloads.build_guild_create(guild, bot)
        del data["unavailable"]  # Its absence tells a join from the end of an outage.
        self.gateway.publish(guild, "guilds", "GUILD_CREATE", lambda _: data, [bot])

    def add_channel(self, name, guild=None, **attributes):
        channel = Channel(name, guild or self.guilds[0], **attributes)
        channel.guild.channels.append(channel)
        self.channels[channel.id] = channel
        self._publish_channel_event(channel, "CREATE")
        return channel

    def get_dm_channel(self, user):
        """Return the direct message channel between `user` and the bots."""
        existing = next((channel for channel in self._dm_guild.channels if channel.recipient is user), None)
        if existing is None:
            existing = Channel(f"to {user.name}", self._dm_guild, recipient=user)
            self._dm_guild.channels.append(existing)
            self.channels[existing.id] = existing
        return existing

    def update_channel(self, channel, **attributes):
        """Change `name` or `nsfw`, or a thread's `archived` or `locked`."""
        for name, value in attributes.items():
            setattr(channel, name, value)
        self._publish_channel_event(channel, "UPDATE")

    def delete_channel(self, channel):
        for thread in channel.threads:
            self.delete_channel(thread)
        channel.deleted = True
        channel.guild.channels.remove(channel)
        self._publish_channel_event(channel, "DELETE")

    def deny(self, channel, user, *permissions):
        """Replace the permissions denied to `user` in `channel`. Pass none to restore all."""
        channel.denied[user.id] = Permissions(**dict.fromkeys(permissions, True)).value
        self._publish_channel_event(channel, "UPDATE")

    def require_permissions(self, channel, user, *permissions):
        granted = channel.get_permissions(user)
        if channel.deleted:
            raise ApiError(404, 10003, "Unknown Channel")
        if not granted.view_channel or (user in self.bots and user not in channel.guild.bots):
            raise ApiError(403, 50001, "Missing Access")
        if not all(getattr(granted, name) for name in permissions):
            raise ApiError(403, 50013, "Missing Permissions")

    def require_unarchived(self, channel):
        if channel.archived:
            raise ApiError(400, 50083, "Thread is archived")

    def send(self, message, enforce_nonce=False):
        """Post `message` with the permission and nonce checks, which interaction responses skip."""
        channel = message.channel
        required = ["send_messages_in_threads" if channel.parent else "send_messages"]
        required += ["attach_files"] if message.files else []
        required += ["embed_links"] if message.embeds else []
        required += ["read_message_history"] if message.reply_to else []
        self.require_permissions(channel, message.author, *required)
        original = self._nonces.get((message.author, message.nonce)) if enforce_nonce else None
        if original and time.time() - original.posted_at < NONCE_SECONDS:
            if original.deleted:
                raise ApiError(404, 10008, "Unknown Message")
            return original
        if channel.recipient and not channel.recipient.accepts_direct_messages:
            raise ApiError(403, 50007, "Cannot send messages to this user")
        if channel.locked:
            raise ApiError(403, 160005, "Thread is locked")
        if channel.archived:
            self.update_channel(channel, archived=False)
        self.post(message)
        if message.nonce:
            self._nonces[message.author, message.nonce] = message
        return message

    def post(self, message):
        limits.check_message(message)
        message.channel.history.append(message)
        self.messages[message.id] = message
        self._publish_message_event(message, "MESSAGE_CREATE")
        return message

    def edit(self, message, **changes):
        before = {name: getattr(message, name) for name in changes}
        vars(message).update(changes)
        try:
            limits.check_message(message)
        except ApiError:
            vars(message).update(before)
            raise
        message.edited_at = time.time()
        message.first_edited_at = message.first_edited_at or message.edited_at
        self._publish_message_event(message, "MESSAGE_UPDATE")

    def delete(self, message):
        message.deleted = True
        if not message.ephemeral:
            location = self._build_location(message) | {"id": str(message.id)}
            self._publish(message.channel, "guild_messages", "MESSAGE_DELETE", lambda _: location)

    def parse_mentions(self, text):
        ids = dict.fromkeys(int(found) for found in re.findall(r"<@!?(\d+)>", text))
        return [self.users[user_id] for user_id in ids if user_id in self.users]

    def react(self, message, user, emoji, burst=False):
        self.require_unarchived(message.channel)
        if emoji not in message.emoji and len(message.emoji) >= 20:
            raise ApiError(400, 30010, "Maximum number of reactions reached (20)")
        users = message.reactions.setdefault((emoji, burst), {})
        if user.id not in users:
            users[user.id] = user
            extra = {"member": payloads.build_member(user), "message_author_id": str(message.author.id)}
            self._publish_reaction_event(message, "ADD", self._build_reaction(user, emoji, burst) | extra)

    def unreact(self, message, user, emoji, burst=False):
        self.require_unarchived(message.channel)
        if message.reactions.get((emoji, burst), {}).pop(user.id, None):
            if not message.reactions[emoji, burst]:
                del message.reactions[emoji, burst]
            self._publish_reaction_event(message, "REMOVE", self._build_reaction(user, emoji, burst))

    def clear_reactions(self, message, emoji=None):
        message.reactions = {
            key: users for key, users in message.reactions.items() if emoji not in (None, key[0])
        }
        if emoji is None:
            self._publish_reaction_event(message, "REMOVE_ALL", {})
        else:
            self._publish_reaction_event(message, "REMOVE_EMOJI", {"emoji": payloads.build_emoji(emoji)})

    def _build_reaction(self, user, emoji, burst):
        return {
            "user_id": str(user.id),
            "emoji": payloads.build_emoji(emoji),
            "burst": burst,
            "type": int(burst),
        }

    def _build_location(self, message):
        return {"channel_id": str(message.channel.id), "guild_id": str(message.channel.guild.id)}

    def _publish_reaction_event(self, message, kind, details):
        data = self._build_location(message) | {"message_id": str(message.id)} | details
        self._publish(message.channel, "guild_reactions", f"MESSAGE_REACTION_{kind}", lambda _: data)

    def _publish_message_event(self, message, event):
        if not (message.ephemeral or message.channel.recipient):
            self._publish(
                message.channel,
                "guild_messages",
                event,
                lambda bot: payloads.build_message_event(message, bot),
            )

    def _publish(self, channel, intent, event, build_payload):
        viewers = [bot for bot in self.bots if channel.get_permissions(bot).view_channel]
        self.gateway.publish(channel.guild, intent, event, build_payload, viewers)

    def _publish_channel_event(self, channel, change):
        event = f"{'THREAD' if channel.parent else 'CHANNEL'}_{change}"
        data = payloads.build_channel(channel) | ({"newly_created": True} if event == "THREAD_CREATE" else {})
        self.gateway.publish(channel.guild, "guilds", event, lambda _: data, channel.members)
