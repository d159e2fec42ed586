"""The corpus counts and the classic actor's speed: python -m tests.benchmarks.classic CORNELL_ZIP

The baseline is the same actor searching a scikit-learn ball tree over the same context vectors.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from multiprocessing import get_context
from pathlib import Path
from statistics import mean

import numpy as np
from threadpoolctl import threadpool_limits

from engine.corpus.load import load_corpus
from engine.corpus.rules import fits_classic
from engine.corpus.split import FULL_SCENE_LINES, split_corpus
from engine.scenes.classic.actor import NEIGHBOUR_COUNT, ClassicActor
from engine.scenes.classic.training import extract_triplets, train_classic

COLD_START = """
import re, sys, pathlib
from engine.scenes.classic.actor import ClassicActor
actors = [ClassicActor(pathlib.Path(sys.argv[1], role)) for role in "AB"]
for actor in actors:
    actor.choose_reply(["Who put a horse in the lift?", "It was here first."], 6, bool)
print(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1])
"""


class BallTreeIndex:
    def __init__(self, vectors):
        from sklearn.neighbors import BallTree

        self._tree, self._size = BallTree(vectors), len(vectors)

    def compute_distances(self, queries):
        nearest, rows = self._tree.query(queries, k=NEIGHBOUR_COUNT)
        distances = np.full((len(queries), self._size), np.inf)
        np.put_along_axis(distances, rows, nearest, axis=1)
        return distances


def train_actors(cornell, directory):
    start_time = time.perf_counter()
    corpus = load_corpus(str(cornell), directory)
    split = split_corpus(corpus)
    print(f"Load and split: {time.perf_counter() - start_time:.1f} s")
    paper_held_out = [
        d for d in corpus.dialogues if len(d.lines) >= FULL_SCENE_LINES and all(map(fits_classic, d.lines))
    ]
    triplet_count = len(list(extract_triplets(corpus.dialogues))) - len(
        list(extract_triplets(paper_held_out))
    )
    print(f"Paper's rule: {len(paper_held_out)} held out (262), {triplet_count:,} triplets (21,206)")
    print("Held out here:", {kind: len(scenes) for kind, scenes in split.held_out.items()})
    for (role, half), paper_count in zip(split.halves.items(), (10_322, 10_884), strict=True):
        start_time = time.perf_counter()
        train_classic(half, directory / role)
        seconds = time.perf_counter() - start_time
        count = len(list(extract_triplets(half)))
        print(f"Actor {role}: {count:,} triplets ({count / paper_count - 1:+.1%}), {seconds:.1f} s")
    print(f"Training peak: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB", flush=True)
    return [scene.lines[:2] for scene in split.held_out["classic"]], list(extract_triplets(split.halves["A"]))


def measure_replies(actor, openings):
    start_time = time.process_time()
    lines = [actor.choose_reply(opening, 6, bool)[0] for opening in openings]
    return lines, (time.process_time() - start_time) / len(openings)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cornell", type=Path)
    parser.add_argument("--openings", type=int, default=100)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory, threadpool_limits(1):
        with get_context("spawn").Pool(
            1
        ) as pool:  # A separate process, so that the ball tree's memory is not counted.
            openings, examples = pool.apply(train_actors, (arguments.cornell, Path(directory)))
        start_time = time.perf_counter()
        peak = int(subprocess.check_output([sys.executable, "-c", COLD_START, directory]))
        print(f"Cold start, a line each: {time.perf_counter() - start_time:.1f} s, {peak / 1024:.0f} MB")

        openings = openings[: arguments.openings]
        actor = ClassicActor(Path(directory, "A"))
        sparse_lines, sparse_seconds = measure_replies(actor, openings)
        embeddings = actor._model.embeddings
        examples = [e for e in examples if embeddings.parse_context(e.previous, e.latest).words]
        tree = BallTreeIndex(
            np.stack([embeddings.encode_context(example.previous, example.latest) for example in examples])
        )
        queries = np.stack([embeddings.encode_context(*opening) for opening in openings])
        distances = [
            np.sort(index.compute_distances(queries))[:, :NEIGHBOUR_COUNT]
            for index in (actor._model.index, tree)
        ]
        print(f"Largest error in the five nearest distances: {np.abs(distances[0] - distances[1]).max():.4f}")
        object.__setattr__(actor._model, "index", tree)
        tree_lines, tree_seconds = measure_replies(actor, openings)
        print(
            f"CPU a line: {sparse_seconds * 1000:.1f} ms; with a ball tree {tree_seconds * 1000:.0f} ms",
            end="; ",
        )
        print(f"{tree_seconds / sparse_seconds:.0f} times faster")
        print(f"Same line chosen: {mean(a == b for a, b in zip(sparse_lines, tree_lines, strict=True)):.0%}")


if __name__ == "__main__":
    main()
