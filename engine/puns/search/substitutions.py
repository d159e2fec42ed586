"""Replaces spans of a title with foods, preserving its case and punctuation."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from engine.puns.foods import Food
from engine.puns.pronunciation import Phones, fold_text, get_plural_suffix, is_vowel, pronounce
from engine.puns.search.spans import ParsedTitle, Span
from engine.puns.word_classes import is_common_word

_ABBREVIATIONS = frozenset(["bros", "dr", "inc", "jr", "mr", "mrs", "ms", "st", "vol", "vs"])
_LOWERCASE_WORDS = frozenset(["a", "and", "au", "al", "con", "de", "e", "in", "of", "on", "the"])


@dataclass(frozen=True, eq=False)
class FoodForm:
    """The singular or plural form of a food."""

    food: Food
    text: str
    phones: Phones

    @cached_property
    def folded_name(self) -> str:
        return fold_text(self.food.name)


class Substitution(NamedTuple):
    span: Span
    form: FoodForm
    # Edit distance divided by COST_UNIT.
    cost: float


def build_forms(food: Food) -> list[FoodForm]:
    phones = pronounce(food.sounds_like or food.name)
    forms = [FoodForm(food, food.name, phones)]
    if food.plural:
        is_irregular = food.plural.endswith(("eese", "aves"))
        plural_phones = pronounce(food.plural) if is_irregular else phones + get_plural_suffix(phones)
        forms.append(FoodForm(food, food.plural, plural_phones))
    return forms


def apply_substitutions(title: ParsedTitle, substitutions: Iterable[Substitution]) -> str:
    text = title.text
    for span, form, _ in sorted(substitutions, key=lambda substitution: -substitution.span.start.char_index):
        before = text[: span.start.char_index - len(span.prefix)]
        if not span.prefix:
            before = _fix_article(before, form.phones)
        after = text[span.end.char_index + len(span.suffix) :]
        last_word = title.words[span.end.word_index].folded
        if last_word in _ABBREVIATIONS:
            after = after.removeprefix(".")
        blend = _build_blend(title, span, form)
        # A bare possessive apostrophe ("Seuss' Lorax") needs an s if the new word has none.
        if re.match(r"['’] ", after) and last_word[-1] == "s" != blend[-1]:
            after = f"{after[0]}s{after[1:]}"
        text = before + blend + after
    return text


def _build_blend(title: ParsedTitle, span: Span, form: FoodForm) -> str:
    prefix, food, suffix = span.prefix, form.text, span.suffix
    if title.text.isupper() and sum(map(str.isalpha, title.text)) > 4:
        food = food.upper()
    elif _is_title_case(title):
        food = _capitalize_words(food, include_first=not prefix)
    elif span.text[0].isupper():
        food = food.capitalize()
    if prefix:
        prefix = prefix if is_common_word(fold_text(prefix)) else re.sub(r"([^aeiou])\1$", r"\1", prefix)
        prefix += "" if _can_concatenate(prefix, food) else "-"
    if suffix[:1] in ("'", "’"):
        suffix = suffix[0] if food.endswith("s") and form.text == form.food.plural else suffix
    elif suffix:
        suffix = re.sub(r"^([^aeiou])(?=\1)|^c(?=k)", "", suffix)
        suffix = suffix if _can_concatenate(food, suffix) else f"-{suffix}"
    return prefix + food + suffix


def _can_concatenate(left: str, right: str) -> bool:
    """Return whether `left + right` is legible without a hyphen, as "Codfather" is."""
    junction = fold_text(left[-1] + right[0])
    is_ambiguous = junction[0] == junction[1] or junction[1] in "aeiouyh" or not (left + right).isalpha()
    return not is_ambiguous and all(
        len(part) >= 3 and is_common_word(fold_text(part)) for part in (left, right)
    )


def _is_title_case(title: ParsedTitle) -> bool:
    has_lowercase_word = any(word.text[0].islower() and len(word.text) > 3 for word in title.content_words)
    return not has_lowercase_word and not title.text.islower()


def _capitalize_words(text: str, include_first: bool) -> str:
    first, *rest = text.split(" ")
    rest = [word if word in _LOWERCASE_WORDS else word.capitalize() for word in rest]
    return " ".join([first.capitalize() if include_first else first, *rest])


def _fix_article(before: str, next_phones: Phones) -> str:
    """Make a trailing "a" or "an" in `before` agree with `next_phones`."""
    ending = ("N" if before.isupper() and len(before) > 3 else "n") if is_vowel(next_phones[0]) else ""
    return re.sub(r"(?<!\S)([Aa])[Nn]? $", rf"\g<1>{ending} ", before)
