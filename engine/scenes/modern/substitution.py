"""Generates lines in which a noun or a name placeholder is replaced by an entity of the current scene."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.corpus.rules import fits_modern
from engine.models.encoder import Vectors
from engine.scenes.modern import adaptation, english
from engine.scenes.modern.candidates import TurnContext
from engine.scenes.modern.model import ModernActorModel
from engine.scenes.modern.retrieval import FeatureColumns, RetrievalIndex, get_top_indices
from engine.scenes.modern.scoring import LineScorer
from engine.scenes.modern.state import Entity

_MAX_ENTITIES = 3


@dataclass(frozen=True)
class RetrievedLine:
    entry_index: int
    text: str
    features: dict[str, float]  # Substitution features; empty for an unedited line.


class EntitySubstituter:
    def __init__(self, model: ModernActorModel, index: RetrievalIndex, scorer: LineScorer) -> None:
        self._model = model
        self._index = index
        self._scorer = scorer
        self._is_person = np.array([noun in english.PERSON_NOUNS for noun in model.nouns])

    def generate_lines(
        self, context: TurnContext, features: FeatureColumns, scores: Vectors, count: int
    ) -> Iterator[RetrievedLine]:
        """Yield up to `count` edited lines, divided evenly among the scene's most salient entities."""
        columns, scene = self._index.columns, context.scene
        entities = sorted(scene.entities.values(), key=lambda entity: -entity.salience)[:_MAX_ENTITIES]
        has_slot = (columns.slot_noun > 0) | columns.has_placeholder
        entries = np.flatnonzero(has_slot & ~features["mentions_entity"].astype(bool))
        slot_nouns, has_placeholder = columns.slot_noun[entries], columns.has_placeholder[entries]
        for entity in entities:
            is_person = entity.is_name or entity.noun in english.PERSON_NOUNS
            slot_features = {
                "noun_replaced": ~has_placeholder,
                "placeholder_filled": has_placeholder,
                "slot_was_mentioned": columns.slot_was_mentioned[entries],
                "slot_similarity": self._compute_noun_similarities(entity)[slot_nouns],
                "animacy_changed": (self._is_person[slot_nouns] | has_placeholder) != is_person,
            }
            is_in_premise = english.stem_word(entity.noun) in scene.premise_words
            entity_features = {
                "entity_salience": min(entity.salience, 4) / 4,
                "restores_entity": float(scene.is_off_premise and is_in_premise),
                "entity_in_latest_line": float(entity.noun.lower() in english.split_words(scene.lines[-1])),
            }
            edit_scores = scores[entries] + self._scorer.compute_retrieval_score(slot_features)
            for index in get_top_indices(edit_scores, count // len(entities)):
                original_text = self._model.get_text(columns.text_row[entries[index]])
                if has_placeholder[index]:
                    text = adaptation.fill_placeholder(original_text, entity, scene)
                else:
                    noun = self._model.nouns[slot_nouns[index]]
                    text = adaptation.replace_noun(original_text, noun, entity, scene)
                if text and fits_modern(text):
                    values = {name: float(column[index]) for name, column in slot_features.items()}
                    yield RetrievedLine(int(entries[index]), text, values | entity_features)

    def _compute_noun_similarities(self, entity: Entity) -> Vectors:
        """Return each noun's cosine to `entity`, or to a generic noun if the corpus lacks `entity.noun`."""
        noun_indices, embeddings = self._index.noun_indices, self._model.noun_embeddings
        generic_noun = "friend" if entity.is_name else "box"
        index = noun_indices.get(entity.noun) or noun_indices.get(generic_noun, 0)
        similarities: Vectors = embeddings @ embeddings[index]
        similarities[0] = 0
        return similarities
