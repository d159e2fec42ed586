from itertools import permutations
from random import Random

import pytest

pytest.importorskip("torch")

import torch

from engine.puns.apprentice.model import ApprenticeModel
from engine.puns.apprentice.options import Hyperparameters
from engine.puns.apprentice.storage import CheckpointMetadata
from engine.puns.apprentice.vocabulary import TokenVocabulary

REPLACEMENTS = {"swan": "flan", "gun": "bun", "lambs": "clams"}
CONTEXT_WORDS = ["black", "top", "last", "night", "silent", "big"]
PAIRS = [
    ((*start, old), (*start, new))
    for length in (1, 2)
    for start in permutations(CONTEXT_WORDS, length)
    for old, new in REPLACEMENTS.items()
]


def create_model():
    torch.set_num_threads(1)
    vocabulary = TokenVocabulary.from_pairs(PAIRS)
    return ApprenticeModel(
        CheckpointMetadata(
            style="authoritarian",
            hyperparameters=Hyperparameters(iterations=1, steps=300, width=32, learning_rate=0.01, batch=32),
            seed=0,
            dataset_hash="",
            stand_in_peers=False,
            tokens=vocabulary.tokens,
            output_size=vocabulary.output_size,
            food_by_token={},
        )
    )


@pytest.fixture(scope="module")
def model():
    model = create_model()
    model.train_iteration(PAIRS, Random(0), lambda step: None)
    return model


def compute_accuracy(model):
    outputs = model.generate_puns([title for title, _ in PAIRS])
    return sum(pun == expected for (pun, _), (_, expected) in zip(outputs, PAIRS, strict=True)) / len(PAIRS)


def test_training_raises_accuracy(model):
    assert compute_accuracy(create_model()) == 0
    assert compute_accuracy(model) > 0.95


def test_unknown_tokens_are_copied(model):
    outputs = model.generate_puns([("zorblax", "swan"), ("quux", "glorp", "gun"), ("big", "wibble", "lambs")])
    assert [pun for pun, _ in outputs] == [
        ("zorblax", "flan"),
        ("quux", "glorp", "bun"),
        ("big", "wibble", "clams"),
    ]


def test_checkpoint_round_trips(model, tmp_path):
    (tmp_path / "checkpoint").write_bytes(model.to_bytes())
    titles = [("night", "top")] * 20
    assert ApprenticeModel(model.metadata, tmp_path / "checkpoint").generate_puns(
        titles, seed=1
    ) == model.generate_puns(titles, seed=1)
