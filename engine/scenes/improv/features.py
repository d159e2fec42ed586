"""Measures how well each of one actor's routines matches an opening."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from engine.models.encoder import Vectors, normalize
from engine.scenes.improv.descriptors import FORM_NAMES, VIEW_NAMES, get_form, get_terms, get_views
from engine.scenes.improv.grammar.clause import Mood
from engine.scenes.improv.grammar.lexicon import get_word_list
from engine.scenes.improv.grammar.opening import Opening
from engine.scenes.improv.grammar.predicate import restate_clause
from engine.scenes.improv.index import RoutineIndex
from engine.scenes.improv.routine import Kind, NounType, RoutinePart, Scope
from engine.scenes.improv.template import SLOT_NAMES, list_optional_keys

_PHRASE_KEYS = ("doing", "do", "claim", "quote", "subject", "twist", "echo")
# Topic matters most for a narrow routine, and grammatical form for a general one.
_INTERACTIONS = (
    *product(("scope_narrow", "scope_any"), ("sentence", "situation", "whitened", "terms", "same_frame")),
    *product(("is_addressed",), ("same_addressee", "addressed_share", "scope_any")),
    *product(("has_previous",), ("scope_any", "whitened")),
    *product(("kind_suggestion",), ("unused_nouns", "whitened", "terms")),
    *product(("is_stative", "has_previous"), ("predicate_uses",)),
    ("whitened", "whitened"),
    ("nearest", "nearest"),
    ("same_mood", "same_subject"),
)
_UNKNOWN_NOUN_TYPES = (NounType.OBJECT, NounType.PLACE)
_TYPE_PENALTY = 0.15  # For a noun whose likeliest type is not the one that the slot accepts.


@dataclass(frozen=True)
class Measurements:
    features: dict[str, Vectors]  # By name, one value per routine.
    slot_scores: Vectors  # By slot, routine and noun phrase. -inf where the phrase has the wrong type.


class FeatureExtractor:
    def __init__(self, parts: Sequence[RoutinePart], index: RoutineIndex) -> None:
        self._index = index
        self._example_counts = np.maximum(np.bincount(index.example_rows, minlength=len(parts)), 1)
        self._accepted_types = {
            noun_type: np.array(
                [[noun_type in p.info.slot_types.get(s, ()) for p in parts] for s in SLOT_NAMES]
            )
            for noun_type in NounType
        }
        self._accepted_types[NounType.FOOD] |= self._accepted_types[NounType.OBJECT]
        self._has_slot = np.any(list(self._accepted_types.values()), axis=0)
        self._phrase_uses = np.array([_count_phrase_uses(part) for part in parts], np.float32)
        self._centroid_norms = np.linalg.norm(index.centroids, axis=2)
        self._constant_features = {
            **{f"scope_{scope}": [part.info.scope is scope for part in parts] for scope in Scope},
            **{
                f"kind_{kind}": [part.info.kind is kind for part in parts]
                for kind in (Kind.EXCHANGE, Kind.SUGGESTION)
            },
            "has_x": self._has_slot[0],
            "has_y": self._has_slot[1],
            "cohesion": self._centroid_norms[0],
            "verb_cohesion": self._centroid_norms[2],
            "addressed_share": 1 - self._average(index.example_forms[:, FORM_NAMES.index("addressee")] == 0),
        }
        self._constant_features = {
            name: np.asarray(v, np.float32) for name, v in self._constant_features.items()
        }

    def measure(self, opening: Opening, phrase_keys: Sequence[str]) -> Measurements:
        """`phrase_keys` are the placeholders, such as `doing`, that could be filled from `opening`."""
        index, views = self._index, get_views(opening)
        nearest = np.zeros(len(index.situations), np.float32)
        np.maximum.at(nearest, index.example_rows, index.example_vectors @ opening.vector)
        whitened = normalize((opening.vector - index.mean) @ index.whitening)
        similarities = {
            **{name: index.centroids[view] @ views[view] for view, name in enumerate(VIEW_NAMES)},
            "nearest": nearest,
            "situation": index.situations @ opening.vector,
            "whitened": index.whitened_centroids @ whitened,
            "terms": self._match_terms(opening),
        }
        matches = index.example_forms == get_form(opening)
        slot_scores, slot_features = self._score_slots(opening)
        is_filled = np.array([key in phrase_keys for key in _PHRASE_KEYS], np.float32)
        opening_features = {
            "is_addressed": opening.addressee not in ("", "name"),
            "is_stative": _is_stative(opening),
            "has_previous": opening.previous is not None,
            "is_statement": opening.clause.mood is Mood.STATEMENT,
            "log_length": np.log(len(opening.tokens)),
        }
        features = {
            **similarities,
            **{f"{name}_gap": values - values.max() for name, values in similarities.items()},
            **{f"same_{name}": self._average(matches[:, column]) for column, name in enumerate(FORM_NAMES)},
            **slot_features,
            "filled_phrases": self._phrase_uses @ is_filled,
            "predicate_uses": self._phrase_uses[:, :2] @ is_filled[:2],
            "unfilled_phrases": self._phrase_uses @ (1 - is_filled),
            **{name: np.full_like(nearest, value) for name, value in opening_features.items()},
            **self._constant_features,
        }
        for first, second in _INTERACTIONS:
            features[f"{first} * {second}"] = features[first] * features[second]
        return Measurements(features, slot_scores)

    def _average(self, example_values: np.ndarray) -> Vectors:
        sums = np.bincount(self._index.example_rows, example_values, len(self._example_counts))
        return (sums / self._example_counts).astype(np.float32)

    def _match_terms(self, opening: Opening) -> Vectors:
        index, terms = self._index, np.array(sorted(get_terms(opening)), np.uint32)
        bounds = zip(
            *(np.searchsorted(index.term_hashes, terms, side) for side in ("left", "right")), strict=True
        )
        entries = np.concatenate([np.arange(start, end) for start, end in bounds])
        sums = np.bincount(index.term_rows[entries], index.term_weights[entries], len(index.situations))
        return np.asarray(sums / np.sqrt(len(terms)), np.float32)

    def _score_slots(self, opening: Opening) -> tuple[Vectors, dict[str, Vectors]]:
        index = self._index
        # A last column that no slot accepts gives every routine a maximum, even with no noun phrase.
        shape = (*self._has_slot.shape, len(opening.noun_phrases) + 1)
        similarities, roles = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
        penalties = np.full(shape, np.inf, np.float32)
        for column, phrase in enumerate(opening.noun_phrases):
            similarities[..., column] = index.slot_vectors @ normalize(opening.word_vectors[phrase.head])
            roles[..., column] = index.slot_roles[..., phrase.role]
            for rank, noun_type in reversed(list(enumerate(phrase.types or _UNKNOWN_NOUN_TYPES))):
                penalties[self._accepted_types[noun_type], column] = _TYPE_PENALTY * (
                    rank or not phrase.types
                )
        scores = similarities + 0.4 * roles - penalties
        best = scores.argmax(axis=2)[..., None]
        slot_counts = np.maximum(self._has_slot.sum(axis=0), 1)

        def average_best(values: Vectors) -> Vectors:
            return np.asarray(
                (np.take_along_axis(values, best, 2)[..., 0] * self._has_slot).sum(0) / slot_counts,
                np.float32,
            )

        unused_counts = np.maximum(len(opening.noun_phrases) - self._has_slot.sum(axis=0), 0)
        return scores, {
            "slot_similarity": average_best(similarities),
            "slot_role": average_best(roles),
            "slot_type_penalty": average_best(np.minimum(penalties, 1)),
            "unused_nouns": np.minimum(unused_counts, 3).astype(np.float32),
        }


def _is_stative(opening: Opening) -> bool:
    """Whether the predicate is a state, which reads badly in a routine about somebody's deed."""
    predicate = restate_clause(opening.clause).get("do")
    return predicate is not None and predicate.by_opener.split()[0] in get_word_list("stative_verbs")


def _count_phrase_uses(part: RoutinePart) -> list[float]:
    """Return, for each key in _PHRASE_KEYS, the expected count of its uses in this actor's lines."""
    counts = dict.fromkeys(_PHRASE_KEYS, 0.0)
    for templates in part.beats.values():
        for key in list_optional_keys(" ".join(templates)):
            if key in counts:
                counts[key] += 1 / len(templates)
    return list(counts.values())
