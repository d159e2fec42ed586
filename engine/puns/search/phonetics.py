"""Syllabification and vectorised weighted edit distance between phone sequences."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.puns.pronunciation import CONSONANTS, VOWELS, Phones, is_vowel

PHONES = (*CONSONANTS, *(vowel + stress for vowel in VOWELS for stress in "012"))
PHONE_IDS = {phone: index for index, phone in enumerate(PHONES)}
_CHAR_BY_PHONE = {
    phone: chr(48 + PHONE_IDS[phone[:-1] + "0" if is_vowel(phone) else phone]) for phone in PHONES
}

# numpy computes minima several times faster on int16 than on floats.
Costs = NDArray[np.int16]
# The cost of a typical consonant substitution.
COST_UNIT = 100
_INFINITE_COST = 12_000

_CLUSTERS = (
    "P R,P L,P Y,B R,B L,B Y,T R,T W,D R,D W,K R,K L,K W,K Y,G R,G L,G W,F R,F L,F Y,TH R,SH R,M Y,V Y,HH Y,"
    "S P,S T,S K,S M,S N,S L,S W,S P R,S P L,S T R,S K R,S K W"
)
ONSETS = frozenset(
    tuple(onset.split()) for onset in ("", *CONSONANTS, *_CLUSTERS.split(",")) if onset != "NG"
)


@dataclass(frozen=True)
class EditCosts:
    """Costs of editing a target into a pun, indexed by PHONE_IDS."""

    substitution: Costs
    insertion: Costs
    deletion: Costs

    def reverse_direction(self) -> EditCosts:
        """Return the costs of editing a pun into its target."""
        return EditCosts(self.substitution, insertion=self.deletion, deletion=self.insertion)


@cache
def load_edit_costs() -> EditCosts:
    tables = json.loads((files("engine.puns") / "data/edit-costs.json").read_text("utf-8"))
    return EditCosts(**{name: np.array(table, np.int16) for name, table in tables.items()})


@lru_cache(maxsize=20_000)
def find_syllable_starts(phones: Phones) -> Sequence[int]:
    """Return the start index of each syllable but the first, by the maximal onset principle."""
    vowel_indices = [index for index, phone in enumerate(phones) if is_vowel(phone)]
    return [
        next(start for start in range(previous + 1, current + 1) if phones[start:current] in ONSETS)
        for previous, current in pairwise(vowel_indices)
    ]


class PhoneticProfile(NamedTuple):
    """The strings encode one phone per character, without stress, so that string metrics apply."""

    encoded: str
    vowels: str
    consonants: str
    syllable_count: int
    # The index of the most stressed syllable.
    stress_index: int
    onset: str
    # From the most stressed vowel, and from the last vowel, to the end.
    rhyme: str
    final_rhyme: str
    ends_unstressed: bool


@lru_cache(maxsize=20_000)
def analyze_phones(phones: Phones) -> PhoneticProfile:
    encoded = "".join(map(_CHAR_BY_PHONE.__getitem__, phones))
    vowel_indices = [index for index, phone in enumerate(phones) if is_vowel(phone)] or [0]
    stressed_vowel = min(
        vowel_indices, key=lambda index: ("120" + phones[index][-1]).index(phones[index][-1])
    )
    return PhoneticProfile(
        encoded,
        vowels="".join(encoded[index] for index in vowel_indices),
        consonants="".join(char for index, char in enumerate(encoded) if index not in vowel_indices),
        syllable_count=len(vowel_indices),
        stress_index=vowel_indices.index(stressed_vowel),
        onset=encoded[: vowel_indices[0]],
        rhyme=encoded[stressed_vowel:],
        final_rhyme=encoded[vowel_indices[-1] :],
        ends_unstressed=phones[vowel_indices[-1]].endswith("0"),
    )


class PhoneticIndex:
    """Computes the weighted edit distance from a query to all `entries` at once.

    If `overhang_cost` is given, each whole syllable at either end of an entry may remain unmatched at that
    cost, so that "room" matches "mushroom".
    """

    def __init__(self, entries: Sequence[Phones], costs: EditCosts, overhang_cost: int | None = None) -> None:
        self._deletion = costs.deletion.tolist()
        lengths = np.array([len(entry) for entry in entries])
        width = int(lengths.max())
        ids = np.array(
            [[PHONE_IDS[phone] for phone in entry] + [0] * (width - len(entry)) for entry in entries]
        ).T
        insertion = costs.insertion[ids]
        # Each cell is stored minus the cumulative insertion and deletion costs, which makes both edits
        # zero-cost in the recurrence.
        cumulative = np.vstack([np.zeros(len(entries), np.int16), insertion.cumsum(axis=0, dtype=np.int16)])
        self._substitution = np.ascontiguousarray(
            costs.substitution[:, ids] - insertion - costs.deletion[:, None, None]
        )

        start_costs = np.full(cumulative.shape, _INFINITE_COST, np.int16)
        end_costs = start_costs.copy()
        if overhang_cost is not None:
            for column, entry in enumerate(entries):
                starts = find_syllable_starts(entry)
                for skipped, start in enumerate(starts, start=1):
                    start_costs[start, column] = overhang_cost * skipped
                    # The match may include the next syllable's first consonant: "pond" in "pon-zu".
                    end_costs[start : start + 2, column] = overhang_cost * (len(starts) + 1 - skipped)
        start_costs[0] = end_costs[lengths, np.arange(len(entries))] = 0
        self._first_row = np.minimum.accumulate(start_costs - cumulative)
        self._end_costs = end_costs + cumulative

    def compute_distances(self, phones: Phones) -> Costs:
        return next(self.scan_ranges(phones, {0: [len(phones)]}))

    def scan_ranges(self, phones: Phones, ends_by_start: Mapping[int, Collection[int]]) -> Iterator[Costs]:
        """Yield the distances from `phones[start:end]` for each start, and its ends in increasing order."""
        row, buffer = np.empty_like(self._first_row), np.empty_like(self._first_row)
        diagonal, cells, substituted = row[:-1], row[1:], buffer[1:]
        adjacent_cells = list(pairwise(row))
        for start, ends in ends_by_start.items():
            row[:] = self._first_row
            deletion_cost = 0
            for end in range(start + 1, max(ends) + 1):
                phone_id = PHONE_IDS[phones[end - 1]]
                deletion_cost += self._deletion[phone_id]
                np.minimum(cells, np.add(diagonal, self._substitution[phone_id], out=substituted), out=cells)
                # This running minimum is much faster than np.minimum.accumulate.
                for previous, cell in adjacent_cells:
                    np.minimum(previous, cell, out=cell)
                if end in ends:
                    yield np.add(row, self._end_costs, out=buffer).min(axis=0) + deletion_cost
