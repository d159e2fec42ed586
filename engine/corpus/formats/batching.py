"""Divides a line stream into batches, for parsers that need their whole input in memory."""

from collections.abc import Iterable, Iterator

BATCH_LENGTH = 2 * 1024**2  # Characters. A feature-length script or subtitle file is a tenth of this.


def batch_lines(lines: Iterable[str]) -> Iterator[list[str]]:
    """Yield `lines` in lists of about BATCH_LENGTH characters, ending each at a blank line if possible."""
    batch: list[str] = []
    length = 0
    for line in lines:
        batch.append(line)
        length += len(line)
        if length > (BATCH_LENGTH if line.isspace() else 2 * BATCH_LENGTH):
            yield batch
            batch, length = [], 0
    if batch:
        yield batch
