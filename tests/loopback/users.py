"""Simulated users, with the actions that Discord's client offers."""

from dataclasses import dataclass, field

from tests.loopback import payloads
from tests.loopback.models import Channel, Interaction, Message, User

COMMAND, COMPONENT, AUTOCOMPLETE, MODAL_SUBMIT = 2, 3, 4, 5
SLASH, MESSAGE_MENU = 1, 3
SUBCOMMAND_TYPES = (1, 2)


class ClientValidationError(Exception):
    """Discord's client would reject this input before sending it."""


def find_by_name(entries, name, label):
    for entry in entries:
        if entry.get("name", entry.get("label")) == name:
            return entry
    raise ClientValidationError(
        f"No {label} {name!r} among {[e.get('name', e.get('label')) for e in entries]}"
    )


def validate_option(option, value):
    if isinstance(value, Channel) and payloads.build_channel(value)["type"] not in option["channel_types"]:
        raise ClientValidationError(f"{option['name']} does not offer #{value.name}")
    if isinstance(value, User | Channel):
        return str(value.id)
    if "choices" in option:
        for choice in option["choices"]:
            if value in (choice["name"], choice["value"]):
                return choice["value"]
        raise ClientValidationError(f"{option['name']} takes one of {option['choices']}")
    size, measure = (len(value), "length") if isinstance(value, str) else (value, "value")
    if not option.get(f"min_{measure}", size) <= size <= option.get(f"max_{measure}", size):
        raise ClientValidationError(f"{option['name']} is out of range")
    return value


def build_resolved(values, channel):
    users = [value for value in values if isinstance(value, User)]
    return {
        "users": {str(user.id): payloads.build_user(user) for user in users},
        "members": {
            str(user.id): payloads.build_member(user)
            | {"permissions": str(channel.get_permissions(user).value)}
            for user in users
        },
        "channels": {
            str(value.id): payloads.build_channel(value) | {"permissions": "0"}
            for value in values
            if isinstance(value, Channel)
        },
    }


@dataclass(eq=False)
class SimulatedUser(User):
    """Default command permissions are not enforced: servers can override them, so the bot must check."""

    discord: object = field(default=None, repr=False)
    accepts_direct_messages: bool = True

    def send_message(self, channel, text, reply_to=None, ping=True):
        mentions = self.discord.parse_mentions(text)
        if reply_to and ping and reply_to.author not in mentions:
            mentions.append(reply_to.author)
        return self.discord.send(Message(channel, self, content=text, reply_to=reply_to, mentions=mentions))

    def reply(self, message, text, ping=True):
        return self.send_message(message.channel, text, message, ping)

    def forward(self, message, channel):
        return self.discord.send(Message(channel, self, forwarded=message))

    def react(self, message, *emoji, burst=False):
        for name in emoji:
            self.discord.react(message, self, name, burst)

    def unreact(self, message, *emoji, burst=False):
        for name in emoji:
            self.discord.unreact(message, self, name, burst)

    async def run_command(self, channel, command, /, **options):
        """Run `command`, such as "show schedule", and return its first response."""
        return await self.discord.wait_for_response(self.start_command(channel, command, **options))

    def start_command(self, channel, command, /, **options):
        """Send `command` without waiting, and return the interaction."""
        return self._send_interaction(channel, COMMAND, *self._build_command_data(channel, command, options))

    async def autocomplete(self, channel, command, /, **options):
        """Return the autocomplete choices for the last of `options`."""
        bot, data = self._build_command_data(channel, command, options, focused=list(options)[-1])
        interaction = await self.discord.wait_for_acknowledgement(
            self._send_interaction(channel, AUTOCOMPLETE, bot, data)
        )
        return interaction.choices

    async def run_menu(self, message, name):
        """Run the context menu command `name` on `message`, and return its first response."""
        return await self.discord.wait_for_response(self.start_menu(message, name))

    def start_menu(self, message, name):
        bot, command = self._find_command(name, MESSAGE_MENU)
        target = {str(message.id): payloads.build_message(message, bot, readable=True)}
        data = {"id": command["id"], "name": name, "type": MESSAGE_MENU, "target_id": str(message.id)}
        return self._send_interaction(
            message.channel, COMMAND, bot, data | {"resolved": {"messages": target}}
        )

    async def click(self, message, label):
        """Click a button, and return the response: a new message, or `message` edited."""
        button = find_by_name(message.buttons, label, "button")
        if button.get("disabled"):
            raise ClientValidationError(f"{label} is disabled")
        data = {"custom_id": button["custom_id"], "component_type": 2}
        interaction = self._send_interaction(message.channel, COMPONENT, message.author, data, message)
        return await self.discord.wait_for_response(interaction)

    async def submit(self, interaction, *texts):
        """Submit the modal that `interaction` opened, with `texts` in field order."""
        modal = (await self.discord.wait_for_acknowledgement(interaction)).modal
        boxes = [row.get("component") or row["components"][0] for row in modal["components"]]
        rows = [
            {"type": 1, "components": [{"type": 4, "custom_id": box["custom_id"], "value": text}]}
            for box, text in zip(boxes, texts, strict=True)
        ]
        data = {"custom_id": modal["custom_id"], "components": rows}
        return await self.discord.wait_for_response(
            self._send_interaction(interaction.channel, MODAL_SUBMIT, interaction.bot, data)
        )

    def _find_command(self, name, kind):
        commands = [
            (bot, entry) for bot in self.discord.bots for entry in bot.commands if entry["type"] == kind
        ]
        command = find_by_name([entry for _, entry in commands], name, "command")
        return next(pair for pair in commands if pair[1] is command)

    def _build_command_data(self, channel, command, values, focused=None):
        name, *path = command.removeprefix("/").split()
        bot, spec = self._find_command(name, SLASH)
        data = level = {"id": spec["id"], "name": name, "type": SLASH}
        for word in path:
            spec = find_by_name(spec.get("options", []), word, "subcommand")
            level["options"] = [{"name": word, "type": spec["type"]}]
            level = level["options"][0]
        options = spec.get("options", [])
        required = [
            entry["name"] for entry in options if entry.get("required") or entry["type"] in SUBCOMMAND_TYPES
        ]
        if not focused and (missing := set(required) - set(values)):
            raise ClientValidationError(f"/{command} needs {sorted(missing)}")
        level["options"] = []
        for key, value in values.items():
            option = find_by_name(options, key, "option")
            entry = {"name": key, "type": option["type"], "value": validate_option(option, value)}
            level["options"].append(entry | ({"focused": True} if key == focused else {}))
        mentioned = self.discord.parse_mentions(
            " ".join(text for text in values.values() if isinstance(text, str))
        )
        return bot, data | {"resolved": build_resolved([*values.values(), *mentioned], channel)}

    def _send_interaction(self, channel, kind, bot, data, message=None):
        interaction = Interaction(self, channel, bot, kind, data, message)
        self.discord.interactions[interaction.token] = interaction
        payload = payloads.build_interaction(interaction)
        self.discord.gateway.publish(channel.guild, None, "INTERACTION_CREATE", lambda _: payload, [bot])
        return interaction
