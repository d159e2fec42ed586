"""Trains the modern and classic actors on a corpus."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from config.settings import Settings
from engine.progress import ProgressCallback, ignore_progress
from engine.scenes.lines import ROLES, Role
from engine.scenes.model_store import replace_actors
from engine.word_vectors import require_gensim

if TYPE_CHECKING:
    from engine.corpus.dialogue import Corpus
    from engine.corpus.split import Split

DEFAULT_CORPUS = "chitchat"
HELD_OUT_FILE = "held-out.json"
_MAX_THREADS = 8  # A container may report far more cores than it can use.


@dataclass(frozen=True)
class TrainingSummary:
    corpus: str
    dialogues: dict[Role, int]
    held_out: dict[str, int]
    share: float  # The fraction of the corpus that was sampled; 1 unless it is too large to use whole.


def get_training_threads(settings: Settings) -> int:
    """Return the `threads` setting if it was given, or else the usable core count."""
    if "threads" in settings.model_fields_set:
        return settings.threads
    return min(os.process_cpu_count() or 1, _MAX_THREADS)


def train_actors(
    settings: Settings,
    source: str = DEFAULT_CORPUS,
    exclude: Path | None = None,
    progress: ProgressCallback = ignore_progress,
) -> TrainingSummary:
    """Load `source`, train on it and replace the stored actors."""
    # Deferred, because playing a scene imports this module and needs none of these.
    from engine.corpus.load import load_corpus

    return train_on_corpus(
        settings, load_corpus(source, settings.home / "downloads", exclude, progress), progress
    )


def train_on_corpus(
    settings: Settings, corpus: Corpus, progress: ProgressCallback = ignore_progress
) -> TrainingSummary:
    """Train on `corpus` and replace the stored actors. Whatever can fail early is checked first."""
    from engine.corpus.split import split_corpus

    for setting_name in ("word_vectors", "train_word_vectors"):
        if getattr(settings, setting_name):
            require_gensim(setting_name)
    split = split_corpus(corpus)
    _train_on_split(settings, corpus.name, split, progress)
    return TrainingSummary(
        corpus.name,
        {role: len(half) for role, half in split.halves.items()},
        {kind: len(dialogues) for kind, dialogues in split.held_out.items()},
        corpus.sampled_fraction,
    )


def _train_on_split(settings: Settings, corpus: str, split: Split, progress: ProgressCallback) -> None:
    # Deferred, so that an invalid corpus is refused without waiting for these imports.
    from multiprocessing.pool import ThreadPool

    from engine.models.encoder import SentenceEncoder
    from engine.models.language import TextTokenizer, prepare_model
    from engine.scenes.classic.training import extract_triplets, train_classic
    from engine.scenes.modern.training import CorpusIndexBuilder, train_modern

    # Every download precedes the slow work, so a failed one loses no training.
    progress("Fetching the models", 0, 1)
    encoder = SentenceEncoder(get_training_threads(settings))
    TextTokenizer()
    if settings.profile == "full":
        prepare_model()
    progress("Fetching the models", 1, 1)
    # A corpus of long lines can still serve the modern actor.
    has_classic_examples = all(any(extract_triplets(half)) for half in split.halves.values())

    def prepare_half(role: Role, directory: Path) -> CorpusIndexBuilder:
        half, role_progress = split.halves[role], _prefix_progress(role, progress)
        if has_classic_examples or settings.actor == "classic":
            train_classic(
                half,
                directory / "classic" / role,
                settings.word_vectors,
                role_progress,
                train_word_vectors=settings.train_word_vectors,
            )
        role_progress("Choosing lines", 0, 1)
        builder = CorpusIndexBuilder(half)
        role_progress("Choosing lines", 1, 1)
        return builder

    # Unlike an executor, this pool does not delay an error or Ctrl-C until its work is done.
    with ThreadPool(1) as pool, replace_actors(settings.home, corpus) as directory:
        _write_held_out(split, directory)
        first = prepare_half("A", directory)
        # Preparation uses one core, so B's runs during A's encoding.
        second = pool.apply_async(prepare_half, ("B", directory))
        train_modern(first, directory / "modern" / "A", encoder, _prefix_progress("A", progress))
        train_modern(second.get(), directory / "modern" / "B", encoder, _prefix_progress("B", progress))


def _write_held_out(split: Split, directory: Path) -> None:
    for kind, dialogues in split.held_out.items():
        for role in ROLES:
            (directory / kind / role).mkdir(parents=True)
        rows = json.dumps([asdict(dialogue) for dialogue in dialogues])
        (directory / kind / HELD_OUT_FILE).write_text(rows, encoding="utf-8")


def _prefix_progress(role: Role, progress: ProgressCallback) -> ProgressCallback:
    return lambda step, done, total: progress(f"Actor {role}: {step}", done, total)
