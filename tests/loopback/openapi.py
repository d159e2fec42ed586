"""Checks REST traffic, in both directions, against Discord's OpenAPI description."""

import json
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

# discord.py sends these IDs as integers. Discord accepts that, although its schema requires strings.
ID_FIELDS = {"id", "message_id", "channel_id", "guild_id", "recipient_id"}
# Enum values that Discord documents and its description lacks: GUILD_MEDIA and FORWARD.
MISSING_ENUM_VALUES = {"ChannelTypes": 16, "MessageReferenceType": 1}


@cache
def load_description(path):
    document = json.loads(Path(path).read_text(encoding="utf-8"))
    for name, value in MISSING_ENUM_VALUES.items():
        document["components"]["schemas"][name]["oneOf"].append({"const": value})
    return Description(document)


def convert_ids_to_strings(value):
    if isinstance(value, list):
        return [convert_ids_to_strings(item) for item in value]
    if isinstance(value, dict):
        is_component = isinstance(value.get("type"), int) and "id" in value
        return {
            key: str(item) if key in ID_FIELDS and not is_component else convert_ids_to_strings(item)
            for key, item in value.items()
        }
    return value


class Description:
    def __init__(self, document):
        self.document = document
        self.validator = Draft202012Validator(document)

    def find_violations(self, method, path, call, response_body):
        operation = self.document["paths"].get(path, {}).get(method.lower())
        if operation is None:
            yield f"{method} {path} is not in the description"
            return
        if call.body is not None and "requestBody" in operation:
            yield from self._check(
                operation["requestBody"], convert_ids_to_strings(call.body), f"{method} {path} request"
            )
        responses = operation["responses"]
        response = responses.get(str(call.status)) or responses.get(f"{call.status // 100}XX")
        if response is None and call.status < 500:
            yield f"{method} {path} never answers {call.status}"
        elif response and response_body is not None:
            yield from self._check(response, response_body, f"{method} {path} response")

    def _check(self, part, value, label):
        if "$ref" in part:
            part = self.document["components"]["responses"][part["$ref"].rsplit("/", 1)[1]]
        schema = part["content"]["application/json"]["schema"]
        if error := best_match(self.validator.evolve(schema=schema).iter_errors(value)):
            yield f"{label} at {error.json_path}: {error.message[:500]}"
