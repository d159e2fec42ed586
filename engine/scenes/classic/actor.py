"""The paper's reply selection: nearest neighbours, soft rules, outlier removal and one step of lookahead."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
from sklearn.svm import OneClassSVM

from config.errors import YesandError
from engine.scenes.classic.context import Floats, tokenize_line
from engine.scenes.classic.model import ClassicActorModel

NEIGHBOUR_COUNT = 5
DISTANCE_WINDOW = 0.08
# OneClassSVM's nu. At the default of 0.5, five points all lie on the boundary and none is removed.
MAX_OUTLIER_FRACTION = 0.75
_PARTIAL_SORT_SIZE = 64


class ClassicActor:
    def __init__(self, directory: Path) -> None:
        self._model = ClassicActorModel.load(directory)

    def choose_reply(
        self, lines: Sequence[str], remaining_count: int, is_allowed: Callable[[str], bool]
    ) -> tuple[str, str]:
        """Return the next line and its source. `remaining_count` includes that line."""
        previous, latest = ["", "", *lines][-2:]
        embeddings, index = self._model.embeddings, self._model.index
        sources = self._retrieve_candidates(embeddings.encode_context(previous, latest), is_allowed)
        candidates = apply_soft_rules(list(sources), lines, is_last=remaining_count <= 1)
        if len(candidates) > 1:
            # Lookahead: prefer the candidate whose resulting context is nearest to an indexed one.
            vectors = np.stack([embeddings.encode_context(latest, candidate) for candidate in candidates])
            inlier_rows = find_inliers(vectors)
            candidates = [
                candidates[inlier_rows[index.compute_distances(vectors[inlier_rows]).min(axis=1).argmin()]]
            ]
        return candidates[0], sources[candidates[0]]

    def _retrieve_candidates(self, context: Floats, is_allowed: Callable[[str], bool]) -> dict[str, str]:
        """Return the replies to the nearest contexts, with their sources, nearest first."""
        replies = self._model.replies
        distances = self._model.index.compute_distances(context[np.newaxis])[0]
        nearest = list(
            islice(
                (row for row in _iterate_nearest(distances) if is_allowed(replies[row][0])), NEIGHBOUR_COUNT
            )
        )
        if not nearest:
            raise YesandError("The content filter allows none of the classic actor's lines.")
        return dict(
            replies[row] for row in nearest if distances[row] - distances[nearest[0]] <= DISTANCE_WINDOW
        )


def apply_soft_rules(candidates: list[str], lines: Sequence[str], is_last: bool) -> list[str]:
    """Remove repeats, and questions if `is_last`. A rule that would remove every candidate is skipped."""
    previous_tokens = [tokenize_line(line) for line in lines]
    candidates = [line for line in candidates if tokenize_line(line) not in previous_tokens] or candidates
    if is_last:
        candidates = [line for line in candidates if not line.rstrip("!\"')").endswith("?")] or candidates
    return candidates


def find_inliers(vectors: Floats) -> list[int]:
    """Return the rows that a one-class SVM accepts, or all rows if there are fewer than three."""
    if len(vectors) < 3:
        return list(range(len(vectors)))
    scores = OneClassSVM(nu=MAX_OUTLIER_FRACTION).fit(vectors).decision_function(vectors)
    # Points on the boundary score zero, within the solver's tolerance.
    return [row for row, score in enumerate(scores) if score >= min(-1e-3, scores.max())]


def _iterate_nearest(distances: Floats) -> Iterator[int]:
    """Yield rows by ascending distance. Those beyond _PARTIAL_SORT_SIZE are sorted only on demand."""
    pivot = min(_PARTIAL_SORT_SIZE, len(distances) - 1)
    is_near = distances <= np.partition(distances, pivot)[pivot]
    for rows in map(np.flatnonzero, (is_near, ~is_near)):
        yield from rows[np.argsort(distances[rows], kind="stable")].tolist()
