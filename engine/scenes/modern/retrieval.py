"""Computes the retrieval features of all of an actor's entries, as NumPy columns."""

from collections.abc import Sequence
from types import SimpleNamespace

import numpy as np
from numpy.typing import NDArray

from engine.models.encoder import Vectors, normalize
from engine.scenes.modern import english
from engine.scenes.modern.candidates import TurnContext
from engine.scenes.modern.model import ENTRY_DTYPE, ModernActorModel
from engine.scenes.modern.projection import append_form_features

type FeatureColumns = dict[str, NDArray[np.float32] | NDArray[np.bool_]]

_RECENT_LINE_COUNT = 4
_NEAR_DUPLICATE_COSINE = 0.6


class RetrievalIndex:
    def __init__(self, model: ModernActorModel, embedding_weights: Vectors) -> None:
        self._model = model
        # One attribute per entry field. Contiguous columns are several times faster to scan.
        self.columns = SimpleNamespace(
            **{name: np.ascontiguousarray(model.entries[name].T) for name in ENTRY_DTYPE.names or ()}
        )
        self.noun_indices = {noun: index for index, noun in enumerate(model.nouns)}
        rows = self.columns.text_row
        # 1 for a line with at most 15 nats of prior surprisal, falling to 0 at 30 nats.
        self._genericness = np.clip(2 + model.prior_log_probs.sum(axis=1, dtype=np.float32) / 15, 0, 1)[rows]
        qualities = model.text_embeddings @ (embedding_weights @ model.projection.text_projection).T
        self._line_quality, self._ending_quality = qualities[rows].T.copy()

    def compute_features(self, context: TurnContext) -> FeatureColumns:
        """Return one column per feature. "Prompt" means the line that an entry followed in its source."""
        model, columns, scene = self._model, self.columns, context.scene
        embeddings = model.projection.project_texts(context.embeddings)
        means = [normalize(part.sum(axis=0)) for part in (embeddings[: context.opening_length], embeddings)]
        queries = np.vstack([*means, embeddings[0], embeddings[-_RECENT_LINE_COUNT:]])
        # Each text's cosine to the opening, to the scene, and to single lines.
        to_premise, to_scene, *to_lines = np.ascontiguousarray((model.text_embeddings @ queries.T).T)
        expected_reply = model.projection.project_scene(
            append_form_features(scene.lines[-2:], context.embeddings[-2:])
        )
        rows, has_own_line = columns.text_row, len(embeddings) > 1
        prompt_similarity = to_lines[-1][columns.prompt_row]
        after_question = english.is_question(scene.lines[-1])
        is_answer = columns.prompt_is_question & columns.starts_line
        is_in_scene = np.zeros(len(model.nouns), bool)
        is_in_scene[[self.noun_indices.get(noun, 0) for noun in scene.entities]] = True
        is_in_scene[0] = False
        is_known_noun = is_in_scene[columns.nouns]
        is_new_noun = (columns.nouns > 0) & ~is_known_noun
        return {
            "prompt_similarity": prompt_similarity,
            "prompt_near_duplicate": np.maximum(prompt_similarity - _NEAR_DUPLICATE_COSINE, 0),
            "previous_similarity": to_lines[-2][columns.previous_row] * has_own_line,
            "reply_match": (model.reply_embeddings @ expected_reply)[rows],
            "hubness": columns.hubness,
            "latest_line_similarity": to_lines[-1][rows],
            "own_line_similarity": to_lines[-2][rows] * has_own_line,
            "line_near_duplicate": np.maximum(np.max(to_lines, axis=0) - _NEAR_DUPLICATE_COSINE, 0)[rows],
            "premise_similarity": to_premise[rows],
            "scene_similarity": to_scene[rows],
            "context_similarity": to_scene[columns.prompt_row] + to_scene[columns.previous_row],
            "line_quality": self._line_quality,
            "ending_quality": self._ending_quality * (context.remaining_count == 1),
            "same_speaker": self._find_same_speaker(context.used_entries),
            "starts_line": columns.starts_line,
            "is_question": columns.is_question,
            "question_after_question": columns.is_question & after_question,
            "question_after_statement": columns.is_question & (not after_question),
            "answer_after_question": is_answer & after_question,
            "answer_after_statement": is_answer & (not after_question),
            "unresolved_pronoun": columns.has_gendered_pronoun & (not scene.genders),
            "resolved_pronoun": columns.has_gendered_pronoun & bool(scene.genders),
            "unresolved_plural_pronoun": columns.has_plural_pronoun & (not scene.has_group),
            "mentions_entity": is_known_noun.any(axis=0),
            "restores_entity": is_known_noun.any(axis=0) & scene.is_off_premise,
            "new_noun_count": is_new_noun.sum(axis=0, dtype=np.float32),
            "new_definite_noun_count": (is_new_noun & columns.is_definite).sum(axis=0, dtype=np.float32),
            "word_count": columns.word_count.astype(np.float32) / 10,
            "genericness": self._genericness,
            "is_short": columns.word_count < 3,
        }

    def _find_same_speaker(self, used_entries: Sequence[int]) -> NDArray[np.bool_]:
        """Return a mask of the later entries by the same speaker and dialogue as one of `used_entries`."""
        dialogues, turns = self.columns.dialogue_index, self.columns.turn_index
        mask = np.zeros(len(turns), bool)
        for entry in (entry for entry in used_entries if entry < len(turns)):
            later = slice(entry + 1, np.searchsorted(dialogues, dialogues[entry], "right"))
            mask[later] = (turns[later] - turns[entry]) % 2 == 0
        return mask


def get_top_indices(scores: Vectors, count: int) -> NDArray[np.intp]:
    """Return the indices of the `count` highest finite `scores`, highest first."""
    top = np.argpartition(-scores, count)[:count] if count < len(scores) else np.arange(len(scores))
    top = top[np.argsort(-scores[top])]
    return top[scores[top] > -np.inf]
