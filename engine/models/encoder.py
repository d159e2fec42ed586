"""Sentence and word embeddings from MiniLM."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from itertools import accumulate, batched, chain

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from engine.models.hub import Repository
from engine.models.runtime import open_session

type Vectors = NDArray[np.float32]

REPOSITORY = Repository("Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9")
DIMENSIONS = 384
_MAX_TOKENS = 40
_MAX_TOKENS_PER_WORD = 6
_BATCH_TOKENS = 512


def normalize(vectors: Vectors) -> Vectors:
    """Return `vectors` scaled to unit length along the last axis."""
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


class SentenceEncoder:
    def __init__(self, threads: int) -> None:
        tokenizer = Tokenizer.from_file(REPOSITORY.fetch_file("tokenizer.json"))
        tokenizer.padding = None
        # The end of a long speech is what the next speaker answers.
        tokenizer.truncation = Truncation(_MAX_TOKENS, direction="left")
        self._tokenizer = tokenizer.compile()
        self._boundary_ids = self._tokenizer.encode("").ids
        self._tokenize_word = lru_cache(1 << 14)(
            lambda word: self._tokenizer.encode(word, add_special_tokens=False).ids[:_MAX_TOKENS_PER_WORD]
        )
        self._session = open_session(REPOSITORY.fetch_file("onnx/model_quantized.onnx"), threads=1)
        self._threads = threads

    def encode(self, texts: Sequence[str], on_batch: Callable[[int], None] | None = None) -> Vectors:
        """Return one unit row per text. `on_batch` receives the count of texts encoded so far."""
        vectors = np.empty((len(texts), DIMENSIONS), np.float32)
        encoded_count = 0
        for rows, states in self._run_batches([self._tokenizer.encode(text).ids for text in texts]):
            vectors[rows] = normalize(states.mean(axis=1))
            encoded_count += len(rows)
            if on_batch:
                on_batch(encoded_count)
        return vectors

    def encode_words(self, sentences: Sequence[Sequence[str]]) -> Iterator[tuple[int, Vectors, Vectors]]:
        """Yield each sentence's index, unit vector and one contextual vector per word, in any order."""
        start_id, end_id = self._boundary_ids
        word_ids = [[self._tokenize_word(word) or [end_id] for word in words] for words in sentences]
        token_ids = [[start_id, *chain.from_iterable(words), end_id] for words in word_ids]
        for rows, batch_states in self._run_batches(token_ids):
            for row, states in zip(rows, batch_states, strict=True):
                lengths = [len(ids) for ids in word_ids[row]]
                sums = np.add.reduceat(states[1:-1], list(accumulate(lengths[:-1], initial=0)))
                yield row, normalize(states.mean(axis=0)), sums / np.array(lengths, np.float32)[:, None]

    def _run_batches(self, token_ids: Sequence[Sequence[int]]) -> Iterator[tuple[list[int], Vectors]]:
        """Yield row indices and hidden states. A batch has rows of one length, so none is padded."""
        rows_by_length: defaultdict[int, list[int]] = defaultdict(list)
        for row, ids in enumerate(token_ids):
            rows_by_length[len(ids)].append(row)
        batches = [
            list(batch)
            for length, rows in rows_by_length.items()
            for batch in batched(rows, max(_BATCH_TOKENS // length, 1), strict=False)
        ]

        def run_batch(rows: list[int]) -> tuple[list[int], Vectors]:
            ids = np.array([token_ids[row] for row in rows], np.int64)
            feed = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            return rows, self._session.run(None, feed)[0]

        if len(batches) == 1:
            yield run_batch(batches[0])
            return
        # The model is too small to share one batch between cores, so each core takes whole batches.
        pool = ThreadPoolExecutor(self._threads)
        try:
            yield from pool.map(run_batch, batches, buffersize=4 * self._threads)
        finally:
            pool.shutdown(cancel_futures=True)


@cache
def get_shared_encoder() -> SentenceEncoder:
    """Return the process's single-threaded encoder, for encoding a few texts at a time."""
    return SentenceEncoder(1)
