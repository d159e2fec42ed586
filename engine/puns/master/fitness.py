"""The master's four objectives and its acceptance test."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from engine.puns.master.embeddings import WordEmbeddings
from engine.puns.master.grammar import tag_content_words
from engine.puns.master.prosody import score_prosody
from engine.puns.master.tokens import Replacement, Tokens, find_replacements, remove_punctuation

_MAX_SIMILARITY = 0.5


class Objectives(NamedTuple):
    prosody: float
    food_similarity: float
    original_similarity: float
    changed_word_count: int


# 1 maximises an objective and -1 minimises it.
OBJECTIVE_WEIGHTS = Objectives(prosody=1, food_similarity=1, original_similarity=-1, changed_word_count=-1)


class FitnessEvaluator:
    """Evaluates any writer's puns on one title."""

    def __init__(self, title: Tokens, embeddings: WordEmbeddings, respellings: Mapping[str, str]) -> None:
        self.title = title
        self.content_tags = tag_content_words(title)
        self._embeddings = embeddings
        self._respellings = respellings
        self._score_cache: dict[Replacement, tuple[float, float]] = {}

    def accepts_pun(self, pun: Tokens) -> bool:
        replacements = find_replacements(self.title, pun)
        return bool(replacements) and self.meets_thresholds(self.compute_objectives(pun, replacements))

    def meets_thresholds(self, objectives: Objectives) -> bool:
        return (
            objectives.prosody > 0
            and objectives.food_similarity > 0
            and objectives.original_similarity < _MAX_SIMILARITY
            and objectives.changed_word_count <= len(self.content_tags) / 2
        )

    def compute_objectives(self, pun: Tokens, replacements: Sequence[Replacement]) -> Objectives:
        prosody_scores, similarities = zip(*map(self._score_replacement, replacements), strict=True)
        return Objectives(
            prosody=sum(prosody_scores) / len(replacements),
            food_similarity=max(
                map(self._embeddings.compute_food_similarity, remove_punctuation(pun)), default=0
            ),
            original_similarity=sum(similarities) / len(replacements),
            changed_word_count=sum(old.count(" ") + 1 for old, _ in replacements),
        )

    def _score_replacement(self, replacement: Replacement) -> tuple[float, float]:
        if replacement not in self._score_cache:
            old, new = replacement
            prosody = score_prosody(old, self._respellings.get(new, new))
            self._score_cache[replacement] = prosody, self._embeddings.compute_similarity(old, new)
        return self._score_cache[replacement]
