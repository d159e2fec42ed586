"""The values that the director and a modern actor exchange."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.models.encoder import Vectors
from engine.models.language import TokenTree
from engine.scenes.line_shapes import Shapes
from engine.scenes.modern.state import SceneState


@dataclass(frozen=True)
class TurnContext:
    """An actor's entire input for one turn."""

    scene: SceneState
    embeddings: Vectors  # One row per line so far.
    opening_length: int
    remaining_count: int  # Includes the requested line.
    used_entries: Sequence[int]  # The entry indices of this actor's earlier lines.
    used_texts: Collection[str]  # Those lines before editing, so that a second substitution is a repeat.
    target_shape: Shapes | None = None  # The length and punctuation to match, in a blind scene.


@dataclass(frozen=True)
class SearchBudget:
    max_tokens: int  # For the language model to evaluate.
    deadline: float = math.inf  # A time.monotonic() value.


@dataclass(frozen=True)
class TokenScores:
    """The language model's output for one line."""

    log_probs: Vectors
    prior_log_probs: Vectors
    hidden_state: Vectors  # The mean over the line's tokens, concatenated with the last token's.

    @classmethod
    def from_tree(cls, tree: TokenTree, row: int, prior_log_probs: NDArray[np.floating]) -> TokenScores:
        states = tree.get_hidden_states(row)
        return cls(
            tree.log_probs[row, : len(states)],
            prior_log_probs[: len(states)].astype(np.float32),
            np.concatenate([states.mean(axis=0), states[-1]]),
        )


@dataclass(frozen=True)
class CandidateLine:
    text: str
    source: str
    entry_index: int
    original_text: str
    features: dict[str, float]  # Retrieval features, and substitution features if a noun was replaced.
    token_scores: TokenScores | None  # None if the language model was not used.
