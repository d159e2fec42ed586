import json
import subprocess
import sys

import pytest

from tests.loopback.process import COMMAND, build_environment


@pytest.fixture
def run_cli(trained_home, tmp_path):
    def run_cli(*arguments, stdin="", command=COMMAND):
        environment = build_environment({"home": trained_home, "actor": "classic"})
        options = {"env": environment, "cwd": tmp_path, "capture_output": True, "encoding": "utf-8"}
        return subprocess.run([*command, *arguments], input=stdin, **options)

    return run_cli


def test_seeded_scene_is_reproducible_and_imports_neither_sql_nor_discord(run_cli):
    arguments = ("scene", "my cat pays rent 🐈", "--lines", "5", "--seed", "3")
    printed = run_cli(*arguments, command=[sys.executable, "-X", "importtime", *COMMAND[1:]])
    lines = json.loads(run_cli(*arguments, "--json").stdout)["lines"]

    assert printed.stdout.splitlines() == [f"{line['actor']}: {line['text']}" for line in lines]
    assert lines[0] == {"actor": "A", "text": "my cat pays rent 🐈", "source": None}
    assert "".join(line["actor"] for line in lines) == "ABABA"
    assert all(line["source"] for line in lines[1:])
    assert "typer" in printed.stderr
    assert "sqlalchemy" not in printed.stderr and "discord" not in printed.stderr


def test_batch_prints_one_row_per_input_row(run_cli, tmp_path):
    rows = [
        {"opening": ["Is it you?", "..."], "length": 3, "note": 1},
        {"Opening": "Hi", "Length": "4"},
        {"opening": []},
    ]
    (tmp_path / "rows.jsonl").write_text("\r\n\r\n".join(map(json.dumps, rows)), encoding="utf-8-sig")

    scenes = [
        json.loads(row)["lines"]
        for row in run_cli("scene", "--from", "rows.jsonl", "--json").stdout.splitlines()
    ]

    assert [len(lines) for lines in scenes] == [3, 4, 8]
    assert [line["text"] for line in scenes[0][:2]] == ["Is it you?", "..."]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["is", "it", "you"], "in quotes"),
        (["--lines", "31"], "30 lines"),
        ([""], "empty"),
        (["--from", "rows.jsonl"], 'Row 2 of rows.jsonl: "length" must be a whole number'),
    ],
)
def test_invalid_input_prints_a_one_line_error(run_cli, tmp_path, arguments, cause):
    (tmp_path / "rows.jsonl").write_text('{"opening": ["Hi"]}\n{"opening": ["Hi"], "length": "long"}')
    result = run_cli("scene", *arguments)
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (1, "", 1)
    assert cause in result.stderr


def test_duet_answers_each_line_until_the_end_command(run_cli):
    result = run_cli("duet", stdin="Who goes there?\n🎉\nA friend.\nend scene\nToo late.\n")
    assert [line[:3] for line in result.stdout.splitlines()] == ["B: ", "B: "]
    assert "at least one word" in result.stderr and result.returncode == 0
