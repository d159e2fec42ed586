import json
from itertools import islice

import numpy as np
import pytest

from engine.puns.search.phonetics import PHONE_IDS
from engine.puns.search.ranking import Ranker
from evaluation.fitting.edit_costs import RetrievalTask, fit_edit_costs
from evaluation.fitting.pun_ranker import build_examples, fit_ensemble, merge_ensemble, read_ratings


def test_merged_ranker_equals_ensemble_mean():
    feature_names, inputs, ratings, _ = build_examples(dict(islice(read_ratings().items(), 5)))
    networks = fit_ensemble(inputs, ratings)
    inputs[:, -1] = 1
    expected = np.mean([network.predict(inputs) for network in networks], axis=0)
    ranker = Ranker(merge_ensemble(networks, feature_names))
    scores = ranker.predict_scores(dict(zip(feature_names, inputs.T, strict=False)))
    assert scores == pytest.approx(expected, abs=0.02)


def test_observed_substitution_becomes_cheaper(tmp_path):
    targets = ["garden", "gallery", "governor", "gravity", "guitar", "gorilla", "grammar", "goblet", "gossip"]
    pairs = {f"k{target[1:]}": target for target in targets}
    path = tmp_path / "pairs.jsonl"
    path.write_text("\n".join(json.dumps({"pun": pun, "target": target}) for pun, target in pairs.items()))
    costs_from_g = fit_edit_costs(RetrievalTask(path)).substitution[PHONE_IDS["G"]]
    assert costs_from_g[PHONE_IDS["K"]] < costs_from_g[PHONE_IDS["M"]] / 2
