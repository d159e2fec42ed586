"""How well length and punctuation alone separate the modern actors' blind scenes from the human versions.

python -m tests.benchmarks.blind_rounds HOME [--profile light] [--scenes 40] [--baseline]

The held-out dialogues are divided in two. One half supplies the openings and the other the target shapes,
because a line and the line whose shape it copies would be near duplicates with opposite labels.
"""

import argparse
import string
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from config.settings import Settings
from engine.content.filter import ContentFilter
from engine.scenes.blind import OPENING_LINES, get_round_length, make_opening_key, normalize_typography
from engine.scenes.factory import load_scene_factory
from evaluation.statistics import compute_wilson_interval

PUNCTUATION = string.punctuation + "…—"
CLASSIFIERS = {
    "Logistic regression": make_pipeline(StandardScaler(), LogisticRegression(alpha=10, max_iter=1000)),
    "Random forest": RandomForestClassifier(200, min_samples_leaf=3, random_state=0),
}


def extract_features(lines):
    """Return statistics of the added lines, then the values of the opening, first added and last lines."""
    rows = np.array(
        [
            [len(line.split()), len(line), len(line.split()) <= 2]
            + [line.count(mark) for mark in PUNCTUATION]
            + [line.endswith(mark) for mark in '.?!…—")']
            for line in lines
        ]
    )
    added = rows[OPENING_LINES:]
    statistics = [statistic(added, axis=0) for statistic in (np.mean, np.std, np.min, np.max)]
    return np.concatenate([*statistics, *rows[[0, 1, 2, -1]]])


def measure_accuracies(pairs):
    """Return each classifier's accuracy on (human, actor) `pairs`, by 5-fold cross-validation over pairs."""
    features = np.array([extract_features(lines) for pair in pairs for lines in pair])
    groups, labels = np.divmod(np.arange(len(features)), 2)
    return {
        name: np.mean(cross_val_predict(model, features, labels, groups=groups, cv=GroupKFold(5)) == labels)
        for name, model in CLASSIFIERS.items()
    }


def play_pairs(factory, scene_count, half=1, baseline=False, live=False):
    """Return up to `scene_count` (human, actor) versions of the openings in `half`, as a round shows them."""

    def is_in_half(dialogue):
        return int(make_opening_key(dialogue.lines), 16) % 2 == half

    content_filter = ContentFilter()
    dialogues = filter(is_in_half, factory.held_out if baseline else factory.blind_dialogues)
    dialogues = [dialogue for dialogue in dialogues if all(map(content_filter.allows, dialogue.lines))]
    dialogues.sort(key=lambda dialogue: make_opening_key(dialogue.lines))
    factory.blind_dialogues = [dialogue for dialogue in factory.blind_dialogues if not is_in_half(dialogue)]
    create_scene = factory.create_scene if baseline else factory.create_blind_scene
    pairs = []
    for seed, dialogue in enumerate(dialogues[:scene_count]):
        human = [normalize_typography(line) for line in dialogue.lines[: get_round_length(dialogue.lines)]]
        scene = create_scene(human[:OPENING_LINES], len(human), content_filter, None if live else seed)
        while not scene.is_finished:
            scene.generate_line()
        pairs.append((human, [normalize_typography(line.text) for line in scene.lines]))
    return pairs


def print_results(pairs):
    for author, scenes in zip(("Human", "Actors"), zip(*pairs, strict=True), strict=True):
        word_counts = [[len(line.split()) for line in lines[OPENING_LINES:]] for lines in scenes]
        print(
            f"{author}: {np.concatenate(word_counts).mean():.1f} words a line; a line of one or two words in "
            f"{sum(min(counts) <= 2 for counts in word_counts)} of {len(scenes)} scenes"
        )
    for name, accuracy in measure_accuracies(pairs).items():
        interval = compute_wilson_interval(accuracy, 2 * len(pairs))
        print(f"{name}: {accuracy:.1%} ({interval.low:.1%} to {interval.high:.1%})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("home", type=Path)
    parser.add_argument("--profile", choices=["full", "light"], default="full")
    parser.add_argument("--scenes", type=int, help="default: the whole half")
    parser.add_argument("--half", type=int, choices=[0, 1], default=1, help="tune on 0 and report 1")
    parser.add_argument(
        "--baseline", action="store_true", help="play ordinary scenes on any held-out opening"
    )
    parser.add_argument("--live", action="store_true", help="use the play history and deadline, not seeds")
    arguments = parser.parse_args()
    factory = load_scene_factory(Settings(home=arguments.home, profile=arguments.profile), "modern")
    print_results(play_pairs(factory, arguments.scenes, arguments.half, arguments.baseline, arguments.live))
