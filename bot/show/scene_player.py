"""Plays a scene to a SceneOutput at reading pace, generating each line during the preceding pause."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from bot.show.protocols import SceneOutput
from bot.show.worker import EngineWorker, Priority
from config.settings import Settings
from engine.scenes.lines import Line, get_role
from engine.scenes.scene import Scene

MAX_PAUSE_CHARACTERS = 80  # Lines of this length or more are followed by pace_max_seconds.
SEARCH_FRACTION = 0.6  # Of the mean pause, shared by all scenes. The rest absorbs overruns and puns.


@dataclass
class ScenePlayer:
    settings: Settings
    worker: EngineWorker
    _active_scene_count: int = field(default=0, init=False)

    def get_pause_seconds(self, text: str) -> float:
        shortest, longest = self.settings.pace_min_seconds, self.settings.pace_max_seconds
        return shortest + (longest - shortest) * min(1, len(text) / MAX_PAUSE_CHARACTERS)

    def get_search_seconds(self) -> float:
        """Return one line's search budget. It shrinks as more scenes play, so that all keep their pace."""
        mean_pause = (self.settings.pace_min_seconds + self.settings.pace_max_seconds) / 2
        total_seconds = max(self.settings.think_seconds, mean_pause * SEARCH_FRACTION)
        return min(self.settings.think_seconds, total_seconds / max(1, self._active_scene_count))

    async def play_scene(self, output: SceneOutput, scene: Scene, start_index: int = 0) -> None:
        """Post the lines of `scene` from `start_index`, generating those that it does not have yet."""

        async def get_line(index: int) -> Line:
            return scene.lines[index] if index < len(scene.lines) else await self._generate_line(scene)

        with self._count_active_scene():
            await self._post_lines(output, range(start_index, scene.length), get_line)

    async def play_lines(self, output: SceneOutput, lines: Sequence[Line], start_index: int = 0) -> None:
        async def get_line(index: int) -> Line:
            return lines[index]

        await self._post_lines(output, range(start_index, len(lines)), get_line)

    async def play_duet(
        self, output: SceneOutput, scene: Scene, read_line: Callable[[], Awaitable[str | None]]
    ) -> None:
        """Alternate actor B with the user, until `scene` is finished or `read_line` returns None."""
        while not scene.is_finished:
            await output.show_typing("B")
            with self._count_active_scene():
                line = await self._generate_line(scene)
            await output.post_line(len(scene.lines) - 1, line)
            if scene.is_finished or (text := await read_line()) is None:
                return
            scene.add_line(text)

    async def complete_scene(self, scene: Scene, min_seconds: float) -> None:
        """Generate the remaining lines without posting them, and return no sooner than `min_seconds`."""
        end_time = time.monotonic() + min_seconds
        with self._count_active_scene():
            while not scene.is_finished:
                await self._generate_line(scene, Priority.DEFERRED)
        await asyncio.sleep(end_time - time.monotonic())

    async def _post_lines(
        self, output: SceneOutput, indices: range, get_line: Callable[[int], Awaitable[Line]]
    ) -> None:
        due_time = time.monotonic() + self.get_pause_seconds("") / 2
        for index in indices:
            await output.show_typing(get_role(index))
            line = await get_line(index)
            await asyncio.sleep(due_time - time.monotonic())
            due_time = time.monotonic() + self.get_pause_seconds(line.text)
            await output.post_line(index, line)
        await asyncio.sleep(due_time - time.monotonic())

    async def _generate_line(self, scene: Scene, priority: Priority = Priority.LIVE) -> Line:
        return await self.worker.run(lambda: scene.generate_line(self.get_search_seconds()), priority)

    @contextmanager
    def _count_active_scene(self) -> Iterator[None]:
        self._active_scene_count += 1
        try:
            yield
        finally:
            self._active_scene_count -= 1
