import asyncio
from contextlib import closing

import pytest

from bot.show.scene_player import ScenePlayer
from bot.show.worker import EngineWorker
from config.settings import Settings
from engine.scenes.lines import Line, get_role
from engine.scenes.scene import Scene


class Recorder:
    """A Director and SceneOutput that records its calls."""

    def __init__(self):
        self.budgets, self.posted = [], []

    def choose_line(self, lines, seconds):
        self.budgets.append(seconds)
        return Line(get_role(len(lines)), "Yes, and.", "a script")

    async def show_typing(self, role):
        await asyncio.sleep(0)

    async def post_line(self, index, line):
        self.posted.append((index, line.actor))


async def test_concurrent_scenes_share_the_search_budget():
    single, concurrent = Recorder(), Recorder()
    with closing(EngineWorker()) as worker:
        player = ScenePlayer(Settings(pace_min_seconds=0, pace_max_seconds=0, think_seconds=1), worker)

        def play(recorder):
            return player.play_scene(recorder, Scene([Line("A", "Hello.")], 3, recorder))

        await play(single)
        await asyncio.gather(*(play(concurrent) for _ in range(50)))
    assert single.posted == [(0, "A"), (1, "B"), (2, "A")]
    assert single.budgets == [1, 1]
    assert min(concurrent.budgets) == pytest.approx(1 / 50)


def test_pause_grows_with_line_length_up_to_the_maximum():
    player = ScenePlayer(Settings(), worker=None)
    assert [player.get_pause_seconds("x" * length) for length in (0, 40, 300)] == [2, 3, 4]
