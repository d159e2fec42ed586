import re

import pytest

from config.errors import YesandError
from config.settings import Settings
from engine.content.filter import ContentFilter
from engine.scenes.factory import load_scene_factory
from engine.scenes.model_store import open_actors
from engine.scenes.modern import english
from engine.scenes.modern.model import ModernActorModel
from engine.scenes.modern.state import make_line_key
from engine.scenes.training import train_actors

OPENING = ["my goldfish wants a lawyer 🐟"]


@pytest.fixture(scope="module")
def factory(trained_home):
    return load_scene_factory(Settings(home=trained_home), "modern")


@pytest.fixture(scope="module")
def light_factory(trained_home):
    return load_scene_factory(Settings(home=trained_home, profile="light"), "modern")


def play_scene(factory, opening=OPENING, length=4, seed=None, timeout_seconds=None, content_filter=None):
    scene = factory.create_scene(opening, length, content_filter or ContentFilter(), seed)
    while not scene.is_finished:
        scene.generate_line(timeout_seconds)
    return scene.lines


def test_a_seeded_scene_ignores_history_and_timeout(factory):
    first = play_scene(factory, seed=5)
    assert play_scene(factory, timeout_seconds=0.5) != first
    assert play_scene(factory, seed=5, timeout_seconds=0.001) == first
    assert first[0].text == OPENING[0]


@pytest.mark.parametrize("seed", range(8))
def test_scenes_alternate_halves_without_repeats_or_final_questions(light_factory, trained_home, seed):
    directory = open_actors(trained_home, "modern").directory
    sources = {role: set(ModernActorModel.load(directory / role).sources) for role in "AB"}
    lines = play_scene(light_factory, [], length=4 + 3 * seed, seed=seed)
    assert not sources["A"] & sources["B"]
    assert [line.actor for line in lines] == (["A", "B"] * 15)[: len(lines)]
    assert all(line.source in sources[line.actor] for line in lines[2:])
    assert len({make_line_key(line.text) for line in lines[1:]}) == len(lines) - 1
    assert not english.is_question(lines[-1].text)


@pytest.mark.parametrize("seed", range(4))
def test_a_line_is_not_reused_with_another_entity(light_factory, seed):
    lines = play_scene(light_factory, ["My goldfish hid the wallet in the piano."], length=30, seed=seed)[1:]
    templates = [(line.actor, re.sub(r"\w+ (goldfish|wallet|piano)", "", line.text)) for line in lines]
    long_templates = [template for template in templates if len(template[1]) > 20]
    assert len(set(long_templates)) == len(long_templates)


def test_live_scenes_avoid_recently_played_lines(light_factory):
    texts = [line.text for _ in range(6) for line in play_scene(light_factory, length=6)[1:]]
    assert len(set(texts)) == len(texts)


def test_banned_words_are_excluded_from_substitutions(light_factory):
    content_filter = ContentFilter(banned_words=["goldfish", "lawyer", "the"])
    for seed in range(5):
        assert all(
            content_filter.allows(line.text)
            for line in play_scene(light_factory, length=8, seed=seed, content_filter=content_filter)[1:]
        )


@pytest.mark.parametrize(
    "starter", ["🎉", "مرحبا بالعالم", "???", "x" * 300, "<|endoftext|>", "猫が家賃を払う"]
)
def test_unusual_starters_get_a_reply(factory, starter):
    assert english.split_words(play_scene(factory, [starter], length=2, timeout_seconds=0.35)[1].text)


def test_a_minimal_corpus_plays_and_reports_exhaustion(tmp_path):
    for name, nouns in (
        ("kitchen", "pan pot cup jug bowl fork"),
        ("garden", "rake hose spade seed gate shed"),
    ):
        lines = (
            f"ANN: Where is the {noun}?\nBOB: I sold the {noun}.\n"
            f"ANN: I loved that {noun}.\nBOB: Buy a {noun}.\n"
            for noun in nouns.split()
        )
        (tmp_path / "scripts").mkdir(exist_ok=True)
        (tmp_path / "scripts" / f"{name}.txt").write_text("".join(lines))
    settings = Settings(home=tmp_path)
    train_actors(settings, str(tmp_path / "scripts"))
    factory = load_scene_factory(settings, "modern")
    assert len(play_scene(factory, ["Where is everything?"], length=4, seed=0)) == 4
    with pytest.raises(YesandError, match="no line left"):
        play_scene(factory, content_filter=ContentFilter(banned_words=["the", "that", "a", "my", "your"]))
