"""What one improv actor learns from its own example openings, as arrays with one row per routine."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from engine.models.encoder import DIMENSIONS, SentenceEncoder, Vectors, normalize
from engine.scenes.improv.descriptors import FORM_NAMES, VIEW_NAMES, get_form, get_terms, get_views
from engine.scenes.improv.grammar.noun_phrases import ROLE_NAMES, NounPhrase
from engine.scenes.improv.grammar.opening import Opening, parse_lines
from engine.scenes.improv.routine import Example, RoutinePart
from engine.scenes.improv.template import SLOT_NAMES

_SHRINKAGE = 0.5  # Of the within-routine covariance, towards a multiple of the identity.


@dataclass(frozen=True)
class RoutineIndex:
    example_rows: NDArray[np.intp]  # The routine of each example, ascending.
    example_vectors: Vectors
    example_forms: NDArray[np.uint32]
    centroids: Vectors  # By view, then routine.
    situations: Vectors  # Of each routine's description and topics.
    mean: Vectors
    whitening: Vectors  # Shrinks the directions in which examples of one routine differ.
    whitened_centroids: Vectors
    term_hashes: NDArray[np.uint32]  # A sparse TF-IDF matrix, in coordinate form.
    term_rows: NDArray[np.intp]
    term_weights: Vectors
    slot_vectors: Vectors  # By slot, then routine: the mean contextual vector of the marked nouns.
    slot_roles: Vectors  # By slot, then routine: the fraction of marked nouns in each grammatical role.

    def save(self, path: Path) -> None:
        np.savez(
            path, allow_pickle=False, **{field.name: getattr(self, field.name) for field in fields(self)}
        )

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path, allow_pickle=False) as arrays:
            return cls(**arrays)


def build_index(
    parts: Sequence[RoutinePart], encoder: SentenceEncoder, on_example: Callable[[], None]
) -> RoutineIndex:
    """Return the index of one actor's `parts`. A routine with no examples gets rows of zeros."""
    examples = [example for part in parts for example in part.examples]
    rows = np.array([row for row, part in enumerate(parts) for _ in part.examples])
    views = np.empty((len(VIEW_NAMES), len(examples), DIMENSIONS), np.float32)
    forms = np.empty((len(examples), len(FORM_NAMES)), np.uint32)
    term_counts: Counter[tuple[int, int]] = Counter()
    slot_vectors = np.zeros((len(SLOT_NAMES), len(parts), DIMENSIONS), np.float32)
    slot_roles = np.zeros((len(SLOT_NAMES), len(parts), len(ROLE_NAMES)), np.float32)
    exchange_indices = [index for index, example in enumerate(examples) if len(example.lines) > 1]
    first_lines = parse_lines([examples[index].lines[0] for index in exchange_indices], encoder)
    previous_lines = {exchange_indices[position]: opening for position, opening in first_lines}
    for index, parsed in parse_lines([example.lines[-1] for example in examples], encoder):
        opening, row = replace(parsed, previous=previous_lines.get(index)), int(rows[index])
        views[:, index], forms[index] = get_views(opening), get_form(opening)
        term_counts.update((term, row) for term in get_terms(opening))
        for slot_index, slot_name in enumerate(SLOT_NAMES):
            if phrase := find_marked_phrase(examples[index], slot_name, opening):
                slot_vectors[slot_index, row] += normalize(opening.word_vectors[phrase.head])
                slot_roles[slot_index, row, phrase.role] += 1 / len(parts[row].examples)
        on_example()

    def average_by_routine(vectors: Vectors) -> Vectors:
        sums = np.zeros((len(parts), DIMENSIONS), np.float32)
        np.add.at(sums, rows, vectors)
        return sums / np.maximum(np.bincount(rows, minlength=len(parts)), 1).astype(np.float32)[:, None]

    centroids = np.stack([average_by_routine(vectors) for vectors in views])
    mean, whitening = views[0].mean(axis=0), _fit_whitening(views[0] - centroids[0][rows])
    descriptions = [f"{part.info.situation} {', '.join(part.info.topics)}" for part in parts]
    return RoutineIndex(
        rows,
        views[0].copy(),
        forms,
        centroids,
        encoder.encode(descriptions),
        mean,
        whitening,
        average_by_routine(normalize((views[0] - mean) @ whitening)),
        *_weigh_terms(term_counts, len(parts)),
        normalize(slot_vectors),
        slot_roles,
    )


def find_marked_phrase(example: Example, slot_name: str, opening: Opening) -> NounPhrase | None:
    """Return the noun phrase of `opening`, the parse of `example`, that is marked as `slot_name`."""
    start, end = example.slot_spans.get(slot_name, (0, 0))
    return next((p for p in opening.noun_phrases if start <= opening.tokens[p.head].start < end), None)


def _fit_whitening(residuals: Vectors) -> Vectors:
    variances, axes = np.linalg.eigh(residuals.T @ residuals)
    shrunk = (1 - _SHRINKAGE) * variances + _SHRINKAGE * variances.mean() + 1e-6
    return np.asarray(axes / np.sqrt(shrunk), np.float32)


def _weigh_terms(term_counts: Counter[tuple[int, int]], routine_count: int) -> tuple[Any, Any, Any]:
    """Return the hashes, rows and weights of the terms, ordered by hash."""
    keys = sorted(term_counts)
    hashes, rows = np.array(keys).T
    _, inverse, routine_counts = np.unique(hashes, return_inverse=True, return_counts=True)
    inverse_frequencies = np.log(routine_count / routine_counts)[inverse]
    weights = np.array([term_counts[key] for key in keys]) * inverse_frequencies
    norms = np.sqrt(np.bincount(rows, weights**2)) + 1e-9
    return hashes.astype(np.uint32), rows, (weights / norms[rows] * inverse_frequencies).astype(np.float32)
