import json

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from config.errors import YesandError

SCRIPT = "INT. BARN\nAL: Is that a goat? (points)\nBO: It was here first.\n\n"
PROSE = "The barn had stood on the hill for a century, and nobody had swept it.\n\n" * 50


@pytest.fixture(autouse=True)
def corpus_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("YESAND_HOME", str(tmp_path / "home"))
    directory = tmp_path / "scripts"
    directory.mkdir()
    (directory / "barn.txt").write_text(SCRIPT)
    (directory / "poster.pdf").write_text("%PDF")
    return directory


def run_command(command):
    return CliRunner().invoke(app, command)


def test_show_prints_the_summary_and_writes_nothing(tmp_path):
    result = run_command("corpus show scripts")
    assert result.exit_code == 0
    assert result.stdout.splitlines() == [
        "barn.txt: script (NAME: speech)",
        "  1 source, 1 dialogue, 2 lines",
        "  Sample:",
        "    Is that a goat?",
        "    It was here first.",
        "  Left out:",
        '    headings, transitions and page numbers: 1, such as "INT. BARN"',
        '    stage directions and sound cues: 1, such as "(points)"',
        "Skipped (unsupported file type): poster.pdf",
    ]
    assert not (tmp_path / "home").exists()


def test_json_prints_every_dialogue_without_sampling_and_can_be_read_back(
    corpus_directory, tmp_path, monkeypatch
):
    monkeypatch.setattr("engine.corpus.sampling.MAX_SAMPLE_LINES", 2)
    (corpus_directory / "barn.txt").write_text(SCRIPT * 3)
    result = run_command("corpus show scripts --json")
    expected = {"source": "barn", "lines": ["Is that a goat?", "It was here first."]}
    assert list(map(json.loads, result.stdout.splitlines())) == [expected] * 3
    assert "poster.pdf" in result.stderr
    (tmp_path / "copy.jsonl").write_text(result.stdout)
    assert run_command("corpus show copy.jsonl --json").stdout == result.stdout


def test_show_explains_a_file_without_dialogue_and_fails(corpus_directory):
    (corpus_directory / "barn.txt").write_text(PROSE)
    result = run_command("corpus show scripts")
    assert "text with no speaker: 50" in result.stdout
    assert "Found no dialogue" in str(result.exception)


def test_train_prints_the_summary_and_stops_at_a_partly_read_file(corpus_directory):
    (corpus_directory / "novel.txt").write_text(SCRIPT + PROSE)
    show_result, train_result = run_command("corpus show scripts"), run_command("train scripts")
    cause = "Only 1% of novel.txt could be read as dialogue. The main cause is text with no speaker"
    assert (show_result.exit_code, cause in show_result.stderr) == (0, True)
    assert train_result.stdout == show_result.stdout
    assert isinstance(train_result.exception, YesandError)
    assert cause in str(train_result.exception)
    assert "too small to split" in str(run_command("train scripts --allow-partial").exception)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("notes.txt", "Remember to buy hay."),
        (
            "action.fountain",
            "INT. BARN\n\n"
            + (PROSE[:720] + "AL\nIs that a goat in the barn?\n\nBO\nIt was here long before we were.\n\n")
            * 20,
        ),
    ],
    ids=["short note", "screenplay that is mostly action"],
)
def test_expected_omissions_are_not_a_partial_read(corpus_directory, name, text):
    (corpus_directory / name).write_text(text)
    result = run_command("corpus show scripts")
    assert (result.exit_code, name in result.stdout, "could be read" in result.stderr) == (0, True, False)
