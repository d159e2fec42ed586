import numpy as np
import pytest

from config.errors import YesandError
from engine.puns.search.ranking import Ranker

RANKER = Ranker(
    {"hidden": {"rhymes": [2], "edit_cost": [-1]}, "hidden_bias": [0], "output": [1], "output_bias": 1}
)


def test_features_are_matched_by_name():
    assert RANKER.predict_scores({"edit_cost": np.array([1, 5]), "rhymes": np.array([1, 1])}) == [2, 1]


@pytest.mark.parametrize(
    ("names", "message"),
    [(["rhymes"], r"unknown features \['edit_cost'\]"), (["rhymes", "edit_cost", "new"], r"lack \['new'\]")],
)
def test_unknown_or_missing_weight_is_an_error(names, message):
    with pytest.raises(YesandError, match=message):
        RANKER.predict_scores(dict.fromkeys(names, np.zeros(1)))
