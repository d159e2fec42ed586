"""Files written by commit 0dbe135 open with all their data."""

import csv
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest


def read_rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as stream:
        return json.load(stream) if path.endswith(".json") else list(csv.DictReader(stream))


def assert_rows_extend(actual_rows, released_rows):
    """Assert that each row starts with the released keys and values, in order. Later keys may follow."""
    assert released_rows
    for actual, released in zip(actual_rows, released_rows, strict=True):
        assert list(actual.items())[: len(released)] == list(released.items())


def read_tables(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.row_factory = sqlite3.Row
        names = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {
            name: [dict(row) for row in connection.execute(f"SELECT * FROM {name}")]
            for (name,) in names
            if name != "alembic_version"
        }


@pytest.mark.parametrize("extension", ["csv", "json"])
@pytest.mark.parametrize("table", ["votes", "puns", "tallies", "authors"])
def test_database_exports_the_released_columns_and_values(run_command, table, extension):
    run_command(f"export --what {table} -o actual.{extension}")
    assert_rows_extend(read_rows(f"actual.{extension}"), read_rows(f"exports/{table}.{extension}"))


@pytest.mark.parametrize("source", ["backup.db", "home/yesand.db"])
def test_every_row_survives_restore_and_backup(run_command, database_url, monkeypatch, source):
    shutil.copy("home/yesand.db", "reference.db")
    released_tables = read_tables("reference.db")
    assert len(released_tables) == 12
    assert all(released_tables.values())
    del released_tables["leases"]  # Backups omit leases.

    monkeypatch.setenv("DATABASE_URL", database_url)
    assert "15 votes, 8 ballots, 1 show, 2 servers" in run_command(f"restore {source}")
    run_command("backup actual.db")

    actual_tables = read_tables("actual.db")
    for name, released_rows in released_tables.items():
        actual_rows = [{column: row[column] for column in released_rows[0]} for row in actual_tables[name]]
        assert sorted(actual_rows, key=repr) == sorted(released_rows, key=repr), name


@pytest.mark.parametrize("actor", ["modern", "classic"])
def test_actors_play_lines_from_their_own_scripts(run_json_command, actor):
    script_rows = [json.loads(line) for line in Path("scripts.jsonl").read_text().splitlines()]
    (scene,) = run_json_command(f"scene 'Is the train late again?' --actor {actor} --lines 6 --seed 1")

    generated = scene["lines"][1:]
    assert [line["actor"] for line in generated] == list("BABAB")
    assert {line["source"] for line in generated} <= {row["source"] for row in script_rows}
    assert {line["text"] for line in generated} & {row["text"] for row in script_rows}
    sources = {role: {line["source"] for line in generated if line["actor"] == role} for role in "AB"}
    assert sources["A"].isdisjoint(sources["B"])


@pytest.mark.parametrize("actor", ["modern", "classic"])
def test_held_out_scenes_supply_an_opening(run_json_command, actor):
    (held_out_path,) = Path("home/actors").glob(f"*/{actor}/held-out.json")
    openings = [dialogue["lines"][:2] for dialogue in json.loads(held_out_path.read_text())]
    (scene,) = run_json_command(f"scene --actor {actor} --lines 3 --seed 1")
    assert [line["text"] for line in scene["lines"][:2]] in openings


def test_apprentice_writes_the_pun_it_was_trained_on(run_json_command):
    pytest.importorskip("torch")
    (result,) = run_json_command("pun 'Top Gun' --writer apprentice --seed 0")
    assert (result["puns"][0]["text"], result["puns"][0]["food"]) == ("Top Bun", "bun")
    assert "neglecting" in result["note"]


def test_apprentice_history_and_training_data_load(run_json_command):
    first, second, *examples = run_json_command("apprentice curves chart.svg")
    assert (first["iteration"], second["iteration"], second["bleu_peers"]) == (1, 2, 1)
    assert second["loss"] == pytest.approx(0.008564910773808757)
    assert {(row["title"], row["peers"], row["neglecting"]) for row in examples} == {
        ("Top Gun", "Top Bun", "Top Bun"),
        ("Black Swan", "Black Flan", "Black Flan"),
    }


def test_pun_lists_load_and_survive_an_edit(run_command):
    path = Path("home/puns/lists.json")
    released = json.loads(path.read_text())
    assert "The Sulking Lighthouse" in run_command("titles list").splitlines()
    foods = run_command("foods list").splitlines()
    assert "zorble" in foods
    assert "ham" not in foods

    run_command("foods ban kale")
    edited = json.loads(path.read_text())
    assert sorted(edited["banned_foods"]) == ["ham", "kale"]
    assert edited["titles"] == released["titles"]
    assert edited["foods"][0].items() >= released["foods"][0].items()


def test_answered_panel_gives_the_released_scores(run_json_command):
    released_rows = [json.loads(line) for line in Path("exports/panel.jsonl").read_text().splitlines()]
    for command in ("eval sheets panel --score", "eval report exports/panel.csv"):
        *groups, agreement = run_json_command(command)
        assert agreement["agreement"] == pytest.approx(released_rows[-1]["agreement"])
        for actual, released in zip(groups, released_rows[:-1], strict=True):
            assert all(actual[key] == pytest.approx(value) for key, value in released.items())
    assert_rows_extend(read_rows("panel.votes.csv"), read_rows("exports/panel.csv"))
