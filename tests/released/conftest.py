import json
import tarfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bot.cli.main import app


@pytest.fixture(autouse=True)
def _released_files(tmp_path, monkeypatch):
    """Extract the released files into the working directory and use their `home`."""
    with tarfile.open(Path(__file__).with_name("0dbe135.tar.xz")) as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("YESAND_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("YESAND_PROFILE", "light")
    monkeypatch.setenv("YESAND_THREADS", "1")


@pytest.fixture
def run_command():
    """Return a function that runs a `yesand` command line and returns its standard output."""

    def run(command):
        result = CliRunner().invoke(app, command, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


@pytest.fixture
def run_json_command(run_command):
    """Return a function that runs a command line with `--json` and returns the parsed rows."""
    return lambda command: [json.loads(line) for line in run_command(f"{command} --json").splitlines()]
