"""Playing scenes and duets in the terminal."""

import asyncio
import sys
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import typer

from bot.cli.output import print_json_row
from bot.show import starters
from bot.show.scene_player import ScenePlayer
from bot.show.worker import EngineWorker
from config.errors import YesandError
from config.limits import MAX_STARTER_LENGTH, check_limit
from config.settings import Settings
from engine.content.filter import ContentFilter
from engine.scenes.lines import Line, Role
from engine.scenes.scene import Scene

ROLE_COLORS = {"A": typer.colors.CYAN, "B": typer.colors.MAGENTA}
PACE_SETTINGS = ("pace_min_seconds", "pace_max_seconds")
PACE_FACTOR = 0.5  # Relative to Discord, where readers also follow other messages.


class TerminalOutput:
    """The SceneOutput that prints to standard output."""

    def __init__(self, silent: bool = False) -> None:
        self._silent = silent

    async def show_typing(self, role: Role) -> None:
        """Do nothing: a terminal has no typing indicator."""

    async def post_line(self, index: int, line: Line) -> None:
        if not self._silent:
            name = typer.style(f"{line.actor}:", fg=ROLE_COLORS[line.actor], bold=True)
            typer.echo(f"{name} {starters.normalize_text(line.text)}")


def play_scenes(settings: Settings, scenes: Iterable[Scene], *, watched: bool, as_json: bool) -> None:
    """Print `scenes` in order. Pause between lines only if `watched`, meaning that a person is reading."""
    pace = {name: getattr(settings, name) * PACE_FACTOR * watched for name in PACE_SETTINGS}

    async def play(player: ScenePlayer) -> None:
        for index, scene in enumerate(scenes):
            if index and not as_json:
                print()
            await player.play_scene(TerminalOutput(silent=as_json), scene)
            if as_json:
                print_json_row({"lines": [asdict(line) for line in scene.lines]})

    with closing(EngineWorker()) as worker:
        asyncio.run(play(ScenePlayer(settings.model_copy(update=pace), worker)))


def play_duet(
    settings: Settings,
    create_scene: Callable[[str], Scene],
    opening: list[str],
    content_filter: ContentFilter,
) -> None:
    async def read_user_line() -> str | None:
        # input() may block the event loop, since no other task is running.
        while True:
            try:
                raw_text = input("You: " if sys.stdin.isatty() else "")
                if starters.is_end_command(raw_text):
                    return None
                return starters.parse_line(raw_text, content_filter)
            except EOFError:
                return None
            except YesandError as error:
                print(error, file=sys.stderr)

    async def play(player: ScenePlayer) -> None:
        if first := opening[0] if opening else await read_user_line():
            await player.play_duet(TerminalOutput(), create_scene(first), read_user_line)

    print('You open, and B answers. Type "end scene" to finish.', file=sys.stderr)
    # asyncio.run's SIGINT handler would not interrupt input().
    with closing(EngineWorker()) as worker, closing(asyncio.new_event_loop()) as loop:
        loop.run_until_complete(play(ScenePlayer(settings, worker)))
    print("And… scene!", file=sys.stderr)


def read_batch(path: Path, default_length: int) -> list[tuple[list[str], int]]:
    """Return the validated (opening, length) of each row. The operator's own openings are not filtered."""
    from engine.io.json_lines import parse_optional_int
    from engine.io.readers import read_jsonl

    batch = []
    for row_number, row in enumerate(read_jsonl(path), start=1):
        try:
            length = parse_optional_int(row, "length")
            batch.append(
                (_parse_opening(row), default_length if length is None else starters.validate_length(length))
            )
        except YesandError as error:
            raise YesandError(f"Row {row_number} of {path}: {error}") from None
    if not batch:
        raise YesandError(f'{path} has no rows. Each looks like {{"opening": ["Is it you?"], "length": 8}}.')
    return batch


def _parse_opening(row: dict[str, object]) -> list[str]:
    value = row.get("opening")
    lines = [value] if isinstance(value, str) else value
    if (
        not isinstance(lines, list)
        or len(lines) > 2
        or not all(isinstance(line, str) and line.strip() for line in lines)
    ):
        raise YesandError('"opening" must be a list of up to two lines of text.')
    for text in lines:
        check_limit(MAX_STARTER_LENGTH, len(text), "A starter", "characters")
    return lines
