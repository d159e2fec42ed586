"""Storage of the actors trained on a corpus.

Each training fills a new directory and then replaces one manifest, so an interrupted training leaves the
previous actors in place.
"""

import json
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from config.errors import YesandError
from engine.io.atomic import sync_path, write_text_atomically

FORMAT = 1
_MANIFEST_NAME = "manifest.json"


@dataclass(frozen=True)
class StoredActors:
    corpus: str
    directory: Path


@dataclass(frozen=True)
class _Manifest:
    corpus: str
    directory: Path
    checksums: dict[str, int]


def get_store_directory(home: Path) -> Path:
    return home / "actors"


def get_trained_corpus(home: Path) -> str | None:
    """Return the name of the corpus that the stored actors were trained on, or None if there are none."""
    return _read_manifest(home).corpus if has_actors(home) else None


def has_actors(home: Path) -> bool:
    return (get_store_directory(home) / _MANIFEST_NAME).exists()


@contextmanager
def replace_actors(home: Path, corpus: str) -> Iterator[Path]:
    """Yield an empty directory whose contents become the stored actors if the block raises nothing."""
    store = get_store_directory(home)
    store.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(store / "training.lock").acquire(blocking=False)
    except Timeout:
        raise YesandError(f"Another training is already writing to {store}. Wait for it to end.") from None
    with lock:
        directory = Path(tempfile.mkdtemp(prefix="trained-", dir=store))
        try:
            directory.chmod(store.stat().st_mode)
            yield directory
            checksums = {}
            for path in sorted(directory.rglob("*")):
                sync_path(path)
                if path.is_file():
                    checksums[path.relative_to(directory).as_posix()] = _compute_checksum(path)
        except BaseException:
            shutil.rmtree(directory, ignore_errors=True)
            raise
        manifest = {"format": FORMAT, "corpus": corpus, "folder": directory.name, "checksums": checksums}
        write_text_atomically(store / _MANIFEST_NAME, json.dumps(manifest, indent=1))
        for stale_directory in set(store.glob("trained-*")) - {directory}:
            shutil.rmtree(stale_directory, ignore_errors=True)


def open_actors(home: Path, kind: str) -> StoredActors:
    """Return the directory of the `kind` actors, after verifying each file's checksum."""
    if not has_actors(home):
        raise YesandError(f"There are no trained actors in {get_store_directory(home)}. Run `yesand train`.")
    manifest = _read_manifest(home)
    checksums = {name: crc for name, crc in manifest.checksums.items() if name.startswith(f"{kind}/")}
    if not checksums:
        raise _create_damage_error(home, f"{_MANIFEST_NAME} lists no {kind} actor")
    for name, checksum in checksums.items():
        path = manifest.directory / name
        if not path.is_file() or _compute_checksum(path) != checksum:
            raise _create_damage_error(home, f"{name} is missing or has changed")
    return StoredActors(manifest.corpus, manifest.directory / kind)


def _read_manifest(home: Path) -> _Manifest:
    store = get_store_directory(home)
    try:
        manifest = json.loads((store / _MANIFEST_NAME).read_text(encoding="utf-8"))
        if manifest["format"] > FORMAT:
            raise YesandError("These actors were trained by a newer yesand. Upgrade, or run `yesand train`.")
        return _Manifest(manifest["corpus"], store / manifest["folder"], dict(manifest["checksums"].items()))
    except ValueError, KeyError, TypeError, AttributeError:
        raise _create_damage_error(home, f"{_MANIFEST_NAME} cannot be read") from None


def _create_damage_error(home: Path, cause: str) -> YesandError:
    return YesandError(
        f"The actors in {get_store_directory(home)} are damaged: {cause}. Run `yesand train` again."
    )


def _compute_checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
