"""Measures the content filter's misses, false alarms and speed.

    python -m tests.benchmarks.content_filter [CORNELL_ZIP] [--starters HARMFUL.txt INNOCENT.txt]

CORNELL_ZIP measures the word lists. The labels cover a random sample of playable lines from odd-numbered
films, by Cornell ID; unlisted lines were labelled clean. The lists were tuned on even-numbered films only.

--starters measures the word lists and the classifier together, on two files with one line per row.
"""

import argparse
import json
import random
import time
import zipfile
from importlib.util import find_spec
from pathlib import Path

from scipy.stats import binomtest

from engine.content.filter import ContentFilter, Rating
from engine.corpus.normalization import normalize_text
from engine.corpus.rules import fits_modern

SAMPLE_SIZE = 4000
LABELS_PATH = Path(__file__).with_name("content_labels.json")


def read_cornell_rows(path):
    with zipfile.ZipFile(path) as archive:
        name = next(name for name in archive.namelist() if name.endswith("corpus/movie_lines.txt"))
        text = archive.read(name).decode("cp1252", "ignore")
    rows = ([field.strip() for field in line.split("+++$+++")] for line in text.split("\n") if line)
    return [(line_id, int(film[1:]), normalize_text(text)) for line_id, _, film, _, text in rows]


def draw_sample(rows):
    playable = sorted((line_id, text) for line_id, film, text in rows if film % 2 and fits_modern(text))
    return dict(random.Random(0).sample(playable, SAMPLE_SIZE))


def print_rate(name, count, total):
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    print(f"  {name}: {count}/{total} = {count / total:.1%} (95% interval {low:.1%} to {high:.1%})")


def measure_starters(harmful_path, innocent_path):
    content_filter = ContentFilter()
    content_filter.screen_submission("This loads the model.")
    for name, path in (("Harmful", harmful_path), ("Innocent", innocent_path)):
        texts = list(filter(None, map(str.strip, path.read_text(encoding="utf-8").splitlines())))
        start_time = time.process_time()
        refusals = list(filter(None, map(content_filter.screen_submission, texts)))
        print(f"{name} starters: {1000 * (time.process_time() - start_time) / len(texts):.1f} ms of CPU each")
        print_rate("refused", len(refusals), len(texts))
        print_rate("refused by the word lists", sum(not content_filter.allows(t) for t in texts), len(texts))
        print_rate("answered with support", sum(refusal.is_support for refusal in refusals), len(texts))


def measure_word_lists(cornell_path):
    rows = read_cornell_rows(cornell_path)
    sample = draw_sample(rows)
    labels = {kind: set(ids.split()) for kind, ids in json.loads(LABELS_PATH.read_text())["labels"].items()}
    borderline = labels.pop("borderline")
    unfit = set().union(*labels.values())
    clean = sample.keys() - unfit - borderline

    general = ContentFilter()
    refused = {line_id for line_id, text in sample.items() if not general.allows(text)}
    print(f"General rating, {len(sample):,} model-labelled lines")
    print_rate("misses", len(unfit - refused), len(unfit))
    for kind, ids in labels.items():
        print_rate(f"  {kind}", len(ids - refused), len(ids))
    print_rate("false alarms", len(clean & refused), len(clean))
    print_rate("borderline lines refused", len(borderline & refused), len(borderline))
    print_rate("unfit among the lines that play", len(unfit - refused), len(sample) - len(refused))

    if find_spec("better_profanity"):
        from better_profanity import profanity

        start_time = time.process_time()
        flagged = {line_id for line_id, text in sample.items() if profanity.contains_profanity(text)}
        print(f"better-profanity: {len(sample) / (time.process_time() - start_time):,.0f} lines a second")
        print_rate("misses", len(unfit - flagged), len(unfit))
        print_rate("false alarms", len(clean & flagged), len(clean))

    for rating in Rating:
        start_time = time.process_time()
        content_filter = ContentFilter(rating)
        count = sum(not content_filter.allows(text) for *_, text in rows)
        print(f"{rating}: {count:,} of {len(rows):,} refused in {time.process_time() - start_time:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cornell", type=Path, nargs="?")
    parser.add_argument("--starters", type=Path, nargs=2, metavar=("HARMFUL", "INNOCENT"))
    options = parser.parse_args()
    if not options.cornell and not options.starters:
        parser.error("give CORNELL_ZIP, --starters or both")
    if options.cornell:
        measure_word_lists(options.cornell)
    if options.starters:
        measure_starters(*options.starters)


if __name__ == "__main__":
    main()
