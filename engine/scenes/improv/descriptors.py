"""The vectors and terms by which an opening is compared with an actor's example openings."""

import zlib
from itertools import pairwise

import numpy as np

from engine.models.encoder import Vectors, normalize
from engine.scenes.improv.grammar.lexicon import get_lemma
from engine.scenes.improv.grammar.opening import Opening

VIEW_NAMES = ("sentence", "frame", "verb", "previous")
FORM_NAMES = ("mood", "subject", "tense", "addressee", "frame", "previous_mood", "previous_subject")


def get_views(opening: Opening) -> Vectors:
    """Return one unit vector per name in VIEW_NAMES, or zeros where the opening has no such part."""
    tags = [token.tag for token in opening.tokens]
    is_frame = [not tag.startswith(("NN", "JJ")) for tag in tags]
    is_verb = [
        tag.startswith("VB") and token.relation != "aux"
        for tag, token in zip(tags, opening.tokens, strict=True)
    ]
    previous = opening.previous.vector if opening.previous else np.zeros_like(opening.vector)
    vectors = opening.word_vectors
    return normalize(np.stack([opening.vector, vectors[is_frame].sum(0), vectors[is_verb].sum(0), previous]))


def get_form(opening: Opening) -> list[int]:
    """Return a hash of each grammatical category in FORM_NAMES."""
    clause, previous = opening.clause, opening.previous
    categories = (
        clause.mood,
        clause.subject,
        clause.tense,
        opening.addressee,
        f"{clause.mood} {clause.subject} {clause.tense}",
        previous.clause.mood if previous else "",
        previous.clause.subject if previous else "",
    )
    return [hash_term(category) for category in categories]


def get_terms(opening: Opening) -> set[int]:
    """Return hashes of the lemmas, and of word pairs with their nouns masked."""
    lemmas = [get_lemma(token.text, token.tag) for token in opening.tokens]
    masked = [
        "N" if t.tag.startswith("NN") else t.lower
        for t in opening.tokens
        if t.relation not in ("amod", "compound")
    ]
    return {hash_term(term) for term in (*lemmas, *map(" ".join, pairwise(["^", *masked])))}


def get_content_lemmas(opening: Opening) -> set[str]:
    content = (token for token in opening.tokens if token.tag.startswith(("NN", "JJ", "VB")))
    return {get_lemma(token.text, token.tag) for token in content} - {"be", "do", "have"}


def hash_term(term: str) -> int:
    return zlib.crc32(term.encode())
