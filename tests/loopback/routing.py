"""The route table, and the request object that each route handler receives."""

import json
from dataclasses import dataclass, field

from tests.loopback.models import ApiError, Bot

ROUTES = []


def route(method, path):
    """Register a handler. Paths are spelled as in Discord's OpenAPI description."""

    def register(handler):
        ROUTES.append((method, path, handler))
        return handler

    return register


@dataclass
class Call:
    discord: object = field(repr=False)
    name: str
    bot: Bot | None
    path: dict
    query: dict
    body: dict | list | None = None
    files: dict = field(default_factory=dict, repr=False)
    status: int | None = None

    async def read_body(self, request):
        if request.content_type.startswith("multipart/"):
            async for part in await request.multipart():
                if part.name == "payload_json":
                    self.body = json.loads(await part.text())
                else:
                    self.files[part.filename] = bytes(await part.read())
        elif text := await request.text():
            self.body = json.loads(text)

    def get_guild(self):
        for guild in self.discord.guilds:
            if guild.id == int(self.path["guild_id"]) and self.bot in guild.bots:
                return guild
        raise ApiError(404, 10004, "Unknown Guild")

    def get_channel(self, *permissions):
        channel = self.discord.channels.get(int(self.path["channel_id"]))
        if channel is None:
            raise ApiError(404, 10003, "Unknown Channel")
        self.discord.require_permissions(channel, self.bot, *permissions)
        return channel

    def get_message(self, *permissions):
        channel = self.get_channel(*permissions)
        message = self.discord.messages.get(int(self.path["message_id"]))
        if message is None or message.deleted or message.ephemeral or message.channel is not channel:
            raise ApiError(404, 10008, "Unknown Message")
        return message

    def parse_message_fields(self, body):
        """Return the message fields that `body` sets, and record the call if its mentions could ping."""
        allowed = body.get("allowed_mentions")
        allows_mentions = allowed is None or any(allowed.get(kind) for kind in ("parse", "users", "roles"))
        pings_reply = allowed is None or allowed.get("replied_user")
        if (body.get("content") and allows_mentions) or (body.get("message_reference") and pings_reply):
            self.discord.unsafe_mentions.append(self)
        defaults = {"content": "", "embeds": [], "components": []}
        fields = {name: body[name] or default for name, default in defaults.items() if name in body}
        if "content" in fields:
            fields["content"] = fields["content"].strip()
        return fields | ({"files": self.files} if self.files else {})
