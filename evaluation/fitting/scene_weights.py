"""Refits the modern actor's ranking weights to ratings of candidate lines.

`collect` plays scenes with the actors in YESAND_HOME and writes rating sheets. Give each sheet-N.txt to a
judge and save the reply beside it as sheet-N.ans. `fit` then writes a weights file with new `full_weights`,
`light_weights` and `state_weights`. To use it, replace engine/scenes/modern/weights.json.
"""

import argparse
import json
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold

from config.errors import YesandError
from config.settings import load_settings
from engine.content.filter import ContentFilter
from engine.io.atomic import write_text_atomically
from engine.io.readers import read_text
from engine.models.encoder import Vectors
from engine.scenes.lines import get_role
from engine.scenes.model_store import open_actors
from engine.scenes.modern.candidates import CandidateLine, TurnContext
from engine.scenes.modern.factory import ModernDirectorFactory
from engine.scenes.modern.features import compute_likelihood_features, compute_text_features
from engine.scenes.modern.scoring import SECTION_KEYS, WEIGHTS_PATH, LineScorer
from engine.scenes.scene import Scene, SceneOptions
from evaluation.sheets.scenes import read_openings

RUBRIC = """\
Two bots improvise a short two-person scene, speakers alternating A, B, A, B. Below, each numbered item gives
a scene so far, how many lines remain, and lettered candidates for the NEXT line. The finished scenes go
before strict blind judges, who ask whether a screenwriter wrote them, whether they hold together and whether
they are boring. Rate every candidate with two digits, FIT then SPARK.

FIT 0-4: could a screenwriter have written this as this speaker's next line, given the WHOLE scene?
4 = exactly right: responds to the last line, keeps who is who, stays on the scene's subject. 3 = natural and
makes sense. 2 = plausible with a small stretch. 1 = odd: drifts off, half answers, restates what was said, or
mentions people or things as if known that the scene never had. 0 = non sequitur, contradiction, swapped
roles, wrong speaker or broken grammar.
SPARK 0-4: how much better does it make the scene for an audience?
4 = funny, dramatic or surprising in a way that builds on the premise. 3 = has attitude, conflict, a want or a
telling detail. 2 = moves things on. 1 = routine. 0 = filler, echo or stalling. Random weirdness is not spark.
Judges spot machines by STOCK lines that would fit a hundred scenes ("You're crazy.", "I'm scared.", "It could
be worse.", "Be careful.") and by scenes that forget their premise, so a stock line gets SPARK 0 or 1 unless
it is really funny here; SPARK 2 or more needs something particular to THIS scene's situation. For a LAST
line, spark means it lands as an ending (a punchline, decision or callback).

Write one output line per item: its number, a colon, then each letter with its two digits, for example
12: a31 b02 c43 ..."""
CANDIDATE_CODES = [*ascii_lowercase, *(f"k{letter}" for letter in ascii_lowercase)]
_TOP_CANDIDATES = 24
_RANDOM_CANDIDATES = 12
_TURNS_PER_SHEET = 40
_FOLD_COUNT = 5
_FEATURE_PENALTY = 8
_STATE_PENALTY = 9600
# The fraction of each turn's mean that is subtracted, since candidates compete only within a turn.
_CENTERING = 0.8

type Turn = tuple[TurnContext, list[CandidateLine]]


@dataclass(frozen=True, kw_only=True)
class RecordingScorer(LineScorer):
    """Appends each turn's top candidates and a random sample of the others to `turns`, shuffled."""

    turns: list[Turn]
    rng: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))

    def score_candidates(self, candidates: Sequence[CandidateLine], context: TurnContext) -> Vectors:
        scores = super().score_candidates(candidates, context)
        ranked = [index for index in np.argsort(-scores) if candidates[index].token_scores]
        others = self.rng.permutation(ranked[_TOP_CANDIDATES:])[:_RANDOM_CANDIDATES]
        if indices := [*ranked[:_TOP_CANDIDATES], *others]:
            self.turns.append((context, [candidates[index] for index in self.rng.permutation(indices)]))
        return scores


