"""The callback through which long-running engine operations report progress."""

from collections.abc import Callable

# Called with the step's name, the completed unit count and the total unit count.
ProgressCallback = Callable[[str, int, int], None]


def ignore_progress(step: str, completed: int, total: int) -> None:
    """Discard a progress report. This is the default ProgressCallback."""
