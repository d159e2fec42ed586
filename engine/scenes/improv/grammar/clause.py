"""Finds an opening's main clause and classifies its grammatical form."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from engine.scenes.improv.grammar.tagger import Token

SUBJECT_RELATIONS = frozenset(("nsubj", "nsubjpass", "expl", "csubj"))
FINITE_TAGS = frozenset(("VBD", "VBP", "VBZ", "MD"))
AUXILIARIES = frozenset(
    ["am", "is", "are", "was", "were", "'s", "be", "been", "being", "do", "does", "did", "have", "has", "had"]
)

# Matched at the start of a clause, against its lower-case words, each followed by a space.
LEAD_IN = re.compile(
    r"(?:(?:and|but|so|or|well|okay|ok|k|oh|um+|uh+|hey|hi|hello|yo|sup|please|sorry|yes|yeah|nah|also|"
    r"anyway|bruh|hol up|my guy|wait|quick|because(?= wh| how)|apparently|honestly|actually|unfortunately|"
    r"maybe|excuse me|(?:good|bad) news|by the way) )+"
)
_REPORTING_PREFIX = re.compile(
    r"(?:i (?:think|believe|swear|guess|heard|hear|see|noticed|am (?:afraid|pretty sure|sure|sorry))|"
    r"it (?:seems|appears|looks like|turns out)|(?:did|do) you (?:know|realize)|looks like|turns out|"
    r"(?:i|we) regret to inform you|i can not believe) (?:that (?=the |my |your |i |you |we ))?"
)
_FILLER = re.compile(
    r"(?:do not (?:panic|worry|look now|be (?:mad|alarmed|angry)|freak out|get mad)|"
    r"i (?:am (?:so )?sorry|know|mean|swear)|we need to talk|guess what|you know|thank you|"
    r"(?:i|we) (?:have|have got|got) (?:a|some|good|bad)(?: \w+)? ?(?:problem|news|confession|situation)|"
    r"i (?:do not|hate) (?:want |mean )?to (?:alarm|bother|tell|say|interrupt|be)\b.*|"
    r"this is your \w+ speaking|be honest|trust me|come in|hold on|listen|look|wait|excuse me) $"
)
_SUBORDINATORS = frozenset(
    [
        "if",
        "when",
        "before",
        "after",
        "because",
        "since",
        "while",
        "unless",
        "although",
        "until",
        "as",
        "every",
    ]
)


class Mood(StrEnum):
    STATEMENT = "statement"
    COMMAND = "command"
    PROHIBITION = "prohibition"
    PROPOSAL = "proposal"
    YES_NO = "yes_no"
    REQUEST = "request"
    WHY = "why"
    WHO = "who"
    WHERE = "where"
    WHAT = "what"
    WELCOME = "welcome"
    FRAGMENT = "fragment"


_QUESTION_MOODS = {
    "why": Mood.WHY,
    "who": Mood.WHO,
    "whose": Mood.WHO,
    "where": Mood.WHERE,
    "when": Mood.WHERE,
}
_QUESTION_MOODS |= dict.fromkeys(("what", "how", "which"), Mood.WHAT)


@dataclass(frozen=True)
class Clause:
    tokens: Sequence[Token]
    mood: Mood
    subject: str  # i, you, we, there, it, third or none.
    verb_index: int | None  # Of the first verb after the subject, or of an inverted "be" that has none.

    @property
    def tense(self) -> str:
        verbs = [token for token in self.tokens if token.tag.startswith(("VB", "MD"))][:3]
        tags = [token.tag for token in verbs]
        if not verbs or ("VBG" in tags[1:] and verbs[0].lower in AUXILIARIES):
            return "progressive" if verbs else "none"
        if tags[0] == "VBD" or (verbs[0].lower in ("has", "have", "'s") and tags[1:2] == ["VBN"]):
            return "past"
        return "modal" if tags[0] == "MD" else "state" if verbs[0].lower in AUXILIARIES else "present"


def find_main_clause(tokens: Sequence[Token], addressee_index: int | None) -> Clause:
    """Return the first clause that carries content, or else the longest."""
    clauses = [_parse_clause(*segment) for segment in _split_segments(tokens, addressee_index)]
    for clause in clauses:
        is_subordinate = (
            clause.mood is Mood.STATEMENT and clause.tokens[0].lower in _SUBORDINATORS and len(clauses) > 1
        )
        is_filler = len(clause.tokens) < 3 or _FILLER.match(_join_lower(clause.tokens))
        if clause.mood is not Mood.FRAGMENT and not is_subordinate and not is_filler:
            return clause
    return max(
        clauses,
        key=lambda clause: (clause.mood is not Mood.FRAGMENT, len(clause.tokens)),
        default=Clause(tokens, Mood.FRAGMENT, "none", None),
    )


def _split_segments(
    tokens: Sequence[Token], addressee_index: int | None
) -> Iterator[tuple[list[Token], bool]]:
    """Yield each stretch between clause boundaries, and whether it ends in a question mark."""
    segment: list[Token] = []
    is_quoted = False
    for index, token in enumerate([*tokens, Token(".", 0, ".", "punct")]):
        following = tokens[index + 1 : index + 5]
        is_quoted ^= token.text == '"'
        continues_list = token.text == "," and (
            tokens[index - 1].relation == "amod" or any(t.text == '"' for t in following[:1])
        )
        joins_clauses = (
            token.lower in ("and", "but", "so")
            and _starts_with_subject(following)
            and any(t.tag[:2] in ("VB", "MD") for t in segment)
        )
        is_boundary = (token.text in ".?!,;:()—–" and not continues_list) or joins_clauses
        if index == addressee_index and len(segment) <= 2:
            segment = []
        elif index == len(tokens) or (is_boundary and not is_quoted):
            if segment := _strip_lead_in(segment):
                yield segment, token.text == "?"
            segment = []
        else:
            segment.append(token)


def _starts_with_subject(tokens: Sequence[Token]) -> bool:
    first_verb = next(
        (i for i, token in enumerate(tokens) if token.tag.startswith(("VB", "MD"))), len(tokens)
    )
    return any(token.relation in SUBJECT_RELATIONS for token in tokens[:first_verb])


def _strip_lead_in(tokens: list[Token]) -> list[Token]:
    if lead_in := LEAD_IN.match(_join_lower(tokens)):
        tokens = tokens[lead_in[0].count(" ") :]
    if (prefix := _REPORTING_PREFIX.match(_join_lower(tokens))) and _starts_with_subject(
        reported := tokens[prefix[0].count(" ") :]
    ):
        return reported
    return tokens


def _parse_clause(tokens: list[Token], has_question_mark: bool) -> Clause:
    text = _join_lower(tokens)
    verbs = [index for index, token in enumerate(tokens) if token.tag.startswith(("VB", "MD"))]
    subject_index = next((i for i, token in enumerate(tokens) if token.relation in SUBJECT_RELATIONS), None)
    if text.startswith("welcome "):
        return Clause(tokens, Mood.WELCOME, "none", None)
    if not verbs:
        return Clause(tokens, _QUESTION_MOODS.get(tokens[0].lower, Mood.FRAGMENT), "none", None)
    if prefix := re.match(
        r"(let 's |we should |shall we |why do not we )|(do not |never |stop |quit )", text
    ):
        verb_index = next((index for index in verbs if index >= prefix[0].count(" ")), None)
        return Clause(
            tokens, *((Mood.PROPOSAL, "we") if prefix[1] else (Mood.PROHIBITION, "you")), verb_index
        )
    is_inverted = (tokens[0].tag == "MD" or tokens[0].lower in AUXILIARIES) and tokens[0].tag != "VB"
    if tokens[verbs[0]].tag == "VB" and all(token.tag == "RB" for token in tokens[: verbs[0]]):
        return Clause(tokens, Mood.COMMAND, "you", verbs[0])
    if subject_index is None:
        return Clause(tokens, _QUESTION_MOODS.get(tokens[0].lower, Mood.FRAGMENT), "none", None)
    later_verbs = [index for index in verbs if index > subject_index]
    root_index = next((index for index in later_verbs if tokens[index].relation == "ROOT"), None)
    verb_index = later_verbs[0] if later_verbs else verbs[0]
    if root_index is not None and any(t.relation in ("relcl", "acl") for t in tokens[verb_index:root_index]):
        verb_index = root_index
        while tokens[verb_index - 1].relation in ("aux", "auxpass", "neg"):
            verb_index -= 1
    word = tokens[subject_index].lower
    subject = (
        word if word in ("i", "you", "we", "there") else "it" if word in ("it", "this", "that") else "third"
    )
    if tokens[0].lower in _QUESTION_MOODS and (
        subject_index == 0 or verbs[0] < subject_index or has_question_mark
    ):
        mood = _QUESTION_MOODS[tokens[0].lower]
    elif is_inverted:
        mood = (
            Mood.REQUEST
            if re.match(r"(?:can|could|would|will|may) (?:you|i|we) (?!rather)", text)
            else Mood.YES_NO
        )
    elif (
        re.match(r"you (?:can|should|must|may|are) not (?!\w+ing |a |the |my )", text) and text[4:7] != "are"
    ):
        mood = Mood.PROHIBITION
    else:
        is_noun_phrase = tokens[subject_index].tag in ("WP", "WDT") or tokens[verb_index].tag in (
            "VBG",
            "VBN",
        )
        mood = Mood.FRAGMENT if is_noun_phrase and tokens[subject_index].tag != "PRP" else Mood.STATEMENT
    return Clause(tokens, mood, subject, verb_index)


def _join_lower(tokens: Sequence[Token]) -> str:
    return "".join(f"{token.lower} " for token in tokens)
