"""The search writer's coverage, agreement with human writers, and speed.

python -m tests.benchmarks.pun_search FILMS.jsonl FILM-PUNS.jsonl

FILMS rows are {"title"}; FILM-PUNS rows are {"title", "pun"}. The odd rows of both were used for tuning.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

import numpy as np

from config.settings import Settings
from engine.content.filter import ContentFilter
from engine.io.readers import read_jsonl
from engine.puns.foods import load_shipped_foods, make_food_key
from engine.puns.service import PunService, TitleRejectedError
from engine.puns.title_screening import is_sensitive_title
from engine.puns.titles import load_shipped_titles

FILTER = ContentFilter()
SAMPLE_SIZE = 200


def write_puns(service, title, top=1):
    """Return the search writer's puns without taglines, or none if `title` is rejected."""
    try:
        return service.write_for_title(title, content_filter=FILTER, top=top, taglines=False).puns
    except TitleRejectedError:
        return []


def is_allowed(title):
    return FILTER.allows(title) and not is_sensitive_title(title)


def measure_coverage(service, titles):
    allowed = list(filter(is_allowed, titles))
    print(
        f"refused by the content filter or title screening: {len(titles) - len(allowed)} of {len(titles):,}"
    )
    has_pun = [bool(write_puns(service, title)) for title in allowed]
    print(f"with a pun: {np.mean(has_pun):.1%} of the other {len(has_pun):,} films")


def uses_food(row, food):
    """Return whether `row["pun"]` inserts the last word of `food`."""
    head = [word for word in make_food_key(food).split() if len(word) > 2][-1]
    stem = re.escape(head.removesuffix("y") if len(head) > 4 else head)
    old_words = make_food_key(row["title"]).split()
    new_words = [word for word in make_food_key(row["pun"]).split() if word not in old_words]
    # A short name must not match inside another food: "pea" in "peach".
    longer_names = [
        name for name in (make_food_key(other.name) for other in load_shipped_foods()) if head in name != head
    ]
    return any(
        re.search(f"^{stem}|{stem}s?$", word)
        and word not in longer_names
        and word.removesuffix("s") not in longer_names
        for word in new_words
    )


def measure_food_recall(service, rows):
    for name, half in (("odd rows (tuning)", rows[0::2]), ("even rows (held out)", rows[1::2])):
        match_count = 0
        for row in half:
            puns = write_puns(service, row["title"], top=10)
            match_count += any(uses_food(row, pun.food) for pun in puns)
        print(f"the human writer's food in our top ten, {name}: {match_count} of {len(half)}")


def measure_warm_latency(service, titles):
    rng = Random(0)
    titles = [title for title in titles if is_allowed(title)]
    foods = [food.name for food in load_shipped_foods() if FILTER.allows(food.name)]
    long_titles = [" ".join(rng.sample(titles, 20))[:200] for _ in range(SAMPLE_SIZE // 5)]
    requests = {
        "title": [{"title": title} for title in rng.sample(titles, SAMPLE_SIZE)],
        "title, top ten": [{"title": title, "top": 10} for title in rng.sample(titles, SAMPLE_SIZE)],
        "food": [{"food": food} for food in rng.sample(foods, SAMPLE_SIZE)],
        "random": [{"seed": seed} for seed in range(SAMPLE_SIZE)],
        "200 characters": [{"title": title} for title in long_titles if is_allowed(title)],
    }
    is_sensitive_title.cache_clear()
    for name, batch in requests.items():
        print_latency(
            name, [time_call(service.request_puns, **request, content_filter=FILTER) for request in batch]
        )
    print_latency(
        "autocomplete",
        [time_call(service.complete_title, title[:6]) for title in rng.sample(titles, SAMPLE_SIZE)],
    )


def measure_cold_start():
    command = str(Path(sys.executable).with_name("yesand"))
    for arguments in (["Jurassic Park"], ["--food", "brie"], []):
        seconds = []
        for _ in range(5):
            with tempfile.TemporaryDirectory() as home:
                options = {"env": {**os.environ, "YESAND_HOME": home}, "check": True, "capture_output": True}
                seconds.append(time_call(subprocess.run, [command, "pun", *arguments], **options))
        label = " ".join(arguments) or "random"
        print(f"cold, empty home: {label:14} median {np.median(seconds):.2f} s, worst {max(seconds):.2f} s")


def time_call(call, *arguments, **options):
    start = time.perf_counter()
    call(*arguments, **options)
    return time.perf_counter() - start


def print_latency(name, seconds):
    median, p95 = 1000 * np.percentile(seconds, [50, 95])
    print(f"warm: {name:15} median {median:5.1f} ms, 95% under {p95:5.1f} ms (n={len(seconds)})")


def main(films, film_puns):
    titles = [row["title"] for row in read_jsonl(films)]
    print(f"{len(load_shipped_titles()):,} titles, {len(load_shipped_foods()):,} foods and kitchen words")
    with tempfile.TemporaryDirectory() as home:
        service = PunService(Settings(home=home))
        service.warm_up()
        measure_warm_latency(service, titles)
        measure_cold_start()
        measure_food_recall(service, list(read_jsonl(film_puns)))
        measure_coverage(service, titles)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
