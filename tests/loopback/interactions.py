"""The REST routes for registering commands and answering interactions."""

import time

from tests.loopback import limits, payloads
from tests.loopback.models import LOADING, ApiError, Message, generate_snowflake
from tests.loopback.routing import route

REPLY, DEFER, DEFER_UPDATE, UPDATE, CHOICES, MODAL = 4, 5, 6, 7, 8, 9
TOKEN_SECONDS = 15 * 60
WEBHOOK = "/webhooks/{webhook_id}/{webhook_token}"


@route("GET", "/applications/{application_id}/commands")
def list_commands(call):
    return call.bot.commands


@route("PUT", "/applications/{application_id}/commands")
def register_commands(call):
    limits.check_length(100, call.body, "commands")
    for command in call.body:
        limits.check_command(command)
    call.bot.commands = [build_registered_command(command, call.bot) for command in call.body]
    return call.bot.commands


def omit_defaults(payload):
    """Discord returns a command without its null, false and empty fields."""
    if isinstance(payload, list):
        return [omit_defaults(item) for item in payload]
    if not isinstance(payload, dict):
        return payload
    return {
        name: omit_defaults(value)
        for name, value in payload.items()
        if value is not False and value not in (None, [])
    }


def build_registered_command(command, bot):
    permissions = command.get("default_member_permissions")
    fields = omit_defaults(command)
    return (
        {"description": "", "type": 1}
        | fields
        | {"id": str(generate_snowflake()), "application_id": str(bot.id), "version": "1"}
        | {"default_member_permissions": None if permissions is None else str(permissions)}
    )


def post_response(call, interaction, body, flags=0):
    message = Message(
        interaction.channel, interaction.bot, interaction=interaction, **call.parse_message_fields(body)
    )
    message.flags = flags | (body.get("flags") or 0)
    interaction.messages.append(call.discord.post(message))
    return message


def edit_response(call, interaction, message, body):
    call.discord.edit(message, flags=message.flags & ~LOADING, **call.parse_message_fields(body))
    if message not in interaction.messages:
        interaction.messages.append(message)
    return message


@route("POST", "/interactions/{interaction_id}/{interaction_token}/callback")
def acknowledge(call):
    interaction = call.discord.interactions.get(call.path["interaction_token"])
    if interaction and interaction.acknowledged_after is not None:
        raise ApiError(400, 40060, "Interaction has already been acknowledged.")
    if interaction is None or time.time() - interaction.sent_at > call.discord.acknowledge_seconds:
        raise ApiError(404, 10062, "Unknown interaction")
    kind, data = call.body["type"], call.body.get("data") or {}
    if kind in (REPLY, DEFER):
        interaction.original = post_response(call, interaction, data, LOADING if kind == DEFER else 0)
    elif kind == DEFER_UPDATE:
        interaction.original = interaction.message
    elif kind == UPDATE:
        interaction.original = edit_response(call, interaction, interaction.message, data)
    elif kind == CHOICES:
        limits.check_choices(data["choices"])
        interaction.choices = data["choices"]
    elif kind == MODAL:
        limits.check_modal(data)
        interaction.modal = data
    interaction.acknowledged_after = time.time() - interaction.sent_at
    return build_acknowledgement(interaction, kind)


def build_acknowledgement(interaction, kind):
    summary = {"id": str(interaction.id), "type": interaction.type}
    if (message := interaction.original) is None:
        return {"interaction": summary}
    summary |= {
        "response_message_id": str(message.id),
        "response_message_loading": message.loading,
        "response_message_ephemeral": message.ephemeral,
    }
    resource = {"type": kind, "message": payloads.build_message(message, interaction.bot)}
    return {"interaction": summary} | ({"resource": resource} if kind in (REPLY, UPDATE) else {})


def get_acknowledged_interaction(call):
    interaction = call.discord.interactions.get(call.path["webhook_token"])
    if interaction is None or interaction.acknowledged_after is None:
        raise ApiError(404, 10015, "Unknown Webhook")
    if time.time() - interaction.sent_at > TOKEN_SECONDS:
        raise ApiError(401, 50027, "Invalid Webhook Token")
    if interaction.channel.deleted:
        raise ApiError(404, 10003, "Unknown Channel")
    return interaction


def find_response(call):
    interaction = get_acknowledged_interaction(call)
    message = interaction.original
    if "message_id" in call.path:
        message = call.discord.messages.get(int(call.path["message_id"]))
    if message is None or message.deleted:
        raise ApiError(404, 10008, "Unknown Message")
    return interaction, message


@route("POST", WEBHOOK)
def follow_up(call):
    interaction = get_acknowledged_interaction(call)
    original = interaction.original
    if original and original.loading and not original.deleted:
        call.discord.violations.append(
            f"A follow-up in place of a deferred response is deprecated: {call.body}"
        )
    return payloads.build_message(post_response(call, interaction, call.body), interaction.bot)


@route("GET", WEBHOOK + "/messages/{message_id}")
@route("GET", WEBHOOK + "/messages/@original")
def get_response(call):
    interaction, message = find_response(call)
    return payloads.build_message(message, interaction.bot)


@route("PATCH", WEBHOOK + "/messages/{message_id}")
@route("PATCH", WEBHOOK + "/messages/@original")
def update_response(call):
    interaction, message = find_response(call)
    return payloads.build_message(edit_response(call, interaction, message, call.body), interaction.bot)


@route("DELETE", WEBHOOK + "/messages/{message_id}")
@route("DELETE", WEBHOOK + "/messages/@original")
def delete_response(call):
    call.discord.delete(find_response(call)[1])
