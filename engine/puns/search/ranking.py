"""A one-hidden-layer network that predicts a substitution's rating from 1 to 5.

evaluation/fitting/pun_ranker.py fits its weights to model-labelled ratings.
"""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from config.errors import YesandError
from engine.puns.search.feature_extractor import FeatureColumns


class Ranker:
    def __init__(self, weights: Mapping[str, Any]) -> None:
        self._feature_names = dict.fromkeys(weights["hidden"]).keys()
        self._hidden_weights = np.array(list(weights["hidden"].values()), np.float32)
        self._hidden_bias = np.array(weights["hidden_bias"])
        self._output_weights = np.array(weights["output"])
        self._output_bias = float(weights["output_bias"])

    def predict_scores(self, features: FeatureColumns) -> list[float]:
        """Return one score per row. The names in `features` must equal those in the weights."""
        if features.keys() != self._feature_names:
            raise YesandError(
                "The pun ranker's weights have "
                f"unknown features {sorted(self._feature_names - features.keys())} "
                f"and lack {sorted(features.keys() - self._feature_names)}. "
                "Refit them with `python -m evaluation.fitting.pun_ranker`."
            )
        inputs = np.array([features[name] for name in self._feature_names], np.float32).T.copy()
        # One product per row: BLAS would parallelise a single product, and waking its threads is slower.
        hidden = np.maximum((inputs[:, np.newaxis] @ self._hidden_weights)[:, 0] + self._hidden_bias, 0)
        scores: list[float] = (
            np.einsum("rh,h->r", hidden, self._output_weights) + self._output_bias
        ).tolist()
        return scores


@cache
def load_ranker() -> Ranker:
    return Ranker(json.loads((files("engine.puns") / "data/ranker.json").read_text("utf-8")))
