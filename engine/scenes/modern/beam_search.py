"""Beam search over the prefix tree of the retrieved lines.

Pruning after each token lets the language model search thousands of lines at the cost of about a hundred.
"""

import time
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.models.language import Indices, LanguageModel, TokenTree
from engine.scenes.modern.candidates import SearchBudget

# The fraction of the token budget for each pruning step. The remainder completes the surviving lines.
_STEP_FRACTIONS = (0.04, 0.08, 0.1, 0.1, 0.09, 0.08, 0.07)
# A prefix's score is the log-sum-exp of its lines' scores at this temperature.
_TEMPERATURE = 0.12
# A forward pass over fewer tokens costs about as much as one over this many.
_MIN_BEAM_WIDTH = 8
# In nats. The model finds any token of the prompt likely, which would reward copying.
_MAX_COPY_GAIN = 3
_MIN_COMPLETION_TOKENS = 48  # Evaluated even after the deadline, so that some lines are completed.


@dataclass(frozen=True)
class BeamWeights:
    """Converts a prefix's log-probabilities to the scale of retrieval scores."""

    score_per_nat: float
    prior_weight: float  # The fraction of a token's prior that is subtracted.
    token_bonus: float  # In nats. It offsets the bias towards short lines.
    pending_prior_weight: float  # The expected loss per nat of prior surprisal in unevaluated tokens.


@dataclass(frozen=True)
class BeamInput:
    """One row per line."""

    token_ids: NDArray[np.uint16]
    prior_log_probs: NDArray[np.floating]
    retrieval_scores: NDArray[np.float32]


def search_candidates(
    model: LanguageModel, prompt: str, lines: BeamInput, budget: SearchBudget, weights: BeamWeights
) -> tuple[Indices, TokenTree]:
    """Return the rows of `lines` that were evaluated to their last token, and the tree with their scores."""
    start_time = time.monotonic()
    tree = model.create_tree(prompt, lines.token_ids, budget.max_tokens)
    max_nodes = tree.node_count + budget.max_tokens
    lengths = np.count_nonzero(lines.token_ids, axis=1)
    total_priors = lines.prior_log_probs.sum(axis=1, dtype=np.float32)
    scores = lines.retrieval_scores + weights.score_per_nat * weights.pending_prior_weight * total_priors
    is_in_prompt = np.zeros(1 << 16, bool)
    is_in_prompt[model.tokenizer.encode(prompt)] = True
    beam, completed = np.arange(len(lengths)), []

    def score_next_token() -> None:
        priors = lines.prior_log_probs[beam, tree.depth].astype(np.float32)
        log_probs = tree.log_probs[beam, tree.depth]
        is_copied = is_in_prompt[lines.token_ids[beam, tree.depth]]
        log_probs = np.where(is_copied, np.minimum(log_probs, priors + _MAX_COPY_GAIN), log_probs)
        gains = log_probs - (weights.prior_weight + weights.pending_prior_weight) * priors
        scores[beam] += weights.score_per_nat * (gains + weights.token_bonus)

    def estimate_remaining_tokens() -> float:
        now = time.monotonic()
        tokens_per_second = tree.node_count / max(now - start_time, 1e-6)
        return min(max_nodes - tree.node_count, (budget.deadline - now) * tokens_per_second)

    score_next_token()
    for step, fraction in enumerate(_STEP_FRACTIONS):
        beam_width = int(estimate_remaining_tokens() * fraction / (1 - sum(_STEP_FRACTIONS[:step])))
        if beam_width < _MIN_BEAM_WIDTH:
            break
        branch_ids = tree.get_branch_ids(beam)
        branch_scores = np.bincount(branch_ids, np.exp(scores[beam].astype(np.float64) / _TEMPERATURE))
        beam = beam[np.isin(branch_ids, np.argsort(-branch_scores)[:beam_width])]
        tree.expand_rows(beam, tree.depth + 1)
        completed.append(beam[lengths[beam] == tree.depth])
        beam = beam[lengths[beam] > tree.depth]
        score_next_token()
    beam = beam[np.argsort(-scores[beam])]
    final_tokens = min(max(estimate_remaining_tokens(), _MIN_COMPLETION_TOKENS), max_nodes - tree.node_count)
    beam = beam[np.cumsum(lengths[beam] - tree.depth) <= final_tokens]
    tree.expand_rows(beam, lines.token_ids.shape[1])
    return np.concatenate([*completed, beam]), tree
