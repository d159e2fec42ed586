"""Writing to the paths that output options name, without destroying a database, backup or model."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

import engine
from config.errors import YesandError

# Text files that belong to a model or a backup, in this installation or another.
_PROTECTED_PATTERNS = (
    "**/actors/manifest.json",
    "**/actors/trained-*/**",
    "**/apprentices/lessons.json",
    "**/apprentices/peers.json",
    "**/puns/lists.json",
    "**/models--*/**",
    "**/assets/yesand/**",
    "**/*.sql",
)
_CHART_SIGNATURES = (b"\x89PNG", b"%PDF")


def check_output_path(path: Path, *, allow_backup: bool = False) -> None:
    """Raise if `path` is a database, backup or model file. With `allow_backup`, a backup is permitted.

    Call this before opening the database: closing any descriptor of a SQLite file releases its locks.
    """
    from bot.store.backup import is_backup_file

    if _is_protected_location(path.resolve()):
        raise YesandError(f"Refusing to overwrite {path}: that path is for a database, backup or model.")
    if path.is_file() and _is_binary_data(path) and not (allow_backup and is_backup_file(path)):
        raise YesandError(
            f"Refusing to overwrite {path}: it is a binary file, such as a database, backup or model. "
            "Name another file, or delete it first."
        )


@contextmanager
def open_output(path: Path | None) -> Iterator[TextIO]:
    """Check `path` and yield a UTF-8 stream that atomically replaces it. None means standard output."""
    from engine.io.atomic import replace_atomically

    if path is None or (path.exists() and not path.is_file()):
        with open(
            path or sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=bool(path)
        ) as stream:
            yield stream
        return
    check_output_path(path)
    if not path.parent.is_dir():
        raise YesandError(f"Cannot write {path}: there is no directory {path.parent}.")
    with (
        replace_atomically(path.resolve()) as temporary_path,
        temporary_path.open("w", encoding="utf-8", newline="") as stream,
    ):
        yield stream


def _is_protected_location(path: Path) -> bool:
    from bot.store.database import get_database_url, list_sqlite_files
    from config.settings import load_settings

    settings = load_settings()
    locations = [settings.home / "actors", settings.home / "apprentices", Path(engine.__file__).parent]
    locations += [settings.word_vectors] if settings.word_vectors else []
    with suppress(YesandError):  # An invalid DATABASE_URL names no file.
        locations += list_sqlite_files(get_database_url(settings))
    is_configured = any(path.is_relative_to(location.resolve()) for location in locations)
    return is_configured or any(map(path.full_match, _PROTECTED_PATTERNS))


def _is_binary_data(path: Path) -> bool:
    """Return whether `path` is neither text nor a chart. Compressed and encrypted backups qualify."""
    with path.open("rb") as file:
        header = file.read(8192)
    return b"\0" in header and not header.startswith(_CHART_SIGNATURES)
