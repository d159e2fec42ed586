"""A scene's lines and the roles that speak them."""

from dataclasses import dataclass
from typing import Literal

Role = Literal["A", "B"]
ROLES: tuple[Role, Role] = ("A", "B")


@dataclass(frozen=True)
class Line:
    actor: Role
    text: str
    source: str | None = None  # The film, conversation or routine; None for a line that a person typed.


def get_role(line_index: int) -> Role:
    """Return the role that speaks the line at `line_index`."""
    return ROLES[line_index % 2]
