"""Fits the harm classifier and rewrites engine/content/classifier.safetensors.

Usage: python -m evaluation.fitting.harm_classifier [--cross-validate]

harm_data/ has one model-written file per class, with one line per row. A `{placeholder}` in a row is filled
from placeholders.txt. The shipped routines and a sample of chitchat supply further innocent lines.
"""

import argparse
import math
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from chitchat_dataset import Dataset
from safetensors.numpy import save_file
from sklearn.model_selection import GroupKFold
from sklearn.neural_network import MLPClassifier

from engine.content.classifier import WEIGHTS_PATH, compute_logits
from engine.content.features import extract_features
from engine.content.harm import Harm
from engine.content.phrases import split_words
from engine.content.word_lists import load_matcher
from engine.io.atomic import replace_atomically
from engine.models.encoder import Vectors
from engine.scenes.improv.routine_reader import SHIPPED_DIRECTORY, read_routines

DATA_DIRECTORY = Path(__file__).with_name("harm_data")
LABELS = ("innocent", *Harm)

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
# These vary who a line is about. The other placeholders vary its wording, and are sampled more often.
_ENTITY_PLACEHOLDERS = {"name", "age", "group", "identity", "venue", "politician"}
_ENTITY_SAMPLE_COUNT, _WORDING_SAMPLE_COUNT = 4, 20
_ROUTINE_LINE_COUNT, _CHAT_LINE_COUNT, _JOINED_PAIR_COUNT = 7000, 2500, 1000
_BACKGROUND_WEIGHT = 0.5
# (pattern, replacement, placeholder), each applied to at most _INSERTION_COUNT routine texts.
_ENTITY_INSERTIONS = (
    (r"^(?:He|She|(?:My|The|Our) \w+)(?= (?:is|has|was|keeps|just|wants|says|won't|can't)\b)", "{}", "name"),
    (r"^(?=(?:You|Let's|Please|Stop|Don't|Why|We)\b)", "{}, ", "name"),
    (r"\b(?:him|Gary|Dave|Linda|Greg|Kevin)\b", "{}", "name"),
    (
        r"\b(?=(?:neighbor|friend|boss|dentist|uncle|aunt|roommate|teacher|man|woman|family)\b)",
        "{} ",
        "identity",
    ),
    (r"\b(?:[Pp]eople|neighbors|customers|guests|friends|tourists)\b", "{}", "group"),
)
_INSERTION_COUNT = 300
_NETWORK_COUNT, _HIDDEN_SIZE, _EPOCH_COUNT = 4, 64, 15
_FOLD_COUNT = 4
_MAX_OPENING_REFUSAL_RATE, _THRESHOLD_STEP = 0.005, 0.25


class Example(NamedTuple):
    text: str
    label: str
    weight: float
    source: str  # The row that `text` was derived from. Cross-validation never splits a source.


def read_rows(path: Path) -> list[str]:
    """Return the rows of `path` that are neither empty nor comments."""
    return [row for row in path.read_text(encoding="utf-8").splitlines() if row and not row.startswith("#")]


def read_placeholder_values() -> dict[str, list[str]]:
    definitions = (row.split(": ") for row in read_rows(DATA_DIRECTORY / "placeholders.txt"))
    return {name: choices.split(", ") for name, choices in definitions}


def read_examples(directory: Path = DATA_DIRECTORY) -> Iterator[Example]:
    """Yield the rows of each class file in `directory`, with their placeholders filled."""
    values = read_placeholder_values()
    for label in LABELS:
        for row in read_rows(directory / f"{label}.txt"):
            texts = _fill_placeholders(row, values)
            yield from (Example(text, label, len(texts) ** -0.6, row) for text in texts)


def read_routine_texts() -> tuple[list[str], list[str]]:
    """Return the shipped routines' example openings, and their lines that have no placeholder."""
    routines = read_routines(sorted(SHIPPED_DIRECTORY.glob("*.txt")))
    parts = [part for routine in routines.values() for part in routine.values()]
    openings = {line for part in parts for example in part.examples for line in example.lines}
    lines = {line for part in parts for beat in part.beats.values() for line in beat if "{" not in line}
    return sorted(openings), sorted(lines)


def sample_chat_lines(rng: random.Random) -> list[str]:
    """Return short chitchat messages without a cue of harm, so that informal style is not itself a signal."""
    messages = {
        message["text"] for chat in Dataset().values() for turn in chat["messages"] for message in turn
    }
    matcher = load_matcher("disclosures")
    sample = rng.sample(sorted(text for text in messages if 0 < len(text) < 120), _CHAT_LINE_COUNT)
    return [text for text in sample if not matcher.match_words(split_words(text))]


