"""The conventions by which plain-text scripts name their speakers, and detection of the one in use."""

import re
from collections import Counter
from enum import Enum
from typing import NamedTuple

from engine.corpus.formats.script_lines import LineKind, ScriptLine
from engine.corpus.formats.turns import make_speaker_key

_HONORIFIC = r"(?i:Mrs?|Ms|Dr|St|Rev|Col|Capt|Prof|Mme|Mlle|Gen|Lt|Sgt)\."
_WORD = rf"(?:{_HONORIFIC}|[A-ZÀ-Þ][\w'-]*|#?\d\w{{0,2}})"
_PARTICLE = "(?:of|the|and|de|du|la|le|van|von|in|&|/)"
_NAME = (
    rf"(?:\d\. |[A-Z]\. (?=[A-Z]{{2}}))?{_WORD}(?:(?:,? {_PARTICLE})*(?:, (?=[A-Z]{{2}})|[ /]){_WORD}){{0,4}}"
)
_PROPER_NAME = re.compile(_NAME)
_BULLET_OR_TIMESTAMP = r"(?:[-*>•] |\d{1,5}[.)] |\[[^\]]{1,30}\] ?|\(?\d{1,2}(?::\d\d){1,2}\)? )?"
_DIRECTION = r"(?: ?[*_]?(?:\([^()]{0,200}\)|\[[^\[\]]{0,200}\])[*_]?)"
_EMPHASIS = "[*_]{0,2}"


class Layout(Enum):
    """A cue convention. The order breaks ties in detection."""

    COLON = (
        "script (NAME: speech)",
        rf"{_BULLET_OR_TIMESTAMP}{_EMPHASIS}(?P<speaker>(?:\d\w{{0,2}} )?[^\W\d_][\w.'#/-]{{0,31}}"
        rf"(?:,? [\w.'#&/-]{{1,20}}){{0,4}}?){_EMPHASIS}{_DIRECTION}?{_EMPHASIS} ?[:：](?!//|(?<=\d:)\d)"
        r"(?:[*_]{1,2}(?= |$))?(?P<text>.*)",
    )
    OWN_LINE = (
        "screenplay (NAME above the speech)",
        rf"@?{_EMPHASIS}(?P<speaker>{_NAME}){_EMPHASIS}{_DIRECTION}*{_EMPHASIS}(?: ?\^)?(?P<text>)",
    )
    PERIOD = (
        "play (NAME. Speech)",
        rf"{_EMPHASIS}(?P<speaker>{_NAME}){_EMPHASIS}"
        rf"(?:\.{_EMPHASIS}(?: ?--|(?=[ \[(]|$))|,? (?=_?[\[(]))(?P<text>.*)",
    )
    COLUMN = (
        "script (NAME, then a tab or dash)",
        rf"(?P<speaker>{_NAME})(?: *\t| {{2,}}| [-–—] |—|--)(?P<text>.+)",
    )

    def __init__(self, description: str, pattern: str) -> None:
        self.description = description
        self.pattern = re.compile(pattern)


class Cue(NamedTuple):
    speaker: str
    key: str  # Equal for all spellings of the speaker.
    text: str  # The part of the speech that is on the cue's line.

    @property
    def is_upper_case(self) -> bool:
        return self.speaker.replace("Mc", "MC").isupper()

    @property
    def is_name(self) -> bool:
        """Whether `speaker` is one word, or is capitalised apart from particles such as "of"."""
        return " " not in self.speaker or bool(_PROPER_NAME.fullmatch(self.speaker))


def detect_layout(lines: list[ScriptLine]) -> tuple[Layout, dict[int, Cue]]:
    """Return the layout with the most evidence, and its candidate cues by line index."""
    candidates = {
        layout: {index: cue for index, line in enumerate(lines) if (cue := match_cue(line, layout))}
        for layout in Layout
    }

    def score_layout(layout: Layout) -> int:
        counts = Counter(cue.key for cue in candidates[layout].values())
        return sum(
            1 + 2 * (counts[cue.key] > 1) + cue.is_upper_case + (lines[index].gap > 0)
            for index, cue in candidates[layout].items()
        )

    layout = max(Layout, key=score_layout)
    return layout, candidates[layout]


def match_cue(line: ScriptLine, layout: Layout) -> Cue | None:
    """Return the cue on `line` if it has the form of one in `layout`."""
    if line.kind is not LineKind.TEXT:
        return None
    match = layout.pattern.fullmatch(line.raw_text if layout is Layout.COLUMN else line.text)
    if not match or match["speaker"].isdecimal():
        return None
    if layout is Layout.PERIOD and match["text"] and re.fullmatch(_HONORIFIC, f"{match['speaker']}."):
        return None  # "Mr. Gant arrives."
    return Cue(match["speaker"], make_speaker_key(match["speaker"]), match["text"].strip())
