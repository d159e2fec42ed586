"""Compares the master's latency with the search writer's, or evaluates its prosody weights.

python -m tests.benchmarks.master [--pairs SOUND_PAIRS.jsonl]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path
from random import Random

import numpy as np

from config.settings import Settings
from engine.content.filter import ContentFilter
from engine.io.readers import read_jsonl
from engine.puns.master.grammar import tag_content_words
from engine.puns.master.prosody import PROSODY_WEIGHTS, extract_prosody_features
from engine.puns.master.tokens import tokenize
from engine.puns.service import PunService
from engine.puns.titles import load_titles

TITLE_COUNT = 200
DECOY_COUNT = 300


def measure_speed(home):
    """Time both writers alternately through PunService, on titles with two or more content words."""
    service, content_filter = PunService(Settings(home=home, threads=1)), ContentFilter()
    titles = [title for title in load_titles(home) if len(tag_content_words(tokenize(title))) > 1]
    titles = list(filter(content_filter.allows, titles))
    seconds = {"search": [], "master": []}
    for title in Random(0).sample(titles, TITLE_COUNT + 1):
        for writer, durations in seconds.items():
            start = time.perf_counter()
            service.request_puns(title, writer=writer, content_filter=content_filter, seed=0, taglines=False)
            durations.append(time.perf_counter() - start)
    for writer, durations in seconds.items():
        del durations[0]
        median, p95, worst = np.percentile(durations, [50, 95, 100]) * 1000
        print(
            f"{writer}, {TITLE_COUNT} titles: mean {np.mean(durations) * 1000:.1f} ms, "
            f"median {median:.1f} ms, "
            f"95% within {p95:.1f} ms, slowest {worst:.0f} ms"
        )
    for average in (np.mean, np.median):
        ratio = average(seconds["master"]) / average(seconds["search"])
        print(f"master / search, {average.__name__}: {ratio:.1f}")


def measure_cold_start(home):
    command = [
        Path(sys.executable).with_name("yesand"),
        "pun",
        "The Silence of the Lambs",
        "--writer",
        "master",
    ]
    durations = []
    for _ in range(5):
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True, env=os.environ | {"YESAND_HOME": str(home)})
        durations.append(time.perf_counter() - start)
    print(f"yesand pun --writer master from cold: median {np.median(durations):.2f} s of 5")


def measure_weights(path):
    """Print the mean reciprocal rank of each target's pun among DECOY_COUNT other puns."""
    pairs, rng = list(read_jsonl(path)), Random(0)
    scores = np.array(
        [
            [
                extract_prosody_features(pair["target"], other["pun"])
                for other in [pair, *rng.sample(pairs, DECOY_COUNT)]
            ]
            for pair in pairs
        ]
    )

    def compute_mrr(candidate):
        weighted = scores @ np.array(candidate)
        return (1 / (weighted >= weighted[:, :1] - 1e-9).sum(axis=1)).mean()

    grid = [
        tuple(part / 10 for part in parts) for parts in product(range(1, 8), repeat=4) if sum(parts) == 10
    ]
    for name, candidate in {
        "shipped": tuple(PROSODY_WEIGHTS),
        "equal": (0.25,) * 4,
        "best": max(grid, key=compute_mrr),
    }.items():
        print(f"{name} weights {candidate}: mean reciprocal rank {compute_mrr(candidate):.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=Path, help="JSON Lines with pun and target; skips the timings")
    if pairs_file := parser.parse_args().pairs:
        measure_weights(pairs_file)
    else:
        with tempfile.TemporaryDirectory() as directory:
            measure_speed(Path(directory))
            measure_cold_start(Path(directory))
