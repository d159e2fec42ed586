"""Formats scenes and candidate lines for the language model."""

from collections.abc import Sequence

_MAX_PROMPT_LINES = 10
# After these lines the model expects dialogue on no particular subject.
NEUTRAL_SCENE = ("Well?", "Hm.")


def format_prompt(lines: Sequence[str]) -> str:
    """Return the first two and the latest of `lines`, quoted, followed by an opening quotation mark."""
    prompt_lines = [*lines[:2], *lines[2:][2 - _MAX_PROMPT_LINES :]]
    return "\n" + "".join(f'"{line}"\n' for line in prompt_lines) + '"'


def format_continuation(line: str) -> str:
    return f'{line}"'
