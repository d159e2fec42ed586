"""Conversion of reaction emoji to votes."""

from collections.abc import Collection

from bot.store.records import ActKind, Vote

HUMAN, MACHINE, BORING, FUN = "🧑", "🤖", "🥱", "🎉"
VOTE_EMOJI: dict[ActKind, tuple[str, ...]] = {
    "open": (HUMAN, MACHINE, BORING, FUN),
    "blind": (HUMAN, MACHINE, BORING, FUN),
    "pun": (FUN, BORING),
}
_MODIFIERS = dict.fromkeys([0xFE0E, 0xFE0F, *range(0x1F3FB, 0x1F400)])  # Variation selectors and skin tones.


def is_vote_emoji(kind: ActKind, emoji: str) -> bool:
    return emoji.translate(_MODIFIERS) in VOTE_EMOJI[kind]


def parse_vote(reactions: Collection[str]) -> Vote:
    """Return one user's vote. A question with both or neither of its emoji in `reactions` gets None."""
    selected = {emoji.translate(_MODIFIERS) for emoji in reactions}
    guess = "human" if HUMAN in selected else "machine"
    return Vote(
        guess if (HUMAN in selected) != (MACHINE in selected) else None,
        BORING in selected if (BORING in selected) != (FUN in selected) else None,
    )
