"""Part of speech and frequency of lower-case English words."""

import math
from functools import lru_cache

from engine.lexicon import load_pos_tags, load_word_list

_FUNCTION_TAGS = frozenset(
    ["DT", "IN", "CC", "TO", "PRP", "PRP$", "MD", "WP", "WRB", "WDT", "EX", "RP", "PDT", "WP$"]
)
_AUXILIARIES = frozenset(["is", "are", "was", "were", "be", "am", "has", "have", "do", "does", "did", "not"])


def get_tag(word: str) -> str:
    """Return the most frequent Penn Treebank tag of `word`, or NNP if the lexicon lacks it."""
    if word[0].isdigit():
        return "CD"
    return load_pos_tags().get(word) or load_pos_tags().get(word.removesuffix("'s")) or "NNP"


def may_be_name(word: str) -> bool:
    """Return whether `word` has a proper-noun reading, as "bart" and "rose" both do."""
    return get_tag(word) == "NNP" or load_pos_tags().get(word.capitalize()) == "NNP"


def is_function_word(word: str) -> bool:
    return get_tag(word) in _FUNCTION_TAGS or word in _AUXILIARIES


@lru_cache(maxsize=20_000)
def get_log_frequency(word: str) -> float:
    """Return log10(1 + count): 0 outside the 30,000 most frequent words, about 2 for "park"."""
    return math.log10(1 + int(load_word_counts().get(word, 0)))


def is_common_word(word: str) -> bool:
    return word in load_pos_tags() and word in load_word_counts()


def load_word_counts() -> dict[str, str]:
    return load_word_list("en-spelling.txt")
