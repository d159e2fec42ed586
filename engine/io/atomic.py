"""Atomic, durable file replacement."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replace_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path that replaces `path`, flushed to disk, if the block raises nothing."""
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent) as directory:
        temporary_path = Path(directory, path.name)
        yield temporary_path
        sync_path(temporary_path)
        temporary_path.replace(path)
    sync_path(path.parent)


def write_text_atomically(path: Path, text: str) -> None:
    """Replace the contents of `path` with `text`, encoded as UTF-8."""
    with replace_atomically(path) as temporary_path:
        temporary_path.write_text(text, encoding="utf-8")


def sync_path(path: Path) -> None:
    """Flush a file or directory to disk. Windows cannot open a directory, so there it is skipped."""
    if os.name == "nt" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
