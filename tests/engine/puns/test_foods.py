import pytest

from config.errors import YesandError
from engine.puns.foods import FoodIndex, load_shipped_foods, make_food_key

INDEX = FoodIndex(load_shipped_foods())


def test_shipped_foods_are_unique_and_valid():
    foods = load_shipped_foods()
    assert sum(food.kind in ("food", "drink") for food in foods) >= 2000
    assert len({make_food_key(food.name) for food in foods}) == len(foods)
    assert {food.plainness for food in foods} == {1, 2, 3, 4}
    assert {food.kind for food in foods} == {"food", "drink", "kitchen", "verb", "adjective"}
    names = {food.name for food in foods}
    assert {"kimchi", "ramen", "pho", "feta", "onion ring"} <= names
    assert not {"cling", "rue", "marc", "spit"} & names


@pytest.mark.parametrize(
    ("raw_text", "name"),
    [
        ("BRIE", "brie"),
        ("creme brulee", "crème brûlée"),
        ("mac & cheese", "mac and cheese"),
        ("some tomatoes!", "tomato"),
        ("brocoli", "broccoli"),
    ],
)
def test_spelling_variant_resolves(raw_text, name):
    assert INDEX.resolve_food(raw_text).name == name


@pytest.mark.parametrize("raw_text", ["brick", "sofa", "🍕", ""])
def test_non_food_is_not_corrected_to_a_food(raw_text):
    with pytest.raises(YesandError, match="not on the menu"):
        INDEX.resolve_food(raw_text)


def test_completion_ranks_prefix_matches_first():
    names = INDEX.complete_name("chee")
    assert names[0] == "cheerio"
    assert names.index("cheese") < names.index("blue cheese")
