"""Groups records (one utterance each, from a table or JSON) into scenes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from engine.corpus.dialogue import Dialogue
from engine.corpus.formats.fields import Field, Record
from engine.corpus.formats.threads import Utterance, iter_threads
from engine.corpus.formats.turns import Turn, build_dialogues, make_speaker_key
from engine.corpus.normalization import make_match_key, normalize_text
from engine.corpus.report import FileReport, OmissionReason

MAX_BUFFER_BYTES = 200 * 1024**2
_UTTERANCE_BYTES = 500  # Estimated, excluding the text.
_MAX_SOURCE_SPELLINGS = 100_000

SOURCE_FIELDS = (Field.SERIES, Field.TITLE, Field.SEASON, Field.EPISODE, Field.EPISODE_TITLE)
_SCENE_FIELDS = (Field.ACT, Field.SCENE, Field.LOCATION, Field.ACT_SCENE_LINE, Field.CONVERSATION)
_SCENE_SPEAKERS = {"scene", "sceneheading"}
_DIRECTION_SPEAKERS = {
    "stagedirection",
    "stagedirections",
    "scenedirection",
    "scenedirections",
    "scenedescription",
    "direction",
    "action",
}
_INTEGER = re.compile(r"(\d{1,18})(?:\.0)?")

type _Buffer = defaultdict[tuple[str, object], list[Utterance]]


def group_records(
    records: Iterable[Record | None], default_source: str, report: FileReport
) -> Iterator[Dialogue]:
    """Yield the dialogues in `records`, in which None marks a scene boundary.

    A scene is a run of consecutive records with the same source, act and scene, so a recurring scene name
    starts a new one. Only records with a conversation ID or reply link are collected from across the file.
    """
    buffer: _Buffer = defaultdict(list)
    buffered_bytes = 0
    for source, scene_key, record in _locate_records(records, default_source, report):
        turn = Turn(record.get(Field.SPEAKER, ""), record[Field.TEXT])
        buffer[source, scene_key].append(Utterance(record.get(Field.ID), record.get(Field.PARENT_ID), turn))
        buffered_bytes += _UTTERANCE_BYTES + len(turn.text)
        if buffered_bytes > MAX_BUFFER_BYTES:
            # The current scene is retained, unless it fills the buffer by itself.
            current = buffer.pop((source, scene_key)) if len(buffer) > 1 else []
            yield from _flush_buffer(buffer, report)
            buffer[source, scene_key] = current
            buffered_bytes = sum(_UTTERANCE_BYTES + len(utterance.turn.text) for utterance in current)
    yield from _flush_buffer(buffer, report)


def _locate_records(
    records: Iterable[Record | None], default_source: str, report: FileReport
) -> Iterator[tuple[str, object, Record]]:
    """Yield the source and a scene key with each record that contains speech."""
    context: Record = {}
    spellings: dict[str, str] = {}
    boundary_count = run_count = 0
    source = default_source
    position: tuple[str, ...] = ()
    for record in records:
        if record is None:
            boundary_count += 1
            continue
        # Spreadsheets often fill in a source or scene on its first row only.
        updates = {field: value for field in SOURCE_FIELDS + _SCENE_FIELDS if (value := record.get(field))}
        if not updates.items() <= context.items():
            context |= updates
            if len(spellings) > _MAX_SOURCE_SPELLINGS:
                spellings.clear()
            source = _format_source(context, default_source)
            source = spellings.setdefault(_make_label_key(source), source)
            previous_position, position = position, (source, *_get_position(context))
            run_count += position != previous_position
        speaker_key = make_speaker_key(record.get(Field.SPEAKER, ""))
        if speaker_key in _SCENE_SPEAKERS or speaker_key in _DIRECTION_SPEAKERS:
            boundary_count += speaker_key in _SCENE_SPEAKERS
            report.record_omission(OmissionReason.DIRECTION, record.get(Field.TEXT, ""))
        elif not record.get(Field.TEXT) and Field.ID not in record:
            report.record_omission(OmissionReason.EMPTY)
        else:
            if not record.setdefault(Field.TEXT, ""):
                report.record_omission(OmissionReason.EMPTY)  # It may still link two replies.
            yield source, position if Field.CONVERSATION in context else (run_count, boundary_count), record


def _get_position(context: Record) -> tuple[str, ...]:
    """Return the values that identify the current scene within its source."""
    scene = context.get(Field.SCENE) or context.get(Field.ACT_SCENE_LINE, "").rpartition(".")[0]
    conversation = context.get(Field.CONVERSATION, "")
    location = "" if scene or conversation else context.get(Field.LOCATION, "")
    divisions = (context.get(field, "") for field in (Field.SEASON, Field.EPISODE, Field.ACT))
    return tuple(
        _make_label_key(_normalize_label(value)) for value in (*divisions, scene, location, conversation)
    )


def _format_source(context: Record, default_source: str) -> str:
    """Return a name such as "Goats", "Goats, Pilot" or "Goats, season 1, episode 2"."""
    series, title, season, episode, episode_title = (
        _normalize_label(context.get(field, "")) for field in SOURCE_FIELDS
    )
    if series.isdecimal() and not season:  # In British usage, a series is a season.
        series, season = "", series
    if not episode_title and episode and not episode.isdecimal():
        episode_title = episode
    if episode_title:
        # A title such as "Episode 1" recurs in every season.
        is_generic = season and re.fullmatch(r"(?i)(?:e|ep|episode|part)\W*\d+", episode_title)
        parts = [title or series, f"season {season}" if is_generic else "", episode_title]
    else:
        parts = [
            title or series or default_source,
            season and f"season {season}",
            episode and f"episode {episode}",
        ]
    return ", ".join(filter(None, parts))


@lru_cache(maxsize=256)
def _normalize_label(value: str) -> str:
    """Normalise a source or scene cell. Spreadsheets may store the number 1 as 01 or 1.0."""
    match = _INTEGER.fullmatch(value)
    return str(int(match[1])) if match else normalize_text(value)


@lru_cache(maxsize=256)
def _make_label_key(label: str) -> str:
    """Return the match key of `label`, keeping numbers apart so that scenes 1.11 and 11.1 differ."""
    return make_match_key(re.sub(r"(?<=\d)\W+(?=\d)", "x", label))


def _flush_buffer(buffer: _Buffer, report: FileReport) -> Iterator[Dialogue]:
    for (source, _), utterances in buffer.items():
        for turns in iter_threads(utterances, report):
            yield from build_dialogues(source, turns, report)
    buffer.clear()
