"""Linear scoring of candidate lines.

The weights were fitted to model-labelled ratings (see docs/modern-actor.md), and are the same for both actors
and every corpus.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from config.errors import YesandError
from engine.models.encoder import Vectors
from engine.scenes.modern import features
from engine.scenes.modern.beam_search import BeamWeights
from engine.scenes.modern.candidates import CandidateLine, TokenScores, TurnContext

WEIGHTS_PATH = Path(__file__).with_name("weights.json")
_LIGHT_FEATURES = features.RETRIEVAL_FEATURES | features.TEXT_FEATURES
# The exact keys of each object in the weights file.
SECTION_KEYS = {
    "retrieval_weights": features.RETRIEVAL_FEATURES,
    "beam_weights": frozenset(field.name for field in fields(BeamWeights)),
    "full_weights": _LIGHT_FEATURES | features.LIKELIHOOD_FEATURES,
    "light_weights": _LIGHT_FEATURES,
    "contrast_weights": features.CONTRAST_FEATURES,
    "structure_weights": _LIGHT_FEATURES,
}


@dataclass(frozen=True)
class LineScorer:
    retrieval_weights: dict[str, float]
    beam_weights: BeamWeights
    full_weights: dict[str, float]  # For a candidate that the language model evaluated.
    light_weights: dict[str, float]  # For one that it did not.
    contrast_weights: dict[str, float]
    structure_weights: dict[str, float]  # Added at retrieval and ranking. Tuned on whole scenes.
    embedding_weights: Vectors  # Two rows over sentence embeddings: line quality and ending quality.
    state_weights: Vectors  # Over TokenScores.hidden_state.

    @classmethod
    def load(cls, path: Path = WEIGHTS_PATH) -> LineScorer:
        """Read `path`. An unknown or missing section or feature name raises YesandError."""
        sections = json.loads(path.read_text(encoding="utf-8"))
        _validate_keys(sections, frozenset(field.name for field in fields(cls)), str(path))
        for name, expected_keys in SECTION_KEYS.items():
            _validate_keys(sections[name], expected_keys, f"{name} in {path}")
        for name in ("embedding_weights", "state_weights"):
            sections[name] = np.array(sections[name], np.float32)
        return cls(**sections | {"beam_weights": BeamWeights(**sections["beam_weights"])})

    def compute_retrieval_score(self, values: Mapping[str, Any]) -> Any:
        """Return the weighted sum of the feature `values` (scalars or arrays)."""
        weights = {name: self.retrieval_weights[name] + self.structure_weights[name] for name in values}
        return sum(np.float32(weight) * values[name] for name, weight in weights.items() if weight)

    def score_candidates(self, candidates: Sequence[CandidateLine], context: TurnContext) -> Vectors:
        return np.array([self._score_candidate(candidate, context) for candidate in candidates], np.float32)

    def compute_contrast_score(self, in_scene: TokenScores, neutral: TokenScores) -> float:
        """Return the score adjustment for a line that was also evaluated after a neutral prompt."""
        values = features.compute_contrast_features(in_scene, neutral, self.state_weights)
        return _sum_weighted(values, self.contrast_weights)

    def _score_candidate(self, candidate: CandidateLine, context: TurnContext) -> float:
        values = candidate.features | features.compute_text_features(candidate.text, context)
        score = _sum_weighted(values, self.structure_weights)
        if candidate.token_scores is None:
            return score + _sum_weighted(values, self.light_weights)
        values |= features.compute_likelihood_features(candidate.token_scores)
        state_score = float(candidate.token_scores.hidden_state @ self.state_weights)
        return score + _sum_weighted(values, self.full_weights) + state_score


def _sum_weighted(values: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return sum(weights[name] * value for name, value in values.items())


def _validate_keys(section: Mapping[str, Any], expected_keys: frozenset[str], location: str) -> None:
    differences = {"unknown": section.keys() - expected_keys, "missing": expected_keys - section.keys()}
    problems = [f"{kind} {', '.join(sorted(names))}" for kind, names in differences.items() if names]
    if problems:
        raise YesandError(f"Invalid names in {location}: {'; '.join(problems)}.")
