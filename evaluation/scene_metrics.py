"""Automatic scene metrics. Interpret them relative to the same metrics for human scenes."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from engine.models.encoder import SentenceEncoder
from engine.scenes.modern.english import get_content_words
from engine.scenes.modern.state import make_line_key


@dataclass(frozen=True)
class Transcript:
    lines: Sequence[str]
    opening_length: int


@dataclass(frozen=True)
class SceneMetrics:
    """Means over the lines after the opening. The field names are the keys of `eval scenes --json`."""

    scenes: int
    echo: float  # A line's maximum cosine similarity to an earlier line of its scene.
    new_words: float  # Content words per line that are new to the scene.
    premise_kept: float  # The fraction of scenes whose second half reuses a content word of the opening.
    distinct: float  # The fraction of lines that are unique across all scenes.
    words: float  # Words per line.


def compute_scene_metrics(transcripts: Sequence[Transcript], encoder: SentenceEncoder) -> SceneMetrics:
    similarities, new_word_counts, premise_matches = [], [], []
    for transcript in transcripts:
        start, vectors = transcript.opening_length, encoder.encode(transcript.lines)
        word_sets = [get_content_words(line) for line in transcript.lines]
        for index in range(start, len(word_sets)):
            similarities.append(float((vectors[:index] @ vectors[index]).max()))
            new_word_counts.append(len(word_sets[index].difference(*word_sets[:index])))
        premise = frozenset().union(*word_sets[:start])
        premise_matches.append(any(premise & words for words in word_sets[(start + len(word_sets)) // 2 :]))
    lines = [line for transcript in transcripts for line in transcript.lines[transcript.opening_length :]]
    return SceneMetrics(
        scenes=len(transcripts),
        echo=fmean(similarities),
        new_words=fmean(new_word_counts),
        premise_kept=fmean(premise_matches),
        distinct=len(set(map(make_line_key, lines))) / len(lines),
        words=fmean(len(line.split()) for line in lines),
    )
