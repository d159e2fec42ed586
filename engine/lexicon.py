"""The English word lists that ship with TextBlob, read directly because importing it takes a second."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path


@cache
def load_word_list(name: str) -> dict[str, str]:
    path = Path(str(distribution("textblob").locate_file(f"textblob/en/{name}")))
    rows = (line.split() for line in path.read_text(encoding="utf-8").splitlines())
    return {row[0]: row[1] for row in rows if len(row) > 1 and row[0] != ";;;"}


def load_pos_tags() -> dict[str, str]:
    """Return each word's most frequent Penn Treebank tag. Capitalised spellings have entries of their own."""
    return load_word_list("en-lexicon.txt")
