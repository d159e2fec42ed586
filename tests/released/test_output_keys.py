"""Documented JSON and CSV outputs keep their released keys. `test_stored_data` covers the exports."""

import json
from pathlib import Path

import pytest

ITERATION_KEYS = (
    "style iteration examples loss bleu_master bleu_peers pinc_master pinc_peers liked stand_in_peers"
)


def assert_has_keys(row, keys):
    """Assert that `row` has all of the space-separated `keys`. Later releases may add others."""
    assert set(keys.split()) - row.keys() == set()


def write_json_lines(path, rows):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))


def test_scene_keys(run_json_command):
    write_json_lines("openings.jsonl", [{"opening": ["Is it you?"], "length": 3}])
    (scene,) = run_json_command("scene --from openings.jsonl --actor classic")
    assert_has_keys(scene, "lines")
    assert len(scene["lines"]) == 3
    for line in scene["lines"]:
        assert_has_keys(line, "actor text source")


def test_pun_keys(run_json_command):
    (result,) = run_json_command("pun 'Jurassic Park' --seed 0")
    assert_has_keys(result, "title puns")
    assert_has_keys(result["puns"][0], "text food score")

    (fallback,) = run_json_command("pun 🎬 --seed 0")
    assert_has_keys(fallback, "title puns note instead")
    assert_has_keys(fallback["instead"], "title puns")


def test_apprentice_curves_keys(run_json_command):
    iteration, *_, example = run_json_command("apprentice curves chart.svg")
    assert_has_keys(iteration, ITERATION_KEYS)
    assert_has_keys(example, "title master peers neglecting stand_in_peers")


def test_vote_report_keys(run_json_command):
    group, *_, agreement = run_json_command("eval report exports/votes.csv")
    assert_has_keys(group, "mode author votes human_rate human_ci boring_rate boring_ci judge_kind")
    assert_has_keys(agreement["agreement"], "guess boring")


def test_pun_panel_keys(run_json_command):
    write_json_lines("people.jsonl", [{"title": "Top Gun", "pun": "Top Bun"}])
    questions = "pun,food,recognisable,humorous,surprising,sense,obvious,familiar"
    sheet, *_ = run_json_command("eval sheets puns --puns people.jsonl")
    assert_has_keys(sheet, "sheet answers items seed")
    header = Path(sheet["answers"]).read_text().splitlines()[0]
    assert header == f"item,{questions},note,judge_kind"

    Path(sheet["answers"]).write_text(f"{header}\n1,4,4,4,4,4,4,4,4,,model\n")
    score, *_ = run_json_command("eval sheets puns --score")
    assert_has_keys(score, "writer minus question judge_kind titles above_3 above_3_ci mean mean_ci")
    ratings = Path("puns.ratings.csv").read_text(encoding="utf-8-sig")
    assert ratings.startswith(f"title,text,writer,voter,judge_kind,{questions},note")


@pytest.mark.parametrize(
    ("command", "keys"),
    [
        ("eval scenes scenes.jsonl", "author scenes echo new_words premise_kept distinct words"),
        ("eval selection replies.jsonl", "accuracy n tf_idf"),
    ],
)
def test_metric_keys(run_json_command, command, keys):
    write_json_lines(
        "replies.jsonl", ({"context": [f"Is it {n}?"], "reply": f"It is {n}."} for n in range(100))
    )
    assert_has_keys(run_json_command(command)[0], keys)
