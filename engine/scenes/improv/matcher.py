"""Combines the two actors' scores into a ranking of routines, each with its slots."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.models.encoder import SentenceEncoder, Vectors
from engine.scenes.improv.actor import SOURCE_PREFIX, ImprovActor
from engine.scenes.improv.descriptors import get_content_lemmas
from engine.scenes.improv.grammar.noun_phrases import NounPhrase, build_noun_slot, singularize
from engine.scenes.improv.grammar.opening import Opening, parse_line
from engine.scenes.improv.grammar.phrases import get_phrases
from engine.scenes.improv.index import find_marked_phrase
from engine.scenes.improv.routine import Kind, NounType, RoutineInfo, Scope
from engine.scenes.improv.template import SLOT_NAMES, NounSlot, Slots
from engine.scenes.lines import Role

# A routine that the audience saw recently gives way to any that fits this well, or nearly as well as it does.
GOOD_FIT = 1.9
_FIT_MARGIN = 0.4
_SCORE_NOISE = 0.02
_FIT_PER_COSINE = 8  # Puts similarities on the scale of fits.
_MIN_TOPIC_COSINE = 0.3
_MAX_SIMILAR_ROUTINES = 20


@dataclass(frozen=True)
class Match:
    routine_index: int
    fit: float
    slots: Slots
    example_index: int = 0


class RoutineMatcher:
    def __init__(
        self, routines: Sequence[RoutineInfo], actors: Mapping[Role, ImprovActor], encoder: SentenceEncoder
    ) -> None:
        self.routines = routines
        self._indices_by_source = {SOURCE_PREFIX + info.name: index for index, info in enumerate(routines)}
        self._actors = actors
        self._encoder = encoder
        self._kinds = np.array([info.kind for info in routines])
        self._has_slot = np.array([[name in info.slot_types for info in routines] for name in SLOT_NAMES])

    def rank_routines(
        self, opening: Opening, kinds: Sequence[Kind], recent_sources: Sequence[str], rng: np.random.Generator
    ) -> Iterator[Match]:
        """Yield the routines of `kinds` whose slots `opening` can fill, the best first."""
        phrases = get_phrases(opening)
        scores = [actor.score_routines(opening, list(phrases)) for actor in self._actors.values()]
        fits = np.mean([score.fits for score in scores], axis=0)
        slot_scores = np.mean([score.slot_scores for score in scores], axis=0)
        can_fill = (np.isfinite(slot_scores).any(axis=2) | ~self._has_slot).all(axis=0)
        is_eligible = can_fill & np.isin(self._kinds, kinds)
        noisy_fits = fits + _SCORE_NOISE * rng.standard_normal(len(fits))
        for index in self._order_by_freshness(np.flatnonzero(is_eligible), noisy_fits, recent_sources):
            if (chosen := self._choose_phrases(index, opening, slot_scores[:, index])) is not None:
                slots = Slots(self._build_nouns(index, opening, chosen), phrases)
                yield Match(index, float(fits[index]), slots)

    def rank_by_topic(
        self, suggestion: Opening, recent_sources: Sequence[str], rng: np.random.Generator
    ) -> Iterator[Match]:
        """Yield the narrow, unseen routines that list `suggestion` as a topic."""
        lemmas, similarities = get_content_lemmas(suggestion), self._compute_similarities(suggestion)
        seen_indices = {self._indices_by_source.get(source) for source in recent_sources}
        for index in self.order_by_similarity(suggestion, (), rng):
            info = self.routines[index]
            if (
                index in seen_indices
                or info.scope is not Scope.NARROW
                or similarities[index] < _MIN_TOPIC_COSINE
            ):
                continue
            topics = " ".join(info.topics).lower()
            if lemmas and all(re.search(rf"\b{re.escape(lemma)}(?:e?s)?\b", topics) for lemma in lemmas):
                yield from filter(None, [self.match_example(index, suggestion)])

    def order_by_similarity(
        self, suggestion: Opening, recent_sources: Sequence[str], rng: np.random.Generator
    ) -> list[int]:
        fits = _FIT_PER_COSINE * self._compute_similarities(suggestion)
        fits += _SCORE_NOISE * rng.standard_normal(len(fits), np.float32)
        ordered = self._order_by_freshness(np.flatnonzero(self._kinds == Kind.LINE), fits, recent_sources)
        return ordered[:_MAX_SIMILAR_ROUTINES]

    def shuffle_routines(
        self, kind: Kind, recent_sources: Sequence[str], rng: np.random.Generator
    ) -> list[int]:
        """Return the routines of `kind` in random order, the recently seen last."""
        fits = _FIT_MARGIN * rng.random(len(self.routines), np.float32)
        return self._order_by_freshness(np.flatnonzero(self._kinds == kind), fits, recent_sources)

    def match_example(self, routine_index: int, suggestion: Opening | None) -> Match | None:
        """Match a routine to one of actor A's own openings. Return None if its slots cannot be parsed."""
        example_index, example = self._actors["A"].propose_opening(routine_index, suggestion)
        opening = parse_line(example.lines[-1], self._encoder)
        phrases = {
            name: phrase
            for name in example.slot_spans
            if (phrase := find_marked_phrase(example, name, opening))
        }
        if len(phrases) < len(example.slot_spans):
            return None
        slots = Slots(self._build_nouns(routine_index, opening, phrases), get_phrases(opening))
        return Match(routine_index, 0, slots, example_index)

    def _compute_similarities(self, opening: Opening) -> Vectors:
        return np.mean([actor.compute_similarities(opening) for actor in self._actors.values()], axis=0)

    def _order_by_freshness(
        self, indices: np.ndarray, fits: Vectors, recent_sources: Sequence[str]
    ) -> list[int]:
        """Order `indices`: those that fit and are unseen, those that fit by age, then the rest."""
        ages = {
            self._indices_by_source.get(source): age
            for age, source in reversed(list(enumerate(recent_sources)))
        }
        threshold = min(GOOD_FIT, fits[indices].max(initial=0) - _FIT_MARGIN)
        by_fit: list[int] = indices[np.argsort(-fits[indices], kind="stable")].tolist()
        fitting_count = int((fits[indices] >= threshold).sum())
        fitting = sorted(by_fit[:fitting_count], key=lambda index: -ages.get(index, len(recent_sources)))
        return fitting + by_fit[fitting_count:]

    def _build_nouns(
        self, routine_index: int, opening: Opening, phrases: Mapping[str, NounPhrase]
    ) -> dict[str, NounSlot]:
        nouns = {}
        for name, phrase in phrases.items():
            accepted = self.routines[routine_index].slot_types[name]
            noun_type = next((type_ for type_ in phrase.types if type_ in accepted), NounType.OBJECT)
            # A routine for a suggestion casts one of whatever was named: "penguins" gives "a penguin".
            is_suggestion = self.routines[routine_index].kind is Kind.SUGGESTION
            tokens = singularize(opening.tokens, phrase) if is_suggestion else opening.tokens
            nouns[name] = build_noun_slot(tokens, phrase, noun_type)
        return nouns

    def _choose_phrases(
        self, routine_index: int, opening: Opening, scores: Vectors
    ) -> dict[str, NounPhrase] | None:
        """Give each slot a different noun phrase, or return None if that is impossible."""
        slot_indices = np.flatnonzero(self._has_slot[:, routine_index])
        if len(slot_indices) < 2:
            return {SLOT_NAMES[slot]: opening.noun_phrases[scores[slot].argmax()] for slot in slot_indices}
        pair_scores = scores[0][:, None] + scores[1]
        np.fill_diagonal(pair_scores, -np.inf)
        if np.isinf(pair_scores.max()):
            return None
        columns = np.unravel_index(pair_scores.argmax(), pair_scores.shape)
        return {name: opening.noun_phrases[column] for name, column in zip(SLOT_NAMES, columns, strict=True)}
