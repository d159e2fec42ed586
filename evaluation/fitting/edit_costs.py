"""Fits the phonetic edit costs and rewrites engine/puns/data/edit-costs.json.

Usage: python -m evaluation.fitting.edit_costs PAIRS.jsonl

Each row is {"pun": str, "target": str}. A softmax model learns to rank each target above its nearest words.
"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_matrix, vstack
from scipy.special import logsumexp
from sklearn.feature_extraction import DictVectorizer

from config.errors import YesandError
from engine.io.readers import read_jsonl
from engine.puns.pronunciation import Phones, is_vowel, load_dictionary, pronounce
from engine.puns.search.phonetics import COST_UNIT, PHONE_IDS, PHONES, Costs, EditCosts, PhoneticIndex
from engine.puns.word_classes import get_log_frequency, load_word_counts
from evaluation.fitting.pun_ranker import write_weights

_NEGATIVE_COUNT = 40
_ROUND_COUNT = 4
# Features of specific phones, whose names start with "=", have few examples and are regularised more.
_CLASS_L2_PENALTY, _PHONE_L2_PENALTY = 0.5, 4.0
# A flat cost vector is the substitution matrix, then the insertion costs, then the deletion costs.
_INSERTION_OFFSET = len(PHONES) ** 2
_DELETION_OFFSET = _INSERTION_OFFSET + len(PHONES)

_ARTICULATION_PLACES = ["P B M W", "F V", "TH DH", "T D S Z N L", "CH JH SH ZH R Y", "K G NG", "HH"]
_ARTICULATION_MANNERS = ["P B T D K G", "CH JH", "F V TH DH S Z SH ZH HH", "M N NG", "L R", "W Y"]
_VOICELESS = ["P", "T", "K", "CH", "F", "TH", "S", "SH", "HH"]
# (height, backness) at the start of each vowel.
_VOWEL_SPACE = {
    "IY": (3, 0), "IH": (2.5, 0.3), "EY": (2, 0), "EH": (1.3, 0.2), "AE": (0.3, 0.2), "AY": (0, 0.8),
    "AW": (0, 1.2), "AH": (1.2, 1.2), "ER": (1.6, 1), "AA": (0, 1.7), "AO": (0.8, 2), "OY": (1.2, 2),
    "OW": (1.8, 2), "UH": (2.5, 1.7), "UW": (3, 2),
}  # fmt: skip
_DIPHTHONGS = ("AY", "AW", "OY", "EY", "OW")


class RetrievalTask:
    """Retrieval of each pun's target from among all targets and frequent words."""

    def __init__(self, path: Path) -> None:
        pairs = [(pronounce(row["pun"]), pronounce(row["target"])) for row in read_jsonl(path)]
        self.pairs = [pair for pair in pairs if all(pair)]
        words = [
            word for word in load_word_counts() if get_log_frequency(word) > 0.5 and word in load_dictionary()
        ]
        self.targets = sorted({*map(pronounce, words), *(target for _, target in self.pairs)})
        self._target_indices = {target: index for index, target in enumerate(self.targets)}

    def compute_distances(self, costs: EditCosts) -> Iterator[tuple[Phones, int, Costs]]:
        """Yield (pun, index of its target, distances to `targets`) for each pair that is not homophonous."""
        index = PhoneticIndex(self.targets, costs.reverse_direction())
        for pun, target in self.pairs:
            if pun != target:
                distances = index.compute_distances(pun)
                if pun in self._target_indices:
                    distances[self._target_indices[pun]] = np.iinfo(np.int16).max
                yield pun, self._target_indices[target], distances


def build_levenshtein_costs() -> EditCosts:
    """Return uniform costs that ignore stress."""
    substitution = [first.rstrip("012") != second.rstrip("012") for first in PHONES for second in PHONES]
    return _unflatten_costs(COST_UNIT * np.array(substitution + [1] * 2 * len(PHONES)))


def fit_edit_costs(task: RetrievalTask) -> EditCosts:
    rows = [_extract_substitution_features(first, second) for first in PHONES for second in PHONES]
    rows += [_extract_gap_features(edit, phone) for edit in ("insertion", "deletion") for phone in PHONES]
    vectorizer = DictVectorizer()
    features = vectorizer.fit_transform(rows)
    is_specific = [name.startswith("=") for name in vectorizer.feature_names_]
    penalties = np.where(is_specific, _PHONE_L2_PENALTY, _CLASS_L2_PENALTY)
    bounds = [(None, None) if flag else (0, None) for flag in is_specific]
    typical_edits = [PHONE_IDS[old] * len(PHONES) + PHONE_IDS[new] for old in "PTKBDGSMNL" for new in "FVRWZ"]
    weights = np.zeros(len(penalties))
    flat_costs = np.concatenate([table.ravel() for table in vars(build_levenshtein_costs()).values()])
    for _ in range(_ROUND_COUNT):
        counts = _count_edits(task, flat_costs) @ features
        weights = minimize(_compute_loss, weights, (counts, penalties), jac=True, bounds=bounds).x
        flat_costs = np.maximum(features @ weights, 0)
        if not (typical_cost := flat_costs[typical_edits].mean()):
            raise YesandError(f"{len(task.pairs)} pairs are too few to fit the edit costs.")
        flat_costs *= COST_UNIT / typical_cost
    return _unflatten_costs(flat_costs)


