"""Loads the two improv actors and creates their scenes."""

from threadpoolctl import threadpool_limits

from config.settings import Settings
from engine.models.encoder import get_shared_encoder
from engine.progress import ProgressCallback, ignore_progress
from engine.scenes.factory import SceneFactory
from engine.scenes.improv.actor import ImprovActor
from engine.scenes.improv.director import ImprovDirector
from engine.scenes.improv.matcher import RoutineMatcher
from engine.scenes.improv.ranker import RoutineRanker
from engine.scenes.improv.routine_reader import read_routines
from engine.scenes.improv.storage import list_routine_files, load_indices
from engine.scenes.lines import ROLES, Line
from engine.scenes.scene import Scene, SceneOptions


class ImprovSceneFactory(SceneFactory):
    kind = "improv"

    def __init__(self, settings: Settings, progress: ProgressCallback = ignore_progress) -> None:
        routines = list(read_routines(list_routine_files(settings)).values())
        self.corpus = f"{len(routines):,} routines"
        # On products this small, a second BLAS thread only spins.
        threadpool_limits(1, "blas")
        parts = {role: [routine[role] for routine in routines] for role in ROLES}
        indices, ranker = load_indices(settings, parts, progress), RoutineRanker.load()
        self.actors = {role: ImprovActor(parts[role], indices[role], ranker) for role in ROLES}
        self.matcher = RoutineMatcher([part.info for part in parts["A"]], self.actors, get_shared_encoder())

    def _start_scene(self, opening: list[Line], options: SceneOptions) -> Scene:
        director = ImprovDirector(self.actors, self.matcher, get_shared_encoder(), options)
        is_suggestion = len(opening) == 1 and director.take_suggestion(opening[0].text)
        return Scene([] if is_suggestion and not options.is_duet else opening, options.length, director)
