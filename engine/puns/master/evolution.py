"""The (μ+λ) genetic algorithm, with DEAP's NSGA-II selection."""

from collections.abc import Callable, Sequence
from functools import partial
from random import Random

from deap.base import Fitness
from deap.tools import selNSGA2

from engine.puns.foods import Food
from engine.puns.master.fitness import OBJECTIVE_WEIGHTS, FitnessEvaluator, Objectives
from engine.puns.master.grammar import inflect_food
from engine.puns.master.tokens import Tokens

POPULATION_SIZE = 100
OFFSPRING_COUNT = 100
GENERATION_COUNT = 10
CROSSOVER_PROBABILITY = 0.3
# Bounds the retries when few foods or words leave too few distinct offspring.
MAX_ATTEMPTS_PER_INDIVIDUAL = 4


class _Fitness(Fitness):  # type: ignore[misc]
    weights = OBJECTIVE_WEIGHTS


class Individual:
    def __init__(self, pun: Tokens, evaluator: FitnessEvaluator) -> None:
        self.pun = pun
        self.replacements = [(old, new) for old, new in zip(evaluator.title, pun, strict=True) if old != new]
        self.objectives: Objectives = evaluator.compute_objectives(pun, self.replacements)
        self.fitness = _Fitness(self.objectives)


class Evolution:
    """One run of the algorithm on `evaluator.title`."""

    def __init__(self, evaluator: FitnessEvaluator, foods: Sequence[Food], rng: Random) -> None:
        self._evaluator = evaluator
        self._foods = foods
        self._rng = rng
        self._seen = {evaluator.title}
        self._content_indices = list(evaluator.content_tags)
        self._unused_foods: dict[int, list[Food]] = {}
        self.food_by_token: dict[str, Food] = {}

    def evolve_population(self) -> list[Individual]:
        """Return the final generation."""
        if not (self._content_indices and self._foods):
            return []
        population = self._generate_unique(POPULATION_SIZE, lambda: self.mutate_pun(self._evaluator.title))
        for _ in range(GENERATION_COUNT if population else 0):
            offspring = self._generate_unique(OFFSPRING_COUNT, partial(self._create_child, population))
            population = selNSGA2(population + offspring, POPULATION_SIZE, nd="log")
        return population

    def mutate_pun(self, pun: Tokens) -> Tokens:
        index = self._rng.choice(self._content_indices)
        food = self._sample_food(index)
        token = inflect_food(food, self._evaluator.content_tags[index])
        self.food_by_token[token] = food
        return (*pun[:index], token, *pun[index + 1 :])

    def cross_puns(self, first: Tokens, second: Tokens) -> Tokens:
        # Splitting only before content words makes all distinct children equally likely.
        index = self._rng.choice(self._content_indices[1:] or self._content_indices)
        return first[:index] + second[index:]

    def _create_child(self, population: list[Individual]) -> Tokens:
        parent = self._rng.choice(population).pun
        if self._rng.random() < CROSSOVER_PROBABILITY:
            return self.cross_puns(parent, self._rng.choice(population).pun)
        return self.mutate_pun(parent)

    def _generate_unique(self, count: int, create_pun: Callable[[], Tokens]) -> list[Individual]:
        """Return up to `count` individuals that this run has not yet evaluated."""
        individuals: list[Individual] = []
        for _ in range(count * MAX_ATTEMPTS_PER_INDIVIDUAL):
            pun = create_pun()
            if pun not in self._seen:
                self._seen.add(pun)
                individuals.append(Individual(pun, self._evaluator))
                if len(individuals) == count:
                    break
        return individuals

    def _sample_food(self, index: int) -> Food:
        """Sample a food for the token at `index`, without replacement until none is left."""
        if not self._unused_foods.get(index):
            self._unused_foods[index] = list(self._foods)
        unused = self._unused_foods[index]
        return unused.pop(self._rng.randrange(len(unused)))
