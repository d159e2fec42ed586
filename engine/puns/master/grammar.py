"""Tags a title's replaceable words and inflects foods to match."""

from functools import lru_cache

import lemminflect

from engine.puns.foods import Food
from engine.puns.master.tokens import Tokens

_FUNCTION_WORD_TEXT = """
    a the this that these those some any no every each all both another such
    i me my you your he him his she her it its we us our they them their who whom whose what which
    myself yourself himself herself itself when where why how there here not
    am is are was were be been being do does did has have had can could shall should would may might must
    and or but nor if as than so because while until
    about above across after against along among around at before behind below beneath between beyond by
    down during for from in into of off on onto out over through to under up upon versus with within without
    mr mrs ms dr vs vol ii iii iv vi vii viii ix
"""
_FUNCTION_WORDS = frozenset(_FUNCTION_WORD_TEXT.split())


def tag_content_words(title: Tokens) -> dict[int, str]:
    """Return the Penn Treebank tag of each noun, adjective and verb in `title`, by token index."""
    return {index: tag for index, token in enumerate(title) if (tag := _get_tag(token))}


@lru_cache(maxsize=20_000)
def inflect_food(food: Food, tag: str) -> str:
    if tag in ("NN", "VB", "JJ"):
        return food.name
    if tag == "NNS":
        return food.plural or food.name
    *modifiers, head = food.name.split()
    # Foods used as verbs are regular, so the slow-loading table of irregular forms is not needed.
    return " ".join([*modifiers, lemminflect.getAllInflectionsOOV(head, "VERB")[tag][0]])


@lru_cache(maxsize=20_000)
def _get_tag(word: str) -> str | None:
    """Look `word` up in a lexicon. Titles give a contextual tagger too little to work with."""
    if word in _FUNCTION_WORDS or len(word) < 2 or not word.isalpha():
        return None
    lemmas = lemminflect.getAllLemmas(word)
    if not lemmas:
        # Assume a proper noun: "avengers" is plural, "atlas" and "paris" are not.
        return "NNS" if word.endswith("s") and word[-2] not in "aious" else "NN"
    if "NOUN" in lemmas:
        return "NN" if word in lemmas["NOUN"] else "NNS"
    if "ADJ" in lemmas:
        return "JJ"
    if "VERB" not in lemmas:
        return None
    if word in lemmas["VERB"]:
        return "VB"
    return "VBG" if word.endswith("ing") else "VBZ" if word.endswith("s") else "VBD"
