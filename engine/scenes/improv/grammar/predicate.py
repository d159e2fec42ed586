"""Restates an opening's main clause for the {claim}, {quote}, {do} and {doing} placeholders."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from engine.scenes.improv.grammar.clause import AUXILIARIES, SUBJECT_RELATIONS, Clause, Mood
from engine.scenes.improv.grammar.lexicon import get_lemma, get_word_list, inflect, is_known_verb
from engine.scenes.improv.grammar.tagger import Token
from engine.scenes.improv.grammar.wording import build_phrase, has_personal_name
from engine.scenes.improv.template import Phrase

_MAX_PREDICATE_WORDS = 9
_MAX_CLAIM_WORDS = 13
# Other questions have a gap in the predicate: "what did you put in the soup".
_MOODS_WITHOUT_PREDICATE = frozenset((Mood.WHAT, Mood.WHERE, Mood.FRAGMENT))


def restate_clause(clause: Clause) -> dict[str, Phrase]:
    """Return the phrases that `clause` yields. One that would be ungrammatical or too long is left out."""
    phrases = {}
    if _is_usable(clause.tokens, _MAX_CLAIM_WORDS):
        text = build_phrase(clause.tokens).by_opener
        phrases["quote"] = Phrase(*[f'"{text[0].upper()}{text[1:]}"'] * 2)
    claim = _shorten(clause.tokens, _MAX_CLAIM_WORDS)
    if clause.mood is Mood.STATEMENT and _is_usable(claim, _MAX_CLAIM_WORDS):
        phrases["claim"] = build_phrase(claim)
    if (
        clause.verb_index is not None
        and clause.mood not in _MOODS_WITHOUT_PREDICATE
        and clause.subject != "there"
    ):
        phrases |= _restate_predicate(clause, clause.verb_index)
    return phrases


def _restate_predicate(clause: Clause, first_verb_index: int) -> dict[str, Phrase]:
    tokens = _restore_copula(clause, first_verb_index)
    index, is_negated = _find_lexical_verb(tokens)
    is_negated |= any(token.relation == "neg" for token in clause.tokens[:first_verb_index])
    is_negated &= clause.mood not in (Mood.PROHIBITION, Mood.PROPOSAL)
    if any(token.lower in ("nobody", "no", "nothing", "none") for token in clause.tokens[:first_verb_index]):
        return {}
    predicate = _shorten(_drop_unlike_conjunct(tokens[index:]), _MAX_PREDICATE_WORDS)
    if not predicate or not predicate[0].tag.startswith("VB") or not is_known_verb(predicate[0].lower):
        return {}
    verb, *rest = (
        token for position, token in enumerate(predicate) if position > 1 or token.relation != "neg"
    )
    has_content = any(token.tag.startswith(("NN", "JJ", "VB", "CD")) for token in rest)
    lemma = "be" if verb.lower == "'s" else get_lemma(verb.text, verb.tag)
    if not _is_usable(predicate, _MAX_PREDICATE_WORDS) or (
        not has_content and lemma in get_word_list("vague_verbs")
    ):
        return {}
    if (lemma == "like" and index) or (rest and rest[0].tag == "VB"):
        return {}  # "would like a word", "go marry the sea"
    if is_negated and any(token.lower in ("can", "could") for token in tokens[:index]):
        return {}

    def conjugate(tag: str) -> Phrase:
        def change(token: Token, token_lemma: str) -> Token:
            return replace(token, text=inflect(token_lemma, tag) if tag == "VBG" else token_lemma, tag=tag)

        # A verb joined by "and" takes the same form: "sold the car and bought a horse".
        others = (
            change(token, get_lemma(token.text, token.tag))
            if token.relation == "conj" and token.tag == verb.tag
            else token
            for token in rest
        )
        return build_phrase([*[Token("not", 0, "RB", "neg")] * is_negated, change(verb, lemma), *others])

    return {"doing": conjugate("VBG")} | ({} if is_negated else {"do": conjugate("VB")})


def _restore_copula(clause: Clause, first_verb_index: int) -> list[Token]:
    """Return the tokens from the first verb on, in statement order: "is the dog wet" gives "is wet"."""
    tokens = list(clause.tokens)
    subject_index = next((i for i, token in enumerate(tokens) if token.relation in SUBJECT_RELATIONS), 0)
    inverted = [token for token in tokens[:subject_index] if token.tag.startswith(("VB", "MD"))][:1]
    if (
        inverted
        and clause.mood in (Mood.YES_NO, Mood.WHY, Mood.WHO)
        and get_lemma(inverted[0].text, "VB") == "be"
    ):
        return [*inverted, *tokens[subject_index + 1 :]]
    return (
        tokens[first_verb_index:]
        if not inverted or first_verb_index > subject_index or clause.subject == "you"
        else []
    )


def _find_lexical_verb(tokens: Sequence[Token]) -> tuple[int, bool]:
    """Skip auxiliaries and light verbs. Return the index reached, and whether the predicate is negated."""
    index, is_negated = 0, False
    while index < len(tokens):
        token = tokens[index]
        following = index + 1
        while following < len(tokens) and tokens[following].tag in ("RB", "TO"):
            following += 1
        skipped = [skipped_token.lower for skipped_token in tokens[index + 1 : following]]
        negates = "not" in skipped or "never" in skipped
        next_tag = tokens[following].tag if following < len(tokens) else ""
        lemma = "be" if token.lower == "'s" else get_lemma(token.text, token.tag)
        is_passive = lemma == "be" and next_tag == "VBN" and tokens[following].lower not in ("been", "got")
        is_passive &= token.lower != "'s" or token.relation == "auxpass"
        is_auxiliary = (token.tag == "MD" or token.lower in AUXILIARIES) and next_tag.startswith("VB")
        is_light = lemma in get_word_list("light_verbs") and (
            next_tag == "VBG" or ("to" in skipped and next_tag == "VB")
        )
        if is_passive or not (is_auxiliary or is_light):
            return index, is_negated ^ (negates and lemma == "be" and skipped[0] in ("not", "never"))
        is_negated ^= negates ^ (lemma in ("stop", "quit", "refuse"))
        index = following
    return index, is_negated


def _drop_unlike_conjunct(tokens: Sequence[Token]) -> Sequence[Token]:
    """Cut a second verb that cannot share the first one's form: "forgotten the answer and is sulking"."""
    for index, (token, following) in enumerate(pairwise(tokens)):
        if (
            token.tag == "CC"
            and following.tag[:2] in ("VB", "MD")
            and (following.tag != tokens[0].tag or following.relation == "aux")
        ):
            return tokens[:index]
    return tokens


