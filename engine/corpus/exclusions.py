"""Removes the sources or dialogues listed in an exclusion file, so that they can serve as test data."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

from config.errors import YesandError
from engine.corpus.dialogue import Dialogue
from engine.corpus.normalization import make_match_key, normalize_text
from engine.io.json_lines import parse_jsonl
from engine.io.readers import read_text

_NAME_FIELDS = ("film", "title", "source", "movie", "id")
_HEADER_KEYS = frozenset(_NAME_FIELDS) | {f"{field}s" for field in _NAME_FIELDS}


class Exclusions:
    """A parsed exclusion file. Create it before reading the corpus, so that its errors are reported first."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._names: list[str] = []
        self._ngrams: set[tuple[str, ...]] = set()
        self._seen_keys: set[str] = set()
        text = read_text(path).strip()
        if text.lstrip("[ \n\t").startswith("{"):
            for row_number, row in enumerate(parse_jsonl(text, str(path)), start=1):
                self._add_row(row, row_number)
        else:
            lines = (line.strip() for line in text.split("\n"))
            self._names = [line for line in lines if make_match_key(line) and not line.startswith("#")]

    def filter_stream(self, dialogues: Iterable[Dialogue]) -> Iterator[Dialogue]:
        """Yield the `dialogues` that match no whole name or n-gram, and record which listed sources occur."""
        exact_keys = set(map(make_match_key, self._names))
        candidate_keys = {
            key for name in self._names for keys in _parse_name_alternatives(name) for key in keys
        }
        for dialogue in dialogues:
            if (key := make_match_key(dialogue.source)) in candidate_keys:
                self._seen_keys.add(key)
            if key not in exact_keys and (
                not self._ngrams or self._ngrams.isdisjoint(_iter_ngrams(dialogue.lines))
            ):
                yield dialogue

    def filter_remaining(self, dialogues: list[Dialogue], titles: Mapping[str, str]) -> list[Dialogue]:
        """Apply the rows that list several sources or a film ID, which need all sources to be known.

        `titles` maps film IDs to sources. Raise YesandError for a name that matches no source.
        """
        source_keys = {key: key for key in self._seen_keys}
        for film, title in titles.items():
            source_keys |= dict.fromkeys(map(make_match_key, (film, title)), make_match_key(title))
        sources = {source for name in self._names for source in self._resolve_sources(name, source_keys)}
        return [dialogue for dialogue in dialogues if make_match_key(dialogue.source) not in sources]

    def _resolve_sources(self, name: str, source_keys: Mapping[str, str]) -> list[str]:
        for keys in _parse_name_alternatives(name):
            if all(key in source_keys for key in keys):
                return [source_keys[key] for key in keys]
        if make_match_key(name) in _HEADER_KEYS:
            return []
        raise YesandError(f'{self._path} names "{name[:80]}", which is not a film or source of this corpus.')

    def _add_row(self, row: dict[str, Any], row_number: int) -> None:
        lines = row.get("human") or row.get("lines") or row.get("opening") or row.get("context")
        if isinstance(lines, list):
            texts = [line.get("text") if isinstance(line, dict) else line for line in lines]
            keys = [
                make_match_key(normalize_text(text))
                for text in [*texts, row.get("reply")]
                if isinstance(text, str)
            ]
            # Use trigrams where possible, because common line pairs occur in many dialogues.
            self._ngrams.update(
                pairwise(keys) if len(keys) == 2 else zip(keys, keys[1:], keys[2:], strict=False)
            )
        elif name := next((row[field] for field in _NAME_FIELDS if row.get(field)), None):
            self._names.append(str(name))
        else:
            raise YesandError(
                f'Row {row_number} of {self._path} needs a "film", or a list called "lines" or "context".'
            )


def _parse_name_alternatives(name: str) -> Iterator[list[str]]:
    """Yield the match keys of `name` as a single name, a delimited list and a space-separated list."""
    for parts in ([name], re.split(r"[,;\t]", name), name.split()):
        yield [key for key in map(make_match_key, parts) if key]


def _iter_ngrams(lines: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    keys = [make_match_key(line) for line in lines]
    yield from pairwise(keys)
    yield from zip(keys, keys[1:], keys[2:], strict=False)
