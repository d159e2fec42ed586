"""Exact Euclidean search over context vectors in factored form.

Each context vector is a weighted sum of a dozen word vectors. A query is multiplied once with each
indexed word, and a sparse product sums the results, so the dense vectors are never built.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from engine.scenes.classic.context import FLAG_REPEATS, FLAGS, SLOT_COUNT, Floats, WordEmbeddings


@dataclass(frozen=True)
class ContextIndex:
    weights: csr_array  # A row per context. Columns: each slot of each word, then the flags.
    vectors: Floats  # The leading rows of the word embeddings; the contexts use no others.

    @classmethod
    def from_pairs(cls, embeddings: WordEmbeddings, pairs: Iterable[tuple[str, str]]) -> ContextIndex:
        contexts = [embeddings.parse_context(*pair) for pair in pairs]
        word_count = 1 + max(max(context.words, default=0) for context in contexts)
        columns: list[int] = []
        values: list[float] = []
        row_offsets = [0]
        for context in contexts:
            norm = float(np.linalg.norm(embeddings.expand_context(context))) or 1
            flags = [word_count * SLOT_COUNT + flag for flag, is_set in enumerate(context.flags) if is_set]
            columns += [
                word * SLOT_COUNT + slot for word, slot in zip(context.words, context.slots, strict=True)
            ]
            columns += flags
            values += [weight / norm for weight in context.weights + [FLAG_REPEATS] * len(flags)]
            row_offsets.append(len(columns))
        shape = len(contexts), word_count * SLOT_COUNT + len(FLAGS)
        weights = csr_array((np.array(values, np.float32), columns, row_offsets), shape=shape)
        weights.sum_duplicates()
        return cls.from_weights(weights, embeddings)

    @classmethod
    def from_weights(cls, weights: csr_array, embeddings: WordEmbeddings) -> ContextIndex:
        word_count = (weights.shape[1] - len(FLAGS)) // SLOT_COUNT
        return cls(weights, np.ascontiguousarray(embeddings.vectors[:word_count]))

    def compute_distances(self, queries: Floats) -> Floats:
        """Return the distance from each unit row of `queries` to every context."""
        count, dimensions = len(queries), self.vectors.shape[1]
        slots, flags = np.split(queries, [SLOT_COUNT * dimensions], axis=1)
        by_slot = slots.reshape(count, SLOT_COUNT, dimensions).T.reshape(dimensions, SLOT_COUNT * count)
        by_word = (self.vectors @ by_slot).reshape(-1, count)
        cosines = self.weights @ np.concatenate([by_word, flags[:, ::FLAG_REPEATS].T])
        distances: Floats = np.sqrt(np.maximum(2 - 2 * np.ascontiguousarray(cosines.T), 0))
        return distances
