"""Trains the default corpus actors in a low-priority child process, which runs this module."""

import asyncio
import logging
import os
import signal
import sys
import threading
from asyncio.subprocess import DEVNULL, PIPE

from config.errors import YesandError
from config.settings import load_settings
from engine.scenes.model_store import has_actors

log = logging.getLogger(__name__)
NICENESS = 19


async def train_in_background() -> bool:
    """Return whether the child process succeeded. Cancellation kills it."""
    child = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", __name__, stdin=PIPE, stdout=DEVNULL, stderr=PIPE
    )
    log.info("Training the actors for blind rounds in process %d. This happens once.", child.pid)
    assert child.stderr
    try:
        error_output = await child.stderr.read()
        status = await child.wait()
    finally:
        if child.returncode is None:
            child.kill()
            await child.wait()
    if status == 0:
        log.info("The actors for blind rounds are trained.")
        return True
    cause = error_output.decode(errors="replace").strip().rpartition("\n")[2]
    if status < 0:
        cause = f"It was ended by {signal.Signals(-status).name}, possibly for lack of memory."
    log.error("Training for blind rounds failed. %s Run `yesand train` to retry.", cause)
    return False


def _exit_with_parent() -> None:
    """Exit at the end of standard input, which occurs even if the parent is killed."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _train() -> None:
    from engine.scenes.training import train_actors

    settings = load_settings()

    def exit_if_trained(step: str, completed: int, total: int) -> None:
        """Keep the actors that another process stored before this one took the training lock."""
        if has_actors(settings.home):
            sys.exit(0)

    train_actors(settings, progress=exit_if_trained)


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(NICENESS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the parent handles it.
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    try:
        _train()
    except YesandError as error:
        sys.exit(" ".join(str(error).splitlines()))
