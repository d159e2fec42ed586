import json
import re

import numpy as np
import pytest

from config.errors import YesandError
from engine.scenes.modern.candidates import CandidateLine, TokenScores, TurnContext
from engine.scenes.modern.scoring import WEIGHTS_PATH, LineScorer
from engine.scenes.modern.state import SceneState
from evaluation.fitting.scene_weights import CANDIDATE_CODES, collect_sheets, fit_weights, write_sheet


def test_fitting_recovers_a_known_weight_and_keeps_the_other_sections(tmp_path, capsys):
    rng, shipped = np.random.default_rng(0), json.loads(WEIGHTS_PATH.read_bytes())
    turns, answers = [], []
    for turn_index in range(12):
        candidates, answer = [], f"{turn_index}:"
        for code, rating in zip(CANDIDATE_CODES, rng.integers(5, size=30).tolist(), strict=False):
            # With equal FIT and SPARK the target is 1.6 * rating, so the weight of hubness is -0.8.
            features = {"hubness": -2.0 * rating, "prompt_similarity": rng.normal()}
            scores = TokenScores(
                -rng.random(3), -rng.random(3), rng.normal(size=len(shipped["state_weights"]))
            )
            candidates.append(CandidateLine("Not today.", "film", 0, "Not today.", features, scores))
            answer += f" {code}{rating}{rating}"
        turns.append(
            (TurnContext(SceneState([f"Open door {turn_index}."], 1), None, 1, 2, (), ()), candidates)
        )
        answers.append(answer)
    write_sheet(tmp_path / "sheet-0.txt", turns)
    (tmp_path / "sheet-0.ans").write_text("\n".join(answers)[:-4], encoding="utf-8")  # Truncates turn 11.

    fit_weights([tmp_path], tmp_path / "refitted.json")

    refitted, output = json.loads((tmp_path / "refitted.json").read_bytes()), capsys.readouterr().out
    changed_sections = {name for name in shipped if refitted[name] != shipped[name]}
    assert changed_sections == {"full_weights", "light_weights", "state_weights"}
    assert len(LineScorer.load(tmp_path / "refitted.json").state_weights) == len(shipped["state_weights"])
    assert "Skipped #11" in output
    for section in ("full_weights", "light_weights"):
        assert refitted[section]["hubness"] == pytest.approx(-0.8, abs=0.02)
        assert refitted[section]["prompt_similarity"] == pytest.approx(0, abs=0.02)
        assert re.search(rf"(?m)^{section}, refitted +r 1.00, first choice: fit 4.00, spark 4.00", output)


def test_collecting_records_each_turn_and_never_overwrites(trained_home, tmp_path, monkeypatch):
    monkeypatch.setenv("YESAND_HOME", str(trained_home))
    openings_path = tmp_path / "openings.jsonl"
    openings_path.write_text('{"opening": ["Where is my cat?", "Outside."], "length": 3}\n')

    collect_sheets(openings_path, tmp_path / "sheets")

    (record,) = json.loads((tmp_path / "sheets/sheet-0.json").read_bytes())
    assert len(record["features"]) == 36
    assert "B: Outside.\nA says:\na " in (tmp_path / "sheets/sheet-0.txt").read_text(encoding="utf-8")
    with pytest.raises(YesandError, match="already contains sheets"):
        collect_sheets(openings_path, tmp_path / "sheets")
