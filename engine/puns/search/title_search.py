"""Finds the titles that contain a word phonetically close to a given food."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from engine.puns.foods import Food
from engine.puns.pronunciation import Phones, pronounce, split_words
from engine.puns.search.phonetics import PhoneticIndex, find_syllable_starts, load_edit_costs
from engine.puns.search.substitutions import build_forms
from engine.puns.word_classes import is_function_word

# Lower than in candidate generation, because an unmatched syllable of the title remains in the blend.
_OVERHANG_COST = 50
_PARTIAL_FOOD_PENALTY = 130
_SAME_WORD_PENALTY = 40
_MAX_WORD_PHONES = 14
_MAX_NEAREST_WORDS = 60
# Shorter titles retain too little to recognise, and longer ones hide the pun.
_IDEAL_TITLE_LENGTH = 18


class TitleFinder:
    def __init__(self, titles: Iterable[str]) -> None:
        self._titles_by_word: dict[Phones, list[str]] = defaultdict(list)
        for title in sorted(titles, key=lambda title: abs(len(title) - _IDEAL_TITLE_LENGTH)):
            for word in dict.fromkeys(split_words(title)):
                if not is_function_word(word) and 0 < len(phones := pronounce(word)) <= _MAX_WORD_PHONES:
                    self._titles_by_word[phones].append(title)
        self._words = list(self._titles_by_word)
        self._index = PhoneticIndex(self._words, load_edit_costs().reverse_direction(), _OVERHANG_COST)

    def find_titles(self, food: Food) -> list[str]:
        """Return titles by increasing distance from `food`, penalising those that match the same word."""
        distances = [self._index.compute_distances(form.phones) for form in build_forms(food)]
        distances += [
            self._index.compute_distances(part) + _PARTIAL_FOOD_PENALTY for part in _split_food(food)
        ]
        min_distances = np.min(distances, axis=0)
        scored_titles = [
            (int(min_distances[word_index]) + _SAME_WORD_PENALTY * rank, title)
            for word_index in np.argsort(min_distances, kind="stable")[:_MAX_NEAREST_WORDS]
            for rank, title in enumerate(self._titles_by_word[self._words[word_index]])
        ]
        return list(dict.fromkeys(title for _, title in sorted(scored_titles)))


def _split_food(food: Food) -> set[Phones]:
    """Return the stressed parts of `food`, such as "ring" in "onion ring" and "mole" in "guacamole"."""
    phones = build_forms(food)[0].phones
    parts = {part for start in find_syllable_starts(phones) for part in (phones[:start], phones[start:])}
    if not food.sounds_like:
        parts |= {*map(pronounce, food.name.split()), *map(pronounce, food.plural.split()[-1:])}
    return {
        part for part in parts if any(phone.endswith("1") for phone in part) and 2 < len(part) < len(phones)
    }
