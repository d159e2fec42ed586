import json
import sys

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from config.errors import YesandError
from engine.puns.apprentice import dataset


@pytest.fixture
def yesand(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("YESAND_HOME", str(tmp_path))
    monkeypatch.setenv("YESAND_THREADS", "1")
    monkeypatch.setattr(dataset, "load_titles", lambda home: ("Black Swan", "Top Gun"))
    return lambda command: CliRunner().invoke(app, command, catch_exceptions=False).stdout


def test_import_train_and_plot(yesand, tmp_path):
    pytest.importorskip("torch")
    (tmp_path / "comments.txt").write_text("top bun #yum\nblack flan\nlol\n")
    assert "Kept 2 different puns on 2 titles from 3 comments" in yesand("apprentice peers comments.txt")
    output = yesand("apprentice train --style all --iterations 2 --steps 3 --json")
    rows = [json.loads(line) for line in output.splitlines()]
    assert [row["iteration"] for row in rows] == [1, 2] * 4
    assert not any(row["stand_in_peers"] for row in rows)
    table = yesand("apprentice curves chart.png")
    assert "| Title | Master | Peers | Authoritarian | Authoritative | Permissive | Neglecting |" in table
    assert "| Top Bun |" in table
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")


def test_curves_require_trained_apprentice(yesand):
    with pytest.raises(YesandError, match="yesand apprentice train"):
        yesand("apprentice curves")


def test_missing_torch_error_gives_install_command(yesand, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(YesandError, match="bin/install apprentice"):
        yesand("apprentice train --style all")
