"""Turns tokens back into text, for the opener or, with the persons swapped, for the responder."""

import re
from collections.abc import Sequence

from engine.scenes.improv.grammar.lexicon import get_word_list
from engine.scenes.improv.grammar.tagger import Token
from engine.scenes.improv.template import Phrase

_SWAPPED = {"i": "you", "me": "you", "my": "your", "mine": "yours", "myself": "yourself"}
_SWAPPED |= {"your": "my", "yours": "mine", "yourself": "myself"}
_SWAPPED_VERBS = {("i", "am"): "are", ("i", "was"): "were", ("you", "are"): "am", ("you", "were"): "was"}
_CONTRACTIONS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\bI am\b", "I'm"),
        (r"\b(you|we|they) are\b(?= \w)", r"\1're"),
        (r"\b(I|you|we|they) have\b(?= (?:been|got|never|\w+ed)\b)", r"\1've"),
        (r"\bcan not\b", "can't"),
        (r"\bwill not\b", "won't"),
        (r"\b(do|does|did|is|are|was|were|has|have|had|could|would|should) not\b", r"\1n't"),
        (r" (?=[,;:.?!]|'[sd]\b)", ""),
    )
]
_PLACE_PREPOSITIONS = frozenset(("in", "at", "the", "a", "an"))


def build_phrase(tokens: Sequence[Token]) -> Phrase:
    """Return `tokens` as a phrase for use in mid-sentence."""
    words = [_normalize_case(token) for token in tokens]
    swapped = list(words)
    subject = ""
    for index, token in enumerate(tokens):
        if token.lower == "you":
            swapped[index] = (
                "I" if token.relation.startswith("nsubj") and _has_finite_verb(tokens, index) else "me"
            )
        else:
            swapped[index] = _SWAPPED_VERBS.get(
                (subject, token.lower), _SWAPPED.get(token.lower, words[index])
            )
        subject = subject if token.tag == "RB" else token.lower
    return Phrase(_join_words(words), _join_words(swapped))


def has_personal_name(tokens: Sequence[Token]) -> bool:
    """Whether `tokens` may name a member, who must not become the subject of a routine's jokes."""
    is_exempt = False
    for token in tokens:
        if token.tag != "NNP":
            is_exempt = token.lower in _PLACE_PREPOSITIONS
        elif not is_exempt and not any(
            token.lower in get_word_list(name) for name in ("kinship_titles", "generic", "place", "object")
        ):
            return True
    return False


def _has_finite_verb(tokens: Sequence[Token], subject_index: int) -> bool:
    verb = next((token for token in tokens[subject_index + 1 :] if token.tag != "RB"), None)
    return verb is not None and verb.tag in ("VBP", "VBD", "VBZ", "MD")


def _normalize_case(token: Token) -> str:
    is_acronym = token.text.isupper() and len(token.text) <= 3 and token.tag.startswith("NN")
    return token.text if token.text == "I" or token.tag.startswith("NNP") or is_acronym else token.lower


def _join_words(words: Sequence[str]) -> str:
    text = " ".join(words)
    for pattern, replacement in _CONTRACTIONS:
        text = pattern.sub(replacement, text)
    return text
