"""Handles pun requests for a title, a food, both or neither."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import cast

from config.errors import YesandError
from config.limits import MAX_TITLE_LENGTH, check_limit
from config.settings import Settings
from engine.content.filter import ContentFilter
from engine.puns.apprentice.writer import ApprenticeWriter, is_apprentice_available
from engine.puns.custom_lists import get_lists_mtime
from engine.puns.foods import Food, FoodIndex, load_foods, parse_food_request
from engine.puns.master.writer import MasterWriter
from engine.puns.search.title_search import TitleFinder
from engine.puns.search.writer import SearchWriter
from engine.puns.selection import PunSelector
from engine.puns.taglines import TaglineIndex
from engine.puns.title_screening import find_shipped_title, is_sensitive_title
from engine.puns.titles import TitleIndex, load_titles, make_title_key, normalize_title
from engine.puns.writer import Pun, PunWriter

__all__ = ["Pun", "PunAnswer", "PunService", "TitleRejectedError"]

_WRITER_FACTORIES: dict[str, Callable[[Settings], PunWriter]] = {
    "search": SearchWriter,
    "master": MasterWriter,
    "apprentice": ApprenticeWriter,
}
_FOOD_REQUEST_PREFIXES = ("something with", "anything with", "a pun with", "give me")
# Discord's limits on autocomplete choices.
_MAX_CHOICES, _MAX_CHOICE_CHARACTERS = 25, 100
# The number of titles to try when the request names none.
_MIN_RANDOM_TITLES, _MAX_RANDOM_TITLES = 3, 60
_MIN_TITLES_PER_FOOD = 13


class TitleRejectedError(YesandError):
    """The title is invalid, filtered or sensitive. The message never contains it."""


@dataclass(frozen=True)
class PunAnswer:
    # The title of the first pun. For a food-only request, each pun has a different title.
    title: str
    puns: list[Pun]
    note: str | None = None
    # The requested title, if it had no pun and `title` replaces it.
    instead_of: str | None = None


class _PunResources:
    """Lazily built objects that depend on the custom lists, and are discarded when those change."""

    def __init__(self, settings: Settings) -> None:
        self.lists_mtime = get_lists_mtime(settings.home)
        self._settings = settings
        self._writers: dict[str, PunWriter] = {}

    @cached_property
    def title_index(self) -> TitleIndex:
        return TitleIndex(load_titles(self._settings.home))

    @cached_property
    def food_index(self) -> FoodIndex:
        return FoodIndex(load_foods(self._settings.home))

    @cached_property
    def title_finder(self) -> TitleFinder:
        return TitleFinder(self.title_index.titles)

    @cached_property
    def tagline_index(self) -> TaglineIndex:
        return TaglineIndex(cast(SearchWriter, self.get_writer("search")), self._settings.home)

    def get_writer(self, name: str) -> PunWriter:
        if name not in _WRITER_FACTORIES:
            raise YesandError(f"There is no such writer. Choose from {', '.join(_WRITER_FACTORIES)}.")
        if name not in self._writers:
            self._writers[name] = _WRITER_FACTORIES[name](self._settings)
        return self._writers[name]


class PunService:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._resources = _PunResources(settings)

    def list_writers(self) -> list[str]:
        has_apprentice = is_apprentice_available(self._settings)
        return [name for name in _WRITER_FACTORIES if name != "apprentice" or has_apprentice]

    def warm_up(self) -> None:
        """Build the indexes, so that the first request is fast."""
        self.request_puns(content_filter=ContentFilter(), taglines=False)
        self._resources.tagline_index.find_rows(None, self._resources.food_index.foods[0])
        is_sensitive_title("An Unlisted Title")
        self._resources.title_finder.find_titles(self._resources.food_index.foods[0])

    def complete_title(self, prefix: str) -> list[str]:
        titles = self._resources.title_index.complete_title(prefix[:MAX_TITLE_LENGTH], 2 * _MAX_CHOICES)
        titles = [title for title in titles if len(title) <= _MAX_CHOICE_CHARACTERS]
        return [title for title in titles if not is_sensitive_title(title)][:_MAX_CHOICES]

    def complete_food(self, prefix: str) -> list[str]:
        return self._resources.food_index.complete_name(prefix[:MAX_TITLE_LENGTH])[:_MAX_CHOICES]

    def request_puns(
        self,
        title: str | None = None,
        food: str | None = None,
        *,
        writer: str = "search",
        content_filter: ContentFilter,
        avoid: Collection[str] = (),
        top: int = 1,
        seed: int | None = None,
        taglines: bool = True,
    ) -> PunAnswer:
        """Return 1 to `top` puns whose text is not in `avoid`, on another title or food if necessary.

        If `taglines` is true, the search writer's puns that have one come first. Raises TitleRejectedError.
        """
        selector = self._create_selector(writer, taglines, content_filter, avoid, top, seed)
        title, dish, notes = self._parse_request(title, food, content_filter)
        if title and (puns := selector.select_for_title(title, dish)):
            return PunAnswer(title, puns, _join_notes(*notes, selector.writer.note))
        if title:
            notes.append(_explain_fallback(selector, title, dish))
        puns = self._select_for_food(selector, dish) if dish else []
        if dish and not puns:
            notes.append(f"No film I know has a decent {dish.name} pun left, so here is another food.")
            if ingredient := self._resources.food_index.find_ingredient(dish):
                puns = self._select_for_food(selector, ingredient)
        puns = puns or self._select_for_random_title(selector)
        return PunAnswer(puns[0].title, puns, _join_notes(*notes, selector.writer.note), instead_of=title)

    def write_for_title(
        self,
        title: str,
        food: str | None = None,
        *,
        writer: str = "search",
        content_filter: ContentFilter,
        top: int = 1,
        seed: int | None = None,
        taglines: bool = True,
    ) -> PunAnswer:
        """Return puns on `title` with no spelling correction or fallback. Raises TitleRejectedError."""
        selector = self._create_selector(writer, taglines, content_filter, (), top, seed)
        dish = self._resources.food_index.resolve_food(food) if food else None
        puns = selector.select_for_title(_screen_title(title, content_filter), dish)
        return PunAnswer(title, puns, _join_notes(None if puns else "No decent pun.", selector.writer.note))

    def _create_selector(
        self,
        writer: str,
        taglines: bool,
        content_filter: ContentFilter,
        avoid: Collection[str],
        top: int,
        seed: int | None,
    ) -> PunSelector:
        if self._resources.lists_mtime != get_lists_mtime(self._settings.home):
            self._resources = _PunResources(self._settings)
        tagline_index = self._resources.tagline_index if taglines and writer == "search" else None
        avoided_keys = frozenset(map(make_title_key, avoid))
        return PunSelector(
            self._resources.get_writer(writer), tagline_index, content_filter, avoided_keys, top, seed
        )

    def _parse_request(
        self, title: str | None, food: str | None, content_filter: ContentFilter
    ) -> tuple[str | None, Food | None, list[str]]:
        """Return the screened title, the resolved food and a note for each spelling correction."""
        food_index, notes, dish = self._resources.food_index, [], None
        title = _screen_title(title, content_filter) if title and title.strip() else None
        if title and (listed_title := self._resources.title_index.match_title(title)):
            if make_title_key(listed_title) != make_title_key(title):
                notes.append(f"I took that to mean “{listed_title}”.")
            title = _screen_title(listed_title, content_filter)
        # "Something with brie" requests a food, but "Something About Her" may be a title.
        elif (
            title
            and not food
            and (requested_food := parse_food_request(title))
            and (food_index.get_food(requested_food) or title.lower().startswith(_FOOD_REQUEST_PREFIXES))
        ):
            title, food = None, requested_food
        if food and food.strip():
            check_limit(MAX_TITLE_LENGTH, len(food), "A food", "characters")
            food = parse_food_request(food) or food
            dish = food_index.resolve_food(food)
            if not food_index.get_food(food):
                notes.append(f"I took the food to be {dish.name}.")
        return title, dish, notes

    def _select_for_food(self, selector: PunSelector, food: Food) -> list[Pun]:
        # Each avoided pun on this food may have exhausted one title.
        avoided_count = sum(make_title_key(food.name)[:4] in key for key in selector.avoided_keys)
        title_count = _MIN_TITLES_PER_FOOD + 2 * selector.top + avoided_count
        return selector.select_for_food(food, self._resources.title_finder.find_titles(food)[:title_count])

    def _select_for_random_title(self, selector: PunSelector) -> list[Pun]:
        titles = Random(selector.seed).sample(self._resources.title_index.titles, _MAX_RANDOM_TITLES)
        if puns := selector.select_best_title(titles, _MIN_RANDOM_TITLES):
            return puns
        raise YesandError("This writer found no decent pun. Try again, or ban fewer foods and words.")


def _screen_title(raw_text: str, content_filter: ContentFilter) -> str:
    try:
        title = normalize_title(raw_text)
    except YesandError as error:
        raise TitleRejectedError(str(error)) from None
    # A shipped title has a subject label, so it does not need the classifier.
    refusal = None if find_shipped_title(title) else content_filter.screen_submission(title)
    if refusal and refusal.is_support:
        raise TitleRejectedError(refusal.message)
    if reason := content_filter.get_refusal_reason(title):
        raise TitleRejectedError(f"I cannot use that title. {reason}")
    if is_sensitive_title(title):
        raise TitleRejectedError(
            "I would rather not joke about that: it may touch on real suffering or hurt someone."
        )
    if refusal:
        raise TitleRejectedError(f"I cannot use that title. {refusal.message}")
    return title


def _explain_fallback(selector: PunSelector, title: str, food: Food | None) -> str:
    kind = f"{food.name} pun" if food else "pun"
    if selector.avoided_keys and replace(selector, avoided_keys=frozenset(), top=1).select_for_title(
        title, food
    ):
        return f"I have told every decent {kind} I have for “{title}”, so here is another film."
    return f"I have no decent {kind} for “{title}”, so here is another film."


def _join_notes(*notes: str | None) -> str | None:
    return " ".join(filter(None, notes)) or None
