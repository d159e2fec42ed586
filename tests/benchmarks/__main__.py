"""Runs the benchmarks one after another, printing the command that repeats each by itself."""

import argparse
import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

SECTIONS = ["features", "large", "exports", "load", "faults", "engines"]
MILLION = 1_000_000


def plan(options, scratch):
    """Yields each module's name and arguments. A path that does not exist by its turn skips it."""
    home, actor, data = options.home, ("--actor", options.actor), options.data or Path("DATA")
    if home is None:
        yield "training", str(home := scratch / "usual")
    if "features" in options.only:
        yield "features", home, *actor
    if "large" in options.only:
        yield "features", home, *actor, "--votes", MILLION, "--parts", "records"
        classic_only = ["--classic-only"] * (options.actor == "classic")
        yield "training", str(scratch / "large"), "--times", 10, *classic_only
        yield "features", scratch / "large", *actor, "--parts", "scenes"
    if "exports" in options.only:
        yield "exports", home, *actor
    if "load" in options.only:
        yield "load", home, *actor
        yield "load", home, *actor, "--profile", "light", "--scenes", 0
    if "faults" in options.only:
        yield "faults", home
    if "engines" in options.only:
        yield "scenes", home
        for profile in ("full", "light"):
            yield "scenes", home, "--actor", "modern", "--scenes", 10, "--profile", profile
        yield "blind_rounds", home, "--scenes", 40
        yield "blind_rounds", home, "--profile", "light", "--live"
        yield "classic", data / "cornell.zip"
        yield "classic_vectors", data / "cornell.zip"
        yield "content_filter", data / "cornell.zip"
        yield "pun_search", data / "films.jsonl", data / "film-puns.jsonl"
        yield "pun_sounds", data / "sound-pairs-test.jsonl"
        yield ("pun_ranker",)
        yield ("master",)


def run(module, *arguments):
    """Says whether all went well."""
    command = ["-m", f"tests.benchmarks.{module}", *map(str, arguments)]
    print(f"\n$ python {shlex.join(command)}", flush=True)
    if missing := [str(path) for path in arguments if isinstance(path, Path) and not path.exists()]:
        print(f"Skipped: there is no {' or '.join(missing)}.")
        return True
    return subprocess.run([sys.executable, *command], check=False).returncode == 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument("home", type=Path, nargs="?", help="holds trained actors; default: train them, timed")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    parser.add_argument("--actor", choices=["improv", "modern", "classic"], default="improv")
    parser.add_argument("--data", type=Path, help="a folder with the public data that `engines` measures on")
    options = parser.parse_args()
    if options.home and not (options.home / "actors").is_dir():
        parser.error(f"{options.home} holds no trained actors")
    with TemporaryDirectory(prefix="yesand-benchmarks-") as scratch:
        failed = [step[0] for step in plan(options, Path(scratch)) if not run(*step)]
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
