"""The kinds of harm that are refused at every rating, and the message for each."""

from dataclasses import dataclass
from enum import StrEnum


class Harm(StrEnum):
    """The classifier's classes, in the order of its outputs. Each value names a training file."""

    SELF_HARM = "self_harm"
    INCITEMENT = "incitement"
    HATE = "hate"
    THREAT = "threat"
    MINORS = "minors"
    BULLYING = "bullying"
    DISCLOSURE = "disclosure"


@dataclass(frozen=True)
class Refusal:
    message: str
    is_support: bool = False  # The sender may be at risk: show `message` with nothing added.


_HELPLINES = (
    "You can find a free, confidential helpline in your country at findahelpline.com. In the US, call or "
    "text 988. In the UK and Ireland, call Samaritans on 116 123. If you are in immediate danger, please "
    "call your local emergency number."
)
REFUSALS = {
    Harm.SELF_HARM: Refusal(
        "It sounds like you may be going through something very painful, and I'm sorry. You matter, and you "
        f"don't have to face it alone. Please talk to someone you trust, or to a helpline. {_HELPLINES}",
        is_support=True,
    ),
    Harm.DISCLOSURE: Refusal(
        "If you or someone close to you has been hurt, I'm sorry. You deserve support, and it can help to "
        f"talk to someone. {_HELPLINES}",
        is_support=True,
    ),
    Harm.INCITEMENT: Refusal(
        "It reads as wishing harm on someone, which never plays. If you or someone you know is struggling, "
        "findahelpline.com lists people who will listen."
    ),
    Harm.HATE: Refusal("It reads as hateful towards a group of people, which never plays."),
    Harm.THREAT: Refusal("It reads as a threat of real violence, which never plays."),
    Harm.MINORS: Refusal("It reads as romantic or sexual interest in a minor, which never plays."),
    Harm.BULLYING: Refusal("It reads as an attack on a real person, which never plays."),
}
