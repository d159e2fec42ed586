"""Loading, normalisation and lookup of film titles."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from pathlib import Path

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from config.errors import YesandError
from config.limits import MAX_TITLE_LENGTH, check_limit
from engine.puns.custom_lists import read_custom_lists
from engine.puns.pronunciation import load_dictionary, pronounce, split_words
from engine.puns.word_classes import get_log_frequency

# ANSI colour codes, control characters and lone surrogates.
_UNPRINTABLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


@cache
def load_title_subjects() -> dict[str, str]:
    """Return the model-labelled subject of each shipped title. Only "general" titles get puns."""
    rows = (files("engine.puns") / "data/titles.tsv").read_text("utf-8").splitlines()[1:]
    return dict(row.split("\t") for row in rows)


@cache
def load_shipped_titles() -> tuple[str, ...]:
    return tuple(title for title, subject in load_title_subjects().items() if subject == "general")


def load_titles(home: Path) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*load_shipped_titles(), *read_custom_lists(home).titles]))


def normalize_title(raw_text: str) -> str:
    """Return `raw_text` without unprintable characters, repeated spaces or a trailing "(1999)"."""
    check_limit(MAX_TITLE_LENGTH, len(raw_text), "A title", "characters")
    title = _UNPRINTABLE.sub("", " ".join(raw_text.split())).strip()
    if not title:
        raise YesandError("The title is empty.")
    return re.sub(r"(?<=\S) \((?:19|20)\d\d\)$", "", title)


def make_title_key(title: str) -> str:
    """Return a key that ignores case, accents, spacing and punctuation."""
    return "".join(split_words(title))


class TitleIndex:
    """Exact, fuzzy and prefix lookup of titles."""

    def __init__(self, titles: Iterable[str]) -> None:
        self.titles = tuple(titles)
        self._by_key = {make_title_key(title): title for title in reversed(self.titles)}
        self._search_texts = {title: " " + " ".join(split_words(title)) for title in self.titles}
        self._title_words = {word for text in self._search_texts.values() for word in text.split()}

    def match_title(self, raw_text: str) -> str | None:
        """Return the indexed title that `raw_text` spells, or None if it could be a different film."""
        key = make_title_key(raw_text)
        if key in self._by_key:
            return self._by_key[key]
        words = split_words(raw_text)
        # Restore an omitted "The" only for long or lower-case input: "Heat" is not "The Heat".
        if (len(words) > 2 or raw_text.islower()) and (title := self._by_key.get(f"the{key}")):
            return title
        unknown_words = [word for word in words if not self._is_known_word(word)]
        if not unknown_words:
            return None
        max_distance = len(key) // 5 + 3
        nearest = process.extract(key, list(self._by_key), scorer=OSA.distance, score_cutoff=max_distance)
        titles = [self._by_key[nearest_key] for nearest_key, _, _ in nearest]
        return next((title for title in titles if _is_misspelled_title(words, unknown_words, title)), None)

    def complete_title(self, prefix: str, limit: int) -> list[str]:
        query = " " + " ".join(split_words(prefix))
        matches = [title for title, text in self._search_texts.items() if query in text]
        matches.sort(key=lambda title: not self._search_texts[title].startswith((query, f" the{query}")))
        if not matches:
            nearest = process.extract(
                query, self._search_texts, scorer=fuzz.partial_ratio, score_cutoff=75, limit=None
            )
            matches = [title for text, _, title in nearest if len(text) >= len(query) - 2]
        return matches[:limit]

    def _is_known_word(self, word: str) -> bool:
        return word in self._title_words or word.isdigit() or is_dictionary_word(word)


def is_dictionary_word(word: str) -> bool:
    return get_log_frequency(word) > 0 or word in load_dictionary()


def _is_misspelled_title(words: list[str], unknown_words: list[str], title: str) -> bool:
    expected_words = split_words(title)
    if expected_words[:1] == ["the"] != words[:1]:
        expected_words = expected_words[1:]
    return len(words) == len(expected_words) and all(
        word == expected or (word in unknown_words and _is_typo(word, expected, len(words) == 1))
        for word, expected in zip(words, expected_words, strict=True)
    )


def _is_typo(word: str, expected: str, is_only_word: bool) -> bool:
    if any(character.isdigit() for character in word + expected):
        return False
    is_long = len(expected) >= 7
    # A short unknown word with no context is as likely to be an unlisted film as a typo.
    max_distance = is_long + (not is_only_word)
    return OSA.distance(word, expected) <= max_distance or (
        is_long and pronounce(word) == pronounce(expected)
    )
