"""Loads the two modern actors and their shared models, and creates a director for each scene."""

from pathlib import Path

from threadpoolctl import threadpool_limits

from config.settings import Settings
from engine.models.encoder import get_shared_encoder
from engine.models.language import LanguageModel
from engine.scenes.lines import ROLES
from engine.scenes.modern.actor import ModernActor
from engine.scenes.modern.director import ModernDirector, PlayHistory
from engine.scenes.modern.model import ModernActorModel
from engine.scenes.modern.scoring import LineScorer
from engine.scenes.scene import SceneOptions

# The entries searched in the light profile, or when the timeout is too short for the language model.
_LIGHT_ENTRY_COUNT = 48_000


class ModernDirectorFactory:
    def __init__(self, directory: Path, settings: Settings) -> None:
        # On products this small, a second BLAS thread only spins and takes a core from the language model.
        threadpool_limits(1, "blas")
        self._think_seconds = settings.think_seconds
        self._scorer = LineScorer.load()
        self._encoder = get_shared_encoder()
        self._language_model = LanguageModel(settings.threads) if settings.profile == "full" else None
        models = {role: ModernActorModel.load(directory / role) for role in ROLES}
        self._light_actors = {
            role: ModernActor(model.truncate(_LIGHT_ENTRY_COUNT), self._scorer, language_model=None)
            for role, model in models.items()
        }
        self._actors = self._light_actors
        if self._language_model:
            self._actors = {
                role: ModernActor(model, self._scorer, self._language_model) for role, model in models.items()
            }
        self._history = PlayHistory()

    def create_director(self, options: SceneOptions) -> ModernDirector:
        """Return a director. A seeded one does not share the play history, so its scene is reproducible."""
        return ModernDirector(
            self._actors,
            self._light_actors,
            self._encoder,
            self._language_model,
            self._scorer,
            self._history if options.seed is None else None,
            options,
            self._think_seconds,
        )
