"""Training options: the paper's four parenting styles and the hyperparameter presets."""

from dataclasses import dataclass
from enum import StrEnum


class Style(StrEnum):
    AUTHORITARIAN = "authoritarian"
    AUTHORITATIVE = "authoritative"
    PERMISSIVE = "permissive"
    NEGLECTING = "neglecting"

    @property
    def uses_master_puns(self) -> bool:
        return self is not Style.NEGLECTING

    def uses_peer_pun(self, accepted_by_master: bool) -> bool:
        return self is Style.NEGLECTING or self.uses_own_pun(accepted_by_master)

    def uses_own_pun(self, accepted_by_master: bool) -> bool:
        return self is Style.PERMISSIVE or (self is Style.AUTHORITATIVE and accepted_by_master)


@dataclass(frozen=True)
class Hyperparameters:
    """Field names are keys of the checkpoint metadata. `width` is the hidden size, `batch` the batch size."""

    iterations: int
    steps: int
    width: int
    learning_rate: float
    batch: int = 64


PRESETS = {
    "quick": Hyperparameters(iterations=20, steps=400, width=128, learning_rate=0.003),
    "paper": Hyperparameters(iterations=20, steps=1000, width=500, learning_rate=0.001),
}
