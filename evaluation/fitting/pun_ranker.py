"""Fits the search writer's ranker and rewrites engine/puns/data/ranker.json.

Usage: python -m evaluation.fitting.pun_ranker

Both ratings files are model-labelled, from 1 to 5. pun-ratings.tsv has non-blind ratings of good and bad
candidates. pun-ratings-blind.tsv has blind ratings of the better ones, which are the prediction target.
"""

import json
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

from config.settings import Settings
from engine.io.atomic import write_text_atomically
from engine.io.readers import read_table
from engine.puns.search.spans import ParsedTitle
from engine.puns.search.substitutions import apply_substitutions
from engine.puns.search.writer import SearchWriter
from engine.puns.titles import make_title_key

_RATINGS_DIRECTORY = Path(__file__).with_name("ratings")
_DATA_DIRECTORY = Path(__file__).parents[2] / "engine/puns/data"
_ENSEMBLE_SIZE, _HIDDEN_UNITS, _L2_PENALTY = 5, 20, 30
_BLIND_SAMPLE_WEIGHT = 2.5


class RatedExamples(NamedTuple):
    feature_names: list[str]
    # One column per feature, then a column that is 1 for a blind rating.
    inputs: NDArray[np.float64]
    ratings: NDArray[np.float64]
    titles: NDArray[np.str_]


def read_ratings() -> dict[str, dict[str, list[tuple[float, bool]]]]:
    """Return the (rating, is_blind) pairs by title and pun key."""
    ratings: dict[str, dict[str, list[tuple[float, bool]]]] = defaultdict(lambda: defaultdict(list))
    for row in read_table(_RATINGS_DIRECTORY / "pun-ratings.tsv", ["title", "pun", "rating"]):
        ratings[row["title"]][make_title_key(row["pun"])].append((int(row["rating"]), False))
    for row in read_table(_RATINGS_DIRECTORY / "pun-ratings-blind.tsv", ["title", "pun", "humorous"]):
        # `recognisable` is empty where the judge was not asked.
        defect_count = (int(row["about_food"]) <= 3) + (int(row["recognisable"] or 5) <= 3)
        rating = 0.55 * int(row["humorous"]) + 0.45 * int(row["has_pun"]) - 0.6 * defect_count
        ratings[row["title"]][make_title_key(row["pun"])].append((rating, True))
    return ratings


def build_examples(ratings: Mapping[str, Mapping[str, list[tuple[float, bool]]]]) -> RatedExamples:
    """Return one example per rating whose pun the search writer still generates."""
    with tempfile.TemporaryDirectory() as home:
        writer = SearchWriter(Settings(home=Path(home)))
    rows, feature_names = [], []
    for title, ratings_by_pun in ratings.items():
        parsed_title, unmatched = ParsedTitle(title), dict(ratings_by_pun)
        substitutions, features = writer.extract_candidates(parsed_title)
        for index, substitution in enumerate(substitutions):
            pun_key = make_title_key(apply_substitutions(parsed_title, [substitution]))
            for rating, is_blind in unmatched.pop(pun_key, []):
                feature_names = list(features)
                rows.append(
                    ([*(float(column[index]) for column in features.values()), is_blind], rating, title)
                )
    return RatedExamples(feature_names, *map(np.array, zip(*rows, strict=True)))


def fit_ensemble(inputs: NDArray[np.float64], ratings: NDArray[np.float64]) -> list[MLPRegressor]:
    sample_weights = np.where(inputs[:, -1], _BLIND_SAMPLE_WEIGHT, 1)
    options = {"hidden_layer_sizes": [_HIDDEN_UNITS], "alpha": _L2_PENALTY, "solver": "lbfgs"}
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return [
            MLPRegressor(**options, random_state=seed).fit(inputs, ratings, sample_weights)
            for seed in range(_ENSEMBLE_SIZE)
        ]


def merge_ensemble(networks: Sequence[MLPRegressor], feature_names: Sequence[str]) -> dict[str, Any]:
    """Return `Ranker` weights for the mean of `networks`, with the is-blind input fixed at 1."""
    hidden = np.hstack([network.coefs_[0] for network in networks])
    arrays = {
        "hidden_bias": np.hstack([network.intercepts_[0] for network in networks]) + hidden[-1],
        "output": np.hstack([network.coefs_[1].ravel() for network in networks]) / len(networks),
        "output_bias": np.mean([network.intercepts_[1] for network in networks]),
    }
    return {
        "hidden": dict(zip(feature_names, hidden[:-1].round(4).tolist(), strict=True)),
        **{name: np.round(array, 4).tolist() for name, array in arrays.items()},
    }


def write_weights(file_name: str, weights: Mapping[str, Any]) -> None:
    """Write `weights` to engine/puns/data/`file_name` as JSON with one array per line."""
    text = json.dumps(weights, separators=(",", ":")).replace("],", "],\n")
    write_text_atomically(_DATA_DIRECTORY / file_name, text + "\n")


if __name__ == "__main__":
    examples = build_examples(read_ratings())
    ensemble = fit_ensemble(examples.inputs, examples.ratings)
    write_weights("ranker.json", merge_ensemble(ensemble, examples.feature_names))
