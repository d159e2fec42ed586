"""Loads two actors of one kind and creates their scenes."""

import json
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property

from config.errors import YesandError
from config.limits import MAX_SCENE_LINES, MAX_STARTER_LENGTH, check_limit
from config.settings import Settings
from engine.content.filter import ContentFilter
from engine.corpus.dialogue import Dialogue
from engine.progress import ProgressCallback, ignore_progress
from engine.scenes.blind import is_reproducible
from engine.scenes.line_shapes import ShapeSampler
from engine.scenes.lines import Line, get_role
from engine.scenes.model_store import get_trained_corpus, open_actors
from engine.scenes.scene import Director, Scene, SceneOptions
from engine.scenes.training import DEFAULT_CORPUS, HELD_OUT_FILE


class SceneFactory(ABC):
    kind: str
    corpus: str
    held_out: Sequence[Dialogue] = ()

    def create_scene(
        self,
        opening: Sequence[str],
        length: int,
        content_filter: ContentFilter,
        seed: int | None = None,
        *,
        recent_sources: Sequence[str] = (),
        is_duet: bool = False,
    ) -> Scene:
        """Return a scene that starts from `opening`, which has one line, two or none."""
        check_limit(MAX_SCENE_LINES, length, "A scene", "lines")
        for text in opening:
            check_limit(MAX_STARTER_LENGTH, len(text), "A starter", "characters")
        lines = [Line(get_role(index), text) for index, text in enumerate(opening)]
        return self._start_scene(lines, SceneOptions(length, content_filter, seed, recent_sources, is_duet))

    def create_blind_scene(
        self, opening: Sequence[str], length: int, content_filter: ContentFilter, seed: int | None = None
    ) -> Scene:
        """Return a scene whose line lengths and punctuation are sampled from `blind_dialogues`."""
        shapes = self._shape_sampler.draw_shapes(opening, length, random.Random(seed))
        lines = [Line(get_role(index), text) for index, text in enumerate(opening)]
        return self._start_scene(lines, SceneOptions(length, content_filter, seed, line_shapes=shapes))

    @cached_property
    def blind_dialogues(self) -> Sequence[Dialogue]:
        """The held-out dialogues whose punctuation does not identify them as human."""
        if self.kind != "modern":
            return self.held_out
        return [dialogue for dialogue in self.held_out if is_reproducible(dialogue.lines)]

    @cached_property
    def _shape_sampler(self) -> ShapeSampler:
        return ShapeSampler(self.blind_dialogues)

    def warm_up(self) -> None:
        """Pay the costs of first use before an audience is waiting."""
        self.create_scene(["The stage keeps creaking."], 3, ContentFilter()).generate_line(0.4)

    @abstractmethod
    def _start_scene(self, opening: list[Line], options: SceneOptions) -> Scene: ...


class CorpusSceneFactory(SceneFactory):
    """The `modern` or `classic` actors, trained on human dialogue."""

    def __init__(self, settings: Settings, kind: str) -> None:
        stored = open_actors(settings.home, kind)
        rows = json.loads((stored.directory / HELD_OUT_FILE).read_text(encoding="utf-8"))
        self.kind = kind
        self.corpus = stored.corpus
        self.held_out = [Dialogue(row["source"], tuple(row["lines"])) for row in rows]
        self._create_director: Callable[[SceneOptions], Director]
        # Each kind has slow imports that the other does not need.
        if kind == "modern":
            from engine.scenes.modern.factory import ModernDirectorFactory

            self._create_director = ModernDirectorFactory(stored.directory, settings).create_director
        else:
            from engine.scenes.classic.director import ClassicDirectorFactory

            self._create_director = ClassicDirectorFactory(stored.directory).create_director

    def _start_scene(self, opening: list[Line], options: SceneOptions) -> Scene:
        return Scene(opening or self._draw_opening(options), options.length, self._create_director(options))

    def _draw_opening(self, options: SceneOptions) -> list[Line]:
        for dialogue in random.Random(options.seed).sample(self.held_out, len(self.held_out)):
            if options.content_filter.allows_dialogue(dialogue.lines[:2]):
                return [Line(get_role(index), dialogue.lines[index], dialogue.source) for index in range(2)]
        raise YesandError("This corpus has no held-out opening that may be played here. Give a starter line.")


def get_default_kind(settings: Settings) -> str:
    """Return the `actor` setting. Without it, an operator who chose a corpus keeps that corpus."""
    return settings.actor or (
        "improv" if get_trained_corpus(settings.home) in (None, DEFAULT_CORPUS) else "modern"
    )


def get_blind_kind(settings: Settings) -> str:
    """Return the actor for blind rounds, which never use model-written text."""
    return "classic" if settings.actor == "classic" else "modern"


def load_scene_factory(
    settings: Settings, kind: str | None = None, progress: ProgressCallback = ignore_progress
) -> SceneFactory:
    kind = kind or get_default_kind(settings)
    if kind == "improv":
        from engine.scenes.improv.factory import ImprovSceneFactory

        return ImprovSceneFactory(settings, progress)
    if kind not in ("modern", "classic"):
        raise YesandError(f"There is no {kind!r} actor. Choose improv, modern or classic.")
    return CorpusSceneFactory(settings, kind)
