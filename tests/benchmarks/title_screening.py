"""Measures the recall and latency of title screening, and lists the titles that it refuses in a film list.

python -m tests.benchmarks.title_screening [FILMS.jsonl]
"""

import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from engine.io.readers import read_jsonl, read_table
from engine.puns.title_screening import is_sensitive_title
from engine.puns.titles import load_title_subjects, make_title_key


def measure_recall():
    titles_by_kind = defaultdict(list)
    for row in read_table(Path(__file__).with_name("sensitive-titles.tsv"), ["title", "kind"]):
        titles_by_kind[row["kind"]].append(row["title"])
    for kind, titles in titles_by_kind.items():
        missed = [title for title in titles if not is_sensitive_title(title)]
        print(f"{kind}: refused {len(titles) - len(missed)} of {len(titles)}; missed {missed}")


def list_refusals(path):
    shipped_keys = set(map(make_title_key, load_title_subjects()))
    titles = sorted(
        {row["title"] for row in read_jsonl(path) if make_title_key(row["title"]) not in shipped_keys}
    )
    refused, durations = [], []
    for title in titles:
        start = time.perf_counter()
        refused += [title] * is_sensitive_title(title)
        durations.append(time.perf_counter() - start)
    print(f"refused {len(refused)} of {len(titles)} unshipped films: {refused}")
    print(f"95% within {1000 * np.percentile(durations, 95):.1f} ms")


if __name__ == "__main__":
    measure_recall()
    for argument in sys.argv[1:]:
        list_refusals(Path(argument))
