"""Word embeddings for the master, from `settings.word_vectors` or else MiniLM."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from config.errors import YesandError
from config.settings import Settings
from engine.models.encoder import DIMENSIONS, SentenceEncoder, Vectors, normalize

_CACHE_SIZE = 20_000


class WordEmbeddings:
    def __init__(self, settings: Settings, food_names: Sequence[str]) -> None:
        path = settings.word_vectors
        embed_text = _load_file_embedder(path) if path else _load_model_embedder(settings.threads, food_names)
        self._embed_text = lru_cache(_CACHE_SIZE)(embed_text)
        self.compute_food_similarity = lru_cache(_CACHE_SIZE)(
            lambda word: self.compute_similarity(word, "food")
        )

    def compute_similarity(self, first: str, second: str) -> float:
        """Return the cosine similarity of two words or phrases, or 0 if either has no vector."""
        return float(self._embed_text(first) @ self._embed_text(second))


def _load_file_embedder(path: Path) -> Callable[[str], Vectors]:
    # Imported lazily, because gensim doubles the start-up time.
    from engine.word_vectors import load_word_vectors

    vectors = load_word_vectors(path)
    if "food" not in vectors:
        raise YesandError(f'The master needs a vector for "food"; {path} has none.')

    def embed_text(text: str) -> Vectors:
        if text in vectors:
            return normalize(vectors[text])
        words = [word for word in text.split() if word in vectors]
        return (
            normalize(vectors.get_mean_vector(words)) if words else np.zeros(vectors.vector_size, np.float32)
        )

    return embed_text


def _load_model_embedder(threads: int, food_names: Sequence[str]) -> Callable[[str], Vectors]:
    encoder = SentenceEncoder(threads)
    texts = sorted({"food", *food_names})
    vectors = dict(zip(texts, encoder.encode(texts), strict=True))

    def embed_text(text: str) -> Vectors:
        if text in vectors:
            return normalize(vectors[text])
        # Batch size 1 keeps seeded runs reproducible: a quantised model's output depends on its batch.
        return encoder.encode([text])[0] if text else np.zeros(DIMENSIONS, np.float32)

    return embed_text
