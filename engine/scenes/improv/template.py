"""Line templates: validates their placeholders and fills them for a speaker."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

SLOT_NAMES = ("X", "Y")

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}('s\b)?")
_SENTENCE_START = re.compile(r"""(?:^|[.?!]["']? )["']?$|[,:] "$""")
_DEMONSTRATIVE = re.compile(r"\b([Tt]h)(is|at)(?= \{x\})")
_PLURAL_ENDINGS = {"is": "ese", "at": "ose"}
_PRONOUN_KEYS = ("he", "him", "his", "he's", "himself")
_PRONOUN_FORMS = {
    "he": _PRONOUN_KEYS,
    "she": ("she", "her", "her", "she's", "herself"),
    "it": ("it", "it", "its", "it's", "itself"),
    "they": ("they", "them", "their", "they're", "themselves"),
}
_NOUN_KEYS = {
    key: slot for slot in SLOT_NAMES for key in (slot, slot.lower(), f"a {slot.lower()}", f"{slot.lower()}s")
}
_OPTIONAL_KEYS = ("doing", "do", "claim", "quote", "subject", "twist", "echo", "prop")


@dataclass(frozen=True)
class Phrase:
    """Text whose first and second person depend on who speaks it."""

    by_opener: str
    by_responder: str


@dataclass(frozen=True)
class NounSlot:
    definite: Phrase
    bare: str
    indefinite: str
    plural: str
    pronoun: str  # he, she, it or they


@dataclass(frozen=True)
class Slots:
    """The values that the director takes from an opening. `phrases` has the keys that could be parsed."""

    nouns: Mapping[str, NounSlot] = field(default_factory=dict)
    phrases: Mapping[str, Phrase] = field(default_factory=dict)


def validate_template(template: str, declared_slots: Collection[str]) -> None:
    """Raise ValueError if `template` has a malformed placeholder or needs a slot that is not declared."""
    if re.search(r"[{}]", _PLACEHOLDER.sub("", template)):
        raise ValueError(f"{template!r} has an unmatched brace")
    for match in _PLACEHOLDER.finditer(template):
        key, has_fallback, _ = match[1].partition("=")
        if has_fallback and key.lower() in _OPTIONAL_KEYS:
            continue
        if key.lower() in _OPTIONAL_KEYS:
            raise ValueError(f"{match[0]} needs a fallback, as in {{{key}=that}}")
        slot = "X" if "/" in key or key.lower() in _PRONOUN_KEYS else _NOUN_KEYS.get(_normalize_key(key))
        if slot is None or has_fallback:
            raise ValueError(f"{match[0]} is not a placeholder")
        if slot not in declared_slots:
            raise ValueError(f"{match[0]} needs a row `{slot}:` with the slot's types")


def list_optional_keys(template: str) -> list[str]:
    """Return the keys of the placeholders in `template` that have a fallback."""
    return [
        match[1].partition("=")[0].lower() for match in _PLACEHOLDER.finditer(template) if "=" in match[1]
    ]


def fill_template(template: str, slots: Slots, *, is_opener: bool) -> str:
    """Return `template` with each placeholder replaced. Slot values are never parsed as templates."""

    def replace(match: re.Match[str]) -> str:
        value = _get_value(match[1], slots)
        if isinstance(value, Phrase):
            value = value.by_opener if is_opener else value.by_responder
        if match[2]:
            value += "'" if value.endswith("s") else "'s"
        starts_sentence = _SENTENCE_START.search(template, 0, match.start())
        return value[:1].upper() + value[1:] if starts_sentence else value

    if "X" in slots.nouns and slots.nouns["X"].pronoun == "they":
        template = _DEMONSTRATIVE.sub(lambda match: match[1] + _PLURAL_ENDINGS[match[2]], template)
    text = _PLACEHOLDER.sub(replace, template)
    # American style puts a full stop or comma inside the closing quotation mark of {quote}.
    return re.sub(r'(?<=\w)"([.,])', r'\1"', text)


def _normalize_key(key: str) -> str:
    return key if key in SLOT_NAMES else key.lower()


def _get_value(placeholder: str, slots: Slots) -> str | Phrase:
    key, has_fallback, fallback = placeholder.partition("=")
    if has_fallback:
        return slots.phrases.get(key.lower(), fallback)
    if "/" in key:
        singular, _, plural = key.partition("/")
        return plural if slots.nouns["X"].pronoun == "they" else singular
    key = _normalize_key(key)
    if key in _PRONOUN_KEYS:
        return _PRONOUN_FORMS[slots.nouns["X"].pronoun][_PRONOUN_KEYS.index(key)]
    noun = slots.nouns[_NOUN_KEYS[key]]
    if key in SLOT_NAMES:
        return noun.definite
    return noun.indefinite if key.startswith("a ") else noun.plural if key.endswith("s") else noun.bare
