import json

import numpy as np
import pytest

from config.errors import YesandError
from engine.models.encoder import get_shared_encoder
from engine.scenes.model_store import open_actors
from engine.scenes.modern import features
from engine.scenes.modern.actor import ModernActor
from engine.scenes.modern.candidates import SearchBudget, TokenScores, TurnContext
from engine.scenes.modern.model import ModernActorModel
from engine.scenes.modern.scoring import SECTION_KEYS, WEIGHTS_PATH, LineScorer
from engine.scenes.modern.state import SceneState


@pytest.mark.parametrize("section_name", [None, *SECTION_KEYS])
@pytest.mark.parametrize("problem", ["unknown", "missing"])
def test_an_invalid_name_in_the_weights_file_is_reported(tmp_path, section_name, problem):
    weights = json.loads(WEIGHTS_PATH.read_bytes())
    section = weights[section_name] if section_name else weights
    if problem == "unknown":
        section[name := "misspelled"] = 1
    else:
        name, _ = section.popitem()
    (tmp_path / "weights.json").write_text(json.dumps(weights))
    with pytest.raises(YesandError, match=rf"weights\.json: {problem} {name}\."):
        LineScorer.load(tmp_path / "weights.json")


def test_the_declared_features_are_the_computed_features(trained_home):
    lines = ["My goldfish hid the wallet."]
    context = TurnContext(SceneState(lines, 1), get_shared_encoder().encode(lines), 1, 3, [], set())
    model = ModernActorModel.load(open_actors(trained_home, "modern").directory / "A")
    candidates = ModernActor(model, LineScorer.load(), None).propose_candidates(
        context, SearchBudget(0), bool, np.random.default_rng(0)
    )
    scores = TokenScores(np.ones(2), np.ones(2), np.ones(2))
    assert {name for line in candidates for name in line.features} == features.RETRIEVAL_FEATURES
    assert (
        features.compute_text_features("I you we he she they it.", context).keys() == features.TEXT_FEATURES
    )
    assert features.compute_likelihood_features(scores).keys() == features.LIKELIHOOD_FEATURES
    assert features.compute_contrast_features(scores, scores, np.ones(2)).keys() == features.CONTRAST_FEATURES
