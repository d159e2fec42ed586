"""Finds whom an opening addresses."""

from collections.abc import Sequence
from functools import cache

from engine.scenes.improv.grammar.clause import LEAD_IN
from engine.scenes.improv.grammar.lexicon import get_word_list
from engine.scenes.improv.grammar.tagger import Token

_TITLES = frozenset(
    ("your honor", "your majesty", "your highness", "my lord", "my liege", "my king", "my queen")
)


def find_addressee(tokens: Sequence[Token]) -> tuple[int | None, str]:
    """Return the index and group of the form of address in `tokens`, or None and an empty string."""
    for index, token in enumerate(tokens):
        before = [t.lower for t in tokens[max(index - 2, 0) : index]]
        after = tokens[index + 1] if index + 1 < len(tokens) else None
        is_titled = before[-1:] in (["mr."], ["madam"]) or " ".join([*before[-1:], token.lower]) in _TITLES
        is_first = not before or is_titled or not before[-1].isalpha() or LEAD_IN.fullmatch(before[-1] + " ")
        is_last = after is None or not after.text[0].isalnum()
        if not is_first and before[-1:] != ["and"]:
            continue
        group = _load_addressee_groups().get(token.lower)
        starts_clause = after is not None and after.tag in ("PRP", "PRP$", "DT", "EX", "WRB", "WP", "UH")
        if group and len(tokens) > 2 and (is_last or starts_clause or token.relation == "npadvmod"):
            return index, group
        if (
            token.tag == "NNP"
            and token.relation == "npadvmod"
            and token.lower not in get_word_list("generic")
        ):
            return index, "name"
    return None, ""


@cache
def _load_addressee_groups() -> dict[str, str]:
    groups = (group.split(",") for group in get_word_list("addressees"))
    return {word: group[0] for group in groups for word in group}
