"""The modern actor: retrieves lines from its own model and adapts them to the scene."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

import numpy as np

from engine.models.encoder import Vectors
from engine.models.language import Indices, LanguageModel
from engine.scenes.line_shapes import Shapes, compute_packed_shapes, compute_shape_distances
from engine.scenes.modern.adaptation import adapt_line
from engine.scenes.modern.beam_search import BeamInput, search_candidates
from engine.scenes.modern.candidates import CandidateLine, SearchBudget, TokenScores, TurnContext
from engine.scenes.modern.model import MAX_LINE_TOKENS, ModernActorModel
from engine.scenes.modern.priors import transfer_priors
from engine.scenes.modern.prompts import format_continuation, format_prompt
from engine.scenes.modern.retrieval import FeatureColumns, RetrievalIndex, get_top_indices
from engine.scenes.modern.scoring import LineScorer
from engine.scenes.modern.state import make_line_key
from engine.scenes.modern.substitution import EntitySubstituter, RetrievedLine

_BEAM_INPUT_LINES = 30_000
_BEAM_INPUT_SUBSTITUTIONS = 600
# Without the language model, each count is tried only if the previous one gave no valid line.
_RETRIEVAL_COUNTS = (16, 256, 4096)
_SCORE_NOISE = 0.1
# Some lines suit almost any scene. Penalizing a random subset each turn keeps them from recurring.
_DROPOUT_RATE = 0.6
_DROPOUT_PENALTY = 5


class ModernActor:
    def __init__(
        self, model: ModernActorModel, scorer: LineScorer, language_model: LanguageModel | None
    ) -> None:
        self._model = model
        self._scorer = scorer
        self._language_model = language_model
        self._index = RetrievalIndex(model, scorer.embedding_weights)
        self._columns = self._index.columns
        self._substituter = EntitySubstituter(model, self._index, scorer)

    @cached_property
    def _shapes(self) -> Shapes:
        rows: Indices = self._columns.text_row
        return compute_packed_shapes(self._model.text_bytes, self._model.text_offsets)[rows]

    def propose_candidates(
        self,
        context: TurnContext,
        budget: SearchBudget,
        is_allowed: Callable[[str], bool],
        rng: np.random.Generator,
    ) -> list[CandidateLine]:
        """Return distinct, valid candidates for the next line, unordered. There may be none."""
        features = self._index.compute_features(context)
        scores = self._scorer.compute_retrieval_score(features)
        scores += _SCORE_NOISE * rng.standard_normal(len(scores), np.float32)
        is_dropped = (rng.random(len(self._model.text_embeddings)) < _DROPOUT_RATE)[self._columns.text_row]
        is_dropped &= ~features["mentions_entity"].astype(bool) & (features["prompt_near_duplicate"] < 0.1)
        scores[is_dropped] -= _DROPOUT_PENALTY
        if context.target_shape is not None:
            scores -= compute_shape_distances(self._shapes, context.target_shape)
        if context.remaining_count == 1:
            scores[self._columns.is_question] = -np.inf
        searches: list[Iterable[tuple[RetrievedLine, TokenScores | None]]] = [
            self._retrieve_top(context, features, scores, count) for count in _RETRIEVAL_COUNTS
        ]
        if self._language_model:
            searches.insert(0, self._run_beam_search(self._language_model, context, features, scores, budget))
        for results in searches:
            if candidates := self._create_candidates(results, context, features, is_allowed):
                return candidates
        return []

    def _create_candidates(
        self,
        results: Iterable[tuple[RetrievedLine, TokenScores | None]],
        context: TurnContext,
        features: FeatureColumns,
        is_allowed: Callable[[str], bool],
    ) -> list[CandidateLine]:
        """Adapt each result, and drop repeats, contradictions and lines that `is_allowed` rejects."""
        candidates: dict[str, CandidateLine] = {}
        for line, token_scores in results:
            original_text = self._get_line(line.entry_index).text
            if original_text in context.used_texts:
                continue
            text = adapt_line(line.text, context.scene)
            if context.scene.is_repeat(text) or context.scene.is_contradiction(text) or not is_allowed(text):
                continue
            values = {name: float(column[line.entry_index]) for name, column in features.items()}
            source = self._model.sources[self._columns.source_index[line.entry_index]]
            candidates.setdefault(
                make_line_key(text),
                CandidateLine(
                    text, source, line.entry_index, original_text, values | line.features, token_scores
                ),
            )
        return list(candidates.values())

    def _retrieve_top(
        self, context: TurnContext, features: FeatureColumns, scores: Vectors, count: int
    ) -> Iterator[tuple[RetrievedLine, None]]:
        unedited = map(self._get_line, self._get_top_entries(scores, count).tolist())
        for line in (*unedited, *self._substituter.generate_lines(context, features, scores, count)):
            yield line, None

    def _run_beam_search(
        self,
        language_model: LanguageModel,
        context: TurnContext,
        features: FeatureColumns,
        scores: Vectors,
        budget: SearchBudget,
    ) -> Iterator[tuple[RetrievedLine, TokenScores]]:
        unedited = self._get_top_entries(scores, _BEAM_INPUT_LINES)
        edited = list(self._substituter.generate_lines(context, features, scores, _BEAM_INPUT_SUBSTITUTIONS))
        entries = np.concatenate([unedited, [line.entry_index for line in edited]]).astype(np.intp)
        rows = self._columns.text_row[entries]
        token_ids, priors = self._model.token_ids[rows], self._model.prior_log_probs[rows]
        beam_input = BeamInput(token_ids, priors, scores[entries])
        edited_ids = language_model.tokenizer.encode_batch(
            [format_continuation(line.text) for line in edited], MAX_LINE_TOKENS
        )
        for index, (line, ids) in enumerate(zip(edited, edited_ids, strict=True), len(unedited)):
            priors[index] = transfer_priors(priors[index], token_ids[index], ids)
            token_ids[index] = ids
            beam_input.retrieval_scores[index] += self._scorer.compute_retrieval_score(line.features)
        completed, tree = search_candidates(
            language_model, format_prompt(context.scene.lines), beam_input, budget, self._scorer.beam_weights
        )
        for index in completed.tolist():
            is_edited = index >= len(unedited)
            line = edited[index - len(unedited)] if is_edited else self._get_line(int(unedited[index]))
            yield line, TokenScores.from_tree(tree, index, priors[index])

    def _get_top_entries(self, scores: Vectors, count: int) -> Indices:
        """Return up to `count` entries without a placeholder, keeping the best entry of each text."""
        entries = get_top_indices(np.where(self._columns.has_placeholder, -np.inf, scores), count)
        return entries[np.sort(np.unique(self._columns.text_row[entries], return_index=True)[1])]

    def _get_line(self, entry_index: int) -> RetrievedLine:
        return RetrievedLine(entry_index, self._model.get_text(self._columns.text_row[entry_index]), {})
