"""Detects titles about atrocities, disasters, their victims, abuse or suicide, and attacks on a person.

A shipped title is decided by its subject label. Others are matched against data/sensitive-titles.toml.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from engine.content.deobfuscation import fold_text, generate_variants
from engine.puns.pronunciation import split_words
from engine.puns.safety import load_term_lists
from engine.puns.titles import TitleIndex, is_dictionary_word, load_title_subjects
from engine.puns.word_classes import get_tag

_LISTS_FILE = "sensitive-titles.toml"
_MAX_NGRAM_WORDS = 7
# Key lengths from which a looser match is unlikely to be a coincidence.
_MIN_TYPO_LENGTH, _MIN_RESPELLING_LENGTH, _MIN_SUBSTRING_LENGTH, _MIN_DISTINCTIVE_LENGTH = 6, 8, 9, 13

_NUMBER_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty"
)
_DIGITS_BY_WORD = {word: str(number) for number, word in enumerate(_NUMBER_WORDS.split())}
_RESPELLINGS = {
    "ph": "f",
    "sch": "sh",
    "ck": "k",
    "c": "k",
    "our": "or",
    "y": "i",
    "z": "s",
    "ey": "i",
    "au": "o",
    "ow": "o",
}
_RESPELLING = re.compile("|".join(_RESPELLINGS))
_ARTICLE_OR_SEQUEL = re.compile(
    r"^(the|an?) |( (part|chapter|\d+d?|i{2,3}|iv|(the )?(movie|film|musical|sequel)|returns))+$"
)


class _Gazetteer:
    """A set of phrases, matched regardless of spacing, plurals, respellings and typos."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._keys = {"".join(_normalize_words(phrase)) for phrase in phrases}
        self._long_keys = [key for key in self._keys if len(key) >= _MIN_TYPO_LENGTH]
        self._respelled_keys = {_respell(key) for key in self._long_keys}

    def matches_words(self, words: list[str]) -> bool:
        key = "".join(words)
        if key in self._keys or key.removesuffix("s") in self._keys:
            return True
        if len(key) < _MIN_TYPO_LENGTH:
            return False
        is_spelled_correctly = all(word.isdigit() or is_dictionary_word(word) for word in words)
        if _respell(key) in self._respelled_keys:
            return not is_spelled_correctly or len(key) >= _MIN_RESPELLING_LENGTH
        # Only a non-word can be a typo: "The Pianos" is not "The Pianist".
        if is_spelled_correctly:
            return False
        if len(words) == 1 and any(
            len(long) >= _MIN_SUBSTRING_LENGTH and long in key for long in self._long_keys
        ):
            return True
        max_distance = 1 + (len(key) >= _MIN_DISTINCTIVE_LENGTH)
        return bool(process.extractOne(key, self._long_keys, scorer=OSA.distance, score_cutoff=max_distance))


def find_shipped_title(title: str) -> str | None:
    """Return the shipped title, of any subject, that `title` spells, or None."""
    return title if title in load_title_subjects() else _load_shipped_index().match_title(title)


@lru_cache(maxsize=4096)
def is_sensitive_title(title: str) -> bool:
    subjects = load_title_subjects()
    if shipped_title := find_shipped_title(title):
        return subjects[shipped_title] != "general"
    # For a sequel of a shipped film, such as "Kill Bill: Vol. 1", only the subtitle is unlabelled.
    series, _, subtitle = title.partition(":")
    folded = fold_text(subtitle if subjects.get(series) == "general" else title)
    return any(_is_sensitive_text(text) for text in {folded, *generate_variants(folded, "")})


def _is_sensitive_text(text: str) -> bool:
    terms, titles = _load_gazetteers()
    words = _normalize_words(text)
    return (
        any(map(terms.matches_words, _generate_ngrams(words)))
        or any(titles.matches_words(_strip_affixes(part)) for part in (text, re.split(r"[:(]| - ", text)[0]))
        or bool(_compile_patterns().search(" ".join(map(_tag_name, words))))
    )


@cache
def _load_shipped_index() -> TitleIndex:
    return TitleIndex(load_title_subjects())


@cache
def _load_gazetteers() -> tuple[_Gazetteer, _Gazetteer]:
    """Return the phrases that match anywhere in a title, and those that must be the whole title."""
    lists = load_term_lists(_LISTS_FILE)
    shipped = [title for title, subject in load_title_subjects().items() if subject != "general"]
    titles = [" ".join(_strip_affixes(title)) for title in (*shipped, *lists["titles"])]
    distinctive = [title for title in titles if len(title.replace(" ", "")) >= _MIN_DISTINCTIVE_LENGTH]
    return _Gazetteer([*lists["topics"], *lists["events"], *lists["people"], *distinctive]), _Gazetteer(
        titles
    )


@cache
def _compile_patterns() -> re.Pattern[str]:
    """Return a pattern for harm to victims and attacks on a person, over words tagged by `_tag_name`."""
    lists = load_term_lists(_LISTS_FILE)

    def join_terms(*terms: Iterable[str]) -> str:
        return f"@?(?:{'|'.join(term.replace(' ', ' @?') for group in terms for term in group)})s?"

    victim = join_terms(lists["victims"], load_term_lists("sensitive.toml")["groups"] - lists["places"])
    place, incident = join_terms(lists["places"]), join_terms(lists["incidents"])
    harm, insult, attack = (join_terms(lists[name]) for name in ("harms", "insults", "attacks"))
    person, gap = r"(?:@\w+|you|u|him|her|(?:my|your|our) \w+)", r"(?: \S+){0,3}"
    patterns = [
        f"{harm}{gap} {victim}|{victim}{gap} {harm}",
        f"{place}{gap} {incident}|{incident}{gap} {place}",
        f"(?:is|are|r|youre|hes|shes|looks?|smells?|you){gap} {insult}",
        f"{insult} {person}|@\\w+(?: the| an?)?(?: \\S+)? {insult}",
        f"{attack} {person}",
        join_terms(lists["taunts"]),
    ]
    return re.compile(rf"(?<!\S)(?:{'|'.join(patterns)})(?!\S)")


def _tag_name(word: str) -> str:
    """Prefix `word` with "@" if it is a proper noun or a first name that is also a common word."""
    return (
        f"@{word}" if get_tag(word) == "NNP" or word in load_term_lists(_LISTS_FILE)["first_names"] else word
    )


def _normalize_words(text: str) -> list[str]:
    return [
        _DIGITS_BY_WORD.get(word) or re.sub(r"(?<=\d)(st|nd|rd|th)$", "", word) for word in split_words(text)
    ]


def _strip_affixes(title: str) -> list[str]:
    return _ARTICLE_OR_SEQUEL.sub("", " ".join(_normalize_words(title))).split()


def _generate_ngrams(words: list[str]) -> Iterator[list[str]]:
    for start in range(len(words)):
        for end in range(start + 1, min(start + _MAX_NGRAM_WORDS, len(words)) + 1):
            yield words[start:end]


def _respell(key: str) -> str:
    """Return a key shared by similar-sounding spellings, such as "sophie" and "sofie"."""
    return re.sub(r"([a-z])\1+", r"\1", _RESPELLING.sub(lambda match: _RESPELLINGS[match[0]], key))
