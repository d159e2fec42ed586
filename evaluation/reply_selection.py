"""1-of-100 reply selection accuracy, and a TF-IDF baseline for it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer

from config.errors import YesandError
from engine.io.readers import read_jsonl
from engine.progress import ProgressCallback, ignore_progress

BLOCK_SIZE = 100

# Takes contexts and replies, and yields one array of reply scores per context.
type Ranker = Callable[[Sequence[Sequence[str]], Sequence[str]], Iterable[NDArray[np.floating]]]


@dataclass(frozen=True)
class Exchange:
    context: list[str]
    reply: str


def read_exchanges(path: Path) -> list[Exchange]:
    """Return the rows of `path`, without a final partial block, which would inflate the accuracy."""
    exchanges = []
    for row_number, row in enumerate(read_jsonl(path), 1):
        match row:
            case {"context": str(line), "reply": str(reply)}:
                exchanges.append(Exchange([line], reply))
            case {"context": list(lines), "reply": str(reply)} if set(map(type, lines)) == {str}:
                exchanges.append(Exchange(lines, reply))
            case _:
                raise YesandError(
                    f"{path}, row {row_number} needs `context`, a list of lines, and `reply`, a line."
                )
    if len(exchanges) < BLOCK_SIZE:
        raise YesandError(f"{path} has {len(exchanges)} rows. Each reply is ranked among {BLOCK_SIZE}.")
    return exchanges[: len(exchanges) // BLOCK_SIZE * BLOCK_SIZE]


def compute_accuracy(
    exchanges: Sequence[Exchange], ranker: Ranker, progress: ProgressCallback = ignore_progress
) -> float:
    """Return how often `ranker` scores the true reply highest in its block. A tie of k counts as 1/k."""
    correct = 0.0
    for start in range(0, len(exchanges), BLOCK_SIZE):
        block = exchanges[start : start + BLOCK_SIZE]
        score_rows = ranker([exchange.context for exchange in block], [exchange.reply for exchange in block])
        for index, scores in enumerate(score_rows):
            is_best = scores == scores.max()
            correct += float(is_best[index] / is_best.sum())
            progress("Ranking replies", start + index + 1, len(exchanges))
    return correct / len(exchanges)


def fit_tf_idf_ranker(exchanges: Sequence[Exchange]) -> Ranker:
    vectorizer = TfidfVectorizer(token_pattern=r"\w+|^$|^\W+$", sublinear_tf=True)
    vectorizer.fit(text for exchange in exchanges for text in (*exchange.context, exchange.reply))

    def rank_replies(
        contexts: Sequence[Sequence[str]], replies: Sequence[str]
    ) -> Iterator[NDArray[np.floating]]:
        context_vectors = vectorizer.transform(map(" ".join, contexts))
        yield from (context_vectors @ vectorizer.transform(replies).T).toarray()

    return rank_replies