def collect_sheets(openings_path: Path, output_directory: Path) -> None:
    if any(output_directory.glob("sheet-*")):
        raise YesandError(f"{output_directory} already contains sheets. Choose another directory.")
    openings, settings = read_openings([str(openings_path)]), load_settings()
    if settings.profile != "full":
        raise YesandError("Collecting needs the language model. Set YESAND_PROFILE=full.")
    factory = ModernDirectorFactory(open_actors(settings.home, "modern").directory, settings)
    output_directory.mkdir(parents=True, exist_ok=True)
    scorer = RecordingScorer(**vars(LineScorer.load()), turns=[])
    sheet_count = 0
    for seed, opening in enumerate(openings):
        length = opening.length or settings.scene_lines
        director = factory.create_director(SceneOptions(length, ContentFilter(), seed))
        director.scorer = scorer
        scene = Scene([], length, director)
        for text in opening.lines:
            scene.add_line(text)
        while not scene.is_finished:
            scene.generate_line()
        print(" / ".join(line.text for line in scene.lines), flush=True)
        if scorer.turns and (len(scorer.turns) >= _TURNS_PER_SHEET or opening is openings[-1]):
            write_sheet(output_directory / f"sheet-{sheet_count}.txt", scorer.turns)
            scorer.turns.clear()
            sheet_count += 1


def write_sheet(path: Path, turns: Sequence[Turn]) -> None:
    """Write the sheet to `path`, and beside it the candidates' features (.json) and hidden states (.npz)."""
    page, records = [RUBRIC], []
    states: dict[str, Any] = {}
    for turn_index, (context, candidates) in enumerate(turns):
        lines, remaining_count = context.scene.lines, context.remaining_count
        page.append(f"\n#{turn_index} ({'LAST line' if remaining_count == 1 else f'{remaining_count} left'})")
        page += [f"{get_role(index)}: {line}" for index, line in enumerate(lines)]
        page.append(f"{get_role(len(lines))} says:")
        features, hidden_states = [], []
        for code, line in zip(CANDIDATE_CODES, candidates, strict=False):
            assert line.token_scores is not None
            page.append(f"{code} {line.text}")
            likelihood_features = compute_likelihood_features(line.token_scores)
            features.append(line.features | compute_text_features(line.text, context) | likelihood_features)
            hidden_states.append(line.token_scores.hidden_state)
        records.append({"opening": lines[0], "features": features})
        states[str(turn_index)] = np.array(hidden_states, np.float16)
    path.write_text("\n".join(page) + "\n", encoding="utf-8")
    path.with_suffix(".json").write_text(json.dumps(records, default=float), encoding="utf-8")
    np.savez(path.with_suffix(".npz"), **states)


def _read_rated_turns(answers_path: Path) -> Iterator[dict[str, Any]]:
    """Yield the turns of one sheet that have both ratings for every candidate."""
    records = json.loads(read_text(answers_path.with_suffix(".json")))
    answers = dict(re.findall(r"(?m)^\W*(\d+)\W*:(.*)", read_text(answers_path).lower()))
    with np.load(answers_path.with_suffix(".npz")) as states:
        for turn_index, record in enumerate(records):
            digits = dict(re.findall(r"\b([a-z]+)([0-4]{2})\b", answers.get(str(turn_index), "")))
            codes = CANDIDATE_CODES[: len(record["features"])]
            if digits.keys() == set(codes):
                ratings = np.array([list(digits[code]) for code in codes], float)
                yield record | {"ratings": ratings, "states": states[str(turn_index)]}
            else:
                print(f"Skipped #{turn_index} of {answers_path}: each candidate needs two digits, 0 to 4.")


def _center_by_turn(values: NDArray[Any], turn_ids: NDArray[Any], fraction: float = 1.0) -> Any:
    groups = np.split(values, np.flatnonzero(np.diff(turn_ids)) + 1)
    return values - fraction * np.array([group.mean(axis=0) for group in groups])[turn_ids]