def _shorten(tokens: Sequence[Token], max_words: int) -> list[Token]:
    """Drop trailing time adverbials, and then trailing adjuncts while `tokens` is over `max_words`."""
    kept = list(tokens)
    for index, token in enumerate(kept):
        # A run-on sentence: "put it down its 5am".
        if (
            index > 1
            and token.relation in SUBJECT_RELATIONS
            and token.tag == "PRP"
            and _follows_complete_clause(kept, index)
        ):
            del kept[index:]
            break
    while len(kept) > 1 and kept[-1].lower in get_word_list("time_adverbials") and kept[-2].tag != "IN":
        del kept[-2 if kept[-2].lower == "right" else -1 :]
    boundaries = [
        index
        for index, token in enumerate(kept)
        if 2 < index <= max_words
        and kept[index - 1].tag.startswith("NN")
        and (
            token.relation == "mark"
            or token.tag == "WRB"
            or (token.relation == "prep" and token.lower != "of")
        )
    ]
    return kept[: boundaries[-1]] if len(kept) > max_words and boundaries else kept


def _follows_complete_clause(tokens: Sequence[Token], index: int) -> bool:
    has_verb = any(token.tag.startswith("VB") for token in tokens[:index])
    is_relative = any(token.relation in ("relcl", "ccomp") for token in tokens[index : index + 4])
    return has_verb and not is_relative and tokens[index - 1].tag in ("NN", "NNS", "RP", "JJ")


def _is_usable(tokens: Sequence[Token], max_words: int) -> bool:
    is_plain = all(token.text[-1].isalnum() or token.text in (",", "%") for token in tokens)
    return (
        0 < len(tokens) <= max_words
        and is_plain
        and tokens[-1].tag not in ("IN", "DT", "CC", "TO", "PRP$")
        and not has_personal_name(tokens)
    )
