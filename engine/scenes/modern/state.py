"""The state of a scene: its entities, pronoun referents, vocatives and each speaker's claims."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from engine.scenes.modern import english

_NON_SPEECH = re.compile(r"<[@#:a][^>]*>|(?<!\w):[a-z_]+:|[^\w\s.,!?'\"$%&:;()-]|[_\ufe0f]")
_QUESTION_START = re.compile(
    r"(?:who|what|where|when|why|how|which|is|are|was|were|did|does|"
    r"can|could|would|will|should|do (?:you|i|we))\b",
    re.IGNORECASE,
)
_BARE_CONTRACTION = re.compile(
    r"\b(do|does|did|is|are|was|ca|wo|could|would|should|have|has)nt\b|\b(i)m\b", re.I
)
_NEGATION = re.compile(r"n't\b|\b(?:not|never|no longer)\b")
_NUMBERS = (
    "two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty hundred"
)
_AMOUNT = re.compile(rf"\b(\d+|{_NUMBERS.replace(' ', '|')}) ([a-z]+s)\b")
_TIME_UNITS = frozenset({"minutes", "hours", "days", "weeks", "months", "years"})
_AUXILIARY_LEMMAS = {
    "am": "be",
    "is": "be",
    "are": "be",
    "ca": "can",
    "wo": "will",
    "do": "",
    "does": "",
    "really": "",
}
_PRONOUN_GENDER = {"he": "he", "him": "he", "his": "he", "she": "she", "her": "she"}


def normalize_line(text: str) -> str:
    """Return `text` with a script's capitalization and punctuation, and without emoji or mentions."""
    text = " ".join(
        _NON_SPEECH.sub(" ", text.replace("’", "'").replace("…", "...").replace("—", "--")).split()
    )
    if text.isupper():
        text = text.lower()
    text = _BARE_CONTRACTION.sub(lambda match: f"{match[1]}n't" if match[1] else "I'm", text)
    text = english.capitalize_first(re.sub(r"\bi\b", "I", text))
    first, _, rest = text.partition(" ")
    if first.lower() in english.TITLES and re.match(r"(?:I|my|the|we|you|there|why|can|this)\b", rest):
        text = f"{first}, {rest}"
    if text[-1:].isalnum():
        text += "?" if _QUESTION_START.match(english.remove_vocatives(text)) else "."
    return text or "..."


@dataclass(frozen=True)
class Entity:
    noun: str
    compound: str
    is_plural: bool = False
    owner: int | None = None  # 0 for the speaker of the first line, 1 for the other.
    is_name: bool = False
    is_countable: bool = True
    salience: float = 1.0


