"""Storage of the operator's titles, foods and food bans in puns/lists.json."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from config.errors import YesandError
from engine.io.atomic import write_text_atomically

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Food:
    """Field names are keys of lists.json, so a new field needs a default."""

    name: str
    # How readily the name is recognised as food, from 1 (obscure and ambiguous) to 4 (universally).
    plainness: int
    # Empty for mass nouns such as "rice".
    plural: str = ""
    # "food" or "drink"; for related words, "kitchen" (wok), "verb" (fry) or "adjective".
    kind: str = "food"
    # How funny the word is in isolation, from 0 (wheat) to 2 (calzone).
    comedy: int = 1
    # An English respelling that overrides the pronunciation of `name`.
    sounds_like: str = ""

    @property
    def part_of_speech(self) -> str:
        return self.kind if self.kind in ("verb", "adjective") else "noun"


class CustomLists(BaseModel):
    version: int = FORMAT_VERSION
    titles: list[str] = []
    foods: list[Food] = []
    banned_foods: list[str] = []


def get_lists_path(home: Path) -> Path:
    return home / "puns" / "lists.json"


def get_lists_mtime(home: Path) -> int:
    path = get_lists_path(home)
    return path.stat().st_mtime_ns if path.exists() else 0


def read_custom_lists(home: Path) -> CustomLists:
    path = get_lists_path(home)
    if not path.exists():
        return CustomLists()
    try:
        fields = json.loads(path.read_bytes())
        if fields["version"] > FORMAT_VERSION:
            raise YesandError(f"{path} was written by a newer yesand. Upgrade to read it.")
        return CustomLists(**fields)
    except ValueError, TypeError, KeyError, RecursionError:
        raise YesandError(f"{path} is corrupt. Restore it, or delete it and reimport your lists.") from None


@contextmanager
def edit_custom_lists(home: Path) -> Iterator[CustomLists]:
    """Yield the lists under a file lock, and save them atomically if the block raises nothing."""
    from filelock import FileLock

    path = get_lists_path(home)
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        lists = read_custom_lists(home)
        yield lists
        write_text_atomically(path, lists.model_dump_json(indent=1))
