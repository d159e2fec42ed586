"""Collects raw settings from yesand.toml, .env and the environment, and rejects unknown names."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from io import StringIO
from pathlib import Path
from typing import NamedTuple

from config.decoding import decode_text
from config.errors import YesandError

PREFIX = "yesand_"
TOML_FILE = Path("yesand.toml")
ENV_FILE = Path(".env")


class RawSetting(NamedTuple):
    name: str
    value: object
    origin: str  # The original key and its source, for error messages: "YESAND_HOME in .env".


def collect_settings(field_names: Collection[str]) -> dict[str, RawSetting]:
    """Return the highest-precedence value of each setting, by name. An empty value counts as unset."""
    raw_settings = [
        *_read_toml(),
        *_read_env_file(field_names),
        *_parse_variables(os.environ, "the environment", field_names),
    ]
    for setting in raw_settings:
        if setting.name not in field_names:
            raise YesandError(f"{setting.origin} is not a setting. {_suggest_fix(setting, field_names)}")
    effective = {setting.name: setting for setting in raw_settings if setting.value != ""}
    for setting in effective.values():
        _check_characters(setting)
    return effective


def _suggest_fix(setting: RawSetting, field_names: Collection[str]) -> str:
    if isinstance(setting.value, dict):
        return "The file has no [sections]: remove that heading."
    close_matches = get_close_matches(setting.name, field_names, n=1)
    return f"Did you mean {close_matches[0]}?" if close_matches else "config/example.toml lists them all."


def _check_characters(setting: RawSetting) -> None:
    """Reject control characters and curly quotes, which would otherwise fail later as a bad path or token."""
    text = setting.value if isinstance(setting.value, str) else ""
    if re.search(r"[\x00-\x1f]", text):
        raise YesandError(
            f"{setting.origin} contains a line break, tab or other control character. "
            "Put a path with backslashes in 'single quotes'."
        )
    if text.startswith(("“", "‘")):
        raise YesandError(f"{setting.origin} is in curly quotes. Use straight ones.")


def _parse_variables(
    variables: Mapping[str, str | None], origin: str, field_names: Collection[str]
) -> Iterator[RawSetting]:
    for key, value in variables.items():
        name = key.lower()
        is_setting = name == "database_url" or (
            name.startswith(PREFIX) and not name.startswith(f"{PREFIX}test_")
        )
        if is_setting:
            yield RawSetting(name.removeprefix(PREFIX), (value or "").strip(), f"{key} in {origin}")
        elif intended := next(
            (setting for setting in field_names if _has_mistyped_prefix(name, setting)), None
        ):
            raise YesandError(
                f"{key} in {origin} is not a setting. Did you mean {(PREFIX + intended).upper()}?"
            )


def _has_mistyped_prefix(name: str, setting: str) -> bool:
    """Return whether `name` is `setting` with a misspelled prefix: yesnad_home, but not java_home."""
    return name.endswith(setting) and bool(
        get_close_matches(name.removesuffix(setting), [PREFIX], cutoff=0.85)
    )


def _read_env_file(field_names: Collection[str]) -> Iterator[RawSetting]:
    if ENV_FILE.is_file():
        from dotenv.parser import parse_stream

        # parse_stream does no variable expansion, so a $ in a password is preserved.
        for binding in parse_stream(StringIO(_read_text(ENV_FILE))):
            text, line_number = binding.original
            key = binding.key or ""
            if key.upper().startswith("HF_") and binding.value:
                # huggingface_hub reads its own variables, when it is first imported.
                os.environ.setdefault(key.upper(), binding.value)
            elif key.isidentifier():
                yield from _parse_variables({key: binding.value}, str(ENV_FILE), field_names)
            elif "yesand" in key.lower() or (binding.error and re.search(f"(?i){PREFIX}|database_url", text)):
                # dotenv reports the line at which the preceding blank lines start.
                line_number += text.removesuffix(text.lstrip()).count("\n")
                raise YesandError(f"Line {line_number} of {ENV_FILE} should look like YESAND_NAME=value.")


def _read_toml() -> Iterator[RawSetting]:
    if TOML_FILE.is_file():
        import tomllib

        try:
            table = tomllib.loads(_read_text(TOML_FILE))
        except (ValueError, RecursionError) as error:
            raise YesandError(
                f"{TOML_FILE} cannot be read: {error}. Write name = value, with text and paths in 'quotes'."
            ) from None
        for key, value in table.items():
            yield RawSetting(
                key.lower().replace("-", "_").removeprefix(PREFIX), value, f"{key} in {TOML_FILE}"
            )


def _read_text(path: Path) -> str:
    return decode_text(path.read_bytes(), str(path))
