"""The search writer: generates candidates by phonetic distance, ranks them and removes near-duplicates."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import combinations
from typing import NamedTuple

from config.settings import Settings
from engine.puns.foods import Food, load_foods
from engine.puns.pronunciation import fold_text
from engine.puns.safety import is_insulting
from engine.puns.search.candidates import CandidateGenerator
from engine.puns.search.feature_extractor import FeatureColumns, FeatureExtractor
from engine.puns.search.ranking import load_ranker
from engine.puns.search.spans import ParsedTitle
from engine.puns.search.substitutions import Substitution, apply_substitutions
from engine.puns.writer import Pun

# Minimum scores, out of 5, for a title's first pun, its later puns and the entries of a top-k list.
MIN_FIRST_SCORE = 2.55
MIN_LATER_SCORE = 3.0
MIN_LIST_SCORE = 2.0
# Subtracted for each earlier pun on the same word, to diversify the results.
_SAME_WORD_PENALTY = 0.15

# Two substitutions are combined if both reach _MIN_PAIR_SCORE and enough of the title's phones remain.
# The pair outranks its better member if the other scores above _PAIR_BASELINE_SCORE.
_MIN_PAIR_SCORE = 3.7
_PAIR_BASELINE_SCORE = 4.0
_MIN_RETAINED_FRACTION = 0.4


class _Candidate(NamedTuple):
    score: float
    substitutions: tuple[Substitution, ...]

    @property
    def word_index(self) -> int:
        return self.substitutions[0].span.start.word_index


class SearchWriter:
    note = None

    def __init__(self, settings: Settings) -> None:
        self._foods = {food.name: food for food in load_foods(settings.home)}
        self._food_words = frozenset(
            fold_text(name) for name, food in self._foods.items() if food.plainness > 2
        )
        self._food_by_form = {
            fold_text(food.plural): name for name, food in self._foods.items() if food.plural
        }
        self._food_by_form |= {fold_text(name): name for name in self._foods}
        self._get_food_pipeline = lru_cache(maxsize=8)(lambda name: self._build_pipeline([self._foods[name]]))

    def write_puns(
        self, title: str, food: str | None = None, seed: int | None = None, min_score: float | None = None
    ) -> Iterator[Pun]:
        """Yield distinct puns, best first. `min_score` overrides the default thresholds; `seed` is unused."""
        parsed_title = ParsedTitle(title)
        threshold = MIN_FIRST_SCORE if min_score is None else min_score
        queue = self._rank_candidates(parsed_title, food, threshold)
        used: list[Substitution] = []
        pun_counts: Counter[int] = Counter()

        def get_penalized_score(candidate: _Candidate) -> float:
            return candidate.score - _SAME_WORD_PENALTY * pun_counts[candidate.word_index]

        while queue:
            candidate = queue.pop(0)
            score = get_penalized_score(candidate)
            if score < (MIN_LATER_SCORE if used and min_score is None else threshold):
                return
            if any(_is_near_duplicate(new, old) for new in candidate.substitutions for old in used):
                continue
            text = apply_substitutions(parsed_title, candidate.substitutions)
            if fold_text(text) != fold_text(title) and not is_insulting(title, text):
                yield Pun(title, text, candidate.substitutions[0].form.food.name, round(score, 2), "search")
                used.append(candidate.substitutions[0])
                pun_counts[candidate.word_index] += 1
                queue.sort(key=get_penalized_score, reverse=True)

    def reconstruct_pun(self, title: str, text: str, food: str | None = None) -> Pun | None:
        """Return the scored pun on `title` that is spelled `text`, or None if no candidate produces it."""
        parsed_title, folded_text = ParsedTitle(title), fold_text(text)
        foods: list[str | None] = [food]
        if not food:
            # A single-food search is faster, but only the full search (None) finds pairs of foods.
            forms = sorted(
                (form for form in self._food_by_form if form in folded_text), key=len, reverse=True
            )
            foods = [*(self._food_by_form[form] for form in forms), None]
        for name in foods:
            for score, substitutions in self._rank_candidates(parsed_title, name, MIN_LIST_SCORE):
                if apply_substitutions(parsed_title, substitutions) == text:
                    return Pun(title, text, substitutions[0].form.food.name, round(score, 2), "search")
        return None

    def extract_candidates(
        self, title: ParsedTitle, food: str | None = None
    ) -> tuple[list[Substitution], FeatureColumns]:
        """Return the candidate substitutions for `title` and their ranker features."""
        generator, extractor = self._get_food_pipeline(food) if food else self._full_pipeline
        substitutions = generator.generate_candidates(title)
        return substitutions, extractor.extract_features(title, substitutions) if substitutions else {}

    def _rank_candidates(self, title: ParsedTitle, food: str | None, min_score: float) -> list[_Candidate]:
        substitutions, features = self.extract_candidates(title, food)
        if not substitutions:
            return []
        singles = [
            _Candidate(score, (substitution,))
            for score, substitution in zip(load_ranker().predict_scores(features), substitutions, strict=True)
            if score >= min(min_score, _MIN_PAIR_SCORE)
        ]
        singles.sort(key=lambda candidate: -candidate.score)
        return sorted([*singles, *_combine_pairs(title, singles)], key=lambda candidate: -candidate.score)

    @cached_property
    def _full_pipeline(self) -> tuple[CandidateGenerator, FeatureExtractor]:
        return self._build_pipeline(self._foods.values())

    def _build_pipeline(self, foods: Iterable[Food]) -> tuple[CandidateGenerator, FeatureExtractor]:
        generator = CandidateGenerator(foods)
        return generator, FeatureExtractor(generator.forms, self._food_words)


def _combine_pairs(title: ParsedTitle, ranked_singles: list[_Candidate]) -> Iterator[_Candidate]:
    best_by_word: dict[int, _Candidate] = {}
    for candidate in ranked_singles:
        if candidate.score >= _MIN_PAIR_SCORE:
            best_by_word.setdefault(candidate.word_index, candidate)
    for better, worse in combinations(best_by_word.values(), 2):
        pair = better.substitutions + worse.substitutions
        left, right = sorted((member.span for member in pair), key=lambda span: span.start.word_index)
        retained_fraction = 1 - (len(left.phones) + len(right.phones)) / len(title.phones)
        is_disjoint = left.end.word_index < right.start.word_index
        if is_disjoint and retained_fraction >= _MIN_RETAINED_FRACTION and not _shares_food_word(*pair):
            yield _Candidate(better.score + (worse.score - _PAIR_BASELINE_SCORE) / 2, pair)


def _is_near_duplicate(first: Substitution, second: Substitution) -> bool:
    """Return whether both use one food, or related foods (pork, pork chop) on overlapping spans."""
    overlaps = (
        first.span.start.phone_index < second.span.end.phone_index
        and second.span.start.phone_index < first.span.end.phone_index
    )
    return first.form.food is second.form.food or (overlaps and _shares_food_word(first, second))


def _shares_food_word(first: Substitution, second: Substitution) -> bool:
    shorter, longer = sorted((first.form.folded_name, second.form.folded_name), key=len)
    shares_stem = len(shorter) > 3 and longer.startswith(shorter)
    return shares_stem or not set(shorter.split()).isdisjoint(longer.split())
