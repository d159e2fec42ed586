"""Entry points that import peer puns and run resumable training."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from config.errors import YesandError
from config.settings import Settings
from engine.io.atomic import write_text_atomically
from engine.progress import ProgressCallback, ignore_progress
from engine.puns.apprentice.dataset import build_dataset, hash_sources, load_training_titles
from engine.puns.apprentice.dependencies import require_torch
from engine.puns.apprentice.options import Hyperparameters, Style
from engine.puns.apprentice.peers import match_comments, read_comments
from engine.puns.apprentice.storage import ApprenticeStore, CheckpointMetadata, PeerPuns
from engine.puns.master.writer import MasterWriter


def import_peers(settings: Settings, path: Path) -> PeerPuns:
    peers = match_comments(read_comments(path), load_training_titles(settings))
    if not peers.comment_count:
        raise YesandError(f"{path} contains no comments.")
    if not peers.puns:
        raise YesandError(
            f"None of the {peers.comment_count:,} comments in {path} is within three words of a known title."
        )
    store = ApprenticeStore(settings.home)
    with store.acquire_lock():
        write_text_atomically(store.peers_path, peers.model_dump_json())
    return peers


def train_apprentices(
    settings: Settings,
    styles: Sequence[Style],
    hyperparameters: Hyperparameters,
    seed: int,
    restart: bool = False,
    progress: ProgressCallback = ignore_progress,
) -> Iterator[CheckpointMetadata]:
    """Train each of `styles`, resuming unless `restart`. Yield the metadata after each saved iteration."""
    require_torch()
    import torch

    from engine.puns.apprentice.model import ApprenticeModel
    from engine.puns.apprentice.trainer import ApprenticeTrainer

    torch.set_num_threads(settings.threads)
    store = ApprenticeStore(settings.home)
    with store.acquire_lock():
        peers = store.read_peers()
        source_hash = hash_sources(settings, peers, seed)
        trained_styles = [] if restart else store.list_trained_styles()
        resumed = {style: store.read_metadata(style) for style in trained_styles if style in styles}
        for metadata in resumed.values():
            _check_resumable(metadata, hyperparameters, seed, source_hash)
        master = MasterWriter(settings)
        dataset = store.read_dataset()
        if dataset is None or dataset.source_hash != source_hash:
            dataset = build_dataset(settings, master, peers, seed, progress)
            write_text_atomically(store.dataset_path, dataset.model_dump_json())
        trainer = ApprenticeTrainer(dataset, master.create_evaluator)
        for style in styles:
            if style in resumed:
                model = ApprenticeModel(resumed[style], store.get_checkpoint_path(style))
                model.metadata.hyperparameters = hyperparameters
            else:
                model = trainer.create_model(style, hyperparameters, seed)
            for _ in trainer.train_model(model, progress):
                store.write_checkpoint(style, model.to_bytes())
                yield model.metadata


def _check_resumable(
    metadata: CheckpointMetadata, hyperparameters: Hyperparameters, seed: int, source_hash: str
) -> None:
    """Raise YesandError unless the checkpoint differs from this run only in its iteration count."""
    if replace(metadata.hyperparameters, iterations=hyperparameters.iterations) != hyperparameters:
        difference = "with a different --size or --steps"
    elif metadata.seed != seed:
        difference = f"with seed {metadata.seed}"
    elif metadata.dataset_hash != source_hash:
        difference = "on different titles, foods, word vectors or peers"
    else:
        return
    raise YesandError(
        f"The {metadata.style} apprentice was trained {difference}. Add --restart to replace it."
    )
