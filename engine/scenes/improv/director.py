"""The improv director: settles each routine and its slots, and asks the actors in turn for its beats."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice

import numpy as np

from config.errors import YesandError
from engine.models.encoder import SentenceEncoder
from engine.scenes.improv.actor import CandidateLine, Cue, ImprovActor
from engine.scenes.improv.grammar.opening import Opening, is_suggestion, parse_line, strip_directive
from engine.scenes.improv.matcher import GOOD_FIT, Match, RoutineMatcher
from engine.scenes.improv.routine import CLOSING_BEAT, FIRST_BEAT, LAST_BEAT, Kind
from engine.scenes.improv.template import Phrase, Slots
from engine.scenes.lines import Line, Role, get_role
from engine.scenes.scene import SceneOptions

# In a duet: the cosine to the expected beat at which a person's line counts as staying in the routine.
_FOLLOWING_COSINE = 0.4
_MAX_ATTEMPTS = 100  # Bounds the time spent on an opening after which the filter refuses every routine.


@dataclass(frozen=True)
class _Segment:
    """One routine within a scene."""

    match: Match
    start_index: int  # Of the line that is, or stands in for, beat 1.


class ImprovDirector:
    def __init__(
        self,
        actors: Mapping[Role, ImprovActor],
        matcher: RoutineMatcher,
        encoder: SentenceEncoder,
        options: SceneOptions,
    ) -> None:
        self._actors = actors
        self._matcher = matcher
        self._encoder = encoder
        self._parse_line = cache(partial(parse_line, encoder=encoder))
        self._options = options
        self._rng = np.random.default_rng(options.seed)
        self._recent_sources = list(options.recent_sources) if options.seed is None else []
        self._segment: _Segment | None = None
        self._planned_lines: list[Line] = []
        self._callbacks: dict[str, Phrase] = {}
        self._suggestion: Opening | None = None

    def take_suggestion(self, text: str) -> bool:
        """Return whether `text` is a suggestion. If so, the next line starts a scene about it."""
        requested = strip_directive(text)
        opening = self._parse_line(requested or text)
        self._suggestion = opening if requested or is_suggestion(opening) else None
        return self._suggestion is not None

    def choose_line(self, lines: Sequence[Line], timeout_seconds: float | None) -> Line:
        if not self._planned_lines or lines[-1].source is None:
            self._planned_lines = self._plan_next_segment(lines)
        return self._planned_lines.pop(0)

    def _plan_next_segment(self, lines: Sequence[Line]) -> list[Line]:
        for segment in islice(self._propose_segments(lines), _MAX_ATTEMPTS):
            if planned_lines := self._plan_lines(segment, lines):
                self._adopt_segment(segment, planned_lines[0].source or "")
                return planned_lines
        raise YesandError("The actors have no routine that the content filter allows after that line.")

    def _propose_segments(self, lines: Sequence[Line]) -> Iterator[_Segment]:
        """Yield candidate segments, the best first. Later ones are used only if the filter refuses."""
        index, current = len(lines), self._segment
        if current is None and (self._suggestion or not lines):
            yield from self._start_segments(self._match_suggestion(), index)
        elif current is None or lines[-1].source is None:
            yield from self._answer_person(lines)
        sequels = self._matcher.shuffle_routines(Kind.SEQUEL, self._recent_sources, self._rng)
        yield from self._start_segments(
            (Match(row, 0, Slots(phrases=self._callbacks)) for row in sequels), index
        )

    def _answer_person(self, lines: Sequence[Line]) -> Iterator[_Segment]:
        """Yield ways to answer an opening, or a duet partner's latest line."""
        index, opening = len(lines), self._parse_line(lines[-1].text)
        if self._segment is None and index > 1:
            opening = replace(opening, previous=self._parse_line(lines[-2].text))
        current = self._segment if self._segment and self._get_beat(self._segment, index) else None
        if current and self._is_following(current, opening, index):
            yield current
        kinds = [Kind.LINE, Kind.EXCHANGE] if opening.previous else [Kind.LINE]
        for match in self._matcher.rank_routines(opening, kinds, self._recent_sources, self._rng):
            # Staying with the scene's premise reads better than a new routine that fits badly.
            if current and match.fit < GOOD_FIT:
                yield current
                current = None
            yield _Segment(match, index + 1 - self._matcher.routines[match.routine_index].kind.first_beat)

    def _start_segments(self, matches: Iterable[Match], index: int) -> Iterator[_Segment]:
        return (_Segment(match, index) for match in matches)

    def _match_suggestion(self) -> Iterator[Match]:
        """Yield routines that list the suggestion as a topic, then those with a slot for it, then any."""
        history = self._recent_sources, self._rng
        if suggestion := self._suggestion:
            if not self._options.is_duet:
                yield from self._matcher.rank_by_topic(suggestion, *history)
            yield from self._matcher.rank_routines(suggestion, [Kind.SUGGESTION], *history)
            rows = self._matcher.order_by_similarity(suggestion, *history)
        else:
            rows = self._matcher.shuffle_routines(Kind.LINE, *history)
        if not self._options.is_duet:
            yield from filter(None, (self._matcher.match_example(row, suggestion) for row in rows))

    def _is_following(self, segment: _Segment, opening: Opening, index: int) -> bool:
        """Whether a duet partner's line does the job of the beat that the routine has at its index."""
        beat = index - segment.start_index
        expected = self._actors[get_role(index)].get_candidates(
            Cue(segment.match.routine_index, beat, segment.match.slots)
        )
        cosines = self._encoder.encode([line.text for line in expected]) @ opening.vector
        return bool(cosines.max() >= _FOLLOWING_COSINE)

    def _get_beat(self, segment: _Segment, index: int) -> int | None:
        """Return the beat of `segment` for the line at `index`, or None if the routine is over by then."""
        beat = index - segment.start_index + 1
        if index == self._options.length - 1 and beat % 2 == 1 and beat > FIRST_BEAT:
            return CLOSING_BEAT
        return beat if beat <= LAST_BEAT else None

    def _plan_lines(self, segment: _Segment, lines: Sequence[Line]) -> list[Line]:
        """Return the rest of `segment` (in a duet, one line), or nothing if the filter refuses a beat."""
        planned = list(lines)
        end_index = len(lines) + 1 if self._options.is_duet else self._options.length
        while len(planned) < end_index and (beat := self._get_beat(segment, len(planned))):
            candidate = self._choose_candidate(segment.match, beat, [line.text for line in planned])
            if candidate is None:
                return []
            planned.append(Line(get_role(len(planned)), candidate.text, candidate.source))
        return planned[len(lines) :]

    def _choose_candidate(self, match: Match, beat: int, texts: Sequence[str]) -> CandidateLine | None:
        is_last = len(texts) == self._options.length - 1

        def rank(line: CandidateLine) -> tuple[bool, int, bool, float]:
            # The second line should restate the opening where it can. Later variants are equally likely.
            restates = beat == 2 and line.filled_count > 0
            return is_last and line.text.endswith("?"), line.fallback_count, not restates, self._rng.random()

        cue = Cue(match.routine_index, beat, match.slots, match.example_index)
        candidates = sorted(self._actors[get_role(len(texts))].get_candidates(cue), key=rank)
        return next(
            (line for line in candidates if self._options.content_filter.allows_reply(line.text, texts)), None
        )

    def _adopt_segment(self, segment: _Segment, source: str) -> None:
        if self._segment is None:
            phrases = segment.match.slots.phrases
            # Either actor may open a sequel, so only a phrase with no first or second person is kept.
            self._callbacks = {
                key: text for key, text in phrases.items() if text.by_opener == text.by_responder
            }
            if prop := self._matcher.routines[segment.match.routine_index].prop:
                self._callbacks["prop"] = Phrase(prop, prop)
        if segment is not self._segment:
            self._segment = segment
            self._recent_sources.insert(0, source)
