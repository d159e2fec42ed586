"""Builds the ranker's feature columns, including the vectorised comparison of each food with its span."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from operator import contains
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq, Postfix, Prefix

from engine.puns.pronunciation import Phones, fold_text, is_vowel
from engine.puns.search.features import Features, extract_food_features, extract_span_features
from engine.puns.search.phonetics import PHONE_IDS, analyze_phones
from engine.puns.search.spans import ParsedTitle, Span
from engine.puns.search.substitutions import FoodForm, Substitution
from engine.puns.word_classes import get_tag

# Maps a name to an array with one value per substitution.
FeatureColumns = dict[str, NDArray[Any]]
_NO_PHONE = -1
_PARTS_OF_SPEECH = ("noun", "verb", "adjective")


class _ColumnTable:
    """Rows with identical keys, stored column-major for fast row selection."""

    def __init__(self, rows: Sequence[Mapping[str, object]], dtype: type) -> None:
        self._names = list(rows[0])
        cells: NDArray[Any] = np.fromiter(chain.from_iterable(row.values() for row in rows), dtype)
        self._cells = cells.reshape(len(rows), -1).T.copy()

    def take_rows(self, indices: NDArray[np.intp]) -> FeatureColumns:
        return dict(zip(self._names, self._cells.take(indices, axis=1), strict=True))


class FeatureExtractor:
    def __init__(self, forms: Sequence[FoodForm], food_words: frozenset[str]) -> None:
        self._food_words = food_words
        self._form_indices = {form: index for index, form in enumerate(forms)}
        self._food_features = _ColumnTable([extract_food_features(form) for form in forms], float)
        self._food_numbers = _ColumnTable([_get_food_numbers(form) for form in forms], float)
        self._food_strings = _ColumnTable([_get_strings(form.text, form.phones) for form in forms], object)

    def extract_features(self, title: ParsedTitle, substitutions: Sequence[Substitution]) -> FeatureColumns:
        """Return every ranker feature for `substitutions`, which must not be empty."""
        spans, forms, costs = zip(*substitutions, strict=True)
        span_indices = {span: index for index, span in enumerate(dict.fromkeys(spans))}
        span_rows = np.fromiter(map(span_indices.__getitem__, spans), np.intp)
        form_rows = np.fromiter(map(self._form_indices.__getitem__, forms), np.intp)

        def map_spans(describe: Callable[[Span], Mapping[str, object]], dtype: type) -> FeatureColumns:
            return _ColumnTable(list(map(describe, span_indices)), dtype).take_rows(span_rows)

        span_features = map_spans(lambda span: extract_span_features(title, span, self._food_words), float)
        old = span_features | map_spans(lambda span: _get_span_numbers(title, span), float)
        old |= map_spans(lambda span: _get_strings(span.text, span.phones), object)
        new = self._food_numbers.take_rows(form_rows) | self._food_strings.take_rows(form_rows)
        pair_features = _compare_columns(title, old, new, np.array(costs))
        return span_features | self._food_features.take_rows(form_rows) | pair_features


def _compare_columns(
    title: ParsedTitle, old: FeatureColumns, new: FeatureColumns, cost: NDArray[np.float64]
) -> FeatureColumns:
    """Return the features that compare each span (`old`) with the food that replaces it (`new`)."""

    def is_equal(name: str) -> NDArray[np.bool_]:
        return np.equal(old[name], new[name])

    def apply_metric(metric: Callable[[str, str], float], name: str) -> NDArray[np.float64]:
        return np.fromiter(
            map(metric, new[name].tolist(), old[name].tolist(), strict=False), float, len(cost)
        )

    shared_phones = apply_metric(LCSseq.similarity, "encoded")
    shared_letters = apply_metric(LCSseq.similarity, "text")
    shared_start = apply_metric(Prefix.similarity, "encoded")
    shared_end = apply_metric(Postfix.similarity, "encoded")
    food_words = new["words"].tolist()
    content_words = {word.folded for word in title.content_words}
    is_multiword = new["is_multiword"] > 0
    syllable_delta = new["syllables"] - old["syllables"]
    added_syllables, is_longer = np.maximum(syllable_delta, 0), syllable_delta > 0
    is_same_length = syllable_delta == 0
    is_plural, was_plural = new["is_plural"] > 0, old["is_plural"] > 0
    has_prefix, has_suffix, ends_phrase = old["has_prefix"] > 0, old["has_suffix"] > 0, old["ends_phrase"] > 0
    is_blend = has_prefix | has_suffix
    is_whole_noun = ~is_blend & (new["noun"] > 0)
    total_phones = old["phones"] + new["phones"]
    extends_right = is_longer & (shared_start >= shared_end)
    rhymes = is_equal("rhyme")
    return {
        "edit_cost": cost,
        "edit_cost_per_phone": 4 * cost / old["phones"],
        "shared_phones": np.minimum(shared_phones, 8) / 3,
        "phone_recall": shared_phones / old["phones"],
        "phone_precision": shared_phones / new["phones"],
        "letter_recall": shared_letters / old["letters"],
        "letter_precision": shared_letters / new["letters"],
        "same_phones": is_equal("encoded"),
        "same_spelling": is_equal("text"),
        "contains_span_phones": apply_metric(contains, "encoded"),
        "contains_span_word": is_multiword
        & np.fromiter(map(contains, food_words, old["text"].tolist(), strict=False), bool),
        "repeats_title_word": ~np.fromiter(map(content_words.isdisjoint, food_words), bool),
        "rhymes": rhymes,
        "rhyme_length": rhymes * np.minimum(old["rhyme_phones"], 4) / 2,
        "rhymes_with_same_length": rhymes & is_same_length,
        "word_similarity": 2
        * (shared_phones + old["affix_phones"])
        / (total_phones + 2 * old["affix_phones"]),
        "title_similarity": 2
        * (shared_phones + old["other_phones"])
        / (total_phones + 2 * old["other_phones"]),
        "final_syllable_rhymes": is_equal("final_rhyme"),
        "same_stressed_vowel": is_equal("stressed_vowel"),
        "same_vowels": is_equal("vowels"),
        "same_onset": is_equal("onset"),
        "same_consonants": is_equal("consonants"),
        "shared_start_length": np.minimum(shared_start, 4) / 2,
        "shared_end_length": np.minimum(shared_end, 4) / 2,
        "added_syllables": added_syllables,
        "removed_syllables": added_syllables - syllable_delta,
        "same_stress_position": is_same_length & is_equal("stress_index"),
        "same_final_stress": is_equal("ends_unstressed"),
        "removes_plural": was_plural & ~is_plural & (new["ends_in_s"] == 0),
        "adds_plural": is_plural & ~was_plural,
        "plural_is_not_final": is_plural & (old["suffix_letters"] + old["before_content_word"] > 0),
        "same_part_of_speech": ~is_blend
        * sum(new[part] * old[f"span_is_{part}"] for part in _PARTS_OF_SPEECH),
        "matches_at_prefix": has_prefix & (shared_start > 0),
        "matches_at_suffix": has_suffix & (shared_end > 0),
        "repeats_boundary_phone": (old["next_phone"] == new["last_phone"])
        | (old["previous_phone"] == new["first_phone"]),
        "extends_right_within_phrase": extends_right & ~ends_phrase,
        "extends_right_at_phrase_end": extends_right & ends_phrase,
        "extends_left_within_phrase": is_longer
        & ~extends_right
        & ((old["prefix_letters"] > 0) | (old["starts_title"] + old["after_function_word"] == 0)),
        "noun_replaces_noun": is_whole_noun & (old["span_is_noun"] + old["span_is_name"] > 0),
        "noun_replaces_verb_or_function_word": is_whole_noun
        & (old["span_is_verb"] + old["span_is_function_word"] > 0),
        "vowel_hiatus": old["next_is_vowel"] * new["ends_in_vowel"],
        "multiword_food_in_blend": is_blend & is_multiword,
        "added_syllables_in_blend": is_blend * added_syllables,
    }


def _get_strings(text: str, phones: Phones) -> dict[str, object]:
    profile = analyze_phones(phones)
    return {
        "text": fold_text(text),
        "words": tuple(fold_text(text).split()),
        "encoded": profile.encoded,
        "vowels": profile.vowels,
        "consonants": profile.consonants,
        "onset": profile.onset,
        "rhyme": profile.rhyme,
        "final_rhyme": profile.final_rhyme,
    }


def _get_numbers(text: str, phones: Phones) -> Features:
    profile = analyze_phones(phones)
    return {
        "letters": len(fold_text(text)),
        "phones": len(phones),
        "syllables": profile.syllable_count,
        "rhyme_phones": len(profile.rhyme),
        "stressed_vowel": ord(profile.rhyme[0]),
        "stress_index": profile.stress_index,
        "ends_unstressed": profile.ends_unstressed,
    }


def _get_span_numbers(title: ParsedTitle, span: Span) -> Features:
    before, after = span.prefix_phones, span.suffix_phones
    return _get_numbers(span.text, span.phones) | {
        "is_plural": not span.suffix and _is_plural(title.words[span.end.word_index].folded),
        "prefix_letters": len(span.prefix),
        "suffix_letters": len(span.suffix),
        "affix_phones": len(before) + len(after),
        "other_phones": len(title.phones) - len(span.phones),
        "previous_phone": PHONE_IDS[before[-1]] if before else _NO_PHONE,
        "next_phone": PHONE_IDS[after[0]] if after else _NO_PHONE,
        "next_is_vowel": bool(after) and is_vowel(after[0]),
    }


def _get_food_numbers(form: FoodForm) -> Features:
    text = fold_text(form.text)
    return _get_numbers(form.text, form.phones) | {
        "is_plural": form.text == form.food.plural,
        "ends_in_s": text.endswith("s"),
        "is_multiword": len(text.split()) > 1,
        "first_phone": PHONE_IDS[form.phones[0]],
        "last_phone": PHONE_IDS[form.phones[-1]],
        "ends_in_vowel": is_vowel(form.phones[-1]),
        **{part: form.food.part_of_speech == part for part in _PARTS_OF_SPEECH},
    }


def _is_plural(word: str) -> bool:
    tag = get_tag(word)
    return tag == "NNS" or (tag in ("NNP", "VBZ") and bool(re.search(r"[^sui']s$", word)))