class SceneState:
    """What `lines` establish, for the next speaker. The first `opening_length` lines are the premise."""

    def __init__(self, lines: Sequence[str], opening_length: int) -> None:
        self.lines = lines
        self.speaker = len(lines) % 2
        self.vocatives: dict[int, str] = {}  # How each speaker has been addressed.
        self.entities: dict[str, Entity] = {}
        self.genders: set[str] = set()  # Those of "he" and "she" that have a referent.
        self.has_group = False
        self._line_keys: set[str] = set()
        self.content_words: set[str] = set()
        self.premise_words: set[str] = set()
        self._amounts: dict[str, str] = {}
        self._claims: dict[tuple[int, str], bool] = {}
        for index, line in enumerate(lines):
            self._add_line(line, index % 2, in_opening=index < opening_length)

    @property
    def is_off_premise(self) -> bool:
        """Whether the last two lines use no content word of the opening."""
        return not any(english.get_content_words(line) & self.premise_words for line in self.lines[-2:])

    def is_contradiction(self, text: str) -> bool:
        """Return whether `text` conflicts with an amount, one of the speaker's claims or a kinship."""
        if any(self._amounts.get(unit, number) != number for number, unit in _extract_amounts(text)):
            return True
        if any(
            self._claims.get((self.speaker, claim), polarity) != polarity
            for claim, polarity in _extract_claims(text)
        ):
            return True
        # A speaker who addressed the listener as "Mom" cannot refer to "my mother" as a third party.
        partner_vocative = self.vocatives.get(1 - self.speaker, "").lower()
        for synonyms in ({"mom", "mum", "mother", "mama"}, {"dad", "father", "papa"}):
            if partner_vocative in synonyms and any(f"my {word}" in text.lower() for word in synonyms):
                return True
        return False

    def is_repeat(self, text: str) -> bool:
        """Return whether `text`, or a sentence of several words in it, already occurs in the scene."""
        keys = [make_line_key(sentence) for sentence in english.split_sentences(text)]
        return make_line_key(text) in self._line_keys or any(
            key in self._line_keys and " " in key for key in keys
        )

    def _add_line(self, line: str, speaker: int, in_opening: bool) -> None:
        for match in english.find_vocatives(line):
            self.vocatives.setdefault(1 - speaker, match[1])
        line = english.remove_vocatives(line)
        for name in english.find_names(line):
            if line.startswith((f"{name[0]}?", f"{name[0]}!", f"{name[0]}.")):
                self.vocatives.setdefault(1 - speaker, name[0])
        self._line_keys.update(map(make_line_key, (line, *english.split_sentences(line))))
        content_words = english.get_content_words(line)
        self.content_words |= content_words
        if in_opening:
            self.premise_words |= content_words
        self._amounts.update({unit: number for number, unit in _extract_amounts(line)})
        self._claims.update({(speaker, claim): polarity for claim, polarity in _extract_claims(line)})
        for entity in _extract_entities(line, speaker):
            if entity.noun in self.vocatives.values():
                continue
            existing = self.entities.get(entity.noun, replace(entity, salience=0))
            salience = existing.salience + (2 if in_opening else 1)
            self.entities[entity.noun] = replace(existing, salience=salience)
        self._update_referents(line)

    def _update_referents(self, line: str) -> None:
        words = set(english.split_word_parts(line))
        self.has_group |= bool(words & {"they", "them", "people"}) or any(
            entity.is_plural for entity in self.entities.values()
        )
        if pronoun_genders := {_PRONOUN_GENDER[word] for word in words & _PRONOUN_GENDER.keys()}:
            self.genders = pronoun_genders
        elif noun_genders := {
            gender
            for gender, nouns in (("he", english.MALE_NOUNS), ("she", english.FEMALE_NOUNS))
            if words & nouns
        }:
            self.genders |= noun_genders
        elif not self.genders and any(
            entity.is_name or entity.noun in english.PERSON_NOUNS for entity in self.entities.values()
        ):
            self.genders = {"he", "she"}


def make_line_key(text: str) -> str:
    return " ".join(english.split_words(text))


def _extract_entities(line: str, speaker: int) -> Iterator[Entity]:
    names = [match[0] for match in english.find_names(line)]
    for name in names:
        if english.is_personal_name(name):
            yield Entity(name, name, is_name=True)
    for phrase in english.find_noun_phrases(line):
        if not any(phrase.head in name.lower().split() for name in names):
            owner = {"my": speaker, "your": 1 - speaker}.get(phrase.determiner)
            yield Entity(
                phrase.head,
                phrase.compound,
                phrase.is_plural,
                owner,
                is_countable=phrase.is_plural or bool(phrase.determiner),
            )


def _extract_amounts(text: str) -> Iterator[tuple[str, str]]:
    for number, unit in _AMOUNT.findall(text.lower()):
        yield (f"{number} {unit}", "time") if unit in _TIME_UNITS else (number, unit)


def _extract_claims(text: str) -> Iterator[tuple[str, bool]]:
    """Yield each statement in `text` as stems without negation, and whether it was affirmative."""
    for sentence in english.split_sentences(text.lower()):
        if english.is_question(sentence):
            continue
        affirmative = re.sub(
            r"'(?:m|s|re)\b", " be", _NEGATION.sub("", re.sub(r"^(?:yes|no|well|but|oh),? ", "", sentence))
        )
        claim = [
            lemma
            for word in english.split_words(affirmative)
            if (lemma := _AUXILIARY_LEMMAS.get(word, english.stem_word(word)))
        ]
        if len(claim) > 2:
            yield " ".join(claim), not _NEGATION.search(sentence)
