"""The classic actor's word vectors: from MiniLM, from a word2vec or GloVe file, or trained on its half."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from config.errors import YesandError
from engine.models.encoder import Vectors, get_shared_encoder, normalize
from engine.scenes.classic.context import WordEmbeddings, tokenize_line
from engine.word_vectors import load_word_vectors, require_gensim

WORD2VEC_DIMENSIONS = 300
EPOCHS = 5
# About the norm of a Google News vector, against which the paper weighted its flags and its window.
VECTOR_NORM = 2.5
MAX_WORDS = 100_000
_LARGE_HALF_LINES = 10_000


def embed_vocabulary(lines: Sequence[str]) -> WordEmbeddings:
    """Return MiniLM's vector for each of the most frequent words in `lines`."""
    counts = Counter(word for line in lines for word in tokenize_line(line))
    words = [word for word, count in counts.most_common(MAX_WORDS) if count >= _get_min_count(lines)]
    return WordEmbeddings(words, _standardize(get_shared_encoder().encode(words)))


def train_vectors(lines: Sequence[str]) -> WordEmbeddings:
    """Return word2vec vectors trained on `lines`."""
    require_gensim("train_word_vectors")
    from gensim.models import Word2Vec

    sentences = [list(map(sys.intern, tokenize_line(line))) for line in lines]
    # One worker, so that the same half always gives the same vectors.
    trained = Word2Vec(
        sentences,
        vector_size=WORD2VEC_DIMENSIONS,
        min_count=_get_min_count(lines),
        max_final_vocab=MAX_WORDS,
        epochs=EPOCHS,
        workers=1,
        seed=0,
    ).wv
    return WordEmbeddings(trained.index_to_key, _standardize(trained.vectors))


def read_vectors(path: Path) -> WordEmbeddings:
    """Return the vectors in `path` by lower-case word, preferring a word's lower-case entry."""
    loaded = load_word_vectors(path)
    rows: dict[str, int] = {}
    for row, word in enumerate(loaded.index_to_key):
        if word and word.isalnum() and (word.islower() or word.lower() not in rows):
            rows[word.lower()] = row
    if not rows:
        raise YesandError(f"{path} holds no word vectors.")
    return WordEmbeddings(list(rows), loaded.vectors[list(rows.values())])


def _get_min_count(lines: Sequence[str]) -> int:
    return 2 if len(lines) > _LARGE_HALF_LINES else 1


def _standardize(vectors: Vectors) -> Vectors:
    """Remove the mean, which otherwise dominates every cosine, and scale each row to VECTOR_NORM."""
    return VECTOR_NORM * normalize(vectors - vectors.mean(axis=0))
