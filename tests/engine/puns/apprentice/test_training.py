import shutil
from dataclasses import replace
from itertools import islice

import pytest

pytest.importorskip("torch")

from config.errors import YesandError
from config.settings import Settings
from engine.puns.apprentice import dataset, writer
from engine.puns.apprentice.options import Hyperparameters, Style
from engine.puns.apprentice.storage import ApprenticeStore
from engine.puns.apprentice.trainer import ApprenticeTrainer
from engine.puns.apprentice.training import import_peers, train_apprentices
from engine.puns.master.tokens import tokenize
from engine.puns.master.writer import MasterWriter

TITLES = ("Black Swan", "Top Gun", "The Silence of the Lambs", "Jaws")
ACCEPTED, REJECTED = "Top Bun", "Black Tofu"
TINY = Hyperparameters(iterations=3, steps=40, width=32, learning_rate=0.01, batch=16)


@pytest.fixture(scope="module", autouse=True)
def small_title_list():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dataset, "load_titles", lambda home: TITLES)
        yield


@pytest.fixture(scope="module")
def trained_settings(tmp_path_factory, small_title_list):
    settings = Settings(home=tmp_path_factory.mktemp("home"), threads=1)
    (settings.home / "comments.txt").write_text(f"{ACCEPTED}\n{REJECTED}")
    import_peers(settings, settings.home / "comments.txt")
    list(train_apprentices(settings, list(Style), TINY, seed=0))
    return settings


@pytest.fixture
def copied_settings(trained_settings, tmp_path):
    shutil.copytree(trained_settings.home, tmp_path, dirs_exist_ok=True)
    return Settings(home=tmp_path, threads=1)


def test_each_style_selects_its_training_pairs(trained_settings):
    training_dataset = ApprenticeStore(trained_settings.home).read_dataset()
    trainer = ApprenticeTrainer(
        training_dataset.model_copy(update={"master_puns": {"Black Swan": ["Black Flan"]}}),
        MasterWriter(trained_settings).create_evaluator,
    )
    selected = {style: {pun for _, pun in trainer.select_training_pairs(style)} for style in Style}
    master, accepted, rejected = map(tokenize, ("Black Flan", ACCEPTED, REJECTED))
    assert selected == {
        "authoritarian": {master},
        "authoritative": {master, accepted},
        "permissive": {master, accepted, rejected},
        "neglecting": {accepted, rejected},
    }


def test_only_two_styles_train_on_own_puns(trained_settings):
    master, store = MasterWriter(trained_settings), ApprenticeStore(trained_settings.home)
    acceptances = {
        style: [
            master.create_evaluator(" ".join(title)).accepts_pun(pun)
            for title, pun in store.read_metadata(style).own_puns
        ]
        for style in Style
    }
    assert acceptances["authoritarian"] == acceptances["neglecting"] == []
    assert all(acceptances["authoritative"])
    assert False in acceptances["permissive"]


def test_every_iteration_records_metrics(trained_settings):
    history = ApprenticeStore(trained_settings.home).read_metadata(Style.NEGLECTING).history
    assert [row.iteration for row in history] == [1, 2, 3]
    assert history[-1].loss < history[0].loss
    assert (history[-1].bleu_peers, history[-1].pinc_peers) == (1, 0)


def test_resumed_run_gives_identical_checkpoint(trained_settings, copied_settings):
    stopped = train_apprentices(copied_settings, [Style.PERMISSIVE], TINY, seed=0, restart=True)
    list(islice(stopped, 1))
    stopped.close()
    assert [
        len(metadata.history)
        for metadata in train_apprentices(copied_settings, [Style.PERMISSIVE], TINY, seed=0)
    ] == [2, 3]
    resumed, uninterrupted = (
        ApprenticeStore(each.home).get_checkpoint_path(Style.PERMISSIVE).read_bytes()
        for each in (copied_settings, trained_settings)
    )
    assert resumed == uninterrupted


def test_more_iterations_extend_finished_run(copied_settings):
    longer = replace(TINY, iterations=4)
    assert [
        len(metadata.history)
        for metadata in train_apprentices(copied_settings, [Style.NEGLECTING], longer, seed=0)
    ] == [4]


@pytest.mark.parametrize(
    "hyperparameters, seed, message",
    [(replace(TINY, width=8), 0, "different --size or --steps"), (TINY, 1, "seed 0")],
)
def test_mismatched_run_does_not_overwrite_checkpoint(trained_settings, hyperparameters, seed, message):
    with pytest.raises(YesandError, match=f"{message}. Add --restart"):
        list(train_apprentices(trained_settings, [Style.NEGLECTING], hyperparameters, seed))


def test_concurrent_training_is_rejected(trained_settings):
    with (
        ApprenticeStore(trained_settings.home).acquire_lock(),
        pytest.raises(YesandError, match="Another process"),
    ):
        list(train_apprentices(trained_settings, [Style.NEGLECTING], TINY, seed=0))


def test_truncated_checkpoint_is_reported(copied_settings):
    path = ApprenticeStore(copied_settings.home).get_checkpoint_path(Style.AUTHORITATIVE)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(YesandError, match=r"authoritative\.safetensors is corrupt"):
        writer.ApprenticeWriter(copied_settings)


def test_writer_uses_configured_style(trained_settings):
    apprentice = writer.ApprenticeWriter(
        trained_settings.model_copy(update={"apprentice_style": "neglecting"})
    )
    best = apprentice.write_puns("Top Gun", seed=0)[0]
    assert (best.text, best.food, apprentice.note) == (ACCEPTED, "bun", "By the neglecting apprentice.")
    assert apprentice.write_puns("Top Gun", food="pizza", seed=0) == []
    assert apprentice.write_puns("very " * 30, seed=0) == []


def test_stand_in_peers_are_used_and_disclosed(tmp_path):
    settings = Settings(home=tmp_path, threads=1)
    assert not writer.is_apprentice_available(settings)
    *_, metadata = train_apprentices(settings, [Style.NEGLECTING], TINY, seed=0)
    assert metadata.stand_in_peers
    assert (
        "The Silence of the Clams"
        in ApprenticeStore(tmp_path).read_dataset().peer_puns["The Silence of the Lambs"]
    )
    assert writer.is_apprentice_available(settings)
    assert "stand-ins" in writer.ApprenticeWriter(settings).note
