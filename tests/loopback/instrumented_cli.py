"""The real `yesand` command, with a controllable clock and optionally slow line generation.

YESAND_TEST_CLOCK is the path of a file that holds the current timestamp.
YESAND_TEST_SLOW_OPENING is an opening after which each line takes SLOW_SECONDS of CPU time.
"""

import mmap
import os
import struct
import sys
import time
from datetime import datetime
from pathlib import Path

INSTRUMENTED_COMMAND = [sys.executable, "-m", "tests.loopback.instrumented_cli"]
TIMESTAMP_FORMAT = struct.Struct("d")
SLOW_SECONDS = 30


class Clock:
    """A wall clock that processes share through a file. It changes only by `set` or `advance`."""

    def __init__(self, path: Path):
        self.path = path
        if not path.exists():
            path.write_bytes(TIMESTAMP_FORMAT.pack(time.time()))
        with path.open("r+b") as file:
            self._shared = mmap.mmap(file.fileno(), TIMESTAMP_FORMAT.size)

    def now(self):
        return TIMESTAMP_FORMAT.unpack(self._shared[:])[0]

    def set(self, iso_time: str):
        """Set the clock to `iso_time`, such as 2027-03-14T20:00-04:00."""
        self._shared[:] = TIMESTAMP_FORMAT.pack(datetime.fromisoformat(iso_time).timestamp())

    def advance(self, seconds):
        self._shared[:] = TIMESTAMP_FORMAT.pack(self.now() + seconds)


def patch_clock(clock):
    from apscheduler.schedulers import base

    class PatchedDatetime(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.fromtimestamp(clock.now(), tz)

    time.time, base.datetime = clock.now, PatchedDatetime


def patch_slow_generation(opening):
    from engine.scenes.scene import Scene

    generate_line = Scene.generate_line

    def generate_slowly(scene, seconds=None):
        deadline = time.monotonic() + SLOW_SECONDS
        while scene.lines[0].text == opening and time.monotonic() < deadline:
            pass
        return generate_line(scene, seconds)

    Scene.generate_line = generate_slowly


if __name__ == "__main__":
    if path := os.environ.get("YESAND_TEST_CLOCK"):
        patch_clock(Clock(Path(path)))
    if opening := os.environ.get("YESAND_TEST_SLOW_OPENING"):
        patch_slow_generation(opening)

    from bot.cli.main import main

    main()
