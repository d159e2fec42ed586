from random import Random

from engine.puns.pronunciation import pronounce
from engine.puns.search.phonetics import (
    PHONE_IDS,
    PHONES,
    PhoneticIndex,
    find_syllable_starts,
    load_edit_costs,
)

COSTS = load_edit_costs()


def compute_reference_distance(old, new):
    old, new = [PHONE_IDS[phone] for phone in old], [PHONE_IDS[phone] for phone in new]
    row = [0]
    for phone in new:
        row.append(row[-1] + COSTS.insertion[phone])
    for old_phone in old:
        previous_row, row = row, [row[0] + COSTS.deletion[old_phone]]
        for index, phone in enumerate(new):
            substituted, deleted = (
                previous_row[index] + COSTS.substitution[old_phone, phone],
                previous_row[index + 1] + COSTS.deletion[old_phone],
            )
            row.append(min(substituted, deleted, row[-1] + COSTS.insertion[phone]))
    return row[-1]


def test_distances_match_reference_implementation():
    rng = Random(0)
    entries = [tuple(rng.choices(PHONES, k=rng.randint(1, 18))) for _ in range(40)]
    text = tuple(rng.choices(PHONES, k=9))
    distances = PhoneticIndex(entries, COSTS).scan_ranges(text, {0: [1, 4, 9], 3: [5, 8]})
    for (start, end), costs in zip([(0, 1), (0, 4), (0, 9), (3, 5), (3, 8)], distances, strict=True):
        assert costs.tolist() == [compute_reference_distance(text[start:end], entry) for entry in entries]


def test_similar_phones_cost_less():
    same, near, far = PhoneticIndex([*map(pronounce, ["god", "cod", "nod"])], COSTS).compute_distances(
        pronounce("god")
    )
    assert 0 == same < near < far


def test_unmatched_syllable_costs_overhang():
    index = PhoneticIndex([pronounce("mushroom"), pronounce("gumbo")], COSTS, overhang_cost=75)
    assert index.compute_distances(pronounce("gum"))[1] == 75
    assert index.compute_distances(pronounce("shroom"))[0] < 100


def test_syllabification_maximizes_onsets():
    assert find_syllable_starts(pronounce("pastry")) == [2]
    assert find_syllable_starts(pronounce("pumpkin")) == [4]
