import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import config
from config.errors import YesandError
from config.settings import Settings, load_settings


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_environment_overrides_dotenv_which_overrides_toml(monkeypatch):
    Path("yesand.toml").write_text("scene_lines = 4\nduet_lines = 4\nshow_puns = 4")
    Path(".env").write_text("YESAND_SCENE_LINES=5\nYESAND_DUET_LINES=5\nDATABASE_URL=postgres://host/name")
    monkeypatch.setenv("YESAND_SCENE_LINES", "6")

    settings = load_settings()

    assert (settings.scene_lines, settings.duet_lines, settings.show_puns) == (6, 5, 4)
    assert settings.database_url.get_secret_value() == "postgres://host/name"


def test_the_example_file_lists_every_setting_at_its_default():
    example = (Path(config.__file__).parent / "example.toml").read_text()
    Path("yesand.toml").write_text(re.sub(r"(?m)^# (?=\w+ = )", "", example))

    assert set(re.findall(r"(?m)^# (\w+) = ", example)) == set(Settings.model_fields)
    assert load_settings() == Settings()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_are_read_in_each_encoding(encoding):
    env = (
        "# Café\r\nPORT=80\r\nexport yesand_actor = 'Classic'\r\nYESAND_TOKEN_A=\r\nYESAND_SHARD_IDS=0, 2\r\n"
    )
    Path(".env").write_bytes(env.encode(encoding))
    Path("yesand.toml").write_bytes("Shard-Count = 3\r\nhome = '~/théâtre'\r\n".encode(encoding))

    settings = load_settings()

    assert (settings.actor, settings.token_a, settings.shards) == ("classic", None, [0, 2])
    assert settings.home == Path.home() / "théâtre"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (".env", "YESAND_TOKNE_A=x", "YESAND_TOKNE_A in .env is not a setting. Did you mean token_a?"),
        (".env", "YESAND_SCENE_LINES=many", "YESAND_SCENE_LINES in .env: Input should be a valid integer"),
        (".env", "YESAND_THINK_SECONDS=nan", "YESAND_THINK_SECONDS in .env"),
        (".env", "YESAND_ACTOR classic", "Line 1 of .env"),
        (".env", "A=1\n\n\nYESAND_ACTOR: classic", "Line 4 of .env"),
        (".env", '$env:YESAND_TOKEN_A="x"', "Line 1 of .env"),
        (".env", "YESAND-TOKEN-A=x", "Line 1 of .env"),
        (".env", "YESNAD_TOKEN_A=x", "Did you mean YESAND_TOKEN_A?"),
        (".env", "YES_AND_ACTOR=classic", "Did you mean YESAND_ACTOR?"),
        (".env", "YESAND_TOKEN_A=“x”", "YESAND_TOKEN_A in .env is in curly quotes"),
        (".env", r'YESAND_HOME="D:\temp"', "'single quotes'"),
        ("yesand.toml", r'home = "D:\temp"', "'single quotes'"),
        ("yesand.toml", "[show]\nshow_puns = 2", "no [sections]"),
        pytest.param("yesand.toml", "stages = " + "9" * 5000, "cannot be read", id="oversized integer"),
        ("yesand.toml", "scene_line = 4", "Did you mean scene_lines?"),
        ("yesand.toml", "scene_lines = 31", "less than or equal to 30"),
        ("yesand.toml", "actor = classic", "line 1"),
        ("yesand.toml", "pace_min_seconds = 9", "must not be above pace_max_seconds"),
        ("yesand.toml", "shard_ids = [1]", "shard_ids must be from 0 to 0"),
    ],
)
def test_an_error_names_the_setting_and_its_source(name, text, message):
    Path(name).write_text(text, encoding="utf-8")
    with pytest.raises(YesandError, match=re.escape(message)):
        load_settings()


def test_a_message_never_repeats_a_secret():
    Path("yesand.toml").write_text("token_a = 123456789")
    with pytest.raises(YesandError) as raised:
        load_settings()
    assert "123456789" not in str(raised.value)


def test_unrelated_keys_are_ignored():
    Path(".env").write_text("JAVA_HOME=/j\nOLD_YESAND_HOME=/o\napp.database_url=x\nnot a setting\n")
    assert load_settings() == Settings()


NAMES = st.sampled_from([*Settings.model_fields, "", "[x]", "a.b"])
FRAGMENTS = [
    "0",
    "1",
    "-",
    "1e999",
    "nan",
    "true",
    "classic",
    "~",
    "2027-01-01",
    r"\u0000",
    *"\"'[]{}=,#\\ \n",
]
VALUES = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=2), max_size=4).map("".join)


@settings(
    derandomize=True,
    deadline=None,
    max_examples=200,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(NAMES, st.sampled_from(["{}", '"{}"', "[{}]"]), VALUES)
@pytest.mark.parametrize("file", [".env", "yesand.toml"])
def test_an_arbitrary_line_loads_or_its_error_names_the_source(file, name, template, value):
    Path(file).write_text(f"yesand_{name} = {template.format(value)}", encoding="utf-8")
    try:
        assert load_settings().home.resolve().is_absolute()
    except YesandError as error:
        assert file in str(error) or "must" in str(error)


@settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(3, 30), st.text("abcXYZ019._-$#", min_size=1), st.sampled_from(["'", '"']))
@pytest.mark.parametrize("file", [".env", "yesand.toml"])
def test_valid_values_round_trip(file, scene_lines, token, quote):
    Path(file).write_text(f"yesand_scene_lines = {scene_lines}\nyesand_token_a = {quote}{token}{quote}")
    loaded = load_settings()
    assert (loaded.scene_lines, loaded.token_a.get_secret_value()) == (scene_lines, token)


def test_hugging_face_variables_in_the_env_file_reach_the_hub_client(tmp_path):
    (tmp_path / ".env").write_text(f"HF_HOME={tmp_path / 'models'}\n")
    script = (
        "from config.settings import load_settings; load_settings(); "
        "from huggingface_hub import constants; print(constants.HF_HOME)"
    )
    environment = {name: value for name, value in os.environ.items() if name != "HF_HOME"}
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True)
    assert output.strip() == str(tmp_path / "models")
