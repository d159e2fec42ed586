"""Removes Project Gutenberg's header and licence from a text."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from engine.corpus.report import FileReport, OmissionReason

_MAX_HEADER_LINES = 600
_START_MARKER = re.compile(
    r"\W*(?:START OF TH(?:E|IS) PROJECT GUTENBERG|END\W+THE SMALL PRINT)", re.IGNORECASE
)
_END_MARKER = re.compile(r"\W*END OF (?:TH(?:E|IS) )?(?:\w+ OF )?PROJECT GUTENBERG", re.IGNORECASE)


def strip_boilerplate(lines: Iterator[str], report: FileReport) -> Iterator[str]:
    """Yield the `lines` between start and end markers. Text without markers is yielded unchanged."""
    head = list(islice(lines, _MAX_HEADER_LINES))
    in_body = not any(map(_START_MARKER.match, head))
    for line in chain(head, lines):
        is_start = _START_MARKER.match(line)
        if in_body and not is_start and not _END_MARKER.match(line):
            yield line
            continue
        if line.strip():
            report.record_omission(OmissionReason.BOILERPLATE, line)
        in_body = bool(is_start)
