"""Ranks given replies with one actor's model, for the reply selection benchmark.

It uses only relevance. The director's preference for lively lines does not predict the true reply.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from config.settings import Settings
from engine.models.encoder import DIMENSIONS, SentenceEncoder, Vectors
from engine.models.language import LanguageModel
from engine.scenes.modern.model import ModernActorModel
from engine.scenes.modern.projection import append_form_features
from engine.scenes.modern.prompts import NEUTRAL_SCENE, format_continuation, format_prompt
from engine.scenes.modern.state import normalize_line

_RERANKED_COUNT = 30
_MAX_REPLY_TOKENS = 14
# A reply's prior is computed once per block of contexts, so it can be averaged over several scenes.
_NEUTRAL_SCENES = (
    NEUTRAL_SCENE,
    (),
    ("I don't know about that.", "Look, I told you already."),
    ("What is it?", "Nothing."),
    ("It's late.", "What do you want?"),
)


class ReplyRanker:
    def __init__(self, directory: Path, settings: Settings) -> None:
        self._projection = ModernActorModel.load(directory).projection
        self._encoder = SentenceEncoder(settings.threads)
        self._language_model = LanguageModel(settings.threads) if settings.profile == "full" else None

    def score_replies(self, contexts: Sequence[Sequence[str]], replies: Sequence[str]) -> Iterator[Vectors]:
        """Yield one score per reply, for each of `contexts`."""
        scenes = [[normalize_line(line) for line in context] for context in contexts]
        replies = [normalize_line(reply) for reply in replies]
        reply_vectors = self._encode_lines(replies)
        retrieval_rows = (self._compute_retrieval_scores(lines, reply_vectors) for lines in scenes)
        if (model := self._language_model) is None:
            yield from retrieval_rows
            return
        token_ids = model.tokenizer.encode_batch(list(map(format_continuation, replies)), _MAX_REPLY_TOKENS)
        priors = np.mean([_sum_log_probs(model, lines, token_ids) for lines in _NEUTRAL_SCENES], axis=0)
        for lines, retrieval_scores in zip(scenes, retrieval_rows, strict=True):
            top = np.argsort(-retrieval_scores)[:_RERANKED_COUNT]
            scores = np.full(len(replies), -np.inf, np.float32)
            log_probs = _sum_log_probs(model, lines, token_ids[top])
            scores[top] = 0.8 * retrieval_scores[top] + log_probs - priors[top]
            yield scores

    def _encode_lines(self, lines: Sequence[str]) -> Vectors:
        return append_form_features(lines, self._encoder.encode(lines)).astype(np.float32)

    def _compute_retrieval_scores(self, lines: Sequence[str], reply_vectors: Vectors) -> Vectors:
        line_vectors, projection = self._encode_lines(lines), self._projection
        reply_match = projection.project_replies(reply_vectors) @ projection.project_scene(line_vectors)
        similarity = reply_vectors[:, :DIMENSIONS] @ line_vectors[-2:, :DIMENSIONS].sum(axis=0)
        scores: Vectors = 4 * reply_match + 3 * similarity
        return scores


def _sum_log_probs(model: LanguageModel, lines: Sequence[str], token_ids: NDArray[np.uint16]) -> Vectors:
    return np.asarray(model.score_continuations(format_prompt(lines), token_ids).log_probs.sum(axis=1))
