"""Parses typed lines into what the matcher and the slots need."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from engine.models.encoder import SentenceEncoder, Vectors
from engine.scenes.improv.grammar.addressee import find_addressee
from engine.scenes.improv.grammar.clause import Clause, Mood, find_main_clause
from engine.scenes.improv.grammar.lexicon import get_noun_types, get_word_list
from engine.scenes.improv.grammar.noun_phrases import (
    NounPhrase,
    find_noun_phrases,
)
from engine.scenes.improv.grammar.tagger import Token, tag_words
from engine.scenes.improv.grammar.tokenizer import split_words

# The request in front of a suggestion: "do a scene about ...", "location: ...".
_DIRECTIVE = re.compile(
    r"(?i)\W*(?:(?:please|pls|can you|could you|how about|let'?s|i want|give us|give me) )*(?:"
    r"(?:(?:do|play|make|perform|start|show us) )?(?:an? |the |some )?(?:scene|sketch|skit|improv|something) "
    r"(?:about|with|where|involving|set(?= )|(?=in |at |on ))|"
    r"(?:scene|suggestion|setting|location|topic|theme|genre|prompt):|act out|improvise|"
    r"(?:do|perform)(?= an? (?!favor|barrel))|do(?= shakespeare| film| sci))\s*"
)
_PERSONAL_WORDS = frozenset(
    [
        "i",
        "me",
        "my",
        "mine",
        "you",
        "your",
        "yours",
        "we",
        "us",
        "our",
        "this",
        "these",
        "that",
        "those",
        "here",
        "?",
    ]
)


@dataclass(frozen=True)
class Opening:
    """One parsed line. `previous` is the line before it, in a two-line opening."""

    tokens: Sequence[Token]
    vector: Vectors
    word_vectors: Vectors
    addressee: str
    clause: Clause
    noun_phrases: Sequence[NounPhrase]
    previous: Opening | None = None


def parse_lines(texts: Sequence[str], encoder: SentenceEncoder) -> Iterator[tuple[int, Opening]]:
    """Yield each text's index and parse, in any order."""
    sentences = [split_words(text.lower() if text.isupper() and " " in text else text) for text in texts]
    encoded = encoder.encode_words([[word.text for word in words] for words in sentences])
    for index, vector, word_vectors in encoded:
        tokens = _retag_bare_noun(_retag_names(tag_words(sentences[index], word_vectors)))
        addressee_index, addressee = find_addressee(tokens)
        clause = find_main_clause(tokens, addressee_index)
        noun_phrases = list(find_noun_phrases(tokens, addressee_index))
        yield index, Opening(tokens, vector, word_vectors, addressee, clause, noun_phrases)


def parse_line(text: str, encoder: SentenceEncoder) -> Opening:
    return next(parse_lines([text], encoder))[1]


def strip_directive(text: str) -> str | None:
    """Return the suggestion in a request such as "do a scene about X", or None if `text` is not one."""
    match = _DIRECTIVE.match(text)
    return text[match.end() :].rstrip("?") or None if match else None


def is_suggestion(opening: Opening) -> bool:
    """Whether `opening` names a subject, rather than saying something to a partner."""
    words = [token.lower for token in opening.tokens]
    return (
        opening.clause.mood is Mood.FRAGMENT
        and not opening.addressee
        and any(token.tag.startswith("NN") or token.tag == "VBG" for token in opening.tokens)
        and words[0] not in get_word_list("interjections")
        and _PERSONAL_WORDS.isdisjoint(words)
    )


def _retag_names(tokens: list[Token]) -> list[Token]:
    """Read a countable singular subject or owner with no determiner as a name, whatever its letter case."""

    def is_name(index: int, token: Token) -> bool:
        is_modified = index > 0 and tokens[index - 1].relation in (
            "det",
            "poss",
            "case",
            "amod",
            "compound",
            "nummod",
        )
        is_common = any(token.lower in get_word_list(name) for name in ("uncountable", "abstract", "generic"))
        is_subject = token.relation in ("nsubj", "nsubjpass", "poss")
        return (
            token.tag == "NN" and is_subject and not (is_modified or is_common or token.lower.endswith("ing"))
        )

    return [
        replace(token, tag="NNP") if is_name(index, token) else token for index, token in enumerate(tokens)
    ]


def _retag_bare_noun(tokens: list[Token]) -> list[Token]:
    """With no context, the tagger often reads a noun such as "fish" or "car wash" as a verb or a name."""
    words = tokens[:-1] if tokens[-1].text in ".!" else tokens
    if not 0 < len(words) <= 2 or words[0].lower in get_word_list("interjections"):
        return tokens
    head = words[-1].lower
    is_plural = head.endswith("s") and not get_noun_types("", head) and bool(get_noun_types("", head[:-1]))
    is_compound = len(words) == 1 or (
        bool(get_noun_types("", words[0].lower)) and words[0].tag != "VB" and not is_plural
    )
    if not is_compound or words[-1].tag == "VBG" or not (is_plural or get_noun_types("", head)):
        return tokens
    tag = "NNS" if is_plural or words[-1].tag == "NNS" else "NN"
    return [
        *(replace(word, tag="NN", relation="compound") for word in words[:-1]),
        replace(words[-1], tag=tag, relation="ROOT"),
        *tokens[len(words) :],
    ]
