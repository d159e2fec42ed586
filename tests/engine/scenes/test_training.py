"""The order of training's steps, and its optional dependency."""

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from config.errors import YesandError
from config.settings import Settings
from engine.content.filter import ContentFilter
from engine.models.hub import Repository
from engine.scenes.factory import load_scene_factory
from engine.scenes.training import train_actors


@pytest.fixture
def script(tmp_path):
    scenes = (f"A: Where is goat {n}?\nB: In barn {n}.\nA: Fetch goat {n}.\n" for n in range(100))
    (tmp_path / "goats.txt").write_text("\n".join(scenes))
    return str(tmp_path / "goats.txt")


def test_a_failed_download_precedes_all_training(script, tmp_path, monkeypatch):
    monkeypatch.setattr("engine.models.language.REPOSITORY", Repository("yesand/absent", "0" * 40))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    steps = []
    with pytest.raises(YesandError, match="Could not download"):
        train_actors(Settings(home=tmp_path), script, progress=lambda step, *_: steps.append(step))
    assert steps[-1] == "Fetching the models"
    assert not any(step.startswith("Actor") for step in steps)


@pytest.mark.parametrize("setting", [{"train_word_vectors": True}, {"word_vectors": "glove.txt"}])
def test_a_setting_that_needs_gensim_names_the_install_command(script, tmp_path, monkeypatch, setting):
    monkeypatch.setattr("engine.word_vectors.find_spec", lambda name: None)
    with pytest.raises(YesandError, match="bin/install word2vec"):
        train_actors(Settings(home=tmp_path, **setting), script)


@pytest.mark.parametrize(("train_word_vectors", "dimensions"), [(False, 384), (True, 300)])
def test_the_classic_actor_plays_with_either_kind_of_vector(script, tmp_path, train_word_vectors, dimensions):
    import numpy as np

    if train_word_vectors:
        pytest.importorskip("gensim")
    settings = Settings(home=tmp_path, profile="light", train_word_vectors=train_word_vectors)
    train_actors(settings, script)
    assert np.load(next(tmp_path.glob("actors/*/classic/A/vectors.npy"))).shape[1] == dimensions
    factory = load_scene_factory(settings, "classic")
    scene = factory.create_scene(["Where is my goat?", "In the barn."], 3, ContentFilter())
    assert scene.generate_line().text.startswith("Fetch goat")


@pytest.mark.parametrize(("max_lines", "is_sampled"), [(150, True), (300, False)])
def test_the_user_is_told_of_a_sample(script, tmp_path, monkeypatch, max_lines, is_sampled):
    monkeypatch.setattr("engine.corpus.sampling.MAX_SAMPLE_LINES", max_lines)
    monkeypatch.setenv("YESAND_HOME", str(tmp_path))
    monkeypatch.setenv("YESAND_PROFILE", "light")
    output = CliRunner().invoke(app, ["train", script], catch_exceptions=False).stdout
    assert ("sample" in output, "about 50% of it" in output) == (is_sampled, is_sampled)
