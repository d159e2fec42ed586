"""Linear projections of sentence embeddings, fitted to an actor's half of the corpus.

The text projection is a principal component analysis. The context and reply projections come from a
canonical correlation analysis of exchanges, so that a two-line context lies near the replies that suit it.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.models.encoder import DIMENSIONS, Vectors, normalize
from engine.scenes.modern import english

_TEXT_DIMENSIONS = 144
_REPLY_DIMENSIONS = 64
_FUNCTION_WORDS = (
    "i you he him his she her they them we us it that there not no yes yeah do did are is was were have "
    "can will would what who where when why how because so but and then well oh thanks sorry"
)
_FUNCTION_WORD_INDICES = {word: index for index, word in enumerate(_FUNCTION_WORDS.split())}
_FIRST_WORD_BUCKETS = 64
_FORM_DIMENSIONS = len(_FUNCTION_WORD_INDICES) + 2 * _FIRST_WORD_BUCKETS + 3
_FORM_WEIGHT = 0.12
_INPUT_DIMENSIONS = DIMENSIONS + _FORM_DIMENSIONS
_BLOCK_SIZE = 4096


def append_form_features(texts: Sequence[str], embeddings: Vectors) -> NDArray[np.float16]:
    """Return `embeddings` extended with what they blur: function words, first words, punctuation, length."""
    vectors = np.zeros((len(texts), _INPUT_DIMENSIONS), np.float16)
    vectors[:, :DIMENSIONS] = embeddings
    for form, text in zip(vectors[:, DIMENSIONS:], texts, strict=True):
        indices = [
            _FUNCTION_WORD_INDICES.get(word.partition("'")[0], -1) for word in english.split_words(text)
        ]
        sentences = english.split_sentences(text)
        for position, sentence in enumerate((sentences[0], sentences[-1])):
            bucket = zlib.crc32("".join(english.split_words(sentence)[:1]).encode()) % _FIRST_WORD_BUCKETS
            indices.append(len(_FUNCTION_WORD_INDICES) + position * _FIRST_WORD_BUCKETS + bucket)
        form[indices] = _FORM_WEIGHT
        form[-3:] = _FORM_WEIGHT * np.array([english.is_question(text), "!" in text, min(len(text) / 40, 2)])
    return vectors


@dataclass(frozen=True)
class EmbeddingProjection:
    """Each method takes rows from `append_form_features` and returns unit vectors."""

    mean: Vectors
    text_projection: Vectors
    reply_projection: Vectors
    context_projection: Vectors

    def project_texts(self, vectors: NDArray[np.floating]) -> Vectors:
        return normalize(vectors[..., :DIMENSIONS].astype(np.float32) @ self.text_projection)

    def project_replies(self, vectors: NDArray[np.floating]) -> Vectors:
        return normalize((vectors.astype(np.float32) - self.mean) @ self.reply_projection)

    def project_contexts(self, previous: NDArray[np.floating], latest: NDArray[np.floating]) -> Vectors:
        contexts = np.concatenate([previous - self.mean, latest - self.mean], axis=-1, dtype=np.float32)
        return normalize(contexts @ self.context_projection)

    def project_scene(self, vectors: NDArray[np.floating]) -> Vectors:
        """Project the last two rows of `vectors` as a context. The mean replaces a missing first row."""
        return self.project_contexts(vectors[-2] if len(vectors) > 1 else self.mean, vectors[-1])


def fit_projection(vectors: NDArray[np.float16], exchanges: NDArray[np.int32]) -> EmbeddingProjection:
    """Fit to `exchanges`, whose rows index `vectors`: the previous line, the latest line and the reply."""
    mean = vectors.mean(axis=0, dtype=np.float32)
    covariance = np.zeros((3 * _INPUT_DIMENSIONS, 3 * _INPUT_DIMENSIONS), np.float32)
    for start in range(0, len(exchanges), _BLOCK_SIZE):
        block = (vectors[exchanges[start : start + _BLOCK_SIZE]] - mean).reshape(-1, 3 * _INPUT_DIMENSIONS)
        covariance += block.T @ block / len(exchanges)
    context, reply = slice(0, 2 * _INPUT_DIMENSIONS), slice(2 * _INPUT_DIMENSIONS, None)
    ridge = 3e-4 + 20 / len(exchanges)  # Fewer exchanges need stronger regularization.
    context_whitening = _compute_whitening(covariance[context, context], ridge)
    reply_whitening = _compute_whitening(covariance[reply, reply], ridge)
    left, correlations, right = np.linalg.svd(
        context_whitening @ covariance[context, reply] @ reply_whitening, full_matrices=False
    )
    weights = np.sqrt(correlations[:_REPLY_DIMENSIONS])
    second_moments = (covariance[reply, reply] + np.outer(mean, mean))[:DIMENSIONS, :DIMENSIONS]
    return EmbeddingProjection(
        mean,
        np.linalg.eigh(second_moments)[1][:, -_TEXT_DIMENSIONS:].astype(np.float32),
        (reply_whitening @ right[:_REPLY_DIMENSIONS].T * weights).astype(np.float32),
        (context_whitening @ left[:, :_REPLY_DIMENSIONS] * weights).astype(np.float32),
    )


def _compute_whitening(covariance: Vectors, ridge: float) -> Vectors:
    eigenvalues, eigenvectors = np.linalg.eigh(covariance)
    whitening: Vectors = (eigenvectors / np.sqrt(eigenvalues + ridge)) @ eigenvectors.T
    return whitening
