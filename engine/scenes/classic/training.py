"""Trains one classic actor on its own half of the corpus."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from config.errors import YesandError
from engine.corpus.dialogue import Dialogue
from engine.corpus.rules import fits_classic
from engine.progress import ProgressCallback, ignore_progress
from engine.scenes.classic.context import WordEmbeddings, tokenize_line
from engine.scenes.classic.index import ContextIndex
from engine.scenes.classic.model import ClassicActorModel
from engine.scenes.classic.vectors import embed_vocabulary, read_vectors, train_vectors

# Bounds the index and the time per line. A half of Cornell has a tenth as many.
MAX_TRIPLETS = 100_000


class Triplet(NamedTuple):
    previous: str
    latest: str
    reply: str
    source: str


def extract_triplets(dialogues: Sequence[Dialogue]) -> Iterator[Triplet]:
    """Yield every three consecutive lines that satisfy the paper's length rule."""
    for dialogue in dialogues:
        run_length = 0
        for end, line in enumerate(dialogue.lines):
            run_length = run_length + 1 if fits_classic(line) else 0
            if run_length >= 3:
                yield Triplet(dialogue.lines[end - 2], dialogue.lines[end - 1], line, dialogue.source)


def train_classic(
    half: Sequence[Dialogue],
    directory: Path,
    vectors_path: Path | None = None,
    progress: ProgressCallback = ignore_progress,
    *,
    train_word_vectors: bool = False,
) -> None:
    examples = list(extract_triplets(half))
    if len(examples) > MAX_TRIPLETS:
        examples = random.Random(0).sample(examples, MAX_TRIPLETS)
    words = {word for example in examples for word in tokenize_line(f"{example.previous} {example.latest}")}
    if not words:
        raise YesandError(
            "This corpus is too small for the classic actor, which learns from three lines in a row "
            "of at most 12 words each. One half has none."
        )
    progress("Preparing word vectors", 0, 1)
    if vectors_path:
        embeddings = read_vectors(vectors_path)
    else:
        build_vectors = train_vectors if train_word_vectors else embed_vocabulary
        embeddings = build_vectors([line for dialogue in half for line in dialogue.lines])
    progress("Preparing word vectors", 1, 1)
    progress("Indexing contexts", 0, 1)
    # The index multiplies only the leading words, so those that occur in contexts are sorted first.
    order = sorted(range(len(embeddings.words)), key=lambda row: embeddings.words[row] not in words)
    embeddings = WordEmbeddings([embeddings.words[row] for row in order], embeddings.vectors[order])
    # A context without a known word has no word components to match.
    examples = [
        example for example in examples if embeddings.parse_context(example.previous, example.latest).words
    ]
    if not examples:
        raise YesandError(
            f"The word vectors from {vectors_path or 'training'} cover none of this corpus's words."
        )
    index = ContextIndex.from_pairs(embeddings, ((example.previous, example.latest) for example in examples))
    ClassicActorModel(embeddings, index, [(example.reply, example.source) for example in examples]).save(
        directory
    )
    progress("Indexing contexts", 1, 1)
