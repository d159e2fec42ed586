"""Predicts a routine's fit, from 0 to 4, from its features. evaluation/fitting/routine_ranker.py fits it."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from config.errors import YesandError
from engine.models.encoder import Vectors

WEIGHTS_PATH = Path(__file__).with_name("ranker.json")


@dataclass(frozen=True)
class RoutineRanker:
    """A linear model. It stores no lines, and both actors use the same one."""

    intercept: float
    weights: dict[str, float]
    routine_biases: dict[str, float]  # How much better each routine was rated than its features predict.

    @classmethod
    def load(cls) -> Self:
        return cls(**json.loads(WEIGHTS_PATH.read_text(encoding="utf-8")))

    def get_biases(self, routine_names: Iterable[str]) -> Vectors:
        return np.array([self.routine_biases.get(name, 0) for name in routine_names], np.float32)

    def predict_fit(self, features: Mapping[str, Vectors]) -> Vectors:
        if mismatched := sorted(features.keys() ^ self.weights.keys()):
            raise YesandError(
                f"{WEIGHTS_PATH.name} has unknown or missing features: {', '.join(mismatched)}."
            )
        return np.asarray(
            self.intercept + sum(weight * features[name] for name, weight in self.weights.items())
        )
