"""Reads plain-text scripts: transcripts, screenplays and stage plays."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from engine.corpus.dialogue import Dialogue
from engine.corpus.formats.batching import batch_lines
from engine.corpus.formats.gutenberg import strip_boilerplate
from engine.corpus.formats.script_cues import CueFinder
from engine.corpus.formats.script_layouts import Cue, Layout
from engine.corpus.formats.script_lines import ACT_HEADING, SLUG_LINE, LineKind, ScriptLine, classify_lines
from engine.corpus.formats.turns import Turn, build_dialogues, remove_directions
from engine.corpus.report import FileReport, OmissionReason

_SECTION_GAP = 3  # Blank lines that separate a heading from what follows, as in a table of contents.
_INDENT_TOLERANCE = 3
_EMPHASIS = re.compile(r"(?<![\w*])(_|\*\*)(?=\S)([^_*]+)\1(?![\w*])")
_OMISSION_REASONS = {
    LineKind.SCENE_HEADING: OmissionReason.HEADING,
    LineKind.CAST_HEADING: OmissionReason.FRONT_MATTER,
    LineKind.METADATA: OmissionReason.FRONT_MATTER,
    LineKind.PAGE_MARKER: OmissionReason.HEADING,
    LineKind.DIRECTION: OmissionReason.DIRECTION,
}


@dataclass
class _Speech:
    cue: Cue
    lines: list[ScriptLine] = field(default_factory=list)  # Those below the cue's line.

    def join_text(self) -> str:
        return " ".join([self.cue.text, *(line.text for line in self.lines)]).strip()


@dataclass
class _Scene:
    has_heading: bool = False
    speeches: list[_Speech] = field(default_factory=list)


def read_script(lines: Iterator[str], source: str, report: FileReport) -> Iterator[Dialogue]:
    """Yield one dialogue per scene, detecting how the script marks its speakers."""
    report.format_name = "text with no speaker names"
    for batch in batch_lines(strip_boilerplate(lines, report)):
        script_lines = classify_lines(batch)
        finder = CueFinder(script_lines)
        if cues := finder.find_cues():
            report.format_name = finder.layout.description
        scenes = _group_scenes(script_lines, cues, finder, report)
        for scene in _skip_front_matter(scenes, script_lines, report):
            turns = (
                Turn(speech.cue.speaker, remove_directions(_EMPHASIS.sub(r"\2", speech.join_text()), report))
                for speech in scene.speeches
            )
            yield from build_dialogues(source, turns, report)


def _group_scenes(
    lines: list[ScriptLine], cues: dict[int, Cue], finder: CueFinder, report: FileReport
) -> list[_Scene]:
    """Assign each line to a speech, or record it as omitted."""
    has_headings = any(line.kind is LineKind.SCENE_HEADING for line in lines)
    # In plays and screenplays, extra blank lines are page breaks or surround directions.
    gaps_end_scenes = finder.layout is Layout.COLON or not has_headings
    is_screenplay = finder.layout is Layout.OWN_LINE and any(SLUG_LINE.match(line.text) for line in lines)
    cast_indices = _find_cast_lists(lines, cues)
    scenes = [_Scene()]
    speech: _Speech | None = None
    reason = OmissionReason.UNATTRIBUTED
    for index, line in enumerate(lines):
        is_first_speech_line = bool(speech and not speech.cue.text and not speech.lines)
        if line.kind is LineKind.SCENE_HEADING:
            scenes.append(_Scene(has_heading=True))
        elif scenes[-1].speeches:
            if gaps_end_scenes and line.gap > finder.style.speech_gap and not is_first_speech_line:
                scenes.append(_Scene())
        elif line.gap >= _SECTION_GAP:
            scenes[-1].has_heading = False

        if index in cast_indices:
            speech = None
            report.record_omission(OmissionReason.FRONT_MATTER, line.text)
        elif line.kind is not LineKind.TEXT:
            if line.gap or line.kind is LineKind.SCENE_HEADING:
                speech = None
            reason = _OMISSION_REASONS[line.kind]
            report.record_omission(reason, line.text)
        elif index in cues:
            speech, reason = _Speech(cues[index]), OmissionReason.UNATTRIBUTED
            scenes[-1].speeches.append(speech)
        elif speech and (is_first_speech_line or _continues_speech(line, speech, finder.layout)):
            speech.lines.append(line)
        elif reason is OmissionReason.DIRECTION and _resumes_speech(
            line, lines[index - 1], scenes[-1], finder.layout
        ):
            speech, reason = scenes[-1].speeches[-1], OmissionReason.UNATTRIBUTED
            speech.lines.append(line)
        else:
            if line.text.lstrip("*_").startswith(("[", "(")):
                reason = OmissionReason.DIRECTION
            elif line.gap or speech or reason is OmissionReason.HEADING:
                reason = OmissionReason.ACTION if is_screenplay else OmissionReason.UNATTRIBUTED
            speech = None
            report.record_omission(reason, line.text)
    return scenes


def _continues_speech(line: ScriptLine, speech: _Speech, layout: Layout) -> bool:
    """Return whether `line`, which is not a cue, belongs to `speech`."""
    if layout is not Layout.OWN_LINE:
        return not line.gap
    spoken_line = next((previous for previous in speech.lines if not previous.text.startswith("(")), None)
    if spoken_line is None:
        return True  # Only parentheticals so far.
    is_outdented = line.indent < spoken_line.indent - _INDENT_TOLERANCE
    return not line.gap and not (is_outdented and not speech.lines[-1].text.endswith(")"))


def _resumes_speech(line: ScriptLine, previous: ScriptLine, scene: _Scene, layout: Layout) -> bool:
    """Return whether `line` continues a speech without a cue, as plays do after a bracketed direction."""
    follows_direction = previous.text.rstrip("._").endswith("]") and not line.text.lstrip("_").startswith(
        ("[", "(")
    )
    return follows_direction and bool(scene.speeches) and layout is not Layout.COLON


def _find_cast_lists(lines: list[ScriptLine], cues: dict[int, Cue]) -> set[int]:
    """Return the line indices of the paragraph below each cast heading, up to the first repeated name."""
    indices = set()
    names: set[str] | None = None  # None outside a cast list.
    for index, line in enumerate(lines):
        if line.kind is LineKind.CAST_HEADING:
            names = set()
        elif names is not None:
            name = cues[index].key if index in cues else line.text
            if line.kind is not LineKind.TEXT or (names and line.gap) or name in names:
                names = None
            else:
                names.add(name)
                indices.add(index)
    return indices


def _skip_front_matter(scenes: list[_Scene], lines: list[ScriptLine], report: FileReport) -> list[_Scene]:
    """Drop the leading scenes of a play that are lists of characters or actors, however they are titled."""
    if not any(line.kind is LineKind.CAST_HEADING or ACT_HEADING.match(line.text) for line in lines):
        return scenes
    for index, scene in enumerate(scenes):
        if scene.has_heading and len(scene.speeches) > 1:
            for speech in (speech for skipped in scenes[:index] for speech in skipped.speeches):
                report.record_omission(
                    OmissionReason.FRONT_MATTER, f"{speech.cue.speaker} {speech.join_text()}"
                )
            return scenes[index:]
        if _is_conversation(scene):
            break
    return scenes


def _is_conversation(scene: _Scene) -> bool:
    """Return whether `scene` has a question, an exclamation or a returning speaker, unlike a cast list."""
    speaker_count = len({speech.cue.key for speech in scene.speeches})
    return speaker_count > 1 and (
        speaker_count < len(scene.speeches)
        or any(speech.join_text().endswith(("?", "!")) for speech in scene.speeches)
    )
