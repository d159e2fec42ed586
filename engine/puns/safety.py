"""Detects puns that insult a person or a group, using the word lists in data/sensitive.toml."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files

from engine.puns.pronunciation import fold_text
from engine.puns.word_classes import may_be_name

_LISTS_FILE = "sensitive.toml"


def is_insulting(title: str, pun: str) -> bool:
    """Return whether turning `title` into `pun` breaks a rule in the Safety section of docs/puns.md."""
    if _adds_term("fragments", title, pun):
        return True
    persons, groups = _find_terms("persons", title), _find_terms("groups", title)
    if persons:
        groups |= _find_terms("colours", title)
    retained = _find_terms("groups", pun) | _find_terms("colours", pun) | _find_terms("persons", pun)
    if groups and not groups | persons <= retained:
        return True
    # A food's name may introduce a group ("French toast"); a fragment of a split word may not ("Jew-").
    if any(_find_terms("groups", piece) - groups for piece in re.findall(r"\w+(?=-)|(?<=-)\w+", pun)):
        return True
    if groups and _adds_food("stereotypes", title, pun):
        return True
    return _adds_food("name_calling", title, pun) and bool(
        groups or persons or any(map(may_be_name, _tokenize(title)))
    )


def _adds_term(category: str, title: str, pun: str) -> bool:
    return not _find_terms(category, pun) <= _find_terms(category, title)


def _adds_food(category: str, title: str, pun: str) -> bool:
    # A food inside a blend has no word boundaries, so substrings are counted too.
    title_text, pun_text = fold_text(title), fold_text(pun)
    adds_substring = any(
        pun_text.count(food) > title_text.count(food) for food in load_term_lists(_LISTS_FILE)[category]
    )
    return adds_substring or _adds_term(category, title, pun)


def _tokenize(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"'s\b", "", fold_text(text)))


@lru_cache(maxsize=256)
def _extract_ngrams(text: str) -> frozenset[str]:
    words = _tokenize(text)
    ngrams = {" ".join(words[start : start + size]) for start in range(len(words)) for size in range(1, 5)}
    return frozenset(ngrams | {ngram.removesuffix("s") for ngram in ngrams})


def _find_terms(category: str, text: str) -> frozenset[str]:
    return load_term_lists(_LISTS_FILE)[category] & _extract_ngrams(text)


@cache
def load_term_lists(file_name: str) -> dict[str, frozenset[str]]:
    """Return each comma-separated list in the TOML file data/`file_name`."""
    lists = tomllib.loads((files("engine.puns") / "data" / file_name).read_text("utf-8"))
    return {category: frozenset(map(str.strip, text.split(","))) for category, text in lists.items()}
