"""Classifies the lines of a plain-text script that are not dialogue: headings, metadata and directions."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from engine.corpus.normalization import normalize_text

_ORDINAL = "FIRST|SECOND|THIRD|FOURTH|FIFTH|SIXTH|LAST"
_NUMBER = (
    rf"(?:\d+[A-Za-z]?|[IVXL]+|(?i:ONE|TWO|THREE|FOUR|FIVE|SIX|SEVEN|EIGHT|NINE|TEN|(?:THE )?(?:{_ORDINAL})))"
)
_DIVISION = "(?:ACT|Act|SCENE|Scene|EPISODE|Episode)"
_MARKUP = r"[\s*_=\[(#-]*"

ACT_HEADING = re.compile(rf"{_MARKUP}(?:(?:ACT|Act) {_NUMBER}\b|(?i:(?:THE )?(?:{_ORDINAL}) ACT\W*$)|Actus )")
SLUG_LINE = re.compile(
    rf"{_MARKUP}(?:[A-Z]?\d+[A-Z]?[.)]? )?(?:(?:INT|EXT|I/E|INTERIOR|EXTERIOR)(?:[./ ]|$)|(?i:int|ext)\. )"
)
_SCENE_HEADING = re.compile(
    r"#|[-=*_~ ]{3,}$|\.[A-Z]{2}"  # Markdown headings and rules, and Fountain's forced heading.
    rf"|{ACT_HEADING.pattern}|{SLUG_LINE.pattern}|{_MARKUP}(?:"
    rf"{_DIVISION} {_NUMBER}(?:$|[^\w ]| [^a-z])|{_DIVISION}(?:[*_\])]*$|[:.]| ?-)"
    r"|(?:SCENE|Scene) [\w-]+[:.](?: [A-Z]|$)|Sco?ena \w+\.|(?i:(?:scene|act|episode) \d+(?:$|:(?!\d)))"
    r"|(?:ACT DROP|CURTAIN|TABLEAU|BLACKOUT|THE END|FINIS|COLD OPEN|TEASER|END OF [A-Z\d ]+)\W*$"
    r"|(?:FADE (?:IN|OUT|TO)|(?:[A-Z]+ )?(?:CUT|DISSOLVE) TO)\b|[A-Z ]+ TO:$|Cut to\b.*\]$)"
)
_CAST_HEADING = re.compile(
    r"\W*(?:the |list of )?(?:cast(?: list| of characters)?|characters|dramatis person\w+|persons)"
    r"(?: represented| (?:in|of) (?:the play|order of appearance))?[\W_]*$",
    re.IGNORECASE,
)
_METADATA = re.compile(
    r"[*_]*(?:title|credit|authors?|source|contact|copyright|notes?|genre|setting|time|place|location|synopsis"
    r"|cast|characters|language|(?:\w+ )?(?:air ?)?date|\w+ by)[*_]*:",
    re.IGNORECASE,
)
_PAGE_MARKER = re.compile(r"(?:\d+[A-Z]? )?\(?(?:CONTINUED|MORE)\)?:?(?: \(\d+\))?(?: \d+[A-Z]?)?$")
_DIRECTION = re.compile(
    r"_?(?:(?:Re-e|E)nter (?:[A-Z]{2}|[A-Z]\w+(?:,| and |\._?$))|Exeunt\b|Exit(?:\._?$| [A-Z]))"
    r"|(?:ANGLE|CLOSE|CLOSE-UP|WIDE|BACK|PAN) (?:ON|TO|UP|SHOT)\b[^a-z]*$"
    r"|(?:INSERT|SFX|MONTAGE|INTERCUT)\b|(?:SUPER|SOUND|MUSIC|CAPTION):"
)
# Verse numbers and exits that are aligned to the right margin.
_MARGIN_NOTE = re.compile(r"(?<=\S) {4,}(?:\d+|(?:Exit|Exeunt)\b.*)$")


class LineKind(Enum):
    TEXT = auto()  # A speaker cue, speech or action.
    SCENE_HEADING = auto()
    CAST_HEADING = auto()
    METADATA = auto()
    PAGE_MARKER = auto()
    DIRECTION = auto()


_PATTERNS = {
    LineKind.CAST_HEADING: _CAST_HEADING,
    LineKind.SCENE_HEADING: _SCENE_HEADING,
    LineKind.PAGE_MARKER: _PAGE_MARKER,
    LineKind.DIRECTION: _DIRECTION,
}


class ScriptLine(NamedTuple):
    text: str  # Normalised.
    raw_text: str  # Stripped, with its inner tabs and runs of spaces.
    indent: int
    gap: int  # The number of blank lines above. At least 1 for the first line.
    kind: LineKind


def classify_lines(raw_lines: Iterable[str]) -> list[ScriptLine]:
    """Return the non-blank `raw_lines` with their indentation, preceding gap and kind."""
    lines: list[ScriptLine] = []
    gap = 1
    for raw_line in raw_lines:
        raw_text = raw_line.strip()
        if not (text := normalize_text(_MARGIN_NOTE.sub("", raw_text))) or text.startswith("```"):
            gap += 1
            continue
        kind = _classify_text(text, starts_block=bool(gap) or lines[-1].kind is not LineKind.TEXT)
        indent = len(raw_line[: raw_line.index(raw_text[0])].expandtabs())
        lines.append(ScriptLine(text, raw_text, indent, gap, kind))
        gap = 0
    return lines


def _classify_text(text: str, starts_block: bool) -> LineKind:
    """Return the kind of `text`. Metadata and page numbers are recognised only if it `starts_block`."""
    for kind, pattern in _PATTERNS.items():
        if pattern.match(text):
            return kind
    if starts_block and _METADATA.match(text):
        return LineKind.METADATA
    return LineKind.PAGE_MARKER if starts_block and text.rstrip(".").isdecimal() else LineKind.TEXT
