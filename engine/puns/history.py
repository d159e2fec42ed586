"""Recent terminal puns, stored so that a repeated request returns a different one."""

import time
from contextlib import suppress
from pathlib import Path

_HISTORY_PATH = Path("puns", "recent.txt")
_MAX_ENTRIES = 100
_EXPIRY_SECONDS = 3600


def read_history(home: Path) -> list[str]:
    path = home / _HISTORY_PATH
    if not path.exists() or time.time() - path.stat().st_mtime > _EXPIRY_SECONDS:
        return []
    return path.read_text("utf-8", errors="replace").splitlines()


def append_history(home: Path, text: str) -> None:
    """Append `text` to the history. Write errors are ignored, so that `home` may be read-only."""
    path = home / _HISTORY_PATH
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join([*read_history(home), text][-_MAX_ENTRIES:]), "utf-8")
