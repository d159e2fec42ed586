import json

import pytest

from config.errors import YesandError
from engine.scenes.model_store import open_actors, replace_actors


def train(home, text, interrupted=False):
    with replace_actors(home, "corpus") as folder:
        (folder / "modern").mkdir()
        (folder / "modern" / "lines").write_text(text)
        if interrupted:
            raise KeyboardInterrupt


def lines(home):
    return open_actors(home, "modern").directory / "lines"


def test_an_interrupted_training_leaves_the_previous_actors(tmp_path):
    train(tmp_path, "first")
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, "second", interrupted=True)
    assert lines(tmp_path).read_text() == "first"
    train(tmp_path, "third")
    assert lines(tmp_path).read_text() == "third"
    assert len(list(tmp_path.glob("actors/trained-*"))) == 1


def test_two_trainings_cannot_share_a_home(tmp_path):
    with replace_actors(tmp_path, "corpus"), pytest.raises(YesandError, match="Another training"):
        train(tmp_path, "second")


@pytest.mark.parametrize(
    "damage",
    [
        lambda home: lines(home).write_text("firsT"),
        lambda home: lines(home).unlink(),
        lambda home: (home / "actors" / "manifest.json").write_text("[]"),
        lambda home: (home / "actors" / "manifest.json").write_text(
            '{"format": 1, "corpus": "", "folder": "gone", "checksums": {}}'
        ),
    ],
)
def test_damage_is_named(tmp_path, damage):
    train(tmp_path, "first")
    damage(tmp_path)
    with pytest.raises(YesandError, match=r"damaged.*yesand train"):
        lines(tmp_path)


def test_actors_from_a_newer_release_are_refused(tmp_path):
    train(tmp_path, "first")
    manifest = tmp_path / "actors" / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 99}))
    with pytest.raises(YesandError, match="newer yesand"):
        lines(tmp_path)
