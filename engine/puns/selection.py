"""Selects the puns to return from a writer's output, under one request's constraints."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from engine.content.filter import ContentFilter
from engine.puns.foods import Food
from engine.puns.safety import is_insulting
from engine.puns.search.writer import MIN_FIRST_SCORE, MIN_LIST_SCORE, SearchWriter
from engine.puns.taglines import TaglineIndex
from engine.puns.title_screening import is_sensitive_title
from engine.puns.titles import load_title_subjects, make_title_key
from engine.puns.writer import Pun, PunWriter

# The minimum number of puns with a tagline that a food request compares by score.
_MIN_TAGLINES_PER_FOOD = 8


@dataclass(frozen=True)
class PunSelector:
    writer: PunWriter
    # None disables taglines.
    taglines: TaglineIndex | None
    content_filter: ContentFilter
    # `make_title_key` of each pun that must not be repeated.
    avoided_keys: frozenset[str]
    top: int
    seed: int | None

    def select_for_title(self, title: str, food: Food | None) -> list[Pun]:
        """Return up to `top` allowed puns on `title`: those with a tagline, then the others by score."""
        puns = list(islice(self._find_with_tagline(title, food), self.top))
        if len(puns) < self.top:
            used_foods = {pun.food for pun in puns}
            puns += (pun for pun in self._write_without_tagline(title, food) if pun.food not in used_foods)
        return puns[: self.top]

    def select_for_food(self, food: Food, titles: Iterable[str]) -> list[Pun]:
        """Return up to `top` puns on distinct titles: those with a tagline, then the best on `titles`."""
        best_by_title: dict[str, Pun] = {}
        for pun in islice(self._find_with_tagline(None, food), self.top + _MIN_TAGLINES_PER_FOOD):
            best_by_title.setdefault(pun.title, pun)
        if len(best_by_title) < self.top:
            for title in filter(self._allows_title, titles):
                for pun in self._write_without_tagline(title, food)[:1]:
                    best_by_title.setdefault(title, pun)
        return sorted(best_by_title.values(), key=lambda pun: (not pun.tagline, -pun.score))[: self.top]

    def select_best_title(self, titles: Iterable[str], min_attempts: int) -> list[Pun]:
        """Return the puns on the best of `titles`. Stop after `min_attempts` once any has a pun."""
        if taglines := self.taglines:
            titles = sorted(
                titles, key=lambda title: _is_demoted(title, bool(taglines.find_rows(title, None)))
            )
        results: list[list[Pun]] = []
        for attempt, title in enumerate(titles, start=1):
            if self._allows_title(title) and (puns := self.select_for_title(title, None)):
                results.append(puns)
            if results and attempt >= min_attempts:
                break
        return min(results, key=self._make_sort_key, default=[])

    def _make_sort_key(self, puns: list[Pun]) -> tuple[bool, float]:
        return bool(self.taglines) and _is_demoted(puns[0].title, bool(puns[0].tagline)), -puns[0].score

    def _find_with_tagline(self, title: str | None, food: Food | None) -> Iterator[Pun]:
        if not self.taglines:
            return iter(())
        rows = (
            row
            for row in self.taglines.find_rows(title, food)
            if make_title_key(row.pun) not in self.avoided_keys and self._allows_title(row.title)
        )
        return filter(self._allows_pun, self.taglines.build_puns(rows, food))

    def _write_without_tagline(self, title: str, food: Food | None) -> list[Pun]:
        food_name = food.name if food else None
        if self.top > 1 and isinstance(self.writer, SearchWriter):
            # A list may include low-scoring puns, provided that its first reaches MIN_FIRST_SCORE.
            puns = self._take_allowed(self.writer.write_puns(title, food_name, min_score=MIN_LIST_SCORE))
            return puns if puns and puns[0].score >= MIN_FIRST_SCORE else []
        return self._take_allowed(self.writer.write_puns(title, food_name, self.seed))

    def _take_allowed(self, puns: Iterable[Pun]) -> list[Pun]:
        return list(islice(filter(self._allows_pun, puns), self.top))

    def _allows_title(self, title: str) -> bool:
        return self.content_filter.allows(title) and not is_sensitive_title(title)

    def _allows_pun(self, pun: Pun) -> bool:
        # Hyphens are also removed, because they could split a filtered word.
        texts = {pun.text, pun.text.replace("-", ""), pun.food, pun.tagline or pun.text}
        return (
            make_title_key(pun.text) not in self.avoided_keys
            and not is_insulting(pun.title, pun.text)
            and all(map(self.content_filter.allows, texts))
        )


def _is_demoted(title: str, has_tagline: bool) -> bool:
    """Custom titles cannot have a tagline, so they are not demoted for lacking one."""
    return not has_tagline and title in load_title_subjects()
