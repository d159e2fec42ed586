"""Registers the application's commands, only if they differ from those that Discord has."""

from typing import Any

from discord import app_commands

# The fields that we set. Discord adds IDs and versions, and omits fields that have their default value.
_COMPARED_FIELDS = frozenset(
    {"name", "type", "description", "nsfw", "default_member_permissions", "contexts", "integration_types"}
    | {"options", "required", "autocomplete", "choices", "value", "channel_types"}
    | {"min_value", "max_value", "min_length", "max_length"}
)
_UNORDERED_FIELDS = ("contexts", "integration_types", "channel_types")


async def sync_commands(tree: app_commands.CommandTree) -> None:
    # The raw endpoint, since AppCommand.to_dict omits the default permissions.
    registered = await tree.client.http.get_global_commands(tree.client.application_id or 0)
    defined = [command.to_dict(tree) for command in tree.get_commands()]
    if _index_commands(registered) != _index_commands(defined):
        await tree.sync()


def _index_commands(commands: list[Any]) -> dict[tuple[str, int], object]:
    return {(command["name"], command.get("type", 1)): _normalize_payload(command) for command in commands}


def _normalize_payload(payload: object) -> object:
    if isinstance(payload, dict):
        return {
            key: sorted(value) if key in _UNORDERED_FIELDS else _normalize_payload(value)
            for key, value in payload.items()
            if key in _COMPARED_FIELDS and value is not False and value not in (None, "", [])
        }
    if isinstance(payload, list):
        return [_normalize_payload(item) for item in payload]
    return str(payload)  # Discord returns permissions as strings.
