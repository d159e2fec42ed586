"""Asynchronous access to the engine: creating scenes, drawing held-out dialogues and writing puns."""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial

from bot.show.blind_actors import BlindActors
from bot.show.worker import EngineWorker, Priority
from config.errors import YesandError
from engine.content.filter import ContentFilter
from engine.corpus.dialogue import Dialogue
from engine.puns.service import PunAnswer, PunService
from engine.scenes.blind import OPENING_LINES
from engine.scenes.factory import SceneFactory
from engine.scenes.lines import Line
from engine.scenes.scene import Scene

DUEL_ATTEMPTS = 4


@dataclass(frozen=True)
class PunRequest:
    title: str | None = None
    food: str | None = None
    writer: str | None = None
    duel: bool = False


class EngineService:
    def __init__(
        self, scene_factory: SceneFactory, blind_actors: BlindActors, puns: PunService, worker: EngineWorker
    ) -> None:
        self.puns = puns
        self.worker = worker
        self._scene_factory = scene_factory
        self.blind_actors = blind_actors

    @property
    def actor_kind(self) -> str:
        return self._scene_factory.kind

    async def create_scene(
        self,
        texts: Sequence[str],
        length: int,
        content_filter: ContentFilter,
        *,
        recent_sources: Sequence[str] = (),
        is_duet: bool = False,
    ) -> Scene:
        """Return a scene that starts with `texts`: its opening and, after a restart, its later lines."""

        def create() -> Scene:
            scene = self._scene_factory.create_scene(
                texts[:OPENING_LINES], length, content_filter, recent_sources=recent_sources, is_duet=is_duet
            )
            for text in texts[OPENING_LINES:]:
                scene.add_line(text)
            return scene

        return await self.worker.run(create)

    async def create_blind_scene(
        self, opening: Sequence[str], length: int, content_filter: ContentFilter
    ) -> Scene:
        factory = await self.blind_actors.load_factory()
        return await self.worker.run(partial(factory.create_blind_scene, opening, length, content_filter))

    async def generate_scene(
        self,
        opening: Sequence[str],
        length: int,
        content_filter: ContentFilter,
        recent_sources: Sequence[str],
    ) -> list[Line]:
        """Return all `length` lines of a scene, from one worker job. A suggestion is not among them."""

        def generate() -> list[Line]:
            scene = self._scene_factory.create_scene(
                opening, length, content_filter, recent_sources=recent_sources
            )
            while not scene.is_finished:
                scene.generate_line()
            return scene.lines

        return await self.worker.run(generate)

    def get_dialogue(self, key: str | None) -> Dialogue | None:
        """Return the held-out dialogue with opening key `key`, if the current corpus has it."""
        return self.blind_actors.held_out.get(key or "")

    async def draw_dialogue(
        self, content_filter: ContentFilter, used_keys: Collection[str] = (), *, is_blind: bool = False
    ) -> tuple[str, Dialogue] | None:
        """Return a random held-out (key, dialogue) not in `used_keys`, whose lines all pass the filter."""
        factory = await self.blind_actors.load_factory()
        held_out = self.blind_actors.held_out

        def draw() -> tuple[str, Dialogue] | None:
            unused_keys = [key for key in held_out if key not in used_keys]
            if is_blind:
                eligible = set(factory.blind_dialogues)
                unused_keys = [key for key in unused_keys if held_out[key] in eligible]
            for key in random.sample(unused_keys, len(unused_keys)):
                if content_filter.allows_dialogue(held_out[key].lines):
                    return key, held_out[key]
            return None

        return await self.worker.run(draw)

    async def write_puns(
        self, request: PunRequest, content_filter: ContentFilter, avoid: Collection[str]
    ) -> list[PunAnswer]:
        """Return one pun or, for a duel, two writers' puns on one title. None is a text in `avoid`."""

        async def write(title: str | None, writer: str, avoid: Collection[str]) -> PunAnswer:
            job = partial(
                self.puns.request_puns,
                title,
                request.food,
                writer=writer,
                content_filter=content_filter,
                avoid=avoid,
                taglines=not request.duel,
            )
            return await self.worker.run(job, Priority.DEFERRED)

        writer = request.writer or "search"
        if not request.duel:
            return [await write(request.title, writer, avoid)]
        opponents = [name for name in self.puns.list_writers() if name != writer]
        if not opponents:
            raise YesandError("A duel takes two pun writers, and only one is available here.")
        for _ in range(DUEL_ATTEMPTS):
            first = await write(request.title, writer, avoid)
            second = await write(first.title, random.choice(opponents), {*avoid, first.puns[0].text})
            if second.title == first.title and second.puns[0].text != first.puns[0].text:
                return [first, second]
        raise YesandError("One of the duellists is stumped by that. Try another title.")
