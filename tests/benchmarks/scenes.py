"""Time per live line, and peak memory, of two actors.

python -m tests.benchmarks.scenes HOME [--actor modern] [--scenes 10] [--profile light]
"""

import argparse
import resource
import sys
import time
from pathlib import Path

import numpy as np

from config.settings import Settings
from engine.content.filter import ContentFilter
from engine.io.readers import read_jsonl
from engine.scenes.factory import load_scene_factory


def main(home, actor, scenes, profile):
    factory = load_scene_factory(Settings(home=home, profile=profile), actor)
    factory.warm_up()
    durations = []
    for row in list(read_jsonl(Path(__file__).with_name("premises.jsonl")))[:scenes]:
        start_time = time.perf_counter()  # The first line's time includes creating the scene.
        scene = factory.create_scene(row["opening"], row["length"], ContentFilter())
        while not scene.is_finished:
            scene.generate_line()
            durations.append(time.perf_counter() - start_time)
            start_time = time.perf_counter()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    median, p95, maximum = np.percentile(durations, [50, 95, 100])
    print(f"{len(durations)} lines: median {median:.3f} s, 95% within {p95:.3f} s, worst {maximum:.3f} s")
    print(f"Peak memory: {peak / 1e6:,.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("home", type=Path)
    parser.add_argument("--actor", choices=["improv", "modern", "classic"], default="improv")
    parser.add_argument("--scenes", type=int, default=60)
    parser.add_argument("--profile", choices=["full", "light"], default="full")
    main(**vars(parser.parse_args()))
