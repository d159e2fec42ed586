"""Prior log-probabilities of each line's tokens, from an n-gram model of the actor's half of the corpus.

Subtracted from the language model's log-probabilities, they separate relevant lines from frequent ones.
"""

import numpy as np
from numpy.typing import NDArray

_NGRAM_ORDER = 4
_DISCOUNT = 0.8
_VOCABULARY_SIZE = 1 << 16
# A small corpus underestimates ordinary words, whose lines would then score well in every scene.
_MIN_LOG_PROB = -9.0


def compute_priors(token_ids: NDArray[np.uint16], line_counts: NDArray[np.integer]) -> NDArray[np.float16]:
    """Return a log-probability per token, by leave-one-out interpolated absolute discounting."""
    rows, columns = np.nonzero(token_ids)
    weights = np.maximum(line_counts[rows], 1)
    tokens = token_ids[rows, columns].astype(np.int64)
    probabilities = np.full(len(tokens), 1 / _VOCABULARY_SIZE)
    histories = np.zeros(len(tokens), np.int64)
    for offset in range(1, _NGRAM_ORDER + 1):
        ngrams, ngram_indices = np.unique(histories * _VOCABULARY_SIZE + tokens, return_inverse=True)
        counts = np.bincount(ngram_indices, weights)[ngram_indices] - 1
        totals = np.bincount(histories, weights)[histories] - 1
        type_counts = np.bincount(ngrams // _VOCABULARY_SIZE)[histories] - (counts == 0)
        smoothed_counts = np.maximum(counts - _DISCOUNT, 0) + _DISCOUNT * type_counts * probabilities
        probabilities = np.where(totals > 0, smoothed_counts / np.maximum(totals, 1), probabilities)
        preceding = np.where(columns >= offset, token_ids[rows, np.maximum(columns - offset, 0)], 0)
        histories = np.unique(histories * _VOCABULARY_SIZE + preceding, return_inverse=True)[1]
    priors = np.zeros(token_ids.shape, np.float16)
    priors[rows, columns] = np.maximum(np.log(probabilities), _MIN_LOG_PROB)
    return priors


def transfer_priors(
    priors: NDArray[np.floating], old_ids: NDArray[np.uint16], new_ids: NDArray[np.uint16]
) -> NDArray[np.float32]:
    """Return priors for `new_ids`, an edit of `old_ids`. The new span shares the replaced span's total."""
    old, new = old_ids[old_ids > 0].tolist(), new_ids[new_ids > 0].tolist()
    max_shared = min(len(old), len(new)) - 1
    prefix_length = next((i for i in range(max_shared) if old[i] != new[i]), max_shared)
    max_suffix = max_shared - prefix_length
    suffix_length = next((i for i in range(max_suffix) if old[-1 - i] != new[-1 - i]), max_suffix)
    old_end, new_end = len(old) - suffix_length, len(new) - suffix_length
    new_priors = np.zeros(len(new_ids), np.float32)
    new_priors[:prefix_length] = priors[:prefix_length]
    new_priors[prefix_length:new_end] = priors[prefix_length:old_end].sum() / (new_end - prefix_length)
    new_priors[new_end : len(new)] = priors[old_end : len(old)]
    return new_priors
