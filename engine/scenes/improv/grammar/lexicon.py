"""Facts about single words: a noun's type, gender and countability, and inflections."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path

from lemminflect import getAllInflections, getAllInflectionsOOV, getAllLemmas

from engine.scenes.improv.routine import NounType

NOUN_TYPES_PATH = Path(__file__).with_name("noun_types.txt")

_VOWEL_SOUND = re.compile(
    r"(?i:(?!uni[cfoqtv]|u[bkrst][aeiou]|eu|one\b|oui)[aeiou]|hour|hon[eo][sr]|heir)|[FHLMNRSX][A-Z]{1,2}\b|8"
)


@cache
def get_word_list(name: str) -> frozenset[str]:
    """Return the list called `name` in words.toml."""
    lists = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
    return frozenset(lists[name].split())


def get_noun_types(modifier: str, lemma: str) -> tuple[NounType, ...]:
    """Return the likely types of the noun `lemma` after the word `modifier`, or none if it is unknown."""
    types = _load_noun_types()
    return types.get(f"{modifier}_{lemma}") or types.get(lemma) or types.get(lemma.rpartition("-")[2], ())


@lru_cache(1 << 14)
def get_lemma(word: str, tag: str) -> str:
    lower = word.lower()
    if not tag.startswith(("VB", "NNS", "NNPS")):
        return lower
    if lemmas := getAllLemmas(lower, "VERB" if tag.startswith("V") else "NOUN"):
        return str(next(iter(lemmas.values()))[0])
    return re.sub(r"(?:ing|ed|s)$" if tag.startswith("V") else "s$", "", lower)


def is_known_verb(word: str) -> bool:
    return word == "'s" or bool(getAllLemmas(word, "VERB"))


def inflect(lemma: str, tag: str) -> str:
    """Return the form of `lemma` for the Penn Treebank `tag`, which is NNS or VBG."""
    word_class = "VERB" if tag.startswith("V") else "NOUN"
    forms = getAllInflections(lemma, word_class).get(tag) or getAllInflectionsOOV(lemma, word_class)[tag]
    # The first plural of a noun that can be uncountable is the singular again.
    return str(next((form for form in forms if form != lemma), forms[0]))


def add_indefinite_article(phrase: str) -> str:
    return f"{'an' if _VOWEL_SOUND.match(phrase) else 'a'} {phrase}"


@cache
def _load_noun_types() -> dict[str, tuple[NounType, ...]]:
    types: dict[str, tuple[NounType, ...]] = {}
    for row in NOUN_TYPES_PATH.read_text(encoding="utf-8").splitlines():
        type_names, _, nouns = row.partition(": ")
        types |= dict.fromkeys(nouns.split(), tuple(map(NounType, type_names.split(","))))
    for noun_type in NounType:
        types |= dict.fromkeys(get_word_list(noun_type), (noun_type,))
    return types
