"""The modern director: gets candidates from the actor whose turn it is, and plays the highest-scoring."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from config.errors import YesandError
from engine.models.encoder import SentenceEncoder, Vectors
from engine.models.language import LanguageModel
from engine.scenes.line_shapes import compute_shape_distances, compute_shapes
from engine.scenes.lines import Line, Role, get_role
from engine.scenes.modern.actor import ModernActor
from engine.scenes.modern.candidates import CandidateLine, SearchBudget, TokenScores, TurnContext
from engine.scenes.modern.model import MAX_LINE_TOKENS
from engine.scenes.modern.prompts import NEUTRAL_SCENE, format_continuation, format_prompt
from engine.scenes.modern.scoring import LineScorer
from engine.scenes.modern.state import SceneState, make_line_key, normalize_line
from engine.scenes.scene import SceneOptions

_SEEDED_TOKENS = 900  # The fixed budget per line of a seeded scene.
_MAX_LIVE_TOKENS = 1400
_MIN_LANGUAGE_MODEL_SECONDS = 0.3  # Below this, the language model cannot evaluate one whole line.
_SEARCH_TIME_FRACTION = 0.75  # The remainder is for ranking and reranking.
_MIN_RERANKED = 3
_MAX_RERANKED = 20
_SCORE_NOISE = 0.06
_HISTORY_SIZE = 2000


class PlayHistory:
    """The lines most recently played in any live scene."""

    def __init__(self) -> None:
        self._keys: dict[str, None] = {}

    def __contains__(self, text: str) -> bool:
        return make_line_key(text) in self._keys

    def add_line(self, text: str) -> None:
        self._keys[make_line_key(text)] = None
        if len(self._keys) > _HISTORY_SIZE:
            del self._keys[next(iter(self._keys))]


@dataclass
class ModernDirector:
    actors: Mapping[Role, ModernActor]
    light_actors: Mapping[Role, ModernActor]
    encoder: SentenceEncoder
    language_model: LanguageModel | None
    scorer: LineScorer
    history: PlayHistory | None
    options: SceneOptions
    think_seconds: float

    def __post_init__(self) -> None:
        self._rng = np.random.default_rng(self.options.seed)
        self._chosen: dict[int, CandidateLine] = {}  # By line index.
        self._embeddings: list[Vectors] = []
        self._opening_length = 0

    def choose_line(self, lines: Sequence[Line], timeout_seconds: float | None) -> Line:
        budget = self._create_budget(self.think_seconds if timeout_seconds is None else timeout_seconds)
        context, role = self._create_context(lines), get_role(len(lines))
        actor = (self.actors if budget.max_tokens else self.light_actors)[role]
        candidates = actor.propose_candidates(context, budget, self.options.content_filter.allows, self._rng)
        for candidate in self._rank_candidates(candidates, context):
            if not self.options.content_filter.allows_reply(candidate.text, [line.text for line in lines]):
                continue
            self._chosen[len(lines)] = candidate
            if self.history is not None:
                self.history.add_line(candidate.original_text)
            return Line(role, candidate.text, candidate.source)
        raise YesandError(
            "An actor has no line left that may be played here. Try a shorter scene or a larger corpus."
        )

    def _create_budget(self, timeout_seconds: float) -> SearchBudget:
        if self.language_model is None:
            return SearchBudget(0)
        if self.options.seed is not None:
            return SearchBudget(_SEEDED_TOKENS)
        max_tokens = _MAX_LIVE_TOKENS if timeout_seconds >= _MIN_LANGUAGE_MODEL_SECONDS else 0
        return SearchBudget(max_tokens, time.monotonic() + _SEARCH_TIME_FRACTION * timeout_seconds)

    def _create_context(self, lines: Sequence[Line]) -> TurnContext:
        self._opening_length = self._opening_length or min(len(lines), 2)
        texts = [
            line.text if index in self._chosen else normalize_line(line.text)
            for index, line in enumerate(lines)
        ]
        self._embeddings += [self.encoder.encode([text])[0] for text in texts[len(self._embeddings) :]]
        own_lines = [line for index, line in self._chosen.items() if get_role(index) == get_role(len(lines))]
        return TurnContext(
            SceneState(texts, self._opening_length),
            np.stack(self._embeddings),
            self._opening_length,
            self.options.length - len(lines),
            [line.entry_index for line in own_lines],
            {line.original_text for line in own_lines},
            None if self.options.line_shapes is None else self.options.line_shapes[len(lines)],
        )

    def _rank_candidates(self, candidates: list[CandidateLine], context: TurnContext) -> list[CandidateLine]:
        """Return `candidates`, best first. Recently played lines are left out unless no others remain."""
        if self.history is not None:
            candidates = [line for line in candidates if line.original_text not in self.history] or candidates
        noise = _SCORE_NOISE * self._rng.standard_normal(len(candidates))
        scores = self.scorer.score_candidates(candidates, context) + noise
        if context.target_shape is not None:
            scores -= compute_shape_distances(
                compute_shapes(line.text for line in candidates), context.target_shape
            )
        order = np.argsort(-scores)
        if self.language_model and any(line.token_scores for line in candidates):
            # A short search gives few candidates, and leaves time to rerank few.
            top = order[: min(_MAX_RERANKED, len(candidates) // 6 + _MIN_RERANKED)]
            scores[top] += self._compute_contrast_scores(self.language_model, [candidates[i] for i in top])
            order[: len(top)] = top[np.argsort(-scores[top], kind="stable")]
        return [candidates[index] for index in order]

    def _compute_contrast_scores(
        self, language_model: LanguageModel, candidates: Sequence[CandidateLine]
    ) -> list[float]:
        """Return score adjustments that penalize candidates which are as likely in a neutral scene."""
        token_ids = language_model.tokenizer.encode_batch(
            [format_continuation(line.text) for line in candidates], MAX_LINE_TOKENS
        )
        tree = language_model.score_continuations(format_prompt(NEUTRAL_SCENE), token_ids)
        return [
            self.scorer.compute_contrast_score(
                in_scene, TokenScores.from_tree(tree, row, in_scene.prior_log_probs)
            )
            if (in_scene := line.token_scores)
            else 0.0
            for row, line in enumerate(candidates)
        ]
