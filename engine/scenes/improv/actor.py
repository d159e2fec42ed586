"""One improv actor: scores the routines for an opening, and retrieves its own lines."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.models.encoder import Vectors
from engine.scenes.improv.features import FeatureExtractor
from engine.scenes.improv.grammar.opening import Opening
from engine.scenes.improv.index import RoutineIndex
from engine.scenes.improv.ranker import RoutineRanker
from engine.scenes.improv.routine import Example, RoutinePart
from engine.scenes.improv.template import Slots, fill_template, list_optional_keys

SOURCE_PREFIX = "routine: "


@dataclass(frozen=True)
class RoutineScores:
    fits: Vectors  # By routine.
    slot_scores: Vectors  # By slot, routine and noun phrase.


@dataclass(frozen=True)
class Cue:
    """All that the director tells an actor when it asks for a line."""

    routine_index: int
    beat: int
    slots: Slots
    example_index: int = 0  # Of the example opening to speak, for a routine that has no beat 1.


@dataclass(frozen=True)
class CandidateLine:
    text: str
    source: str
    filled_count: int  # Optional placeholders that restate the opening.
    fallback_count: int  # Optional placeholders that could not.


class ImprovActor:
    def __init__(self, parts: Sequence[RoutinePart], index: RoutineIndex, ranker: RoutineRanker) -> None:
        self.extractor = FeatureExtractor(parts, index)
        self._parts = parts
        self._index = index
        self._ranker = ranker
        self._biases = ranker.get_biases(part.info.name for part in parts)

    def score_routines(self, opening: Opening, phrase_keys: Sequence[str]) -> RoutineScores:
        measurements = self.extractor.measure(opening, phrase_keys)
        return RoutineScores(
            self._ranker.predict_fit(measurements.features) + self._biases, measurements.slot_scores
        )

    def get_candidates(self, cue: Cue) -> list[CandidateLine]:
        """Return this actor's variants of the beat in `cue`, with their slots filled."""
        part, candidates = self._parts[cue.routine_index], []
        if cue.beat not in part.beats:
            return [
                CandidateLine(
                    part.examples[cue.example_index].lines[-1], SOURCE_PREFIX + part.info.name, 0, 0
                )
            ]
        for template in part.beats[cue.beat]:
            is_filled = [key in cue.slots.phrases for key in list_optional_keys(template)]
            text = fill_template(template, cue.slots, is_opener=cue.beat % 2 == 1)
            candidates.append(
                CandidateLine(text, SOURCE_PREFIX + part.info.name, sum(is_filled), is_filled.count(False))
            )
        return candidates

    def compute_similarities(self, opening: Opening) -> Vectors:
        """Return the cosine between `opening` and the mean of each routine's examples."""
        return np.asarray(self._index.centroids[0] @ opening.vector)

    def propose_opening(self, routine_index: int, suggestion: Opening | None) -> tuple[int, Example]:
        """Return the example to open with, and its index: the nearest to `suggestion`, or the first."""
        examples = self._parts[routine_index].examples
        if suggestion is None:
            return 0, examples[0]
        cosines = self._index.example_vectors[self._index.example_rows == routine_index] @ suggestion.vector
        # Some examples imitate careless typing, which an actor should not speak.
        example_index = int(np.argmax(cosines + [example.lines[-1][0].isupper() for example in examples]))
        return example_index, examples[example_index]
