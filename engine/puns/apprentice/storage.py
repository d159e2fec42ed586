"""Schemas and storage of peer puns, the training dataset and checkpoints. Does not import PyTorch."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, ConfigDict
from safetensors import SafetensorError, safe_open

from config.errors import YesandError
from engine.io.atomic import replace_atomically
from engine.puns.apprentice.options import Hyperparameters, Style
from engine.puns.apprentice.vocabulary import TrainingPair

FORMAT_VERSION = 1
STAND_IN_NOTE = "The peers were stand-ins: the search writer's puns, not people's."
# Maps a field name to its key in format 1, where the two differ.
_STORED_KEYS = {
    "comment_count": "comments",
    "source_hash": "key",
    "master_puns": "master",
    "peer_puns": "peers",
    "food_by_token": "foods",
    "hyperparameters": "size",
    "dataset_hash": "lessons_key",
    "tokens": "words",
    "output_size": "writable",
    "latest_puns": "latest",
}


class _StoredModel(BaseModel):
    model_config = ConfigDict(
        alias_generator=lambda name: _STORED_KEYS.get(name, name),
        validate_by_name=True,
        serialize_by_alias=True,
    )

    format: int = FORMAT_VERSION


class PeerPuns(_StoredModel):
    comment_count: int
    puns: dict[str, list[str]]


class TrainingDataset(_StoredModel):
    source_hash: str
    stand_in_peers: bool
    titles: list[str]
    master_puns: dict[str, list[str]]
    peer_puns: dict[str, list[str]]
    # Maps each inserted inflection or blend to its `Food.name`.
    food_by_token: dict[str, str]


class IterationMetrics(BaseModel):
    """Field names are keys of the checkpoint metadata and of the `--json` output."""

    iteration: int
    examples: int
    loss: float
    bleu_master: float | None
    bleu_peers: float | None
    pinc_master: float | None
    pinc_peers: float | None
    # The fraction of the apprentice's puns that the master accepts.
    liked: float


class CheckpointMetadata(_StoredModel):
    """An apprentice's state other than tensors, stored in the safetensors header."""

    style: Style
    hyperparameters: Hyperparameters
    seed: int
    dataset_hash: str
    stand_in_peers: bool
    tokens: list[str]
    output_size: int
    food_by_token: dict[str, str]
    history: list[IterationMetrics] = []
    # The apprentice's own outputs that were added to its training pairs.
    own_puns: list[TrainingPair] = []
    latest_puns: dict[str, str] = {}


class ApprenticeStore:
    def __init__(self, home: Path) -> None:
        self.directory = home / "apprentices"
        self.peers_path = self.directory / "peers.json"
        self.dataset_path = self.directory / "lessons.json"

    def get_checkpoint_path(self, style: Style) -> Path:
        return self.directory / f"{style}.safetensors"

    def list_trained_styles(self) -> list[Style]:
        return [style for style in Style if self.get_checkpoint_path(style).exists()]

    def read_peers(self) -> PeerPuns | None:
        return _read_json(
            PeerPuns, self.peers_path, "Import the comments again with `yesand apprentice peers`."
        )

    def read_dataset(self) -> TrainingDataset | None:
        return _read_json(
            TrainingDataset, self.dataset_path, "Delete it and run `yesand apprentice train` again."
        )

    def read_metadata(self, style: Style) -> CheckpointMetadata:
        path = self.get_checkpoint_path(style)
        hint = f"Run `yesand apprentice train --style {style} --restart`."
        with _report_corruption(path, hint), safe_open(path, "numpy") as file:
            return _parse_json(CheckpointMetadata, (file.metadata() or {})["record"], path)

    def write_checkpoint(self, style: Style, data: bytes) -> None:
        with replace_atomically(self.get_checkpoint_path(style)) as temporary_path:
            temporary_path.write_bytes(data)

    @contextmanager
    def acquire_lock(self) -> Iterator[None]:
        """Create the directory and hold its lock, which every write requires."""
        self.directory.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.directory / "lock", blocking=False):
                yield
        except Timeout:
            raise YesandError(f"Another process is training the apprentices in {self.directory}.") from None


def _read_json[Model: BaseModel](schema: type[Model], path: Path, hint: str) -> Model | None:
    if not path.exists():
        return None
    with _report_corruption(path, hint):
        return _parse_json(schema, path.read_text("utf-8"), path)


def _parse_json[Model: BaseModel](schema: type[Model], text: str, path: Path) -> Model:
    fields = json.loads(text)
    if fields["format"] > FORMAT_VERSION:
        raise YesandError(f"{path} was written by a newer yesand. Upgrade to read it.")
    return schema.model_validate(fields)


@contextmanager
def _report_corruption(path: Path, hint: str) -> Iterator[None]:
    try:
        yield
    except SafetensorError, ValueError, KeyError, TypeError:
        raise YesandError(f"{path} is corrupt. {hint}") from None
