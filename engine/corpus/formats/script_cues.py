"""Separates a script's speaker cues from lines that only resemble one, such as "Mark this: he left"."""

from collections import Counter

from engine.corpus.formats.script_layouts import Cue, Layout, detect_layout, match_cue
from engine.corpus.formats.script_lines import LineKind, ScriptLine
from engine.corpus.formats.script_style import measure_style

_SENTENCE_ENDINGS = tuple(".!?\"')]-_")
_MAX_COMMON_NAME_WORDS = 3  # For a name that is not capitalised throughout, such as "Old man".


class CueFinder:
    """Judges each candidate cue against the style of the whole script and the names that recur in it."""

    def __init__(self, lines: list[ScriptLine]) -> None:
        self._lines = lines
        self.layout, self._candidates = detect_layout(lines)
        counts = Counter(cue.key for cue in self._candidates.values())
        self._recurring_keys = {key for key, count in counts.items() if count > 1}
        self.style = measure_style(lines, self._candidates, self._recurring_keys)

    def find_cues(self) -> dict[int, Cue]:
        """Return the accepted cues by line index: unambiguous ones, then others with the same speakers."""
        cues = {index: cue for index, cue in self._candidates.items() if self._is_unambiguous(index, cue)}
        speaker_keys = {cue.key for cue in cues.values()}
        for index in range(len(self._lines)):
            if index not in cues and (cue := self._match_ambiguous_cue(index)) and cue.key in speaker_keys:
                cues[index] = cue
        return cues

    def _is_unambiguous(self, index: int, cue: Cue) -> bool:
        """Return whether this occurrence alone establishes `cue.speaker` as a speaker."""
        if self.layout is Layout.OWN_LINE:
            return self._is_own_line_cue(index, cue)
        if self._follows_bare_cue(index) and not cue.is_upper_case:
            return False
        return (
            self._is_colon_cue(index, cue) if self.layout is Layout.COLON else self._is_play_cue(index, cue)
        )

    def _is_own_line_cue(self, index: int, cue: Cue) -> bool:
        line = self._lines[index]
        if self._follows_bare_cue(index) or not self._has_speech_below(index):
            return False
        if line.gap:
            return self._matches_case(cue) or line.indent == self.style.cue_indent
        is_name = cue.is_upper_case or (self._matches_case(cue) and cue.key in self._recurring_keys)
        return is_name and not self.style.speech_gap

    def _is_colon_cue(self, index: int, cue: Cue) -> bool:
        if cue.is_upper_case:
            return True
        is_short = len(cue.speaker.split()) <= _MAX_COMMON_NAME_WORDS
        recurs = cue.key in self._recurring_keys
        if self._lines[index].gap:
            return cue.is_name or recurs or (is_short and not self._is_mid_sentence(cue))
        if self.style.speech_gap or self._is_mid_sentence(cue):
            return False
        if self.style.wrapped_indent is None:
            return recurs or is_short or cue.is_name
        is_name = cue.is_name or (is_short and self._follows_sentence_end(index))
        return recurs or (is_name and self._matches_case(cue))

    def _is_play_cue(self, index: int, cue: Cue) -> bool:
        line, recurs = self._lines[index], cue.key in self._recurring_keys
        if not self._matches_case(cue):
            # Some editions capitalise principal roles only: "HAMLET", but "First Clown".
            is_set_apart = self.layout is Layout.COLUMN or (self.style.has_bare_cues and not cue.text)
            return bool(line.gap) and is_set_apart and (bool(cue.text) or self._has_speech_below(index))
        if line.gap or self.style.is_cue_indent(line.indent):
            is_atypical = self._is_mid_sentence(cue) or (self.style.has_bare_cues and bool(cue.text))
            return recurs or cue.is_upper_case or not is_atypical
        return (
            not self.style.speech_gap and self._follows_sentence_end(index) and (recurs or cue.is_upper_case)
        )

    def _match_ambiguous_cue(self, index: int) -> Cue | None:
        """Return a cue that is acceptable if its speaker is known from elsewhere in the script."""
        line, cue = self._lines[index], self._candidates.get(index)
        if cue and self.layout is Layout.COLON:
            return cue
        if self._follows_bare_cue(index):
            return None
        if cue and self.layout is Layout.OWN_LINE:
            is_inset = self.style.has_inset_cues and line.indent >= self.style.cue_indent
            return cue if is_inset or self._has_speech_below(index) else None
        if cue:
            # A wrapped sentence can end in a name, which then starts a line as a cue does.
            is_distinct = (
                cue.is_upper_case or not self.style.speech_gap or (self.style.has_bare_cues and not cue.text)
            )
            return cue if is_distinct and self._follows_sentence_end(index) else None
        if line.gap:
            # The cue may be punctuated differently from the rest.
            for layout in (Layout.COLON, Layout.PERIOD, Layout.OWN_LINE):
                if (cue := match_cue(line, layout)) and (self.layout is not Layout.OWN_LINE or not cue.text):
                    return cue if cue.text or self._has_speech_below(index) else None
        return None

    def _matches_case(self, cue: Cue) -> bool:
        return cue.is_upper_case or not self.style.has_upper_case_names

    def _is_mid_sentence(self, cue: Cue) -> bool:
        return cue.text[:1].islower() and self.style.has_capitalized_speech

    def _has_speech_below(self, index: int) -> bool:
        if index + 1 == len(self._lines):
            return False
        line, below = self._lines[index : index + 2]
        if self.style.has_inset_cues and line.indent <= below.indent and not below.text.startswith("("):
            return False  # Upper-case action.
        return below.kind is not LineKind.SCENE_HEADING and (self.style.has_gap_below_cues or not below.gap)

    def _follows_bare_cue(self, index: int) -> bool:
        """Return whether the previous line is a cue without text, so that this line is its speech."""
        previous = self._candidates.get(index - 1)
        if not previous or previous.text:
            return False
        if self._lines[index].gap:
            return self.style.has_gap_below_cues and previous.key in self._recurring_keys
        is_known = previous.key in self._recurring_keys and self._matches_case(previous)
        return is_known or self._lines[index - 1].gap > 0

    def _follows_sentence_end(self, index: int) -> bool:
        previous = self._lines[index - 1]
        return previous.kind is not LineKind.TEXT or previous.text.endswith(_SENTENCE_ENDINGS)
