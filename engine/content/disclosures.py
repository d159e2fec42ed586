"""Detects disclosures of abuse, suicidal thoughts and other crises in human-written chat."""

from collections.abc import Iterable, Iterator

from engine.content.phrases import split_words
from engine.content.word_lists import load_matcher

# The reply to a disclosure, and the speaker's next turn, usually continue it.
_FOLLOWING_TURN_COUNT = 2


def is_disclosure(text: str) -> bool:
    """Return whether `text` has a listed phrase, or has a cue word and the classifier finds it harmful."""
    categories = load_matcher("disclosures").match_words(split_words(text.replace("’", "'")))
    if "disclosure" in categories:
        return True
    if "cue" not in categories:
        return False
    # Deferred, so that importing the content filter does not import the model runtime.
    from engine.content.classifier import classify_text

    return classify_text(text).is_harmful


def redact_disclosures(turns: Iterable[str]) -> Iterator[str]:
    """Yield `turns`, with "" in place of each disclosure and of the turns that directly follow it."""
    remaining_count = 0
    for turn in turns:
        remaining_count = _FOLLOWING_TURN_COUNT + 1 if is_disclosure(turn) else max(remaining_count - 1, 0)
        yield "" if remaining_count else turn
