import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from config.errors import YesandError
from engine.puns import list_edits
from engine.puns.custom_lists import get_lists_path
from engine.puns.foods import Food, load_foods, validate_food
from engine.puns.search.candidates import CandidateGenerator
from engine.puns.titles import load_titles


def test_titles_are_deduplicated_and_cleared(tmp_path):
    assert list_edits.add_titles(tmp_path, ["Our Home Video", "JAWS", "our home video"]) == 1
    assert list_edits.add_titles(tmp_path, ["Our Home Video"]) == 0
    assert load_titles(tmp_path)[-1] == "Our Home Video"
    assert list_edits.clear_titles(tmp_path) == 1
    assert "Our Home Video" not in load_titles(tmp_path)


def test_rejected_import_changes_nothing(tmp_path):
    list_edits.add_titles(tmp_path, ["Our Home Video"])
    with pytest.raises(YesandError, match="at most 20,000"):
        list_edits.add_titles(tmp_path, [f"Film {number}" for number in range(list_edits.MAX_CUSTOM_TITLES)])
    assert load_titles(tmp_path)[-1] == "Our Home Video"


def test_ban_matches_whole_words_and_is_reversible(tmp_path):
    excluded = list_edits.ban_foods(tmp_path, ["Hams"])
    assert {"ham", "ham sandwich"} <= set(excluded)
    assert "hamburger" not in excluded
    list_edits.allow_foods(tmp_path, ["ham"])
    assert "ham" in {food.name for food in load_foods(tmp_path)}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("寿司", "Cannot pronounce"),
        ("@everyone", "only letters"),
        ("x" * 41, "at most 40"),
        ("", "only letters"),
    ],
)
def test_invalid_food_is_not_stored(tmp_path, name, message):
    with pytest.raises(YesandError, match=message):
        list_edits.add_foods(tmp_path, [Food(name, 4)])
    assert not get_lists_path(tmp_path).exists()


@pytest.mark.parametrize(
    ("stored", "message"),
    [
        ("{", "corrupt"),
        (json.dumps({"version": 1, "titles": 3}), "corrupt"),
        (json.dumps({"version": 1, "foods": [{"nom": "x"}]}), "corrupt"),
        (json.dumps({"version": 1, "foods": [{"name": "", "plainness": 4}]}), "invalid food"),
        (json.dumps({"version": 1, "foods": [{"name": "bun", "plainness": 9}]}), "from 1 to 4"),
        (json.dumps({"version": 2}), "newer"),
    ],
)
def test_invalid_lists_file_reports_cause(tmp_path, stored, message):
    get_lists_path(tmp_path).parent.mkdir()
    get_lists_path(tmp_path).write_text(stored)
    with pytest.raises(YesandError, match=message):
        load_foods(tmp_path)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.from_regex(r"[bhé1]?[aeo][abehy '-]{0,4}", fullmatch=True), st.sampled_from(["", "s", "aves"]))
def test_valid_food_is_accepted_and_indexed(name, plural_suffix):
    food = Food(name, 4, plural_suffix and name + plural_suffix)
    validate_food(food)
    assert [form.text for form in CandidateGenerator([food]).forms] == [name, food.plural][
        : 1 + bool(food.plural)
    ]
