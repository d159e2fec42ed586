from random import Random

import pytest

from config.errors import YesandError
from config.settings import Settings
from engine.puns.foods import Food, load_shipped_foods
from engine.puns.list_edits import add_foods
from engine.puns.master import evolution
from engine.puns.master.evolution import Evolution
from engine.puns.master.prosody import ProsodyFeatures, extract_prosody_features, score_prosody
from engine.puns.master.tokens import tokenize
from engine.puns.master.writer import MasterWriter

LAMBS = "The Silence of the Lambs"
GLOVE = """\
food 1 0 0
clams 0.6 0.8 0
yams 0.6 0 0.8
hams -1 0 0
tofu 0.6 0.8 0
lambs -0.1 0 1
silence -0.1 -1 0
slice 0.6 0.8 0
"""


@pytest.fixture(scope="module")
def master(tmp_path_factory):
    return MasterWriter(Settings(home=tmp_path_factory.mktemp("home"), threads=1))


def create_master_with_vectors(directory, text):
    pytest.importorskip("gensim")
    (directory / "glove.txt").write_text(text)
    return MasterWriter(Settings(home=directory, word_vectors=directory / "glove.txt"))


@pytest.mark.parametrize(
    "old, new, expected",
    [
        ("cat", "hat", ProsodyFeatures(consonance=0.5, assonance=1, rhyme=1, alliteration=0)),
        ("beat", "boat", ProsodyFeatures(consonance=1, assonance=0, rhyme=0.5, alliteration=1)),
        ("lamb", "tofu", ProsodyFeatures(0, 0, 0, 0)),
        ("lamb", "", ProsodyFeatures(0, 0, 0, 0)),
    ],
)
def test_prosody_features(old, new, expected):
    assert extract_prosody_features(old, new) == expected


def test_prosody_increases_with_phonetic_similarity():
    assert score_prosody("lambs", "clams") > score_prosody("lambs", "lemons") > score_prosody("lambs", "tofu")


@pytest.mark.parametrize(
    "pun, is_accepted",
    [
        ("The Silence of the Clams", True),
        pytest.param("The Silence of the Tofu", False, id="zero prosody"),
        pytest.param("The Silence of the Hams", False, id="low food similarity"),
        pytest.param("The Silence of the Yams", False, id="high similarity to the original"),
        pytest.param("The Slice of the Clams", False, id="more than half changed"),
        pytest.param(LAMBS, False, id="nothing changed"),
        pytest.param("", False, id="empty pun"),
    ],
)
def test_each_acceptance_threshold(tmp_path, pun, is_accepted):
    assert (
        create_master_with_vectors(tmp_path, GLOVE).create_evaluator(LAMBS).accepts_pun(tokenize(pun))
        is is_accepted
    )


def test_vectors_without_food_are_rejected(tmp_path):
    with pytest.raises(YesandError, match='vector for "food"'):
        create_master_with_vectors(tmp_path, GLOVE.replace("food", "fool"))


def test_puns_are_distinct_accepted_and_sorted(master):
    puns = master.write_puns(LAMBS, seed=1)
    evaluator = master.create_evaluator(LAMBS)
    assert len({pun.text for pun in puns}) == len(puns) > 5
    assert all(evaluator.accepts_pun(tokenize(pun.text)) for pun in puns)
    assert [pun.score for pun in puns] == sorted((pun.score for pun in puns), reverse=True)
    assert {pun.food for pun in puns} <= {food.name for food in load_shipped_foods()}


def test_seed_is_independent_of_previous_requests(master):
    first = master.write_puns("Raging Bull", seed=3)
    assert master.write_puns("Raging Bull", seed=4) != first
    assert master.write_puns("Raging Bull", seed=3) == first


def test_requested_food_is_inflected(master):
    assert master.write_puns(LAMBS, food="clam", seed=0)[0].text == "The Silence of the Clams"


def test_custom_food_uses_respelling(tmp_path):
    add_foods(tmp_path, [Food("xocolatl", 4, sounds_like="bun")])
    puns = create_master_with_vectors(tmp_path, GLOVE + "top 1 0 0\n").write_puns(
        "Top Gun", food="xocolatl", seed=0
    )
    assert [pun.text for pun in puns] == ["Top Xocolatl"]


@pytest.mark.parametrize("title", ["Jaws", "The Matrix", "It", "1917", "", "?!", "千と千尋"])
def test_title_needs_two_content_words(master, title):
    assert master.write_puns(title, seed=0) == []


def test_evolution_improves_on_first_generation(master, monkeypatch):
    foods = [food for food in load_shipped_foods() if food.name.isalpha()]

    def sum_best_prosody():
        runs = [
            Evolution(master.create_evaluator(LAMBS), foods, Random(seed)).evolve_population()
            for seed in range(5)
        ]
        assert all(len({individual.pun for individual in run}) == evolution.POPULATION_SIZE for run in runs)
        return sum(max(individual.objectives.prosody for individual in run) for run in runs)

    evolved = sum_best_prosody()
    monkeypatch.setattr(evolution, "GENERATION_COUNT", 0)
    assert evolved > sum_best_prosody()


def test_crossover_joins_prefix_and_suffix(master):
    run = Evolution(master.create_evaluator("Black Swan"), [Food("flan", 4)], Random(0))
    assert run.cross_puns(("snack", "swan"), ("black", "flan")) == ("snack", "flan")
