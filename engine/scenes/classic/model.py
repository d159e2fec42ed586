"""One classic actor's trained data and its file format: JSON and NumPy arrays, without pickle."""

import json
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile
from zlib import error as ZlibError

import numpy as np
from scipy.sparse import load_npz, save_npz

from config.errors import YesandError
from engine.scenes.classic.context import WordEmbeddings
from engine.scenes.classic.index import ContextIndex

FORMAT = 1


@dataclass(frozen=True)
class ClassicActorModel:
    embeddings: WordEmbeddings
    index: ContextIndex
    replies: list[tuple[str, str]]  # For each context, the line that followed and its source.

    def save(self, directory: Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        np.save(directory / "vectors.npy", self.embeddings.vectors, allow_pickle=False)
        save_npz(directory / "contexts.npz", self.index.weights)
        metadata = {"format": FORMAT, "words": self.embeddings.words, "replies": self.replies}
        (directory / "lines.json").write_text(json.dumps(metadata), encoding="utf-8")

    @classmethod
    def load(cls, directory: Path) -> ClassicActorModel:
        try:
            metadata = json.loads((directory / "lines.json").read_bytes())
            if metadata["format"] != FORMAT:
                raise YesandError(
                    f"The actor in {directory} needs a newer yesand. Upgrade, or run: yesand train"
                )
            vectors = np.asarray(np.load(directory / "vectors.npy", mmap_mode="r", allow_pickle=False))
            embeddings = WordEmbeddings(metadata["words"], vectors)
            replies = [(text, source) for text, source in metadata["replies"]]
            weights = load_npz(directory / "contexts.npz")
            if (len(vectors), weights.shape[0]) != (len(embeddings.words), len(replies)):
                raise ValueError(
                    "The row counts of vectors.npy or contexts.npz differ from those in lines.json."
                )
        except OSError, ValueError, LookupError, TypeError, EOFError, BadZipFile, ZlibError:
            raise YesandError(
                f"The classic actor in {directory} is missing or damaged. Run: yesand train"
            ) from None
        return cls(embeddings, ContextIndex.from_weights(weights, embeddings), replies)
