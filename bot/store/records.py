"""The value types that repositories accept and return, importable without SQLAlchemy."""

import secrets
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

ActKind = Literal["open", "blind", "pun"]
ActState = Literal["queued", "playing", "voting", "closed", "abandoned"]
ShowState = Literal["running", "finished", "stopped", "skipped", "failed"]
RuleKind = Literal["channel", "mature", "word", "line", "user"]

REMOVED_TEXT = "[removed]"  # Replaces the text of a user who asked to be forgotten.
IMPROV = "improv"  # The `Act.author` of scenes that are stored whole before their first line is posted.
LATEST_SHOW = "last"  # The `ExportFilter.show` value that selects the most recent show.


def generate_id() -> str:
    return secrets.token_hex(7)


def make_nonce(act_id: str, part: str | int) -> str:
    """Return the nonce of an act's message. `part` is a card's name or a line's index."""
    return f"{act_id}-{part}"


@dataclass(frozen=True, kw_only=True)
class Act:
    """An open scene, a blind round or a pun. `schema.acts` documents the fields."""

    guild_id: int
    channel_id: int
    kind: ActKind
    author: str
    length: int
    id: str = field(default_factory=generate_id)
    state: ActState = "queued"
    show_id: str | None = None
    starter_id: int | None = None
    opening_key: str | None = None
    source: str | None = None
    food: str | None = None
    note: str | None = None
    duel_id: str | None = None
    ballot_id: int | None = None
    created_at: float = field(default_factory=time.time)
    updated_at: float = field(default_factory=time.time)
    closes_at: float | None = None
    recounted_late: bool = False
    result_owed: bool = False
    requester_id: int | None = None
    source_message_id: int | None = None
    suggestion: str | None = None
    tagline: str | None = None


@dataclass(frozen=True, kw_only=True)
class Show:
    guild_id: int
    channel_id: int
    id: str = field(default_factory=generate_id)
    local_date: str | None = None
    state: ShowState = "running"
    step: int = 0
    note: str | None = None
    created_at: float = field(default_factory=time.time)
    updated_at: float = field(default_factory=time.time)
    requester_id: int | None = None
    results_message_id: int | None = None


@dataclass(frozen=True, kw_only=True)
class DuetRecord:
    thread_id: int
    guild_id: int
    requester_id: int | None


@dataclass(frozen=True, kw_only=True)
class Schedule:
    guild_id: int
    channel_id: int
    clock: str
    zone: str
    days: str
    changed_at: float = field(default_factory=time.time)


@dataclass(frozen=True, kw_only=True)
class Suggestion:
    guild_id: int
    channel_id: int
    user_id: int
    opening: list[str]
    id: str = field(default_factory=generate_id)
    created_at: float = field(default_factory=time.time)


@dataclass(frozen=True)
class GuildConfig:
    """The settings and rules that a guild's moderators have set."""

    alert_channel_id: int | None
    cooldown_seconds: float | None
    rules: dict[RuleKind, frozenset[str]]


class Reaction(NamedTuple):
    user_id: int
    emoji: str  # Not normalized: Discord treats each variant as a separate reaction.
    burst: bool = False  # True for a Discord "super reaction".


class Vote(NamedTuple):
    guess: str | None
    boring: bool | None


# Converts one user's emoji on one ballot to their vote.
type VoteParser = Callable[[Collection[str]], Vote]


class VoteCounts(NamedTuple):
    human: int = 0
    machine: int = 0
    fun: int = 0
    boring: int = 0


class LeaderboardEntry(NamedTuple):
    user_id: int
    correct_count: int
    guess_count: int


@dataclass(frozen=True)
class ExportFilter:
    """Selects the acts to export. None matches everything."""

    guild_id: int | None = None
    since: str | None = None  # Inclusive ISO dates, in each guild's time zone.
    until: str | None = None
    show: str | None = None  # A show's ID or local date, or LATEST_SHOW.
    mode: str | None = None
    author: str | None = None
