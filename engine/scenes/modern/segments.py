"""Splits corpus lines into segments that can be played outside their source dialogue."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from engine.corpus.dialogue import Dialogue
from engine.corpus.rules import fits_modern
from engine.scenes.modern import english

# Replaces the name of a character in the source. The segment plays only with a scene's entity in its place.
NAME_PLACEHOLDER = "Someone"
_MIN_COMMON_NAME_SOURCES = 6
_MIN_VOCATIVE_RATIO = 0.15  # People are addressed by name; places and weekdays are not.
_MIN_EXCERPT_WORDS = 4
_COMPLETE_TEXT = re.compile(r"[A-Z0-9][^\"()]*(?<!\.)[.?!]")
_LEADING_VOCATIVE = re.compile(r"(?:(?:Oh|Hey|Hi|Hello),? )?(\w+)(?:[,.?!]| -)")
_DISFLUENCY = re.compile(r"\b(\w{1,2})-\1|([a-z])\2\2|^\W*[hmu-]+\W*$", re.IGNORECASE)
_BAD_TYPOGRAPHY = re.compile(r"\b[A-Z]{4}|\w  ?\.\w| [-'] |[a-z][.?!][A-Z]|(?:--|\.\.\.).*(?:--|\.\.\.)")


@dataclass(frozen=True, slots=True)
class Segment:
    text: str
    starts_line: bool  # Only the start of a line is a direct reply to the previous line.
    has_placeholder: bool


@lru_cache(maxsize=1)  # Training needs each line's sentences twice in a row.
def extract_sentences(line: str) -> list[str]:
    """Return the sentences of `line`, without vocatives."""
    return english.split_sentences(english.remove_vocatives(line))


class Segmenter:
    def __init__(self, dialogues: Sequence[Dialogue]) -> None:
        sources_by_name: defaultdict[str, set[str]] = defaultdict(set)
        mention_counts: Counter[str] = Counter()
        vocative_counts: Counter[str] = Counter()
        for dialogue in dialogues:
            for line in dialogue.lines:
                vocative_counts.update(match[1] for match in english.find_vocatives(line))
                for match in english.find_names(line):
                    mention_counts[match[0]] += 1
                    sources_by_name[match[0]].add(dialogue.source)
        self._person_names = {
            name
            for name, count in vocative_counts.items()
            if count >= _MIN_VOCATIVE_RATIO * mention_counts[name] and name != "God"
        }
        self._common_names = {
            name for name, sources in sources_by_name.items() if len(sources) >= _MIN_COMMON_NAME_SOURCES
        } - self._person_names

    def split_line(self, line: str) -> list[Segment]:
        """Return the longest playable prefix of `line`, then each later sentence that is playable alone."""
        sentences = extract_sentences(line)
        lead_count = next((count for count in (3, 2, 1) if fits_modern(" ".join(sentences[:count]))), 0)
        lead_text = " ".join(sentences[:lead_count])
        segments = list(self._create_segment(lead_text, starts_line=True)) if lead_count else []
        for sentence in sentences[lead_count if segments else 0 :]:
            if sentence.count(" ") + 1 >= _MIN_EXCERPT_WORDS and fits_modern(sentence):
                segments += self._create_segment(sentence, starts_line=sentence is sentences[0])
        return segments

    def _create_segment(self, text: str, starts_line: bool) -> Iterator[Segment]:
        """Yield one segment, or none if `text` is malformed or depends on names from its source."""
        if not is_well_formed(text) or NAME_PLACEHOLDER in text:
            return
        if (vocative := _LEADING_VOCATIVE.match(text)) and vocative[1] in self._person_names:
            return
        local_names = [match for match in english.find_names(text) if match[0] not in self._common_names]
        if not local_names:
            yield Segment(text, starts_line, has_placeholder=False)
        elif len(local_names) == 1 and local_names[0][0] in self._person_names:
            start, end = local_names[0].span()
            if _is_subject_or_object(text[:start], text[end:]):
                yield Segment(text[:start] + NAME_PLACEHOLDER + text[end:], starts_line, has_placeholder=True)


def is_well_formed(text: str) -> bool:
    """Return whether `text` is complete sentences without quotations, disfluencies or broken typography."""
    return bool(_COMPLETE_TEXT.fullmatch(text)) and not (
        _DISFLUENCY.search(text) or _BAD_TYPOGRAPHY.search(text)
    )


def _is_subject_or_object(prefix: str, suffix: str) -> bool:
    """Return whether a name between `prefix` and `suffix` is an argument of a verb or preposition."""
    if prefix[-2:-1].isalpha() and prefix.endswith(" "):
        return english.get_pos_tag(english.split_words(prefix)[-1]).startswith(("VB", "IN", "TO", "MD"))
    verb = re.match(r"'s\b| ([a-z']+)", suffix)
    return verb is not None and english.get_pos_tag(verb[1] or "is") in ("VBZ", "VBD", "MD")
