"""Aggregation of per-item vote counts into per-author rates."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from engine.scenes.blind import HUMAN
from evaluation.statistics import Estimate, compute_alpha, estimate_clustered_rate, estimate_mean

SCENE_MODES = ("blind", "open")
PUN_MODES = ("pun", "duel")
MODES = SCENE_MODES + PUN_MODES
MIN_VOTES = 30
MIN_ITEMS = 5


@dataclass(slots=True)
class ItemTally:
    """The vote counts for one scene or pun from one kind of judge."""

    item: str
    mode: str
    author: str
    judge_kind: str = "person"
    votes: int = 0  # Voters who answered at least one question.
    human: int = 0
    machine: int = 0
    boring: int = 0
    not_boring: int = 0
    ratings: dict[str, list[int]] = field(default_factory=dict)  # From 1 to 5, by question.
    night: str = ""  # An ISO date.
    recounted_late: bool = False

    @property
    def is_excluded(self) -> bool:
        """Whether the votes may have been cast after a secret author was revealed. No rate uses them."""
        return self.recounted_late and self.mode in ("blind", "duel")


@dataclass(frozen=True)
class AuthorSummary:
    """One author's results in one mode. A rate is None if nobody answered its question."""

    judge_kind: str
    mode: str
    author: str
    item_count: int
    vote_count: int
    human: Estimate | None
    boring: Estimate | None
    mean_ratings: dict[str, Estimate]  # By question, for the questions that were answered.
    recounted_late: bool  # Whether any of the items was.

    @property
    def has_too_few(self) -> bool:
        return self.vote_count < MIN_VOTES or self.item_count < MIN_ITEMS


def aggregate_by_author(tallies: Iterable[ItemTally]) -> list[AuthorSummary]:
    """Return one summary per (judge kind, mode, author) that has votes, with `human` first in each mode."""
    groups: dict[tuple[str, str, str], list[ItemTally]] = defaultdict(list)
    for tally in tallies:
        if tally.votes and not tally.is_excluded:
            groups[tally.judge_kind, tally.mode, tally.author].append(tally)
    keys = sorted(groups, key=lambda key: (key[0], MODES.index(key[1]), key[2] != HUMAN, key[2]))
    return [_summarize(groups[key]) for key in keys]


def _summarize(tallies: Sequence[ItemTally]) -> AuthorSummary:
    item_means = defaultdict(list)
    for tally in tallies:
        for question, ratings in tally.ratings.items():
            item_means[question].append(fmean(ratings))
    return AuthorSummary(
        tallies[0].judge_kind,
        tallies[0].mode,
        tallies[0].author,
        item_count=len(tallies),
        vote_count=sum(tally.votes for tally in tallies),
        human=estimate_clustered_rate([(tally.human, tally.machine) for tally in tallies]),
        boring=estimate_clustered_rate([(tally.boring, tally.not_boring) for tally in tallies]),
        mean_ratings={question: estimate_mean(means, 1, 5) for question, means in item_means.items()},
        recounted_late=any(tally.recounted_late for tally in tallies),
    )


def compute_blind_agreement(tallies: Iterable[ItemTally], judge_kind: str) -> dict[str, float | None]:
    """Return Krippendorff's alpha for each question, over the blind rounds judged by `judge_kind`."""
    blind = [
        tally
        for tally in tallies
        if tally.mode == "blind" and tally.judge_kind == judge_kind and not tally.is_excluded
    ]
    return {
        "guess": compute_alpha([(tally.human, tally.machine) for tally in blind]),
        "boring": compute_alpha([(tally.boring, tally.not_boring) for tally in blind]),
    }
