"""The real `yesand` command as a child process, pointed at a loopback Discord."""

import asyncio
import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

REPOSITORY_ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-c", "from bot.cli.main import main; main()"]

# No pauses. Ballots stay open unless a test shortens them.
NO_DELAY_SETTINGS = {
    "pace_min_seconds": 0,
    "pace_max_seconds": 0,
    "blind_lead_seconds": 0,
    "cooldown_seconds": 0,
    "open_ballot_seconds": 600,
    "blind_ballot_seconds": 600,
    "show_suggest_seconds": 0,
    "show_break_seconds": 0,
    "retry_seconds": 0.05,
    "lease_seconds": 6,
}
FAST_SETTINGS = NO_DELAY_SETTINGS | {"actor": "classic", "threads": 1, "scene_lines": 4}


def build_environment(settings):
    """Return os.environ without yesand's variables, plus `settings`. A value of None unsets a variable."""
    prefixes = ("YESAND_", "DATABASE_URL", "DYNO")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(prefixes)}
    environment |= {"PYTHONPATH": str(REPOSITORY_ROOT), "NO_PROXY": "127.0.0.1,localhost"}
    for name, value in settings.items():
        prefixed = "DATABASE_URL" if name == "database_url" else f"YESAND_{name.upper()}"
        variable = name if name.isupper() else prefixed
        environment.pop(variable, None)
        if value is not None:
            environment[variable] = str(value)
    return environment


@dataclass
class Result:
    returncode: int
    stdout: str
    stderr: str


class Process:
    """One `yesand run`."""

    def __init__(self, discord, command, environment, log_path, cwd):
        self.discord, self.log_path = discord, log_path
        self.may_exit = False
        with log_path.open("wb") as log:
            self.child = subprocess.Popen(
                [*command, "run"], env=environment, cwd=cwd, stdout=log, stderr=subprocess.STDOUT
            )
        self.pid = self.child.pid
        discord.poll_hooks.append(self._check_alive)

    @property
    def log(self):
        return self.log_path.read_text(encoding="utf-8", errors="replace")

    @property
    def running(self):
        return self.child.poll() is None

    async def wait_for_log(self, text, times=1):
        await self.discord.wait_until(lambda: self.log.count(text) >= times, f"{text!r} in the log")

    async def wait_until_ready(self):
        await self.wait_for_log("Ready")
        return self

    async def wait_for_exit(self):
        """Wait for the process to exit, and return its exit status."""
        self.may_exit = True
        await self.discord.wait_until(lambda: not self.running, "yesand to exit")
        return self.child.returncode

    async def stop(self):
        self.child.send_signal(signal.SIGTERM)
        return await self.wait_for_exit()

    def kill(self):
        self.may_exit = True
        self.child.kill()
        self.child.wait()

    def _check_alive(self):
        if not (self.may_exit or self.running):
            self.may_exit = True
            raise RuntimeError(f"yesand exited with status {self.child.returncode}:\n{self.log[-4000:]}")


class Yesand:
    """An installation: one home and one database, and any number of processes.

    Keyword arguments are settings in lower case, or other environment variables in upper case.
    """

    def __init__(self, discord, home, **settings):
        self.discord, self.home = discord, home
        self.settings = {"home": home} | settings
        self.command = COMMAND
        self.processes = []

    def get_environment(self, **settings):
        return build_environment(self.discord.environment | self.settings | settings)

    def launch(self, **settings):
        """Start `yesand run` without waiting for it."""
        log_path = self.home / f"run-{len(self.processes)}.log"
        self.processes.append(
            Process(self.discord, self.command, self.get_environment(**settings), log_path, self.home)
        )
        return self.processes[-1]

    async def start(self, **settings):
        return await self.launch(**settings).wait_until_ready()

    async def run_cli(self, *arguments, **settings):
        """Run a yesand command to completion without blocking the loopback server's event loop."""
        child = await asyncio.create_subprocess_exec(
            *self.command,
            *map(str, arguments),
            env=self.get_environment(**settings),
            cwd=self.home,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        try:
            stdout, stderr = await child.communicate()
        finally:
            if child.returncode is None:
                child.kill()
        return Result(child.returncode, stdout.decode(), stderr.decode())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
