"""Builds dialogues from the speaker turns of one scene."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from engine.corpus.dialogue import Dialogue
from engine.corpus.normalization import make_match_key, normalize_text
from engine.corpus.report import FileReport, OmissionReason
from engine.corpus.sampling import MAX_LINE_LENGTH

# An unclosed square bracket runs to the end of the speech, as in "[Exit."
BRACKETED = re.compile(r"\[[^\[\]]*(?:\]|$)")
BRACKETED_OR_PARENTHESIZED = re.compile(rf"{BRACKETED.pattern}|\((?:[^()]|\([^()]*\))*+\)")
_CUE_EXTENSION = re.compile(r"(?<=\S) *\(.*")
_ALPHANUMERIC = re.compile(r"[^\W_]")
_LEADING_PUNCTUATION = re.compile(r"^\s*[.:,](?!\.)")


class Turn(NamedTuple):
    speaker: str  # Empty if unknown.
    text: str


def build_dialogues(source: str, turns: Iterable[Turn], report: FileReport) -> Iterator[Dialogue]:
    """Merge each speaker's consecutive `turns` into one line. A turn with no speaker is never merged."""
    keyed_texts = (
        (make_speaker_key(turn.speaker) or index, text)
        for index, turn in enumerate(turns)
        if (text := normalize_text(turn.text))
    )
    lines = (
        " ".join(text for _, text in group) for _, group in groupby(keyed_texts, key=lambda pair: pair[0])
    )
    for is_too_long, group in groupby(lines, key=lambda line: len(line) > MAX_LINE_LENGTH):
        run = tuple(group)
        if is_too_long or len(run) == 1:
            for line in run:
                report.record_omission(
                    OmissionReason.TOO_LONG if is_too_long else OmissionReason.UNANSWERED, line
                )
        else:
            yield Dialogue(source, run)


@lru_cache(maxsize=1024)
def make_speaker_key(speaker: str) -> str:
    """Return a key under which "Al", "AL" and "AL (CONT'D)" are the same speaker."""
    return make_match_key(_CUE_EXTENSION.sub("", normalize_text(speaker)))


def remove_directions(
    text: str, report: FileReport, pattern: re.Pattern[str] = BRACKETED_OR_PARENTHESIZED
) -> str:
    """Return `text` without the stage directions that match `pattern`, and record them in `report`."""
    if not (directions := pattern.findall(text)):
        return text
    for direction in directions:
        report.record_omission(OmissionReason.DIRECTION, direction)
    text = _LEADING_PUNCTUATION.sub("", pattern.sub(" ", text))
    return text if _ALPHANUMERIC.search(text) else ""
