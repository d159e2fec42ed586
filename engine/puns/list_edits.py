"""Operations on the custom lists: adding titles, and adding, banning and allowing foods."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from config.errors import YesandError
from config.limits import check_limit
from engine.puns.custom_lists import edit_custom_lists
from engine.puns.foods import Food, FoodIndex, load_foods, load_shipped_foods, make_food_key, validate_food
from engine.puns.titles import load_shipped_titles, make_title_key

MAX_CUSTOM_TITLES = 20_000


def add_titles(home: Path, titles: Sequence[str]) -> int:
    """Append the `titles` that are not yet listed, and return their count."""
    with edit_custom_lists(home) as lists:
        known_keys = set(map(make_title_key, (*load_shipped_titles(), *lists.titles)))
        new_titles = {
            key: title for title in titles[::-1] if (key := make_title_key(title)) not in known_keys
        }
        lists.titles += reversed(new_titles.values())
        check_limit(MAX_CUSTOM_TITLES, len(lists.titles), "The list of imported films", "titles")
    return len(new_titles)


def clear_titles(home: Path) -> int:
    """Remove all custom titles, and return their count."""
    with edit_custom_lists(home) as lists:
        removed, lists.titles = lists.titles, []
    return len(removed)


def add_foods(home: Path, foods: Sequence[Food]) -> None:
    """Add `foods`, replacing custom foods of the same name."""
    for food in foods:
        validate_food(food)
    with edit_custom_lists(home) as lists:
        lists.foods = list({make_food_key(food.name): food for food in [*lists.foods, *foods]}.values())


def ban_foods(home: Path, names: Iterable[str]) -> list[str]:
    """Ban `names`, and return the name of each food that this excludes ("pork" excludes "pork chop")."""
    previous_foods = load_foods(home)
    with edit_custom_lists(home) as lists:
        lists.banned_foods = sorted({*lists.banned_foods, *map(_make_ban_key, names)})
    return sorted(food.name for food in set(previous_foods) - set(load_foods(home)))


def allow_foods(home: Path, names: Iterable[str]) -> None:
    with edit_custom_lists(home) as lists:
        for key in map(_make_ban_key, names):
            if key not in lists.banned_foods:
                raise YesandError(
                    f"{key} is not banned. Banned: {', '.join(lists.banned_foods) or 'nothing'}."
                )
            lists.banned_foods.remove(key)


def _make_ban_key(name: str) -> str:
    if not make_food_key(name):
        raise YesandError("A food's name needs at least one letter.")
    food = FoodIndex(load_shipped_foods()).get_food(name)
    return make_food_key(food.name if food else name)
