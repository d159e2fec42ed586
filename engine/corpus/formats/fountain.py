"""Reads screenplays in Fountain markup (fountain.io), using screenplain's parser."""

import re
from collections.abc import Iterator

from screenplain import types
from screenplain.parsers.fountain import parse_body, parse_title_page

from engine.corpus.dialogue import Dialogue
from engine.corpus.formats.batching import batch_lines
from engine.corpus.formats.turns import Turn, build_dialogues, remove_directions
from engine.corpus.report import FileReport, OmissionReason

# Boneyard and notes, which may span lines.
_COMMENT = re.compile(r"/\*(?:(?!/\*).)*?\*/|\[\[(?:(?!\[\[).)*?\]\]", re.DOTALL)
_COMMENT_MARKER = "\0"  # The decoder rejects text that contains it.
_DIALOGUE_BLANK_LINE = "  "  # Fountain's notation for a blank line that does not end a speech.


def read_fountain(lines: Iterator[str], source: str, report: FileReport) -> Iterator[Dialogue]:
    """Yield one dialogue per scene. Scene headings, sections and transitions end a scene."""
    report.format_name = "Fountain screenplay"
    for index, batch in enumerate(batch_lines(lines)):
        text = "".join(batch)
        turns: list[Turn] = []
        for element in parse_body(
            _prepare_lines(_strip_title_page(text, report) if index == 0 else text, report)
        ):
            if isinstance(element, types.Slug | types.Section | types.Transition):
                title = element.text if isinstance(element, types.Section) else element.line
                report.record_omission(OmissionReason.HEADING, str(title))
                yield from build_dialogues(source, turns, report)
                turns = []
            elif isinstance(element, types.DualDialog):
                turns += _build_turn(element.left, report), _build_turn(element.right, report)
            elif isinstance(element, types.Dialog):
                turns.append(_build_turn(element, report))
            elif isinstance(element, types.Action):
                report.record_omission(OmissionReason.ACTION, " ".join(map(str, element.lines)))
        yield from build_dialogues(source, turns, report)


def _strip_title_page(text: str, report: FileReport) -> str:
    first_paragraph, *body = re.split(r"\n\s*\n", text.lstrip(), maxsplit=1)
    if not parse_title_page(first_paragraph.split("\n")):
        return text
    report.record_omission(OmissionReason.FRONT_MATTER, first_paragraph)
    return "".join(body)


def _prepare_lines(text: str, report: FileReport) -> Iterator[str]:
    """Yield the lines of `text` without comments, synopses, lyrics or insignificant whitespace."""
    for comment in _COMMENT.findall(text):
        report.record_omission(OmissionReason.COMMENT, comment)
    has_empty_lines = "\n\n" in text
    for raw_line in _COMMENT.sub(_COMMENT_MARKER, text).split("\n"):
        line = raw_line.replace(_COMMENT_MARKER, "").strip()
        if line.startswith("~"):
            report.record_omission(OmissionReason.LYRICS, line)
        elif line.startswith("=") and not line.startswith("==="):
            report.record_omission(OmissionReason.COMMENT, line)
        elif raw_line == _DIALOGUE_BLANK_LINE and has_empty_lines:
            continue
        elif line or _COMMENT_MARKER not in raw_line:
            yield line


def _build_turn(dialog: types.Dialog, report: FileReport) -> Turn:
    text = " ".join(str(line) for _, line in dialog.blocks)
    return Turn(str(dialog.character), remove_directions(text, report))
