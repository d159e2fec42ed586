"""Predicts each word's part of speech and dependency relation from MiniLM's word vectors.

The network is a stack of dilated convolutions. evaluation/fitting/tagger.py trains it.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from engine.lexicon import load_pos_tags
from engine.models.encoder import Vectors
from engine.scenes.improv.grammar.tokenizer import Word

WEIGHTS_PATH = Path(__file__).with_name("tagger.npz")
FEATURE_BUCKETS = 4096
DILATIONS = (1, 1, 2, 4, 1)


@dataclass(frozen=True)
class Token:
    text: str
    start: int
    tag: str  # Penn Treebank.
    relation: str  # ClearNLP, as in spaCy's English models.

    @property
    def lower(self) -> str:
        return self.text.lower()


@lru_cache(1 << 14)
def hash_features(word: str) -> tuple[int, ...]:
    """Return the embedding rows for `word`: itself, its suffix, its lexicon tags and its case."""
    lower, tags = word.lower(), load_pos_tags()
    features = (lower, lower[-3:], tags.get(lower), tags.get(lower.title()), word[0].isupper())
    return tuple(
        zlib.crc32(f"{index} {feature}".encode()) % FEATURE_BUCKETS for index, feature in enumerate(features)
    )


def tag_words(words: Sequence[Word], word_vectors: Vectors) -> list[Token]:
    weights = _load_weights()
    embedded = weights["embedding"][[hash_features(word.text) for word in words]].sum(axis=1)
    hidden = np.hstack([word_vectors, embedded]) @ weights["input"] + weights["input_bias"]
    for layer, dilation in enumerate(DILATIONS):
        padded = np.zeros((len(words) + 2 * dilation, hidden.shape[1]), np.float32)
        padded[dilation:-dilation] = hidden
        window = np.hstack([padded[: len(words)], hidden, padded[2 * dilation :]])
        hidden = hidden + np.maximum(window @ weights["layers"][layer] + weights["layer_biases"][layer], 0)
    tags = weights["tags"][(hidden @ weights["tag_output"]).argmax(axis=1)].tolist()
    relations = weights["relations"][(hidden @ weights["relation_output"]).argmax(axis=1)].tolist()
    return [
        Token(word.text, word.start, *labels) for word, *labels in zip(words, tags, relations, strict=True)
    ]


@cache
def _load_weights() -> dict[str, Vectors]:
    with np.load(WEIGHTS_PATH, allow_pickle=False) as arrays:
        return {
            name: array.astype(np.float32) if array.dtype == np.float16 else array
            for name, array in arrays.items()
        }
