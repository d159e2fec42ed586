"""Reads the routines, and keeps each actor's index on disk until the routines or the code change."""

import hashlib
import itertools
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from zipfile import BadZipFile

from filelock import FileLock

from config.errors import YesandError
from config.settings import Settings
from engine.io.atomic import replace_atomically
from engine.models.encoder import REPOSITORY, SentenceEncoder
from engine.progress import ProgressCallback
from engine.scenes.improv.index import RoutineIndex, build_index
from engine.scenes.improv.routine import RoutinePart
from engine.scenes.improv.routine_reader import SHIPPED_DIRECTORY
from engine.scenes.lines import ROLES, Role
from engine.scenes.model_store import get_store_directory
from engine.scenes.training import get_training_threads


def list_routine_files(settings: Settings) -> list[Path]:
    """Return the shipped files, then those in the `routines_directory` setting."""
    paths = sorted(SHIPPED_DIRECTORY.glob("*.txt"))
    if directory := settings.routines_directory:
        own_paths = sorted(path for path in directory.rglob("[!.]*.txt", case_sensitive=False))
        if not own_paths:
            raise YesandError(f"routines_directory is {directory}, which holds no .txt file of routines.")
        paths += own_paths
    return paths


def load_indices(
    settings: Settings, parts: Mapping[Role, Sequence[RoutinePart]], progress: ProgressCallback
) -> dict[Role, RoutineIndex]:
    """Return each actor's index, building and storing them first if they are missing, stale or damaged."""
    store = get_store_directory(settings.home)
    directory = store / f"improv-{_compute_fingerprint(list_routine_files(settings))}"
    store.mkdir(parents=True, exist_ok=True)
    with FileLock(store / "improv.lock"):
        try:
            return {role: RoutineIndex.load(directory / f"{role}.npz") for role in ROLES}
        except OSError, ValueError, EOFError, BadZipFile:
            encoder = SentenceEncoder(get_training_threads(settings))
        for stale_directory in store.glob("improv-*"):
            shutil.rmtree(stale_directory, ignore_errors=True)
        directory.mkdir(exist_ok=True)
        total = sum(len(part.examples) for role in ROLES for part in parts[role])
        counter, indices = itertools.count(1), {}
        for role in ROLES:
            indices[role] = build_index(
                parts[role], encoder, lambda: progress("Learning routines", next(counter), total)
            )
            with replace_atomically(directory / f"{role}.npz") as path:
                indices[role].save(path)
        return indices


def _compute_fingerprint(routine_paths: Sequence[Path]) -> str:
    """Hash everything that an index depends on, so that no upgrade can leave a stale one in use."""
    package = Path(__file__).parent
    code_paths = [
        package / "index.py",
        package / "descriptors.py",
        *sorted((package / "grammar").glob("*.*")),
    ]
    digest = hashlib.sha256(REPOSITORY.revision.encode())
    for path in (*code_paths, *routine_paths):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
