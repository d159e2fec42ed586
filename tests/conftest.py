import json
import os
from pathlib import Path

import pytest

pytest_plugins = ["tests.loopback.fixtures"]


@pytest.fixture(autouse=True, scope="session")
def _no_settings_from_this_shell():
    """A developer's real tokens or database must never reach a test."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name in ("DATABASE_URL", "DYNO") or (name.startswith("YESAND_") and "_TEST_" not in name):
                patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def trained_home(tmp_path_factory):
    """A home with the routine index, and actors trained on a slice of chitchat. Copy it before writing."""
    from config.settings import Settings
    from engine.corpus.load import load_corpus
    from engine.progress import ignore_progress
    from engine.scenes.factory import load_scene_factory
    from engine.scenes.training import train_actors

    home = Path(os.environ.get("YESAND_TEST_TRAINED_HOME") or tmp_path_factory.mktemp("trained"))
    load_scene_factory(Settings(home=home), "improv")
    if (home / "actors" / "manifest.json").exists():
        return home
    dialogues = load_corpus("chitchat", home, None, ignore_progress).dialogues[:2500]
    rows = (
        {"source": dialogue.source, "conversation_id": str(number), "speaker": "AB"[turn % 2], "text": line}
        for number, dialogue in enumerate(dialogues)
        for turn, line in enumerate(dialogue.lines)
    )
    corpus = home / "slice.jsonl"
    corpus.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    train_actors(Settings(home=home), str(corpus))
    return home
