"""Start the loopback Discord by hand: `python -m tests.loopback --run`."""

import argparse
import asyncio
import os
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from tests.loopback.console import HELP, Console
from tests.loopback.process import COMMAND, Process
from tests.loopback.server import Discord


def start_stdin_reader():
    """Return a queue of stdin lines. The reader is a daemon thread, so that it cannot delay Ctrl+C."""
    loop, lines = asyncio.get_running_loop(), asyncio.Queue()

    def read():
        with open(sys.stdin.fileno(), encoding="utf-8", closefd=False) as stdin:
            for line in stdin:
                loop.call_soon_threadsafe(lines.put_nowait, line)
        loop.call_soon_threadsafe(lines.put_nowait, "quit")

    threading.Thread(target=read, daemon=True).start()
    return lines


async def run_console(console):
    print(HELP, flush=True)
    printer_task, lines = asyncio.create_task(console.print_updates_forever()), start_stdin_reader()
    while (line := await lines.get()).strip() != "quit":
        await console.execute(line)
    printer_task.cancel()


async def main(options):
    directory = Path(tempfile.mkdtemp(prefix="loopback-"))
    async with Discord(options.port) as discord:
        if not options.run:
            settings = " ".join(f"{name}={value}" for name, value in discord.environment.items())
            print(f"In another terminal:\n  {settings} yesand run\n")
            await run_console(Console(discord, directory))
            return
        environment = os.environ | discord.environment
        process = Process(discord, COMMAND, environment, directory / "run.log", cwd=Path.cwd())
        try:
            print(f"Starting yesand run; its log is {process.log_path}", flush=True)
            await process.wait_until_ready()
            await run_console(Console(discord, directory))
        finally:
            await process.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.loopback", description="A Discord on 127.0.0.1.")
    parser.add_argument("--port", type=int, default=0, help="default: any free port")
    parser.add_argument("--run", action="store_true", help="also start `yesand run` with your own settings")
    with suppress(KeyboardInterrupt):
        asyncio.run(main(parser.parse_args()))
