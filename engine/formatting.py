"""Text formatting shared by chat messages, reports and the terminal."""


def format_count(count: int, noun: str) -> str:
    """Return `count` and `noun`, pluralised with "s": "1 vote", "1,200 votes"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
