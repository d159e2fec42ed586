"""No command destroys a database, backup or model, and commands that read create no database."""

import gzip
import json
import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bot.cli.commands.host import _check_database
from bot.cli.main import app
from config.errors import YesandError
from config.settings import Settings

MODEL_FILES = [
    "home/actors/manifest.json",
    "home/actors/*/modern/A/entries.npy",
    "home/actors/*/classic/A/lines.json",
    "home/apprentices/neglecting.safetensors",
    "home/apprentices/lessons.json",
    "home/puns/lists.json",
    "other/actors/manifest.json",
    "vectors.txt",
    "cache/hub/models--a--b/blobs/config",
]
DATABASE_FILES = ["home/yesand.db", "other/yesand.db", "link.csv", "foreign.sqlite", "backup.db.gz"]


@pytest.fixture(autouse=True)
def _installation(tmp_path, monkeypatch):
    """Populate the working directory with two homes, a backup, an answered panel and other data files."""
    with tarfile.open(Path(__file__).parents[2] / "released" / "0dbe135.tar.xz") as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("YESAND_HOME", "home")
    monkeypatch.setenv("YESAND_WORD_VECTORS", "vectors.txt")
    shutil.copytree("home", "other")
    Path("link.csv").symlink_to("home/yesand.db")
    Path("vectors.txt").write_text("1 2\nword 0.1 0.2\n")
    Path("backup.db.gz").write_bytes(gzip.compress(Path("backup.db").read_bytes()))
    Path("cache/hub/models--a--b/blobs").mkdir(parents=True)
    Path("cache/hub/models--a--b/blobs/config").write_text("{}")
    with closing(sqlite3.connect("foreign.sqlite")) as connection:
        connection.execute("CREATE TABLE notes (text)")


def run_command(command):
    return CliRunner().invoke(app, command, catch_exceptions=False)


def assert_refused(command, path, message="Refusing to overwrite"):
    contents = Path(path).read_bytes()
    with pytest.raises(YesandError, match=message):
        run_command(command)
    assert Path(path).read_bytes() == contents


@pytest.mark.parametrize("pattern", MODEL_FILES + DATABASE_FILES)
@pytest.mark.parametrize("command", ["export -o {}", "export --format html -o {}", "backup {} --replace"])
def test_output_option_refuses_a_database_or_model(command, pattern):
    (path,) = Path().glob(pattern)
    assert_refused(command.format(path), path)


@pytest.mark.parametrize(
    ("command", "path"),
    [
        ("export -o votes.csv", "votes.csv"),
        ("eval sheets panel --score", "panel.votes.csv"),
        ("apprentice curves chart.png", "chart.png"),
    ],
)
def test_output_refuses_a_backup_but_replaces_its_own_earlier_output(command, path):
    shutil.copy("backup.db", path)
    assert_refused(command, path)
    Path(path).unlink()
    assert [run_command(command).exit_code for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("name", ["yesand.db-wal", "yesand.db-shm", "yesand.db-journal"])
@pytest.mark.parametrize("command", ["export -o {}", "backup {} --replace"])
def test_output_option_refuses_a_journal_path(command, name):
    with pytest.raises(YesandError, match="Refusing to overwrite"):
        run_command(command.format(f"home/{name}"))


def test_export_refuses_the_path_of_a_database_that_does_not_exist_yet():
    Path("home/yesand.db").unlink()
    with pytest.raises(YesandError, match="Refusing to overwrite"):
        run_command("export -o home/yesand.db")
    assert not Path("home/yesand.db").exists()


def test_backup_replaces_an_older_backup_on_request():
    run_command("forget 900000000000000001")
    assert_refused("backup backup.db", "backup.db", "already exists")
    assert "10 votes" in run_command("backup backup.db --replace").stdout
    assert "10 votes" in run_command("restore backup.db --replace").stdout
    assert Path("backup.db").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "command", ["backup backup.db --replace", "backup new.db", "forget 1", "export -o exports/votes.csv"]
)
def test_mistyped_home_is_an_error_and_creates_nothing(monkeypatch, command):
    monkeypatch.setenv("YESAND_HOME", "hoem")
    files = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
    with pytest.raises(YesandError, match=r"no yesand database in the SQLite file hoem.yesand\.db"):
        run_command(command)
    assert {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")} == files


def test_reading_an_unused_database_url_creates_no_tables(monkeypatch, database_url):
    monkeypatch.setenv("DATABASE_URL", database_url)
    result = run_command("export -o votes.json")
    assert json.loads(Path("votes.json").read_text()) == []
    assert "no yesand database" in result.stderr
    with pytest.raises(YesandError, match="no yesand database"):
        run_command("backup new.db")
    assert not Path("yesand.db").exists()


@pytest.mark.parametrize("source", ["missing.db", "vectors.txt", "foreign.sqlite"])
def test_restore_from_an_invalid_file_creates_no_database(monkeypatch, source):
    monkeypatch.setenv("YESAND_HOME", "new")
    with pytest.raises(YesandError, match=source):
        run_command(f"restore {source}")
    assert not Path("new").exists()


def test_empty_database_does_not_replace_a_backup():
    for guild_id in (1, 2):
        run_command(f"forget {guild_id} --server")
    assert_refused("backup backup.db --replace", "backup.db", "is empty")


def test_reading_does_not_add_tables_to_another_programs_database(monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "sqlite:///foreign.sqlite")
    with pytest.raises(YesandError, match="no yesand database"):
        run_command("backup new.db")
    with closing(sqlite3.connect("foreign.sqlite")) as connection:
        assert connection.execute("SELECT name FROM sqlite_master").fetchall() == [("notes",)]


async def test_doctor_checks_a_missing_database_without_creating_it():
    assert "no data yet" in await _check_database(Settings(home=Path("new")))
    assert not Path("new").exists()
    with pytest.raises(YesandError, match="not a writable directory"):
        await _check_database(Settings(database_url="sqlite:///unmounted/yesand.db"))
