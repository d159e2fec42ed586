"""Checks for PyTorch, which only the `apprentice` extra installs."""

from importlib.util import find_spec

from config.errors import YesandError


def has_torch() -> bool:
    return find_spec("torch") is not None


def require_torch() -> None:
    if not has_torch():
        raise YesandError(
            "The apprentice requires PyTorch. In the yesand directory, run: bin/install apprentice"
        )
