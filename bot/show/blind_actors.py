"""The actors and held-out dialogues of blind rounds, loaded on first use."""

import asyncio
import gc
import logging
from contextlib import closing

from bot.show.worker import EngineWorker, Priority
from config.errors import YesandError
from config.settings import Settings
from engine.corpus.dialogue import Dialogue
from engine.scenes.blind import make_opening_key
from engine.scenes.factory import SceneFactory, get_blind_kind, load_scene_factory
from engine.scenes.model_store import has_actors

log = logging.getLogger(__name__)
TRAINING_TEXT = "We are still rehearsing for blind rounds. Come back in about ten minutes."
FAILURE_TEXT = "Blind rounds are unavailable for now. The operator's log says why."


class BlindRoundUnavailableError(YesandError):
    """The audience is told why. Moderators are not alerted, since they cannot fix it."""


class BlindActors:
    def __init__(self, settings: Settings, default_factory: SceneFactory) -> None:
        self.kind = get_blind_kind(settings)
        self.held_out: dict[str, Dialogue] = {}  # By opening key. Empty until the actors are loaded.
        self.has_training_failed = False
        self._settings = settings
        self._factory: SceneFactory | None = None
        self._lock = asyncio.Lock()
        if default_factory.kind == self.kind:
            self._set_factory(default_factory)

    async def load_factory(self) -> SceneFactory:
        """Return the scene factory, loading it if necessary. Raises BlindRoundUnavailableError."""
        async with self._lock:
            if self._factory:
                return self._factory
            if not has_actors(self._settings.home):
                raise BlindRoundUnavailableError(FAILURE_TEXT if self.has_training_failed else TRAINING_TEXT)
            # A separate thread, so that the engine worker keeps serving other channels.
            with closing(EngineWorker()) as loader:
                try:
                    return await loader.run(self._load, Priority.STARTUP)
                except (YesandError, OSError) as error:
                    log.error("Cannot load the %s actors for blind rounds. %s", self.kind, error)
                    raise BlindRoundUnavailableError(FAILURE_TEXT) from None

    def _load(self) -> SceneFactory:
        factory = load_scene_factory(self._settings, self.kind)
        factory.warm_up()
        self._set_factory(factory)
        gc.freeze()  # Excludes the models from garbage collection, which would stall the bots.
        log.info("Loaded the %s actors for blind rounds.", self.kind)
        return factory

    def _set_factory(self, factory: SceneFactory) -> None:
        self.held_out = {make_opening_key(dialogue.lines): dialogue for dialogue in factory.held_out}
        self._factory = factory