def _count_edits(task: RetrievalTask, flat_costs: NDArray[Any]) -> csr_matrix:
    """Return a row of edit counts for each pun's target, followed by rows for its nearest negatives."""
    blocks, cost_list = [], flat_costs.tolist()
    for pun, target, distances in task.compute_distances(_unflatten_costs(flat_costs)):
        negatives = [index for index in np.argsort(distances)[: _NEGATIVE_COUNT + 1] if index != target]
        paths = [
            _align_phones(task.targets[index], pun, cost_list)
            for index in (target, *negatives[:_NEGATIVE_COUNT])
        ]
        edits, offsets = np.concatenate(paths), np.cumsum([0, *map(len, paths)])
        blocks.append(csr_matrix((np.ones(len(edits)), edits, offsets), (len(paths), len(cost_list))))
    return vstack(blocks)


def _compute_loss(
    weights: NDArray[Any], counts: csr_matrix, penalties: NDArray[Any]
) -> tuple[float, NDArray[Any]]:
    """Return the L2-regularised cross-entropy and its gradient."""
    scores = -(counts @ weights).reshape(-1, _NEGATIVE_COUNT + 1)
    log_probs = scores - logsumexp(scores, axis=1, keepdims=True)
    errors = np.exp(log_probs)
    errors[:, 0] -= 1
    loss = -log_probs[:, 0].sum() + (penalties * weights**2).sum() / 2
    return loss, -counts.T @ errors.ravel() + penalties * weights


def _align_phones(target: Phones, pun: Phones, flat_costs: Sequence[float]) -> tuple[int, ...]:
    """Return the minimum-cost edits from `target` to `pun`, as indices into `flat_costs`."""
    row: list[tuple[float, tuple[int, ...]]] = [(0, ())]
    for phone in pun:
        insertion = _INSERTION_OFFSET + PHONE_IDS[phone]
        row.append((row[-1][0] + flat_costs[insertion], (*row[-1][1], insertion)))
    for old in target:
        deletion = _DELETION_OFFSET + PHONE_IDS[old]
        previous_row, row = row, [(row[0][0] + flat_costs[deletion], (*row[0][1], deletion))]
        for index, new in enumerate(pun):
            steps = (
                (previous_row[index], PHONE_IDS[old] * len(PHONES) + PHONE_IDS[new]),
                (previous_row[index + 1], deletion),
                (row[-1], _INSERTION_OFFSET + PHONE_IDS[new]),
            )
            row.append(min((cost + flat_costs[edit], (*path, edit)) for (cost, path), edit in steps))
    return row[-1][1]


def _unflatten_costs(flat_costs: NDArray[Any]) -> EditCosts:
    substitution, *gaps = np.split(
        np.round(flat_costs).astype(np.int16), [_INSERTION_OFFSET, _DELETION_OFFSET]
    )
    return EditCosts(substitution.reshape(len(PHONES), -1), *gaps)


def _find_class(phone: str, classes: Sequence[str]) -> int:
    return next(index for index, members in enumerate(classes) if phone in members.split())


def _extract_substitution_features(first: str, second: str) -> dict[str, float]:
    if first == second:
        return {}
    if is_vowel(first) != is_vowel(second):
        return {"vowel for consonant": 3}
    if not is_vowel(first):
        pair = sorted((first, second))
        places = [_find_class(phone, _ARTICULATION_PLACES) for phone in pair]
        manners = [_find_class(phone, _ARTICULATION_MANNERS) for phone in pair]
        return {
            "consonant": 1,
            "place": places[0] != places[1],
            "place distance": abs(places[0] - places[1]) / 3,
            "manner": manners[0] != manners[1],
            "sonorance": (manners[0] > 2) != (manners[1] > 2),
            "voice": (first in _VOICELESS) != (second in _VOICELESS),
            f"={pair[0]} {pair[1]}": 1,
        }
    stresses = "".join(sorted(first[-1] + second[-1]))
    features: dict[str, float] = {f"stress {stresses}": 1} if stresses[0] != stresses[1] else {}
    first, second = sorted((first[:-1], second[:-1]))
    if first != second:
        height, backness = np.abs(np.subtract(_VOWEL_SPACE[first], _VOWEL_SPACE[second]))
        weight = 0.5 if stresses == "00" else 1
        features |= {
            f"vowel, {stresses.count('0')} unstressed": 1,
            "height": weight * height / 2,
            "backness": weight * backness / 2,
            "glide": weight * ((first in _DIPHTHONGS) != (second in _DIPHTHONGS)),
            "r colour": weight * ("ER" in (first, second)),
            f"={first} {second}": weight,
        }
    return features


def _extract_gap_features(edit: str, phone: str) -> dict[str, float]:
    if is_vowel(phone):
        return {f"{edit} vowel {phone[-1]}": 1}
    manner = _find_class(phone, _ARTICULATION_MANNERS)
    return {f"{edit} consonant": 1, f"=gap {phone}": 1, f"=gap manner {manner}": 1}


if __name__ == "__main__":
    fitted_costs = fit_edit_costs(RetrievalTask(Path(sys.argv[1])))
    write_weights("edit-costs.json", {name: table.tolist() for name, table in vars(fitted_costs).items()})
