"""Cross-validates the search writer's ranker, grouped by title.

python -m tests.benchmarks.pun_ranker
"""

import numpy as np
from sklearn.model_selection import GroupKFold

from evaluation.fitting.pun_ranker import build_examples, fit_ensemble, read_ratings


def main():
    feature_names, inputs, ratings, titles = build_examples(read_ratings())
    is_blind = inputs[:, -1] == 1
    print(
        f"{len(ratings):,} ratings ({is_blind.sum():,} blind) on {len(set(titles))} films, "
        f"{len(feature_names)} features"
    )
    predictions = np.zeros(len(ratings))
    for train, test in GroupKFold(4).split(inputs, ratings, titles):
        networks = fit_ensemble(inputs[train], ratings[train])
        predictions[test] = np.mean([network.predict(inputs[test]) for network in networks], axis=0)
    for name, scores in (
        ("edit cost alone", -inputs[:, feature_names.index("edit_cost")]),
        ("ranker", predictions),
    ):
        correlation = np.corrcoef(scores[is_blind], ratings[is_blind])[0, 1]
        print(f"{name:17} correlation with blind ratings {correlation:.2f}")


if __name__ == "__main__":
    main()
