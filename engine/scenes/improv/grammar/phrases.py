"""Collects the values of a template's optional placeholders from an opening."""

from engine.scenes.improv.grammar.lexicon import get_word_list
from engine.scenes.improv.grammar.noun_phrases import ROLE_NAMES, build_noun_slot
from engine.scenes.improv.grammar.opening import Opening
from engine.scenes.improv.grammar.predicate import restate_clause
from engine.scenes.improv.grammar.wording import build_phrase
from engine.scenes.improv.routine import NounType
from engine.scenes.improv.template import Phrase


def get_phrases(opening: Opening) -> dict[str, Phrase]:
    """Return the values of the optional placeholders that `opening` can fill."""
    phrases = restate_clause(opening.clause)
    clause_offsets = {token.start for token in opening.clause.tokens}
    in_clause = [p for p in opening.noun_phrases if opening.tokens[p.head].start in clause_offsets]
    subjects = [p for p in in_clause[:1] if ROLE_NAMES[p.role] == "subject"]
    # An opening's surprise is usually its last noun.
    twists = [p for p in opening.noun_phrases if p not in subjects and ROLE_NAMES[p.role] != "subject"][-1:]
    # A complement ("such a jerk") or a bare noun ("pay attention") cannot be referred back to.
    twists = [
        p
        for p in twists
        if opening.tokens[p.head].relation != "attr"
        and opening.tokens[p.head].lower not in get_word_list("idiom_nouns")
        and (p.start < p.body or p.types[:1] not in ((), (NounType.ABSTRACT,)))
    ]
    for key, candidates in (("subject", subjects), ("twist", twists)):
        for phrase in candidates:
            phrases[key] = build_noun_slot(
                opening.tokens, phrase, next(iter(phrase.types), NounType.OBJECT)
            ).definite
    for phrase in twists:
        phrases["echo"] = build_phrase(opening.tokens[phrase.start : phrase.end])
    return phrases
