"""Generates candidate substitutions by phonetic edit distance, before ranking."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from engine.puns.foods import Food
from engine.puns.pronunciation import Phones, fold_text, is_vowel
from engine.puns.search.phonetics import COST_UNIT, Costs, PhoneticIndex, analyze_phones, load_edit_costs
from engine.puns.search.spans import ParsedTitle, Span, is_stressed
from engine.puns.search.substitutions import FoodForm, Substitution, build_forms

_MAX_CANDIDATES = 160
_MAX_CANDIDATES_PER_SPAN = 30
_MAX_DELETED_PHONES = 3

# The remaining constants are on the scale of COST_UNIT.
_OVERHANG_COST = 75
_MAX_COST_BASE, _MAX_COST_PER_PHONE = 40, 48
# A rhyme is recognisable whatever its onset, as in "Fry Hard".
_RHYME_BONUS = 70
_BONUS_PER_PHONE = 22
_PLAINNESS_PENALTY = 22
_COMEDY_PENALTY = 20
_BOUNDARY_PENALTY = 25
_FUNCTION_WORD_PENALTY = 30
_UNSTRESSED_PENALTY = 40


class CandidateGenerator:
    def __init__(self, foods: Iterable[Food]) -> None:
        self.forms = [form for food in foods for form in build_forms(food)]
        self._index = PhoneticIndex([form.phones for form in self.forms], load_edit_costs(), _OVERHANG_COST)
        self._form_penalties = np.array([_compute_food_penalty(form.food) for form in self.forms], np.int16)
        self._max_span_phones = max(len(form.phones) for form in self.forms) + _MAX_DELETED_PHONES
        forms_by_rhyme = defaultdict(list)
        for index, form in enumerate(self.forms):
            forms_by_rhyme[_make_rhyme_key(form.phones)].append(index)
        self._forms_by_rhyme = {rhyme: np.array(indices) for rhyme, indices in forms_by_rhyme.items()}

    def generate_candidates(self, title: ParsedTitle) -> list[Substitution]:
        """Return up to _MAX_CANDIDATES substitutions for `title`, lowest penalised cost first."""
        spans_by_range = {
            (span.start.phone_index, span.end.phone_index): span
            for span in title.spans
            if span.text.lower() != "the" and len(span.phones) <= self._max_span_phones
        }
        if not spans_by_range:
            return []
        spans, ends_by_start = [], defaultdict(list)
        for start, end in sorted(spans_by_range):
            ends_by_start[start].append(end)
            spans.append(spans_by_range[start, end])
        costs = np.array(list(self._index.scan_ranges(title.phones, ends_by_start)))
        rows, columns = self._select_cells(title, spans, costs)
        distances = (costs[rows, columns] / COST_UNIT).tolist()
        original_words = [fold_text(span.prefix + span.text + span.suffix) for span in spans]
        substitutions = []
        for row, column, distance in zip(rows.tolist(), columns.tolist(), distances, strict=True):
            span, form = spans[row], self.forms[column]
            # Skip a food that the word already contains, which would only add a hyphen: "Chip-munks".
            if form.folded_name not in original_words[row] and _is_well_formed(title, span, form):
                substitutions.append(Substitution(span, form, distance))
                if len(substitutions) == _MAX_CANDIDATES:
                    break
        return substitutions

    def _select_cells(
        self, title: ParsedTitle, spans: list[Span], costs: Costs
    ) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Return the row (span) and column (form) indices of the best cells of `costs`, best first."""
        discounted = costs.copy()
        for row, span in zip(discounted, spans, strict=True):
            if (rhyming_forms := self._forms_by_rhyme.get(_make_rhyme_key(span.phones))) is not None:
                row[rhyming_forms] -= _RHYME_BONUS
        limits = np.array(
            [[_MAX_COST_BASE + _MAX_COST_PER_PHONE * len(span.phones)] for span in spans], np.int16
        )
        rows, columns = np.divmod(np.flatnonzero(discounted <= limits), len(self.forms))
        span_penalties = np.array([_compute_span_penalty(title, span) for span in spans], np.int16)
        totals = discounted[rows, columns] + self._form_penalties[columns] + span_penalties[rows]
        order = np.lexsort((totals, rows.astype(np.int16)))
        rank_in_span = np.arange(len(rows)) - np.searchsorted(rows, np.arange(len(spans)))[rows]
        selected = order[rank_in_span < _MAX_CANDIDATES_PER_SPAN]
        selected = selected[np.argsort(totals[selected], kind="stable")]
        return rows[selected], columns[selected]


def _make_rhyme_key(phones: Phones) -> tuple[int, str]:
    profile = analyze_phones(phones)
    return profile.stress_index, profile.rhyme


def _compute_food_penalty(food: Food) -> int:
    return _PLAINNESS_PENALTY * (4 - food.plainness) + _COMEDY_PENALTY * (1 - food.comedy)


def _compute_span_penalty(title: ParsedTitle, span: Span) -> int:
    boundary_count = (
        bool(span.prefix) + span.suffix[:1].isalpha() + span.end.word_index - span.start.word_index
    )
    return (
        _BOUNDARY_PENALTY * boundary_count
        + _FUNCTION_WORD_PENALTY * (not title.words[span.start.word_index].is_content)
        + _UNSTRESSED_PENALTY * (not is_stressed(span.phones))
        - _BONUS_PER_PHONE * len(span.phones)
    )


def _is_well_formed(title: ParsedTitle, span: Span, form: FoodForm) -> bool:
    # Allow "Incr-edibles" but not "Exp-cress".
    if span.start.requires_vowel and not is_vowel(form.phones[0]):
        return False
    if " " not in form.text:
        return True
    # A multi-word food must overlap the word that it shares with the title ("Layer Cake Cake" does not)
    # and must not then replace function words ("Lord Onion Rings").
    first, stop = span.start.word_index, span.end.word_index + 1
    covered, adjacent = title.words[first:stop], title.words[:first][-1:] + title.words[stop:][:1]
    if any(word.folded.removesuffix("s") in form.food.name.split() for word in adjacent):
        return False
    shares_word = any(word.folded in form.text.split() for word in covered)
    return not shares_word or all(word.is_content for word in covered)
