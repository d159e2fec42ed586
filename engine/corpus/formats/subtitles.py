"""Reads SRT and WebVTT subtitles, using webvtt-py's parsers."""

import re
from collections.abc import Iterator
from itertools import groupby

import webvtt

from config.errors import YesandError
from engine.corpus.dialogue import Dialogue
from engine.corpus.formats.batching import batch_lines
from engine.corpus.formats.turns import Turn, build_dialogues, remove_directions
from engine.corpus.report import FileReport, OmissionReason

SCENE_GAP_SECONDS = 10
CUE_TIMING = re.compile(r"^[ \t]*(?:\d+:)?\d\d:\d\d[.,]\d+ *--> *\d+:\d\d", re.MULTILINE)

_MAX_TRANSITION_SECONDS = 0.1
_TIMESTAMP = re.compile(r"\s*\d+:\d\d:\d\d")
_TURN_MARKER = re.compile(r"(?:[-‐–—](?!-)|>>+)\s*")
_INLINE_TURN_BOUNDARY = re.compile(r"(?<=[.?!\])]) +(?=[-‐–—](?!-)|>>)")
_SPEAKER_LABEL = re.compile(r"([A-Z][A-Z\d .'#-]{0,30}?) ?(?:\([^()]*\)|\[[^\[\]]*\])?:(?!\d)\s*")
_LYRICS = re.compile(r"[♪♫][^♪♫]*[♪♫]*|^# .*")
_CREDIT = re.compile(
    r"\b(?:subtitle[sd]|captioned|captions|captioning|sync(?:ed|hronized)?)"
    r"(?: (?:and|&) \w+| \w+ed)? by\b|opensubtitles|addic7ed|^www\.\S+$",
    re.IGNORECASE,
)


def read_subtitles(lines: Iterator[str], source: str, report: FileReport) -> Iterator[Dialogue]:
    """Yield dialogues in which each cue or dashed row is a turn. A long silence ends a dialogue."""
    is_webvtt = None
    for batch in batch_lines(lines):
        if is_webvtt is None:
            is_webvtt = "".join(batch).lstrip().startswith("WEBVTT")
            report.format_name = "WebVTT subtitles" if is_webvtt else "SRT subtitles"
        turns: list[Turn] = []
        previous = None
        for caption in _parse_captions(batch, is_webvtt, report):
            if (
                previous
                and abs(caption.start_time.in_seconds() - previous.end_time.in_seconds()) > SCENE_GAP_SECONDS
            ):
                yield from build_dialogues(source, turns, report)
                turns = []
            turns += _split_turns(caption, previous, report)
            previous = caption
        yield from build_dialogues(source, turns, report)


def _parse_captions(lines: list[str], is_webvtt: bool, report: FileReport) -> list[webvtt.Caption]:
    """Parse `lines` from the first cue on. A batch has no header of its own, so one is prepended."""
    start = next((index for index, line in enumerate(lines) if CUE_TIMING.match(line)), len(lines))
    preamble = "".join(lines[:start]).strip().removeprefix("WEBVTT").strip()
    if preamble and not preamble.isdecimal():
        report.record_omission(
            OmissionReason.FRONT_MATTER if is_webvtt else OmissionReason.MALFORMED, preamble
        )
    if start == len(lines):
        return []
    header, format_name = (["WEBVTT", ""], "vtt") if is_webvtt else (["1"], "srt")
    try:
        document = webvtt.from_buffer(
            [*header, *_skip_invalid_cues(lines[start:], report)], format=format_name
        )
    except webvtt.WebVTTError as error:
        raise YesandError(f"{report.path} is not a valid {format_name.upper()} file: {error}") from None
    for issue in document.parse_issues:
        report.record_omission(OmissionReason.MALFORMED, " ".join(issue.lines))
    for comment in (comment for caption in document.captions for comment in caption.comments):
        report.record_omission(OmissionReason.COMMENT, comment)
    return document.captions


def _skip_invalid_cues(lines: list[str], report: FileReport) -> Iterator[str]:
    """Yield `lines` without cues whose timing is invalid, which SRT parsers append to the previous cue."""
    for _, group in groupby(lines, key=str.isspace):
        block = list(group)
        if any(map(_TIMESTAMP.match, block[:2])) and not any(map(CUE_TIMING.match, block)):
            report.record_omission(OmissionReason.MALFORMED, "".join(block))
        else:
            yield from block


def _split_turns(
    caption: webvtt.Caption, previous: webvtt.Caption | None, report: FileReport
) -> Iterator[Turn]:
    """Yield the turns in `caption`. A dash, a speaker label or a voice tag starts a new one."""
    if _CREDIT.search(caption.text):
        report.record_omission(OmissionReason.FRONT_MATTER, caption.text)
        return
    turns: list[Turn] = []
    for voice, row in _iter_rows(caption, previous, report):
        marker = _TURN_MARKER.match(row)
        row = row[marker.end() :] if marker else row
        if label := _SPEAKER_LABEL.match(row):
            voice, row = label[1], row[label.end() :]
        if marker or voice or not turns:
            turns.append(Turn(voice, row))
        else:
            turns[-1] = Turn(turns[-1].speaker, f"{turns[-1].text} {row}")
    for speaker, text in turns:
        for lyrics in _LYRICS.findall(text):
            report.record_omission(OmissionReason.LYRICS, lyrics)
        yield Turn(speaker, remove_directions(_LYRICS.sub("", text), report))


def _iter_rows(
    caption: webvtt.Caption, previous: webvtt.Caption | None, report: FileReport
) -> Iterator[Turn]:
    """Yield each row of `caption` without markup, with the name in its voice tag if it has one."""
    rows = [
        Turn(span.voice or "", span.text.strip())
        for line in caption.lines
        for part in re.split(r"(?=<v[ .])", line)
        if (span := webvtt.Caption(text=part)).text.strip()
    ]
    if rows and previous and caption.start == previous.end and previous.text.strip().endswith(rows[0].text):
        # Roll-up captions repeat the last row above the next, or alone in a brief transition cue.
        duration_seconds = (caption.end_time.in_milliseconds() - caption.start_time.in_milliseconds()) / 1000
        if len(rows) > 1 or duration_seconds < _MAX_TRANSITION_SECONDS:
            report.record_omission(OmissionReason.REPETITION, rows.pop(0).text)
    for voice, row in rows:
        for part in _INLINE_TURN_BOUNDARY.split(row) if _TURN_MARKER.match(row) else [row]:
            yield Turn(voice, part)
