"""Splits a corpus into held-out scenes, a development set and two training halves with no common source."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from config.errors import YesandError
from config.limits import MAX_SCENE_LINES
from engine.corpus.dialogue import Corpus, Dialogue, split_at_gaps
from engine.corpus.rules import LENGTH_RULES, MAX_MODERN_WORDS
from engine.scenes.lines import Role

# The modern count leaves 1,000 scenes after content filtering.
HELD_OUT_COUNTS = {"classic": 1000, "modern": 1500}
DEVELOPMENT_COUNT = 100
FULL_SCENE_LINES = 6
MIN_SCENE_LINES = 4
MAX_EXCERPT_LINES = 10
HELD_OUT_FRACTION = 0.25
DEVELOPMENT_FRACTION = 0.03
MIN_HALF_FRACTION = 0.35
MIN_CORPUS_LINES = 40

_LATIN_WORD = re.compile("[A-Za-z]{2}")


@dataclass(frozen=True)
class Split:
    halves: dict[Role, list[Dialogue]]
    held_out: dict[str, list[Dialogue]]  # By actor kind; every line fits that kind's rule.
    development: list[Dialogue]


class _Span(NamedTuple):
    """A half-open range of line indices in one dialogue."""

    dialogue_index: int
    start: int
    end: int


def split_corpus(corpus: Corpus) -> Split:
    """Return a deterministic split of `corpus`. Raise YesandError if it is too small or not in English."""
    selector = _HoldoutSelector(corpus.dialogues)
    playable_count = selector.count_playable_lines("modern")
    if playable_count < MIN_CORPUS_LINES:
        raise YesandError(
            f"{corpus.name} is too small to split between two actors: it has {playable_count} lines "
            f"of up to {MAX_MODERN_WORDS} words, and needs at least {MIN_CORPUS_LINES}. "
            "A few thousand make a good show."
        )
    latin_lines = (
        line for dialogue in corpus.dialogues for line in dialogue.lines if _LATIN_WORD.search(line)
    )
    if len(list(islice(latin_lines, MIN_CORPUS_LINES // 2))) < MIN_CORPUS_LINES // 2:
        raise YesandError(f"{corpus.name} does not seem to be in English, the only language the actors know.")
    held_out = {
        kind: selector.select_scenes(kind, count, HELD_OUT_FRACTION)
        for kind, count in HELD_OUT_COUNTS.items()
    }
    development = selector.select_scenes("modern", DEVELOPMENT_COUNT, DEVELOPMENT_FRACTION, disjoint=True)
    halves = _assign_halves(list(selector.iter_training_dialogues()))
    if not all(halves.values()):
        raise YesandError(
            f"{corpus.name} is too small to split between two actors: it repeats the same few exchanges."
        )
    return Split(halves, held_out, development)


class _HoldoutSelector:
    """Selects held-out scenes and records their line triplets, to exclude them from training."""

    def __init__(self, dialogues: list[Dialogue]) -> None:
        self._dialogues = dialogues
        # One "1" or "0" per line, for whether it fits the rule, so that a regex can find the spans.
        self._masks = {
            kind: ["".join(["01"[fits(line)] for line in dialogue.lines]) for dialogue in dialogues]
            for kind, fits in LENGTH_RULES.items()
        }
        self._held_out_indices: defaultdict[int, set[int]] = defaultdict(set)
        self._held_out_triplets: set[tuple[str, ...]] = set()

    def count_playable_lines(self, kind: str) -> int:
        return sum(mask.count("1") for mask in self._masks[kind])

    def select_scenes(
        self, kind: str, count: int, max_fraction: float, disjoint: bool = False
    ) -> list[Dialogue]:
        """Return up to `count` scenes with distinct openings, using at most `max_fraction` of the triplets.

        If `disjoint` is set, no scene shares a triplet with an earlier selection.
        """
        budget = max_fraction * sum(
            len(span) - 2 for mask in self._masks[kind] for span in re.findall("111+", mask)
        )
        scenes: dict[tuple[str, ...], Dialogue] = {}
        for span in sorted(self._iter_spans(kind), key=lambda span: self._rank_span(span, kind)):
            dialogue = self._dialogues[span.dialogue_index]
            lines = dialogue.lines[span.start : span.end]
            opening = tuple(line.casefold() for line in lines[:2])
            if opening in scenes or len(lines) - 2 > budget:
                continue
            if disjoint and not self._held_out_triplets.isdisjoint(_iter_triplets(lines)):
                continue
            budget -= len(lines) - 2
            scenes[opening] = Dialogue(dialogue.source, lines)
            self._held_out_indices[span.dialogue_index].update(range(span.start, span.end))
            self._held_out_triplets.update(_iter_triplets(lines))
            if len(scenes) == count:
                break
        return list(scenes.values())

    def iter_training_dialogues(self) -> Iterator[Dialogue]:
        """Yield the dialogues with every occurrence of a held-out triplet removed."""
        for dialogue in self._dialogues:
            if self._held_out_triplets.isdisjoint(_iter_triplets(dialogue.lines)):
                yield dialogue
                continue
            lines = list(dialogue.lines)
            for start, triplet in enumerate(_iter_triplets(dialogue.lines)):
                if triplet in self._held_out_triplets:
                    lines[start : start + 3] = "", "", ""
            yield from split_at_gaps(dialogue.source, lines)

    def _iter_spans(self, kind: str) -> Iterator[_Span]:
        excerpt = re.compile(f"1{{{MIN_SCENE_LINES},{MAX_EXCERPT_LINES}}}")
        for index, mask in enumerate(self._masks[kind]):
            if "0" not in mask and MIN_SCENE_LINES <= len(mask) <= MAX_SCENE_LINES:
                yield _Span(index, 0, len(mask))
            else:
                yield from (_Span(index, *match.span()) for match in excerpt.finditer(mask))

    def _rank_span(self, span: _Span, kind: str) -> tuple[int, ...]:
        """Return a sort key: full-length scenes first, then those that cost the fewest classic triplets."""
        lines = self._dialogues[span.dialogue_index].lines
        length = span.end - span.start
        excerpt = length < len(lines)
        held_out_indices = self._held_out_indices.get(span.dialogue_index, ())
        classic = self._masks["classic"][span.dialogue_index]
        cost = sum(
            classic[start : start + 3] == "111" and start not in held_out_indices
            for start in range(span.start, span.end)
        )
        tie_breaker = zlib.crc32(lines[span.start].encode(errors="replace"))
        if kind == "classic":
            # The paper's dialogues, then five-line spans. Six-line spans would cost 16% of the triplets.
            return excerpt or length < FULL_SCENE_LINES, length == MIN_SCENE_LINES, cost, excerpt, tie_breaker
        return max(FULL_SCENE_LINES - length, 0), cost, excerpt, tie_breaker


def _iter_triplets(lines: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    return zip(lines, lines[1:], lines[2:], strict=False)


def _assign_halves(dialogues: list[Dialogue]) -> dict[Role, list[Dialogue]]:
    """Assign each source, largest first, to the role that has fewer lines."""
    sizes: Counter[str] = Counter()
    for dialogue in dialogues:
        sizes[dialogue.source] += len(dialogue.lines)
    for source, size in sizes.most_common(1):
        if size > (1 - MIN_HALF_FRACTION) * sizes.total():
            dialogues = list(_bisect_source(dialogues, source, size))
            del sizes[source]
            sizes.update({f"{source}, part 1": size // 2, f"{source}, part 2": size - size // 2})
    totals: dict[Role, int] = {"A": 0, "B": 0}
    role_by_source: dict[str, Role] = {}
    for source, size in sizes.most_common():
        role_by_source[source] = min(totals, key=totals.__getitem__)
        totals[role_by_source[source]] += size
    return {
        role: [dialogue for dialogue in dialogues if role_by_source[dialogue.source] == role]
        for role in totals
    }


def _bisect_source(dialogues: list[Dialogue], source: str, size: int) -> Iterator[Dialogue]:
    """Yield `dialogues` with `source`, which has `size` lines, divided into two sources at its midpoint."""
    remaining_count = size // 2
    for dialogue in dialogues:
        if dialogue.source != source:
            yield dialogue
            continue
        yield from split_at_gaps(f"{source}, part 1", dialogue.lines[:remaining_count])
        yield from split_at_gaps(f"{source}, part 2", dialogue.lines[remaining_count:])
        remaining_count = max(remaining_count - len(dialogue.lines), 0)
