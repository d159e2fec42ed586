"""BLEU and PINC of an apprentice's puns against reference puns."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from statistics import fmean

from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu

from engine.puns.master.tokens import Tokens, remove_punctuation


def compute_bleu_and_pinc(
    puns: Mapping[str, Tokens], references: Mapping[str, Sequence[Tokens]]
) -> tuple[float | None, float | None]:
    """Return the mean of each title's maximum BLEU and minimum PINC. Both arguments are keyed by title.

    Titles without references are skipped. If all are, both results are None.
    """
    rows = [
        (remove_punctuation(pun), list(map(remove_punctuation, references[title])))
        for title, pun in puns.items()
        if references.get(title)
    ]
    if not rows:
        return None, None
    return (
        fmean(max(compute_bleu(pun, target) for target in targets) for pun, targets in rows),
        fmean(min(compute_pinc(pun, target) for target in targets) for pun, targets in rows),
    )


def compute_bleu(pun: Tokens, reference: Tokens) -> float:
    # BLEU depends only on which tokens match, so replacing them with indices makes most calls cache hits.
    ids = {token: index for index, token in enumerate(pun)}
    return _compute_id_bleu(
        tuple(ids[token] for token in pun), tuple(ids.get(token, -1) for token in reference)
    )


def compute_pinc(pun: Tokens, reference: Tokens) -> float:
    """Return the fraction of the distinct tokens in `pun` that are not in `reference`."""
    return len(set(pun) - set(reference)) / len(set(pun)) if pun else 1.0


@lru_cache(maxsize=100_000)
def _compute_id_bleu(pun: tuple[int, ...], reference: tuple[int, ...]) -> float:
    if not pun:
        return 0.0
    # Most titles have no 4-gram, so BLEU-4 would score even an exact copy as 0.
    max_order = min(len(pun), 4)
    return float(sentence_bleu([reference], pun, [1 / max_order] * max_order, SmoothingFunction().method1))
