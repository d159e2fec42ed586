import json

import numpy as np
import pytest

from config.errors import YesandError
from config.settings import Settings
from engine.models.encoder import SentenceEncoder
from engine.scenes.model_store import open_actors
from engine.scenes.modern.reply_ranker import ReplyRanker
from evaluation.reply_selection import Exchange, compute_accuracy, fit_tf_idf_ranker, read_exchanges
from evaluation.scene_metrics import Transcript, compute_scene_metrics

EXCHANGES = [Exchange([f"Have you seen thing{number}?"], f"I sold thing{number}.") for number in range(200)]


def test_constant_scores_give_chance_accuracy():
    assert compute_accuracy(EXCHANGES, lambda contexts, replies: np.zeros((100, 100))) == pytest.approx(0.01)


def test_tf_idf_matches_a_shared_rare_word():
    assert compute_accuracy(EXCHANGES, fit_tf_idf_ranker(EXCHANGES)) == 1


def test_read_exchanges_returns_only_complete_blocks(tmp_path):
    path, row = tmp_path / "rows.jsonl", json.dumps({"context": ["Hello."], "reply": "Hi."}) + "\n"
    path.write_text(row * 150)
    assert len(read_exchanges(path)) == 100
    path.write_text(row * 99)
    with pytest.raises(YesandError, match="among 100"):
        read_exchanges(path)
    path.write_text(row + '{"context": ["Hello."]}\n')
    with pytest.raises(YesandError, match="row 2"):
        read_exchanges(path)


@pytest.mark.parametrize("profile", ["full", "light"])
def test_reply_ranker_matches_questions_to_answers(trained_home, profile):
    ranker = ReplyRanker(open_actors(trained_home, "modern").directory / "A", Settings(profile=profile))
    contexts = [["How old are you?"], ["Hello.", "What's for dinner?"], ["Where do you live?"]]
    scores = ranker.score_replies(
        contexts, ["Twenty-two.", "Chicken and rice.", "In a flat near the station."]
    )
    assert [row.argmax() for row in scores] == [0, 1, 2]


def test_scene_metrics_match_a_worked_example():
    repetitive = Transcript(["The horse bit me.", "The horse bit me.", "The horse bit me."], opening_length=1)
    off_topic = Transcript(["The horse bit me.", "Paint the fence.", "Rain fell."], opening_length=1)
    encoder = SentenceEncoder(1)
    assert compute_scene_metrics([repetitive], encoder).echo == pytest.approx(1, abs=0.01)
    metrics = compute_scene_metrics([repetitive, off_topic], encoder)
    assert (metrics.new_words, metrics.premise_kept, metrics.distinct, metrics.words) == (1, 0.5, 0.75, 3.25)
