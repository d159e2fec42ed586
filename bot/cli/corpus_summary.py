"""Formats the summary that `yesand corpus show` and `yesand train` print."""

from collections.abc import Iterator, Sequence

from engine.corpus.report import MAX_COUNTED_SOURCES, CorpusReport, FileReport
from engine.formatting import format_count

_MAX_LISTED_PATHS = 10


def format_summary(report: CorpusReport) -> str:
    """Return one section per file, the skipped files by reason, and the totals if there are several files."""
    lines = [line for file in report.files for line in _format_file(file)]
    for reason, paths in report.skipped_paths.items():
        unlisted_count = len(paths) - _MAX_LISTED_PATHS
        suffix = f" and {unlisted_count:,} more" if unlisted_count > 0 else ""
        lines.append(f"Skipped ({reason}): {', '.join(paths[:_MAX_LISTED_PATHS])}{suffix}")
    if len(report.files) != 1:
        lines.append(f"Total: {format_count(len(report.files), 'file')}, {_format_counts(report.files)}")
    return "\n".join(lines)


def _format_file(file: FileReport) -> Iterator[str]:
    yield f"{file.path}: {file.format_name}"
    yield f"  {_format_counts([file])}"
    if file.sample:
        yield "  Sample:"
        yield from (f"    {line}" for line in file.sample)
    if file.omissions:
        yield "  Left out:"
    for reason, omission in sorted(file.omissions.items(), key=lambda item: -item[1].length):
        example = f', such as "{omission.example}"' if omission.example else ""
        yield f"    {reason.description}: {omission.count:,}{example}"


def _format_counts(files: Sequence[FileReport]) -> str:
    source_count = len(set().union(*(file.sources for file in files)))
    is_capped = any(len(file.sources) == MAX_COUNTED_SOURCES for file in files)
    return (
        f"{'at least ' if is_capped else ''}{format_count(source_count, 'source')}, "
        f"{format_count(sum(file.dialogue_count for file in files), 'dialogue')}, "
        f"{format_count(sum(file.line_count for file in files), 'line')}"
    )
