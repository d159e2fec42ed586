"""Discord's size limits. Each check raises the ApiError that Discord would return."""

from tests.loopback.models import ApiError, iter_embed_texts


def check_length(limit, value, field_name):
    if len(value) > limit:
        raise ApiError(400, 50035, f"Invalid Form Body: {field_name} must be {limit} or fewer in length.")


def check_message(message):
    check_length(2000, message.content, "content")
    check_length(25, message.nonce or "", "nonce")
    check_length(10, message.embeds, "embeds")
    check_length(10, message.files, "attachments")
    check_length(
        6000, "".join(text for embed in message.embeds for text in iter_embed_texts(embed)), "all embeds"
    )
    for embed in message.embeds:
        check_length(256, embed.get("title", ""), "embed title")
        check_length(4096, embed.get("description", ""), "embed description")
        check_length(2048, embed.get("footer", {}).get("text", ""), "embed footer")
        check_length(25, embed.get("fields", []), "embed fields")
        for field in embed.get("fields", []):
            check_length(256, field["name"], "field name")
            check_length(1024, field["value"], "field value")
    check_length(5, message.components, "component rows")
    for button in message.buttons:
        check_length(100, button.get("custom_id", ""), "custom_id")
        check_length(80, button.get("label", ""), "button label")
    if any(len(data) > message.channel.guild.upload_limit for data in message.files.values()):
        raise ApiError(413, 40005, "Request entity too large")
    if not (
        message.text.strip()
        or message.embeds
        or message.files
        or message.components
        or message.loading
        or message.forwarded
    ):
        raise ApiError(400, 50006, "Cannot send an empty message")


def check_choices(choices):
    check_length(25, choices, "choices")
    for choice in choices:
        check_length(100, choice["name"], "choice name")
        check_length(100, str(choice["value"]), "choice value")


def check_modal(modal):
    check_length(45, modal["title"], "modal title")
    check_length(100, modal["custom_id"], "custom_id")
    check_length(5, modal["components"], "modal components")


def check_command(command):
    check_length(32, command["name"], "command name")
    check_length(100, command.get("description", ""), f"the description of {command['name']}")
    check_length(25, command.get("options", []), "options")
    check_choices(command.get("choices", []))
    for option in command.get("options", []):
        check_command(option)
