"""Fits the improv actor's ranker: python -m evaluation.fitting.routine_ranker

Each row of the ratings file has an opening (two lines are joined by ` // `), a routine's name, and how well
the routine played after that opening, from 0 to 4.
"""

import csv
import json
from collections import defaultdict
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold

from config.settings import load_settings
from engine.models.encoder import Vectors, get_shared_encoder
from engine.scenes.improv.factory import ImprovSceneFactory
from engine.scenes.improv.grammar.opening import parse_line, strip_directive
from engine.scenes.improv.grammar.phrases import get_phrases
from engine.scenes.improv.ranker import WEIGHTS_PATH, RoutineRanker

RATINGS_PATH = Path(__file__).with_name("ratings") / "routine-ratings.tsv"
FUNNINESS_PATH = RATINGS_PATH.with_name("routine-funniness.tsv")
FUNNINESS_WEIGHT = 0.2  # Of fit, per point of a routine's own rating above the mean.
RIDGE_ALPHA = 30
BIAS_PRIOR_COUNT = 4  # A routine's bias is shrunk as if it also had this many residuals of zero.


@dataclass(frozen=True)
class Dataset:
    feature_names: list[str]
    features: Vectors  # By rating, actor and feature.
    ratings: Vectors
    opening_ids: NDArray[np.intp]
    routine_names: NDArray[np.str_]


def build_dataset(factory: ImprovSceneFactory, path: Path) -> Dataset:
    """Measure each rated pair. Ratings of routines that no longer exist are skipped."""
    indices = {info.name: index for index, info in enumerate(factory.matcher.routines)}
    ratings_by_opening = defaultdict(list)
    with path.open(encoding="utf-8", newline="") as file:
        for text, name, rating in csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            if name in indices:
                ratings_by_opening[text].append((name, float(rating)))
    rows = []
    for opening_id, (text, ratings) in enumerate(ratings_by_opening.items()):
        lines = (strip_directive(text) or text).split(" // ")
        *previous, opening = (parse_line(line, get_shared_encoder()) for line in lines)
        opening, keys = (
            replace(opening, previous=next(iter(previous), None)),
            list(get_phrases(opening)),
        )
        features = [actor.extractor.measure(opening, keys).features for actor in factory.actors.values()]
        matrix = np.stack([np.column_stack(list(columns.values())) for columns in features], axis=1)
        rows += [(matrix[indices[name]].copy(), rating, opening_id, name) for name, rating in ratings]
    return Dataset(list(features[0]), *map(np.array, zip(*rows, strict=True)))


def fit_ranker(dataset: Dataset, rows: NDArray[np.intp]) -> RoutineRanker:
    """Fit the mean of the two actors' features, then give each routine a bias from its residuals."""
    inputs = dataset.features[rows].mean(axis=1)
    scale = inputs.std(axis=0) + 1e-3
    model = Ridge(alpha=RIDGE_ALPHA).fit(inputs / scale, dataset.ratings[rows])
    weights = [round(float(weight), 4) for weight in model.coef_ / scale]
    ranker = RoutineRanker(
        round(float(model.intercept_), 4), dict(zip(dataset.feature_names, weights, strict=True)), {}
    )
    residuals = dataset.ratings[rows] - predict_ratings(ranker, dataset, rows)
    names, inverse, counts = np.unique(dataset.routine_names[rows], return_inverse=True, return_counts=True)
    biases = np.bincount(inverse, residuals) / (counts + BIAS_PRIOR_COUNT)
    return replace(ranker, routine_biases=dict(zip(names.tolist(), biases.round(2).tolist(), strict=True)))


def predict_ratings(ranker: RoutineRanker, dataset: Dataset, rows: NDArray[np.intp]) -> Vectors:
    by_actor = dataset.features[rows].transpose(1, 2, 0)
    fits = [
        ranker.predict_fit(dict(zip(dataset.feature_names, columns, strict=True))) for columns in by_actor
    ]
    return np.asarray(np.mean(fits, axis=0) + ranker.get_biases(dataset.routine_names[rows].tolist()))


def cross_validate(dataset: Dataset) -> str:
    """Describe the ratings of each opening's first choice, by a ranker that was not fitted on it."""
    predictions = np.empty(len(dataset.ratings))
    for training, held_out in GroupKFold(4).split(dataset.ratings, groups=dataset.opening_ids):
        predictions[held_out] = predict_ratings(fit_ranker(dataset, training), dataset, held_out)
    groups = [
        np.flatnonzero(dataset.opening_ids == opening_id) for opening_id in np.unique(dataset.opening_ids)
    ]
    chosen = np.mean([dataset.ratings[rows[predictions[rows].argmax()]] for rows in groups])
    best = np.mean([dataset.ratings[rows].max() for rows in groups])
    return (
        f"Mean rating: first choice {chosen:.2f}, best candidate {best:.2f}, all {dataset.ratings.mean():.2f}"
    )


def add_funniness(ranker: RoutineRanker, path: Path) -> RoutineRanker:
    """Favour the routines that `path` rates as funnier, from 1 to 5, when played after their own opening."""
    rows = (row.split("\t") for row in path.read_text(encoding="utf-8").splitlines())
    ratings = {name: float(rating) for name, rating in rows}
    mean, biases = sum(ratings.values()) / len(ratings), dict(ranker.routine_biases)
    for name, rating in ratings.items():
        biases[name] = round(biases.get(name, 0) + FUNNINESS_WEIGHT * (rating - mean), 2)
    return replace(ranker, routine_biases=biases)


def main() -> None:
    dataset = build_dataset(ImprovSceneFactory(load_settings()), RATINGS_PATH)
    print(cross_validate(dataset))
    ranker = add_funniness(fit_ranker(dataset, np.arange(len(dataset.ratings))), FUNNINESS_PATH)
    WEIGHTS_PATH.write_text(json.dumps(asdict(ranker), indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
