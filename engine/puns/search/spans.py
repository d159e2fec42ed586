"""Parses a title into replaceable spans: a word, part of a word, or several words."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from engine.puns.pronunciation import Phones, fold_text, is_vowel, pronounce
from engine.puns.search.letter_alignment import align_letters
from engine.puns.search.phonetics import ONSETS, find_syllable_starts
from engine.puns.word_classes import is_function_word

_WORD = re.compile(r"\d+(?:,\d{3})+|[^\W_]+(?:['’][^\W_]+)*")
_MAX_SPAN_SYLLABLES = 5
_MAX_SPAN_WORDS = 3
# Bounds the time spent in `align_letters`.
_MAX_SPLIT_WORD_LENGTH = 20
# Letters whose phone depends on the next letter: "Pac" does not sound as it does in "Pacific".
_CONTEXTUAL_PHONES = (("c", "S"), ("g", "JH"), ("t", "CH"), ("i", "SH"))


@dataclass(frozen=True, eq=False)
class Word:
    text: str
    phones: Phones
    # Offsets into the title's text and phones.
    char_index: int
    phone_index: int

    @cached_property
    def folded(self) -> str:
        return fold_text(self.text)

    @cached_property
    def is_content(self) -> bool:
        return not is_function_word(self.folded)


class Boundary(NamedTuple):
    word_index: int
    char_index: int
    phone_index: int
    can_start: bool
    can_end: bool
    # Whether the preceding consonant cluster is pronounceable only before a vowel.
    requires_vowel: bool = False


@dataclass(slots=True, eq=False)
class Span:
    start: Boundary
    end: Boundary
    phones: Phones
    text: str
    # The parts of the first and last words that lie outside the span.
    prefix: str
    suffix: str
    prefix_phones: Phones
    suffix_phones: Phones


@lru_cache(maxsize=20_000)
def get_stress_pattern(phones: Phones) -> str:
    """Return one stress digit per vowel, such as "10" for "pasta"."""
    return "".join([phone[-1] for phone in phones if is_vowel(phone)])


def is_stressed(phones: Phones) -> bool:
    return bool(get_stress_pattern(phones).strip("0"))


def count_syllables(phones: Phones) -> int:
    return len(get_stress_pattern(phones))


class ParsedTitle:
    def __init__(self, text: str) -> None:
        self.text = text
        self.words: list[Word] = []
        self.phones: Phones = ()
        for match in _WORD.finditer(text):
            if phones := pronounce(match[0].replace(",", "")):
                word = Word(match[0], phones, match.start(), len(self.phones))
                self.words.append(word)
                if not word.is_content and count_syllables(phones) == 1:
                    phones = tuple(phone.replace("1", "2") for phone in phones)
                self.phones += phones
        self.content_words = [word for word in self.words if word.is_content]

    @cached_property
    def spans(self) -> list[Span]:
        boundaries = [each for index, word in enumerate(self.words) for each in _find_boundaries(word, index)]
        spans = []
        for index, start in enumerate(boundaries):
            for end in boundaries[index + 1 :] if start.can_start else ():
                if not end.can_end:
                    continue
                span = self._build_span(start, end)
                if _is_too_long(span):
                    break
                splits_two_words = span.prefix and span.suffix and start.word_index != end.word_index
                if span.text and count_syllables(span.phones) and not splits_two_words:
                    spans.append(span)
        return spans

    def _build_span(self, start: Boundary, end: Boundary) -> Span:
        first, last = self.words[start.word_index], self.words[end.word_index]
        return Span(
            start,
            end,
            self.phones[start.phone_index : end.phone_index],
            self.text[start.char_index : end.char_index],
            prefix=self.text[first.char_index : start.char_index],
            suffix=self.text[end.char_index : last.char_index + len(last.text)],
            prefix_phones=self.phones[first.phone_index : start.phone_index],
            suffix_phones=self.phones[end.phone_index : last.phone_index + len(last.phones)],
        )


def _is_too_long(span: Span) -> bool:
    word_count = span.end.word_index - span.start.word_index + 1
    crosses_punctuation = word_count > 1 and bool(re.search(r"[^\w\s'’-]|\s-", span.text))
    return (
        crosses_punctuation
        or count_syllables(span.phones) > _MAX_SPAN_SYLLABLES
        or word_count > _MAX_SPAN_WORDS
    )


def _find_boundaries(word: Word, word_index: int) -> list[Boundary]:
    text, phones = word.folded, word.phones

    def make_boundary(char_offset: int, phone_offset: int, **flags: bool) -> Boundary:
        return Boundary(word_index, word.char_index + char_offset, word.phone_index + phone_offset, **flags)

    boundaries = [make_boundary(0, 0, can_start=True, can_end=False)]
    can_split = len(word.text) == len(text) <= _MAX_SPLIT_WORD_LENGTH and text.replace("'", "").isalpha()
    is_polysyllabic = count_syllables(phones) > 1 and re.search("[aeiouy]", text)
    offsets = align_letters(text, phones) if can_split and is_polysyllabic else ()
    for index, offset in enumerate(offsets):
        before, after = phones[:index], phones[index:]
        splits_letter = offsets.count(offset) > 1 and text[offset : offset + 1] != "x"
        splits_letter |= offset in offsets[:index] or not 0 < offset < len(text)
        if not (count_syllables(before) and count_syllables(after)) or splits_letter:
            continue
        onset = after[: list(map(is_vowel, after)).index(True)]
        if onset in ONSETS and "'" not in text[offset - 1 : offset + 1]:
            can_start = (text[offset - 1], before[-1]) not in _CONTEXTUAL_PHONES
            in_cluster = index not in find_syllable_starts(phones) and not any(map(is_vowel, before[-2:]))
            boundaries.append(
                make_boundary(offset, index, can_start=can_start, can_end=True, requires_vowel=in_cluster)
            )
    if text.endswith("'s") and (stem := pronounce(text[:-2])) == phones[: len(stem)] != phones:
        boundaries.append(make_boundary(len(word.text) - 2, len(stem), can_start=False, can_end=True))
    return [*boundaries, make_boundary(len(word.text), len(phones), can_start=False, can_end=True)]
