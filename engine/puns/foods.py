"""Loading, validation and lookup of foods."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import OSA

from config.errors import YesandError
from config.limits import check_limit
from engine.puns.custom_lists import Food as Food
from engine.puns.custom_lists import get_lists_path, read_custom_lists
from engine.puns.pronunciation import fold_text, is_vowel, pronounce, split_words

MAX_FOOD_CHARACTERS = 40
MAX_FOOD_SYLLABLES = 8

_FOOD_REQUEST = re.compile(
    r"^\s*(?:(?:give me |do )?(?:something|anything|one|a pun|puns?) (?:with|about|on|using)|with) (.+)", re.I
)


@cache
def load_shipped_foods() -> tuple[Food, ...]:
    lines = (files("engine.puns") / "data/foods.tsv").read_text("utf-8").splitlines()
    rows = (line.split("\t") for line in lines[1:])
    return tuple(
        Food(name, int(plainness), plural, kind, int(comedy))
        for name, plainness, plural, kind, comedy in rows
    )


def load_foods(home: Path) -> tuple[Food, ...]:
    """Return the shipped and custom foods, excluding those whose name contains a banned name."""
    lists = read_custom_lists(home)
    try:
        for food in lists.foods:  # The file may have been edited manually.
            validate_food(food)
    except YesandError as error:
        raise YesandError(f"{get_lists_path(home)} has an invalid food. {error}") from None
    foods = {make_food_key(food.name): food for food in (*load_shipped_foods(), *lists.foods)}
    bans = [f" {make_food_key(name)} " for name in lists.banned_foods]
    return tuple(
        food
        for key, food in foods.items()
        if not any(ban in f" {key} {make_food_key(food.plural)} " for ban in bans)
    )


def validate_food(food: Food) -> None:
    for text in (food.name, food.plural, food.sounds_like):
        check_limit(MAX_FOOD_CHARACTERS, len(text), "A food's name", "characters")
    if not (1 <= food.plainness <= 4 and 0 <= food.comedy <= 2):
        raise YesandError(f"Plainness must be from 1 to 4, and comedy from 0 to 2: {food.name}")
    if not all(re.fullmatch(r"[^\W_][\w '’-]*", text) for text in (food.name, food.plural or food.name)):
        raise YesandError(
            f"A food's name may contain only letters, digits, spaces, hyphens and apostrophes: {food.name}"
        )
    syllable_count = sum(map(is_vowel, pronounce(food.sounds_like or food.name)))
    if not syllable_count:
        raise YesandError(f"Cannot pronounce {food.name}. Respell it in English with --sounds-like.")
    check_limit(MAX_FOOD_SYLLABLES, syllable_count, "A food's name", "syllables")


def make_food_key(name: str) -> str:
    return " ".join(split_words(name))


def parse_food_request(text: str) -> str | None:
    """Return "brie" for a `text` such as "something with brie", or None."""
    match = _FOOD_REQUEST.match(text)
    return match[1] if match else None


class FoodIndex:
    """Exact, fuzzy and prefix lookup by singular or plural name."""

    def __init__(self, foods: Iterable[Food]) -> None:
        self.foods = tuple(foods)
        self._by_key = {make_food_key(food.plural): food for food in self.foods if food.plural}
        self._by_key |= {make_food_key(food.name): food for food in self.foods}

    def get_food(self, raw_text: str) -> Food | None:
        key = re.sub("^(an?|some|the) ", "", make_food_key(raw_text))
        return self._by_key.get(key) or self._by_key.get(key.removesuffix("s"))

    def resolve_food(self, raw_text: str) -> Food:
        """Return the exact match or the unique spelling correction of `raw_text`, or raise YesandError."""
        if food := self.get_food(raw_text):
            return food
        key = make_food_key(raw_text)
        nearest = process.extract(key, list(self._by_key), scorer=OSA.distance, score_cutoff=2, limit=6)
        matches = {
            self._by_key[name] for name, edits, _ in nearest if edits == nearest[0][1] <= len(key) // 5
        }
        # A shipped food that is absent from the index is banned, not misspelled.
        if len(matches) == 1 and all(fold_text(food.name) != key for food in load_shipped_foods()):
            return matches.pop()
        names = list(dict.fromkeys(self._by_key[name].name for name, _, _ in nearest))[:3]
        hint = f" The closest are: {', '.join(names)}." if names and key else ""
        raise YesandError(f"That food is not on the menu.{hint}")

    def find_ingredient(self, dish: Food) -> Food | None:
        """Return the last word of `dish` that is itself a well-known food: "pie" for "pecan pie"."""
        parts = map(self.get_food, reversed(dish.name.split()))
        return next((part for part in parts if part and part is not dish and part.plainness > 2), None)

    def complete_name(self, prefix: str) -> list[str]:
        key = make_food_key(prefix)
        matches = {food for name, food in self._by_key.items() if f" {key}" in f" {name}"}
        ranked = sorted(
            matches, key=lambda food: (not fold_text(food.name).startswith(key), -food.plainness, food.name)
        )
        return [food.name for food in ranked]
