"""One modern actor's trained data and its file format. Large arrays are memory-mapped."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.models.encoder import Vectors
from engine.scenes.modern.projection import EmbeddingProjection

MAX_LINE_NOUNS = 3
MAX_LINE_TOKENS = 26

# An entry is one occurrence of a playable segment in the corpus. Each field's name, stored name and type:
_ENTRY_FIELDS: list[tuple[Any, ...]] = [
    ("text_row", "row", "i4"),  # An index into the distinct texts, as are the next two.
    ("prompt_row", "cue", "i4"),  # The line that the segment followed.
    ("previous_row", "before", "i4"),  # The line before that.
    ("dialogue_index", "dialogue", "i4"),
    ("turn_index", "turn", "i4"),
    ("source_index", "source", "i4"),
    ("nouns", "nouns", "i4", MAX_LINE_NOUNS),  # Indices into the noun list; 0 means none.
    ("is_definite", "definite", "?", MAX_LINE_NOUNS),
    ("slot_noun", "slot", "i4"),  # The noun that an entity of the scene may replace.
    ("slot_was_mentioned", "slot_was_given", "?"),  # It occurs in the two preceding lines of its source.
    ("has_placeholder", "has_vacancy", "?"),
    ("starts_line", "opens_line", "?"),
    ("is_question", "question", "?"),
    ("prompt_is_question", "cue_question", "?"),
    ("has_gendered_pronoun", "he_or_she", "?"),
    ("has_plural_pronoun", "they", "?"),
    ("word_count", "length", "i2"),
    ("hubness", "hub", "f4"),  # The mean similarity to the best-matching contexts of a fixed sample.
]
ENTRY_DTYPE = np.dtype([(name, *field_type) for name, _, *field_type in _ENTRY_FIELDS])
_STORED_ENTRY_DTYPE = np.dtype([field[1:] for field in _ENTRY_FIELDS])
_ARRAY_FILES = {
    "text_embeddings": "meanings.npy",
    "reply_embeddings": "replies.npy",
    "noun_embeddings": "noun_meanings.npy",
    "text_bytes": "text.npy",
    "text_offsets": "text_starts.npy",
    "token_ids": "tokens.npy",
    "prior_log_probs": "odds.npy",
}
_PROJECTION_KEYS = {
    "mean": "centre",
    "text_projection": "to_meaning",
    "reply_projection": "to_reply",
    "context_projection": "to_wanted",
}


@dataclass(frozen=True)
class ModernActorModel:
    projection: EmbeddingProjection
    entries: NDArray[Any]
    text_embeddings: Vectors
    reply_embeddings: Vectors
    noun_embeddings: Vectors
    text_bytes: NDArray[np.uint8]
    text_offsets: NDArray[np.int64]
    token_ids: NDArray[np.uint16]
    prior_log_probs: NDArray[np.float16]
    nouns: list[str]
    sources: list[str]

    def get_text(self, row: int) -> str:
        return self.text_bytes[self.text_offsets[row] : self.text_offsets[row + 1]].tobytes().decode()

    def truncate(self, entry_count: int) -> ModernActorModel:
        """Return a view of the first `entry_count` entries: a random sample, as dialogues are shuffled."""
        entries = self.entries[:entry_count]
        row_count = 1 + max(int(entries[name].max()) for name in ("text_row", "prompt_row", "previous_row"))
        row_arrays = ("text_embeddings", "reply_embeddings", "token_ids", "prior_log_probs")
        return replace(
            self, entries=entries, **{name: getattr(self, name)[:row_count] for name in row_arrays}
        )

    def save(self, directory: Path) -> None:
        np.save(directory / "entries.npy", self.entries.view(_STORED_ENTRY_DTYPE), allow_pickle=False)
        for name, filename in _ARRAY_FILES.items():
            np.save(directory / filename, getattr(self, name), allow_pickle=False)
        matrices = {key: getattr(self.projection, name) for name, key in _PROJECTION_KEYS.items()}
        np.savez(directory / "space.npz", allow_pickle=False, **matrices)
        lists = {"nouns": self.nouns, "sources": self.sources}
        (directory / "lists.json").write_text(json.dumps(lists), encoding="utf-8")

    @classmethod
    def load(cls, directory: Path) -> ModernActorModel:
        def map_array(filename: str) -> NDArray[Any]:
            return np.asarray(np.load(directory / filename, mmap_mode="r"))

        fields = json.loads((directory / "lists.json").read_text(encoding="utf-8"))
        fields |= {name: map_array(filename) for name, filename in _ARRAY_FILES.items()}
        with np.load(directory / "space.npz") as matrices:
            projection = EmbeddingProjection(
                **{name: matrices[key] for name, key in _PROJECTION_KEYS.items()}
            )
        return cls(projection, map_array("entries.npy").view(ENTRY_DTYPE), **fields)
