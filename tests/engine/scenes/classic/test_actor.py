import random

import numpy as np
import pytest
from sklearn.neighbors import BallTree

from config.errors import YesandError
from engine.corpus.dialogue import Dialogue
from engine.scenes.classic.actor import ClassicActor, apply_soft_rules, find_inliers
from engine.scenes.classic.context import WordEmbeddings, tokenize_line
from engine.scenes.classic.index import ContextIndex
from engine.scenes.classic.model import ClassicActorModel
from engine.scenes.classic.training import train_classic

WORDS = ["goat", "boat", "moat", "coat", "red", "blue", "the", "is", "where", "here", "now", "sank"]
OPENING = ["The goat is red.", "Where is the boat?"]


@pytest.fixture
def train_actor(tmp_path):
    """Return a function that trains an actor with one-hot word vectors, whose distances are predictable."""
    pytest.importorskip("gensim")
    rows = (" ".join([word, *map(str, row)]) for word, row in zip(WORDS, np.eye(len(WORDS)), strict=True))
    (tmp_path / "glove.txt").write_text("\n".join(rows))

    def train_on_dialogues(*dialogues):
        half = [Dialogue(f"film {number}", tuple(lines)) for number, lines in enumerate(dialogues)]
        train_classic(half, tmp_path / "actor", tmp_path / "glove.txt")
        return ClassicActor(tmp_path / "actor")

    return train_on_dialogues


def test_context_vector_matches_the_paper():
    embeddings = WordEmbeddings(WORDS, np.eye(len(WORDS), dtype=np.float32))
    goat, boat, red, the, is_, where = (
        embeddings.vectors[WORDS.index(w)] for w in ["goat", "boat", "red", "the", "is", "where"]
    )
    means = [(goat + red) / 2 / 1.1, (where + is_ + the + boat) / 4 / 1.3]
    flags = np.repeat([0, 1, 0, 0, 0, 0, 0, 1], 5)
    expected = np.concatenate([*means, where, is_, the, is_, the, boat, flags])
    assert np.allclose(embeddings.encode_context(*OPENING), expected / np.linalg.norm(expected))
    assert np.array_equal(
        embeddings.expand_context(embeddings.parse_context("", "Red goat."))[24:-40],
        np.ravel([red, red, goat, red, goat, goat]),
    )
    assert tokenize_line("I can't, and she's a goat.") == ["i", "can", "not", "she", "is", "goat"]


def test_the_index_finds_the_same_distances_as_a_ball_tree():
    rng = random.Random(0)
    embeddings = WordEmbeddings(
        WORDS, np.random.default_rng(0).normal(size=(len(WORDS), 20)).astype(np.float32)
    )
    lines = [" ".join(rng.choices(WORDS, k=rng.randint(1, 8))) + rng.choice(".?") for _ in range(440)]
    pairs = list(zip(lines[::2], lines[1::2], strict=True))
    index, tree = (
        ContextIndex.from_pairs(embeddings, pairs[20:]),
        BallTree([embeddings.encode_context(*pair) for pair in pairs[20:]]),
    )
    queries = np.stack([embeddings.encode_context(*pair) for pair in pairs[:20]])
    distances, rows = tree.query(queries, k=200)
    assert np.allclose(
        np.take_along_axis(index.compute_distances(queries), rows, axis=1), distances, atol=1e-3
    )


def test_candidates_are_limited_to_the_distance_window(train_actor):
    actor = train_actor([*OPENING, "Is it here?"], ["The coat is blue.", "Here now.", "It sank here."])
    assert actor.choose_reply(OPENING, 1, bool) == ("Is it here?", "film 0")
    assert actor.choose_reply(OPENING, 1, lambda line: "?" not in line) == ("It sank here.", "film 1")
    with pytest.raises(YesandError, match="allows none"):
        actor.choose_reply(OPENING, 1, lambda line: False)


def test_lookahead_prefers_a_reply_with_an_indexed_context(train_actor):
    actor = train_actor([*OPENING, "Blue coat now."], [*OPENING, "The boat sank.", "Red moat."])
    assert actor.choose_reply(OPENING, 4, bool)[0] == "The boat sank."


def test_soft_rules_never_remove_every_candidate():
    assert apply_soft_rules(["Go on!", "Why?", "Fine."], ["Go on."], is_last=False) == ["Why?", "Fine."]
    assert apply_soft_rules(["Go on!", "Why?!", "Fine."], ["Go on."], is_last=True) == ["Fine."]
    assert apply_soft_rules(["Why?"], ["Why?"], is_last=True) == ["Why?"]


@pytest.mark.parametrize("seed", range(5))
def test_an_outlier_is_dropped(seed):
    vectors = np.random.default_rng(seed).normal(size=(5, 200)).astype(np.float32)
    vectors[:4] += 1.5 * np.random.default_rng(99).normal(size=200)
    rows = find_inliers(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
    assert 4 not in rows and len(rows) >= 2


def test_default_vectors_are_deterministic_and_accept_any_opening(tmp_path):
    half = [Dialogue("film", (*OPENING, f"The {word} sank.")) for word in WORDS]
    for name in "AB":
        train_classic(half, tmp_path / name)
    assert (tmp_path / "A/vectors.npy").read_bytes() == (tmp_path / "B/vectors.npy").read_bytes()
    for opening in ([], ["🎭"], ["مرحبا", "?"], OPENING):
        assert ClassicActor(tmp_path / "A").choose_reply(opening, 3, bool)[0].endswith("sank.")


@pytest.mark.parametrize("name", ["lines.json", "vectors.npy", "contexts.npz"])
@pytest.mark.parametrize("size_fraction", [0, 0.5])
def test_a_damaged_file_is_reported(train_actor, tmp_path, name, size_fraction):
    train_actor([*OPENING, "It sank."])
    damaged_path = tmp_path / "actor" / name
    damaged_path.write_bytes(damaged_path.read_bytes()[: int(size_fraction * damaged_path.stat().st_size)])
    with pytest.raises(YesandError, match="damaged"):
        ClassicActor(damaged_path.parent)


def test_a_half_with_no_short_triplet_is_refused(train_actor):
    with pytest.raises(YesandError, match="too small for the classic actor"):
        train_actor(OPENING)


def test_a_large_half_keeps_a_bounded_number_of_triplets(train_actor, tmp_path, monkeypatch):
    monkeypatch.setattr("engine.scenes.classic.training.MAX_TRIPLETS", 5)
    train_actor(*([*OPENING, f"The {word} sank."] for word in WORDS))
    assert len(ClassicActorModel.load(tmp_path / "actor").replies) == 5
