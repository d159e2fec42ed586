"""Escaping of user text for Discord's Markdown, and the mention and timestamp tags that cards use."""

import re
from collections.abc import Sequence
from itertools import accumulate

_SPECIAL_CHARACTERS = re.compile(r"[\\*_~|`\[\]<>]|^[#+-]")
_LIST_NUMBER = re.compile(r"^(\d+)\. ")


def escape(text: str) -> str:
    """Return `text` on one line, with styling, lists, headings, links, timestamps and mentions disabled."""
    escaped = _SPECIAL_CHARACTERS.sub(r"\\\g<0>", " ".join(text.split()))
    return _LIST_NUMBER.sub(r"\1\\. ", escaped).replace("@", "@\u200b")


def unescape(text: str) -> str:
    """Remove the backslashes that `escape` added."""
    return re.sub(r"\\(\W|_)", r"\1", text)


def join_truncated(items: Sequence[str], separator: str, max_length: int) -> str:
    """Join the leading `items` that fit in `max_length` characters, and append a count of the rest."""
    ends = accumulate(len(item) + len(separator) for item in items)
    shown = [item for item, end in zip(items, ends, strict=True) if end <= max_length]
    rest = [f"and {len(items) - len(shown)} more"] if len(shown) < len(items) else []
    return separator.join(shown + rest)


def truncate(text: str, max_length: int) -> str:
    return text if len(text) <= max_length else text[: max_length - 1].rstrip() + "…"


def mention_user(user_id: int | str) -> str:
    """Return a tag that displays the user's name. It never pings, since the clients allow no mentions."""
    return f"<@{user_id}>"


def mention_channel(channel_id: int | str) -> str:
    return f"<#{channel_id}>"


def format_countdown(timestamp: float) -> str:
    return f"<t:{round(timestamp)}:R>"


def format_local_time(timestamp: float) -> str:
    return f"<t:{round(timestamp)}:F>"
