import json
import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from bot.cli.commands.pun import app
from engine.puns.taglines import TAGLINE_DIRECTORY, load_tagline_rows

TOP_GUN_ROW = next(row for row in load_tagline_rows(TAGLINE_DIRECTORY) if row.title == "Top Gun")
TOP_GUN_OUTPUT = f"{TOP_GUN_ROW.pun}  (Top Gun)\n    “{TOP_GUN_ROW.tagline}”\n"


@pytest.fixture
def yesand(tmp_path, monkeypatch):
    monkeypatch.setenv("YESAND_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def test_repeated_request_differs_unless_seeded(yesand):
    first = yesand("pun", "top", "gun")
    assert first == TOP_GUN_OUTPUT
    assert yesand("pun", "Top Gun") != first
    assert yesand("pun", "Top Gun", "--seed", "1") == first


def test_batch_prints_one_row_per_title_in_order(yesand, tmp_path):
    titles = ["Top Gun", "🎬", "x" * 201, "", "jurassic prak"]
    (tmp_path / "in.jsonl").write_text("\n".join(json.dumps({"title": title, "year": 1}) for title in titles))
    rows = [
        json.loads(line) for line in yesand("pun", "--from", "in.jsonl", "--json", "--top", "3").splitlines()
    ]
    assert [row["title"] for row in rows] == titles
    assert [set(pun) for pun in rows[0]["puns"]] == [{"text", "food", "score", "tagline"}] * 3
    assert rows[1]["puns"] == rows[2]["puns"] == []
    assert "at most 200" in rows[2]["note"]


def test_json_reports_fallback_under_instead(yesand):
    row = json.loads(yesand("pun", "🎬", "--json"))
    assert (row["title"], row["puns"]) == ("🎬", [])
    assert len(row["instead"]["puns"]) == 1


def test_list_commands_change_puns(yesand, tmp_path):
    (tmp_path / "films.txt").write_text("Our Home Video\nJaws\n")
    assert yesand("titles", "import", "films.txt") == "Read 2 titles; 1 new.\n"
    assert yesand("titles", "list").endswith("Our Home Video\n")
    assert yesand("foods", "add", "Bhun", "--sounds-like", "bun") == "Added bhun /bˈʌn/.\n"
    assert "sticky bun" in yesand("foods", "ban", "bun")
    assert yesand("foods", "list", "--banned") == "bun\n"
    assert yesand("pun", "Top Gun", "--no-taglines").startswith("Top Bhun")


def test_comma_separated_bans_are_split(yesand, tmp_path):
    (tmp_path / "bans.txt").write_text("pork, beer; ham\n")
    yesand("foods", "ban", "--from", "bans.txt")
    assert yesand("foods", "list", "--banned") == "beer\nham\npork\n"


def test_pun_command_imports_no_models(tmp_path):
    script = (
        "import sys; from bot.cli.main import app; app(['pun', 'Top Gun'], standalone_mode=False); "
        "print(sorted({'onnxruntime', 'torch', 'nltk', 'sklearn', 'scipy', 'gensim'} & set(sys.modules)))"
    )
    environment = {**os.environ, "YESAND_HOME": str(tmp_path)}
    run = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert run.stdout == f"{TOP_GUN_OUTPUT}[]\n"


def test_json_tagline_is_null_when_disabled(yesand):
    for flag, expected in (("--taglines", TOP_GUN_ROW.tagline), ("--no-taglines", None)):
        assert (
            json.loads(yesand("pun", "Top Gun", "--json", "--seed", "0", flag))["puns"][0]["tagline"]
            == expected
        )


def test_batch_continues_after_refusal_without_echo(yesand, tmp_path):
    (tmp_path / "films.txt").write_text("Treblinka\nTop Gun\n")
    refusal, rest = yesand("pun", "--from", "films.txt").split("\n", 1)
    assert refusal.startswith("Title 1: I would rather not") and "Treblinka" not in refusal
    assert rest == TOP_GUN_OUTPUT


def test_food_table_columns_are_stored(yesand, tmp_path):
    (tmp_path / "foods.csv").write_text("Food,Plural,Pronunciation,Plainness\nBhun,bhuns,bun,3\nbridie,,,\n")
    assert yesand("foods", "add", "--from", "foods.csv", "--plainness", "2").startswith("Added bhun /bˈʌn/.")
    foods = json.loads((tmp_path / "home/puns/lists.json").read_text())["foods"]
    assert [(food["plural"], food["plainness"]) for food in foods] == [("bhuns", 3), ("", 2)]
