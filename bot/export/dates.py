"""Parsing of dates that users enter."""

import re
from contextlib import suppress
from datetime import date

from config.errors import YesandError

_FORMATS = ("%Y %m %d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d %m %Y", "%m %d %Y")


def parse_date(raw_text: str) -> str:
    """Return `raw_text` as an ISO date. Raise YesandError if it is invalid or ambiguous."""
    normalized = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", " ".join(re.findall(r"\w+", raw_text.lower())))
    candidates = set()
    for date_format in _FORMATS:
        with suppress(ValueError):
            candidates.add(date.strptime(normalized, date_format).isoformat())
    if len(candidates) > 1:
        raise YesandError(f"That date could be {' or '.join(sorted(candidates))}. Enter it as YYYY-MM-DD.")
    if not candidates:
        raise YesandError("That is not a date. Enter one such as 2027-03-31 or 31 March 2027.")
    return candidates.pop()
