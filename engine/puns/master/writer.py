"""The PunWriter for the master. Slow imports are deferred, because every pun command loads this module."""

from random import Random
from typing import TYPE_CHECKING

from config.settings import Settings
from engine.puns.foods import load_foods
from engine.puns.master.tokens import detokenize, tokenize
from engine.puns.writer import Pun

if TYPE_CHECKING:
    from engine.puns.master.fitness import FitnessEvaluator

# The paper reports that its food list was too broad, so obscure foods are excluded.
_MIN_PLAINNESS = 3
# Accepted puns are ranked by prosody plus this multiple of their similarity to "food".
_FOOD_SIMILARITY_WEIGHT = 0.2


class MasterWriter:
    note = None

    def __init__(self, settings: Settings) -> None:
        from engine.puns.master.embeddings import WordEmbeddings

        self._foods = {food.name: food for food in load_foods(settings.home)}
        self._default_foods = [
            food
            for food in self._foods.values()
            if food.kind in ("food", "drink")
            and food.plainness >= _MIN_PLAINNESS
            and food.name.isalpha()
            # The word "food" would maximise food_similarity for every title.
            and food.name != "food"
        ]
        forms = [form.lower() for food in self._default_foods for form in (food.name, food.plural) if form]
        self._embeddings = WordEmbeddings(settings, forms)
        self._respellings = {
            form: food.sounds_like + suffix
            for food in self._foods.values()
            for form, suffix in ((food.plural, "s"), (food.name, ""))
            if form and food.sounds_like
        }

    def create_evaluator(self, title: str) -> FitnessEvaluator:
        from engine.puns.master.fitness import FitnessEvaluator

        return FitnessEvaluator(tokenize(title), self._embeddings, self._respellings)

    def write_puns(self, title: str, food: str | None = None, seed: int | None = None) -> list[Pun]:
        from engine.puns.master.evolution import Evolution

        evaluator = self.create_evaluator(title)
        # At most half of the content words may change.
        if len(evaluator.content_tags) < 2:
            return []
        evolution = Evolution(evaluator, [self._foods[food]] if food else self._default_foods, Random(seed))
        puns = []
        for individual in evolution.evolve_population():
            if evaluator.meets_thresholds(objectives := individual.objectives):
                food_name = evolution.food_by_token[individual.replacements[0][1]].name
                score = objectives.prosody + _FOOD_SIMILARITY_WEIGHT * objectives.food_similarity
                puns.append(
                    Pun(title, detokenize(title, individual.pun), food_name, round(score, 4), "master")
                )
        return sorted(puns, key=lambda pun: -pun.score)
