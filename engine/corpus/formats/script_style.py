"""Measures the spacing, indentation and capitalisation that most of a script's cues have."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import mode, multimode

from engine.corpus.formats.script_layouts import Cue
from engine.corpus.formats.script_lines import LineKind, ScriptLine

_MAJORITY_FRACTION = 0.6


@dataclass(frozen=True)
class ScriptStyle:
    speech_gap: int  # Blank lines between two speeches of one scene.
    has_upper_case_names: bool
    has_capitalized_speech: bool
    has_bare_cues: bool  # The speech starts on a later line than its cue.
    has_gap_below_cues: bool
    has_inset_cues: bool  # Cues are indented further than their speech.
    cue_indent: int
    wrapped_indent: int | None  # Of a paragraph's later lines. None if there are none.

    def is_cue_indent(self, indent: int) -> bool:
        """Return whether `indent` distinguishes a line from wrapped lines in the way that cues are."""
        if self.wrapped_indent is None:
            return False
        return (indent - self.wrapped_indent) * (self.cue_indent - self.wrapped_indent) > 0


def measure_style(
    lines: list[ScriptLine], candidates: dict[int, Cue], recurring_keys: set[str]
) -> ScriptStyle:
    """Measure the style of the `candidates`, which are cues by line index."""
    cues = _select_reliable_cues(lines, candidates, recurring_keys)
    line_pairs = [(lines[index], lines[index + 1]) for index in cues if index + 1 < len(lines)]
    gaps = [lines[index].gap for index in cues if index]
    is_spaced = _is_majority(lines[index].gap > 0 for index in cues)
    wrapped_indents = [
        line.indent
        for index, line in enumerate(lines)
        if not line.gap and line.kind is LineKind.TEXT and index not in candidates
    ]
    return ScriptStyle(
        speech_gap=min(multimode(filter(None, gaps)), default=1) if is_spaced else 0,
        has_upper_case_names=_is_majority(cue.is_upper_case for cue in cues.values()),
        has_capitalized_speech=_is_majority(not cue.text[:1].islower() for cue in cues.values()),
        has_bare_cues=_is_majority(not cue.text for cue in cues.values()),
        has_gap_below_cues=_is_majority(below.gap > 0 for _, below in line_pairs),
        has_inset_cues=_is_majority(line.indent > below.indent for line, below in line_pairs),
        cue_indent=mode([lines[index].indent for index in cues] or [0]),
        wrapped_indent=mode(wrapped_indents) if wrapped_indents else None,
    )


def _select_reliable_cues(
    lines: list[ScriptLine], candidates: dict[int, Cue], recurring_keys: set[str]
) -> dict[int, Cue]:
    """Return the `candidates` that are least likely to be speech: recurring names that follow no bare cue."""
    speech_indices = {index + 1 for index, cue in candidates.items() if not cue.text and lines[index].gap}
    cues = {
        index: cue
        for index, cue in candidates.items()
        if lines[index].gap or (cue.is_name and index not in speech_indices)
    }
    recurring_cues = {index: cue for index, cue in cues.items() if cue.key in recurring_keys}
    return recurring_cues if 2 * len(recurring_cues) >= len(cues) else cues


def _is_majority(observations: Iterable[bool]) -> bool:
    values = list(observations)
    return sum(values) > _MAJORITY_FRACTION * len(values)
