"""Finds the noun phrases that could fill a slot, and derives their forms."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from engine.scenes.improv.grammar.lexicon import (
    add_indefinite_article,
    get_lemma,
    get_noun_types,
    get_word_list,
    inflect,
)
from engine.scenes.improv.grammar.tagger import Token
from engine.scenes.improv.grammar.wording import build_phrase, has_personal_name
from engine.scenes.improv.routine import NounType
from engine.scenes.improv.template import NounSlot, Phrase

ROLE_NAMES = ("subject", "object", "oblique", "root")
_ROLES = {"nsubj": 0, "nsubjpass": 0, "dobj": 1, "attr": 1, "dative": 1, "oprd": 1, "pobj": 2}
_MODIFIER_RELATIONS = frozenset(("compound", "amod", "nmod"))
_MAX_MODIFIERS = 2


@dataclass(frozen=True)
class NounPhrase:
    """Token indices: the determiner is [start, body), the noun [body, head], an `of` phrase (head, end)."""

    start: int
    body: int
    head: int
    end: int
    types: tuple[NounType, ...]
    role: int  # An index into ROLE_NAMES.


def find_noun_phrases(tokens: Sequence[Token], excluded_index: int | None) -> Iterator[NounPhrase]:
    """Yield the common-noun phrases of `tokens`, except the one whose head is at `excluded_index`."""
    for head, token in enumerate(tokens):
        lemma = get_lemma(token.text, token.tag)
        if head == excluded_index or not _is_head(tokens, head) or lemma in get_word_list("generic"):
            continue
        body = _find_body(tokens, head)
        start = _find_determiner(tokens, body)
        is_named = start == body and has_personal_name(tokens[max(body - 1, 0) : head + 1])
        if (
            is_named
            or has_personal_name(tokens[start:body])
            or any(t.lower == "no" for t in tokens[start:body])
        ):
            continue
        types = get_noun_types(tokens[head - 1].lower if head > body else "", lemma)
        if not types and token.tag == "NNP" and start < body and tokens[start].tag == "PRP$":
            continue  # "my friend Sam"
        preceding = tokens[start - 1].lower if start else ""
        is_bare = start == body and token.tag == "NN"
        if (is_bare and token.relation == "pobj" and body == head and NounType.FOOD not in types) or (
            start == body and preceding == "of"
        ):
            continue  # "on fire", "jar of bees"
        if is_bare and not types and token.relation != "ROOT":
            continue  # Probably a mistagged adjective or adverb: "elevenish".
        if token.tag == "VBG":
            types = (NounType.ACTIVITY,)
        elif types[:1] == (NounType.ACTIVITY,) and not is_bare:
            # "a wedding" is an event, which a line such as "I took up {x}" cannot name.
            types = (NounType.ABSTRACT, NounType.PLACE, *types[1:])
        elif types == (NounType.ABSTRACT,) and not is_bare:
            types += (NounType.OBJECT,)  # "a petition"
        elif types == (NounType.OBJECT,) and preceding in ("in", "at", "inside", "aboard"):
            types += (NounType.PLACE,)
        yield NounPhrase(start, body, head, _find_end(tokens, head), types, _ROLES.get(token.relation, 3))


def build_noun_slot(tokens: Sequence[Token], phrase: NounPhrase, noun_type: NounType) -> NounSlot:
    head = tokens[phrase.head]
    modifiers = [
        token
        for token in tokens[phrase.body : phrase.head]
        if token.lower not in get_word_list("determiner_adjectives")
    ][-_MAX_MODIFIERS:]
    complement = list(tokens[phrase.head + 1 : phrase.end])
    noun = [*modifiers, head, *complement]
    bare = build_phrase(noun).by_opener
    determiner = list(tokens[phrase.start : phrase.body])
    is_plural = head.tag in ("NNS", "NNPS")
    has_article = any(token.lower in ("a", "an") for token in determiner)
    is_concept = not determiner and (noun_type is NounType.ABSTRACT or head.lower.endswith("ing"))
    is_uncountable = not has_article and (is_concept or head.lower in get_word_list("uncountable"))
    if not determiner and not modifiers and head.lower in get_word_list("kinship_titles"):
        definite = Phrase(bare.title(), bare.title())
    elif determiner and determiner[-1].tag in ("PRP$", "POS"):
        definite = build_phrase([*determiner, *noun])
    else:
        article = [] if is_concept and noun_type in (NounType.ABSTRACT, NounType.ACTIVITY) else ["the"]
        definite = build_phrase([*(Token(word, 0, "DT", "det") for word in article), *noun])
    if is_plural or is_uncountable:
        indefinite = plural = bare
    else:
        indefinite = add_indefinite_article(bare)
        plural_head = replace(head, text=head.text + "s" if head.tag == "NNP" else inflect(head.lower, "NNS"))
        plural = build_phrase([*modifiers, plural_head, *complement]).by_opener
    pronoun = "they" if is_plural else _choose_pronoun(tokens, phrase, noun_type)
    return NounSlot(definite, bare, indefinite, plural, pronoun)


def singularize(tokens: Sequence[Token], phrase: NounPhrase) -> Sequence[Token]:
    """Return `tokens` with the head of `phrase` in the singular, where it has one."""
    head = tokens[phrase.head]
    lemma = get_lemma(head.text, head.tag)
    if head.tag != "NNS" or lemma == head.lower or head.lower in get_word_list("plural_only"):
        return tokens
    return [*tokens[: phrase.head], replace(head, text=lemma, tag="NN"), *tokens[phrase.head + 1 :]]


def _is_head(tokens: Sequence[Token], index: int) -> bool:
    token = tokens[index]
    following = tokens[index + 1] if index + 1 < len(tokens) else None
    if token.tag == "VBG":
        return index == 0 and following is None
    is_modifier = following is not None and (
        following.tag == "POS"
        or (token.relation in _MODIFIER_RELATIONS and following.tag[:2] in ("NN", "JJ"))
    )
    return token.tag.startswith("NN") and not is_modifier and token.text[0].isalpha()


def _find_body(tokens: Sequence[Token], head: int) -> int:
    while head and tokens[head - 1].relation in _MODIFIER_RELATIONS:
        head -= 1
    return head


def _find_determiner(tokens: Sequence[Token], body: int) -> int:
    start = body
    while start and (
        tokens[start - 1].relation == "nummod"
        or (tokens[start - 1].tag == "RB" and start > 1 and tokens[start - 2].tag in ("DT", "PRP$"))
    ):
        start -= 1
    if start > 1 and tokens[start - 1].tag == "POS":
        return _find_determiner(tokens, _find_body(tokens, start - 2))
    return start - (start > 0 and tokens[start - 1].tag in ("DT", "PRP$"))


def _find_end(tokens: Sequence[Token], head: int) -> int:
    """Include a complement without a determiner, as in "jar of bees"."""
    if head + 2 < len(tokens) and tokens[head + 1].lower == "of":
        for index in range(head + 2, min(head + 4, len(tokens))):
            if tokens[index].tag in ("NN", "NNS") and _is_head(tokens, index):
                return index + 1
            if tokens[index].relation not in _MODIFIER_RELATIONS:
                break
    return head + 1


def _choose_pronoun(tokens: Sequence[Token], phrase: NounPhrase, noun_type: NounType) -> str:
    head = tokens[phrase.head].lower
    if head in get_word_list("female"):
        return "she"
    if head in get_word_list("male"):
        return "he"
    if noun_type not in (NounType.PERSON, NounType.ANIMAL):
        return "it"
    for token in tokens[phrase.head :]:
        if token.lower in ("she", "her", "herself"):
            return "she"
        if token.lower in ("he", "him", "his", "himself"):
            return "he"
        if token.lower in ("it", "its"):
            break
    # Singular "they" would disagree with verbs whose subject is the noun, so the actors pick a gender.
    return ("he", "she")[zlib.crc32(head.encode()) % 2] if noun_type is NounType.PERSON else "it"
