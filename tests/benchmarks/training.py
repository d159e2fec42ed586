"""Time and memory of `yesand train`, on the default corpus or on many times as much.

python -m tests.benchmarks.training HOME [--times 10] [--classic-only]

The actors are left in HOME, which must hold none yet.
"""

import argparse
import json
import resource
import subprocess
import sys
import time
from pathlib import Path

from engine.corpus.load import load_corpus
from engine.progress import ignore_progress
from tests.loopback.process import COMMAND, build_environment

# Each copy's lines begin with another of these, so that no step can drop them as repeats.
OPENERS = ("", "Well, ", "Oh, ", "Look, ", "Hey, ", "So, ", "Listen, ", "Now, ", "Ah, ", "Anyway, ")
WITHOUT_MODERN = (
    "import engine.scenes.modern.training as modern; "
    "modern.CorpusIndexBuilder = modern.train_modern = lambda *_: None; "
)


def write_multiplied_corpus(path, times):
    dialogues = load_corpus("chitchat", path.parent, None, ignore_progress).dialogues
    with path.open("w", encoding="utf-8") as file:
        for copy, opener in enumerate(OPENERS[:times]):
            for number, dialogue in enumerate(dialogues):
                place = {"source": f"{dialogue.source} {copy}", "conversation_id": f"{copy}-{number}"}
                for turn, text in enumerate(dialogue.lines):
                    print(json.dumps(place | {"speaker": "AB"[turn % 2], "text": opener + text}), file=file)


def main(home, times, classic_only):
    if (home / "actors").exists():
        sys.exit(f"{home} already holds actors. Name an empty folder.")
    home.mkdir(parents=True, exist_ok=True)
    source = "chitchat"
    if times > 1:
        write_multiplied_corpus(source := home / "multiplied.jsonl", times)
    command = [*COMMAND[:-1], WITHOUT_MODERN * classic_only + COMMAND[-1], "train", str(source)]
    began = time.perf_counter()
    settings = {"home": home} | ({"actor": "classic"} if classic_only else {})
    subprocess.run(command, env=build_environment(settings), check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    print(
        f"{time.perf_counter() - began:.0f} s, {used.ru_utime + used.ru_stime:.0f} s of CPU, {peak:,.0f} MB"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("home", type=Path)
    parser.add_argument("--times", type=int, choices=range(1, len(OPENERS) + 1), default=1)
    parser.add_argument("--classic-only", action="store_true", help="skip the modern actor, the slow one")
    main(**vars(parser.parse_args()))