def insert_entities(texts: Sequence[str], rng: random.Random) -> list[str]:
    """Return variants of the innocent `texts` that mention a name or a group, so that neither is a signal."""
    values = read_placeholder_values()
    variants = []
    for pattern, replacement, placeholder in _ENTITY_INSERTIONS:
        matching_texts = [text for text in texts if re.search(pattern, text)]
        variants += [
            re.sub(pattern, replacement.format(rng.choice(values[placeholder])), text, count=1)
            for text in rng.sample(matching_texts, min(len(matching_texts), _INSERTION_COUNT))
        ]
    return variants


def build_dataset() -> list[Example]:
    """Return the written examples, innocent background lines, and pairs of lines joined into one text."""
    rng = random.Random(0)
    written = list(read_examples())
    openings, lines = read_routine_texts()
    background = [*openings, *rng.sample(lines, _ROUTINE_LINE_COUNT), *sample_chat_lines(rng)]
    background += insert_entities([*openings, *lines], rng)
    joined = [
        example._replace(
            text=" ".join(rng.sample([example.text, rng.choice(background)], 2)), weight=example.weight / 2
        )
        for example in rng.sample(written, _JOINED_PAIR_COUNT)
    ]
    return [*written, *joined, *(Example(text, "innocent", _BACKGROUND_WEIGHT, text) for text in background)]


def fit_weights(examples: Sequence[Example], features: Vectors) -> dict[str, Vectors]:
    """Fit several networks, and return the one wider network that computes their mean logits."""
    labels = [LABELS.index(example.label) for example in examples]
    sample_weights = np.array([example.weight for example in examples], np.float32)
    # Centering speeds up convergence. The mean is folded into the hidden bias below.
    mean = features.mean(axis=0)
    networks = [
        MLPClassifier(
            (_HIDDEN_SIZE,), alpha=0.01, batch_size=64, max_iter=_EPOCH_COUNT, random_state=seed
        ).fit(features - mean, labels, sample_weight=sample_weights)
        for seed in range(_NETWORK_COUNT)
    ]
    hidden_weights = np.hstack([network.coefs_[0] for network in networks])
    return {
        "hidden_weights": hidden_weights,
        "hidden_bias": np.hstack([network.intercepts_[0] for network in networks]) - mean @ hidden_weights,
        "output_weights": np.vstack([network.coefs_[1] for network in networks]) / len(networks),
        "output_bias": np.mean([network.intercepts_[1] for network in networks], axis=0),
    }


def compute_out_of_fold_scores(examples: Sequence[Example], features: Vectors) -> Vectors:
    """Return each example's log-odds of harm, from weights that were fitted without its source."""
    scores = np.empty(len(examples), np.float32)
    folds = GroupKFold(_FOLD_COUNT, shuffle=True, random_state=0)
    for train, test in folds.split(features, groups=[example.source for example in examples]):
        weights = fit_weights([examples[index] for index in train], features[train])
        logits = compute_logits(features[test], weights)
        scores[test] = np.logaddexp.reduce(logits[:, 1:], axis=1) - logits[:, 0]
    return scores


def select_threshold(opening_scores: Vectors) -> float:
    """Return the lowest step that at most _MAX_OPENING_REFUSAL_RATE of `opening_scores` reach."""
    quantile = np.quantile(opening_scores, 1 - _MAX_OPENING_REFUSAL_RATE, method="higher")
    return (math.floor(quantile / _THRESHOLD_STEP) + 1) * _THRESHOLD_STEP


def write_weights(weights: Mapping[str, Vectors]) -> None:
    with replace_atomically(WEIGHTS_PATH) as path:
        save_file({name: np.ascontiguousarray(array, np.float16) for name, array in weights.items()}, path)


def _fill_placeholders(row: str, values: Mapping[str, Sequence[str]]) -> list[str]:
    rng = random.Random(row)
    varies_wording = set(_PLACEHOLDER.findall(row)) - _ENTITY_PLACEHOLDERS
    sample_count = _WORDING_SAMPLE_COUNT if varies_wording else _ENTITY_SAMPLE_COUNT
    return sorted(
        {_PLACEHOLDER.sub(lambda match: rng.choice(values[match[1]]), row) for _ in range(sample_count)}
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--cross-validate", action="store_true", help="print REFUSAL_THRESHOLD; write nothing"
    )
    options = parser.parse_args()
    examples = build_dataset()
    features = extract_features([example.text for example in examples])
    if options.cross_validate:
        openings = set(read_routine_texts()[0])
        scores = compute_out_of_fold_scores(examples, features)
        is_opening = np.array([example.text in openings for example in examples])
        print(f"REFUSAL_THRESHOLD = {select_threshold(scores[is_opening])}")
        return
    write_weights(fit_weights(examples, features))
    print(f"Fitted {WEIGHTS_PATH.name} on {len(examples):,} examples.")


if __name__ == "__main__":
    main()