def fit_weights(directories: Sequence[Path], output_path: Path) -> None:
    """Fit by ridge regression, and print the shipped and the cross-validated new weights' results."""
    paths = [path for directory in directories for path in sorted(directory.glob("*.ans"))]
    turns = [turn for path in paths for turn in _read_rated_turns(path)]
    if (opening_count := len({turn["opening"] for turn in turns})) < _FOLD_COUNT:
        raise YesandError(
            f"Fitting needs answers (sheet-N.ans) on {_FOLD_COUNT} openings, and found {opening_count}."
        )
    turn_ids = np.repeat(np.arange(len(turns)), [len(turn["ratings"]) for turn in turns])
    # Folds are grouped by opening, because the turns of one scene share its subject.
    folds = list(GroupKFold(_FOLD_COUNT).split(turn_ids, groups=[turns[i]["opening"] for i in turn_ids]))
    ratings, states = (np.vstack([turn[key] for turn in turns], dtype="f") for key in ("ratings", "states"))
    # SPARK is capped at FIT + 1. The factor gives the scale that `structure_weights` was tuned on.
    targets = 0.8 * (ratings[:, 0] + np.minimum(ratings[:, 1], ratings[:, 0] + 1))

    def print_results(label: str, scores: NDArray[Any]) -> None:
        correlation = np.corrcoef(_center_by_turn(scores, turn_ids), _center_by_turn(targets, turn_ids))[0, 1]
        top_ratings = [ratings[turn_ids == i][scores[turn_ids == i].argmax()] for i in range(len(turns))]
        fit, spark = np.mean(top_ratings, axis=0)
        print(f"{label:24} r {correlation:.2f}, first choice: fit {fit:.2f}, spark {spark:.2f}")

    fit, spark = ratings.mean(axis=0)
    print(f"{len(targets):,} candidates on {opening_count} openings: fit {fit:.2f}, spark {spark:.2f}")
    sections = json.loads(read_text(WEIGHTS_PATH))
    rows = [features for turn in turns for features in turn["features"]]
    for section, hidden in (("light_weights", states[:, :0]), ("full_weights", states)):
        names = sorted(SECTION_KEYS[section])
        inputs = np.hstack([np.array([[row.get(name, 0) for name in names] for row in rows], "f"), hidden])
        shipped = [sections[section][name] for name in names] + sections["state_weights"][: hidden.shape[1]]
        print_results(f"{section}, shipped", inputs @ shipped)
        # Dividing a column by s multiplies its ridge penalty by s squared.
        scale = np.r_[[_FEATURE_PENALTY**0.5] * len(names), _STATE_PENALTY**0.5 * (hidden.std(axis=0) + 1e-6)]
        x = _center_by_turn(inputs, turn_ids, _CENTERING) / scale
        y = _center_by_turn(targets, turn_ids, _CENTERING)
        scores = np.zeros(len(y))
        for train, test in folds:
            scores[test] = inputs[test] @ (Ridge().fit(x[train], y[train]).coef_ / scale)
        print_results(f"{section}, refitted", scores)
        weights = [float(f"{weight:.3g}") for weight in Ridge().fit(x, y).coef_ / scale]
        sections[section] = dict(zip(names, weights, strict=False))
    sections["state_weights"] = weights[len(names) :]
    members = (
        f'"{name}": {json.dumps(value, indent=1 if isinstance(value, dict) else None)}'
        for name, value in sections.items()
    )
    write_text_atomically(output_path, "{\n" + ",\n".join(members) + "\n}\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m evaluation.fitting.scene_weights", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    collect_parser, fit_parser = commands.add_parser("collect"), commands.add_parser("fit")
    collect_parser.add_argument("openings", type=Path, help='rows like {"opening": ["Hi."], "length": 6}')
    collect_parser.add_argument("output_directory", type=Path)
    fit_parser.add_argument("directories", type=Path, nargs="+")
    fit_parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    try:
        if arguments.command == "collect":
            collect_sheets(arguments.openings, arguments.output_directory)
        else:
            fit_weights(arguments.directories, arguments.out)
    except (YesandError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
