"""Validation of command-line arguments, standard input and `--from` files."""

import io
import json
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.cli import main
from bot.cli.terminal import read_batch
from config.errors import YesandError


@pytest.fixture
def run_to_exit(tmp_path, monkeypatch):
    monkeypatch.setenv("YESAND_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["yesand", *arguments])
        with pytest.raises(SystemExit) as exit_info:
            main.main()
        return exit_info.value.code

    return run


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["scene", " "], "empty"),
        (["scene", "🎉🎉"], "at least one word"),
        (["scene", "Привет, как дела?"], "only know English"),
        (["duet", "مرحبا بالعالم"], "only know English"),
        (["scene", "a" * 301], "at most 300 characters"),
        (["scene", "--lines", "31"], "at most 30 lines"),
        (["scene", "--from", "absent.jsonl"], "No such file"),
        (["pun", "a" * 201], "at most 200 characters"),
        (["foods", "add", "bun", "--sounds-like", "b\udce9n"], '"b?n" is not UTF-8'),
        (["eval", "report", "votes.json"], "Export the votes as CSV"),
    ],
)
def test_invalid_input_is_rejected_before_training(run_to_exit, tmp_path, arguments, cause):
    assert cause in run_to_exit(*arguments)
    assert not (tmp_path / "home").exists()


def test_unwritable_home_is_named_in_the_error(run_to_exit, tmp_path):
    (tmp_path / "home").touch()
    assert run_to_exit("foods", "ban", "kale").startswith(f"yesand: Cannot use {tmp_path / 'home'}")


def test_undecodable_standard_input_is_readable(run_to_exit, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"caf\xe9 time\n"), encoding="utf-8"))
    run_to_exit("--help")
    assert sys.stdin.readline().endswith(" time\n")


# (JSON value, parsed value), where None means that the value must be rejected.
OPENING_CASES = [
    *(("Hi.", ["Hi."]), ([], []), (["Hi.", "Yo."], ["Hi.", "Yo."]), (["cut \ud83d"], ["cut "])),
    *((value, None) for value in (None, True, 8, "", [" "], ["Hi.", None], ["a", "b", "c"], ["x" * 301])),
]
LENGTH_CASES = [
    *((None, 8), ("", 8), (3, 3), (30.0, 30), ("6", 6), ("6.0", 6)),
    *((value, None) for value in (2, 31, -5, 6.5, True, "²", "six", [6], float("nan"))),
]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.sampled_from(OPENING_CASES), st.sampled_from(LENGTH_CASES), st.text(max_size=4))
def test_batch_row_is_accepted_only_if_every_field_is_valid(tmp_path_factory, opening, length, other):
    path = tmp_path_factory.getbasetemp() / "openings.jsonl"
    path.write_text(json.dumps({"opening": opening[0], "length": length[0], "other": other}))
    expected = (opening[1], length[1])
    if None in expected:
        with pytest.raises(YesandError, match="Row 1"):
            read_batch(path, 8)
    else:
        assert read_batch(path, 8) == [expected]
