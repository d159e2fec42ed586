"""Loads the shipped word lists in words/."""

from functools import cache
from pathlib import Path

from engine.content.phrases import PhraseMatcher

_DIRECTORY = Path(__file__).with_name("words")


@cache
def load_matcher(*list_names: str) -> PhraseMatcher:
    """Return one matcher for the lists `list_names`, which may use the choices defined in groups.txt."""
    paths = (_DIRECTORY / f"{name}.txt" for name in ("groups", *list_names))
    return PhraseMatcher("\n".join(path.read_text(encoding="utf-8") for path in paths))
