"""Line iteration shared by the table and JSON parsers."""

import re
from collections.abc import Iterable, Iterator

_LINE = re.compile(r".*\n|.+")
_CODE_FENCE = re.compile(r"```\w*\n?")


def iter_lines(text: str | Iterable[str]) -> Iterator[str]:
    """Yield the lines of a string or line stream. Enclosing Markdown code fences are blanked."""
    # StringIO would use four bytes per character.
    lines = (match[0] for match in _LINE.finditer(text)) if isinstance(text, str) else text
    is_fenced = None
    for line in lines:
        if is_fenced is None:
            is_fenced = line.startswith("```")
        yield "\n" if is_fenced and _CODE_FENCE.fullmatch(line) else line


def read_at_least(lines: Iterator[str], length: int) -> list[str]:
    """Consume and return the next `lines`, until they total `length` characters or are exhausted."""
    consumed_lines = []
    while length > 0 and (line := next(lines, "")):
        consumed_lines.append(line)
        length -= len(line)
    return consumed_lines
