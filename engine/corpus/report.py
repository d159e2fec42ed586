"""What was read from each corpus file, and what was omitted and why."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from itertools import groupby

from config.errors import YesandError
from engine.corpus.dialogue import Dialogue
from engine.corpus.sampling import MAX_LINE_LENGTH

MIN_DIALOGUE_FRACTION = 0.25
MIN_CHECKED_LENGTH = 1000  # A file that loses fewer characters, such as a short note, is only reported.
MAX_COUNTED_SOURCES = 100_000
SAMPLE_LINE_COUNT = 3
EXCERPT_LENGTH = 70


class OmissionReason(Enum):
    """Why text was omitted. `loss_weight` is the extent to which it indicates a misread file."""

    UNATTRIBUTED = "text with no speaker", 1.0
    MALFORMED = "malformed entries", 1.0
    UNANSWERED = "lines with no second speaker in their scene", 1.0
    TOO_LONG = f"lines of over {MAX_LINE_LENGTH:,} characters", 1.0
    ACTION = "screenplay action", 0.15  # A correctly read screenplay can be mostly action.
    DIRECTION = "stage directions and sound cues", 0.15
    FRONT_MATTER = "title, cast list and metadata", 0.15
    BOILERPLATE = "Project Gutenberg header and licence", 0.0
    HEADING = "headings, transitions and page numbers", 0.0
    COMMENT = "notes and comments", 0.0
    LYRICS = "song lyrics", 0.0
    REPETITION = "repeated caption rows", 0.0
    SYSTEM_MESSAGE = "system prompts and tool messages", 0.0
    EMPTY = "entries with no text", 0.0
    SCREENED = "passages removed as private, sensitive or noise", 0.0

    def __init__(self, description: str, loss_weight: float) -> None:
        self.description = description
        self.loss_weight = loss_weight


@dataclass(slots=True)
class Omission:
    example: str
    count: int = 0
    length: int = 0


@dataclass(slots=True)
class FileReport:
    path: str
    format_name: str = "empty"
    sources: set[str] = field(default_factory=set)  # At most MAX_COUNTED_SOURCES.
    dialogue_count: int = 0
    line_count: int = 0
    dialogue_length: int = 0
    sample: tuple[str, ...] = ()
    omissions: dict[OmissionReason, Omission] = field(default_factory=dict)

    def record_omission(self, reason: OmissionReason, text: str = "") -> None:
        """Count `text` as omitted for `reason`. The first non-empty text becomes the example."""
        omission = self.omissions.setdefault(reason, Omission(""))
        omission.example = omission.example or make_excerpt(text)
        omission.count += 1
        omission.length += len(text)

    def record_dialogues(self, dialogues: Iterable[Dialogue]) -> Iterator[Dialogue]:
        """Yield `dialogues` unchanged, counting them."""
        for dialogue in dialogues:
            if len(self.sources) < MAX_COUNTED_SOURCES:
                self.sources.add(dialogue.source)
            self.dialogue_count += 1
            self.line_count += len(dialogue.lines)
            self.dialogue_length += sum(map(len, dialogue.lines))
            self.sample = self.sample or tuple(map(make_excerpt, dialogue.lines[:SAMPLE_LINE_COUNT]))
            yield dialogue

    def record_gaps(self, lines: Iterable[str], reason: OmissionReason) -> Iterator[str]:
        """Yield `lines` unchanged, recording each run of empty ones and each line that this isolates."""
        for is_nonempty, group in groupby(lines, key=bool):
            run = list(group)
            if not is_nonempty:
                self.record_omission(reason)
            elif len(run) == 1:
                self.record_omission(OmissionReason.UNANSWERED, run[0])
            yield from run

    def describe_partial_read(self) -> str | None:
        """Return a message that names the main cause if too little of the file was read as dialogue."""
        losses = {reason: reason.loss_weight * omission.length for reason, omission in self.omissions.items()}
        loss = sum(losses.values())
        if loss < MIN_CHECKED_LENGTH or self.dialogue_length >= MIN_DIALOGUE_FRACTION * (
            self.dialogue_length + loss
        ):
            return None
        reason = max(losses, key=losses.__getitem__)
        total_length = self.dialogue_length + sum(omission.length for omission in self.omissions.values())
        return (
            f"Only {self.dialogue_length / total_length:.0%} of {self.path} could be read as dialogue. "
            f'The main cause is {reason.description}, such as "{self.omissions[reason].example}".'
        )


@dataclass(slots=True)
class CorpusReport:
    files: list[FileReport] = field(default_factory=list)
    skipped_paths: dict[str, list[str]] = field(default_factory=dict)  # By reason.

    def add_file(self, path: str, format_name: str = "empty") -> FileReport:
        self.files.append(FileReport(path, format_name))
        return self.files[-1]

    def record_skipped_file(self, path: str, reason: str) -> None:
        self.skipped_paths.setdefault(reason, []).append(path)

    def list_partial_reads(self) -> list[str]:
        """Return a message for each file of which too little was read."""
        return list(filter(None, map(FileReport.describe_partial_read, self.files)))

    def check_has_dialogue(self, source: str) -> None:
        """Raise YesandError, naming `source`, if no file contained a dialogue."""
        if not any(file.dialogue_count for file in self.files):
            raise YesandError(
                f"Found no dialogue in {source}. It needs lines by two speakers, in a script, subtitle, "
                "CSV, JSON or YAML file."
            )


def make_excerpt(text: str) -> str:
    """Return the start of `text` on one line, without control characters."""
    excerpt = " ".join(text[: 4 * EXCERPT_LENGTH].split())
    excerpt = "".join(filter(str.isprintable, excerpt))
    return excerpt if len(excerpt) <= EXCERPT_LENGTH else f"{excerpt[:EXCERPT_LENGTH]}..."
