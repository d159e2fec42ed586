"""Documented input limits. Lengths are in characters."""

from config.errors import YesandError

MAX_STARTER_LENGTH = 300
MAX_SCENE_LINES = 30
MAX_TITLE_LENGTH = 200
MAX_QUEUED_SUGGESTIONS = 50
MAX_INPUT_BYTES = 2 * 1024**3


def check_limit(limit: int, amount: int, subject: str, unit: str) -> None:
    """Raise YesandError, naming `subject` and `unit`, if `amount` exceeds `limit`."""
    if amount > limit:
        raise YesandError(f"{subject} can have at most {limit:,} {unit}; this one has {amount:,}.")
