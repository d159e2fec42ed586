"""Decides whether a line may be played.

`allows` and `get_refusal_reason` use only word lists, and are cheap enough for thousands of candidates.
The `screen_` methods, `allows_reply` and `allows_dialogue` also run the classifier, and load it on first use.
"""

import re
from collections.abc import Iterable, Sequence
from enum import StrEnum

from engine.content.contact import has_contact_details
from engine.content.deobfuscation import fold_text
from engine.content.disclosures import is_disclosure
from engine.content.harm import REFUSALS, Harm, Refusal
from engine.content.phrases import PhraseMatcher, split_words
from engine.content.word_lists import load_matcher


class Rating(StrEnum):
    GENERAL = "general"
    MATURE = "mature"


# By category of the word lists, most severe first. A reason never repeats the offending word.
NEVER = {
    "self_harm": REFUSALS[Harm.SELF_HARM].message,
    "slur": "It contains a slur or hateful language, which never plays.",
    "abuse": "It touches on sexual violence or urges self-harm, which never plays.",
}
MATURE_ONLY = {
    "sexual": "It is too sexual for the general rating.",
    "profanity": "It contains profanity, which the general rating leaves out.",
}
CONTACT = "It contains a link or contact details."
BANNED = "It contains words that this server has banned."

# A masked word such as f*** is read as the first listed word that fits it.
_WORD_LISTS = ("profanity", "slurs", "abuse", "sexual", "innocent")
# A name that is spelled like a listed word: capitalized, and next to another capitalized word.
_NAME_HOMOGRAPHS = "(?:Dick|Virgin|Hooker|Dyke|Coon|Cock|Guido|Sambo)"
_TITLE_WORD = r"(?!(?:A|An|The|My|Your|His|Her|You|Big|Little|Suck|Head|Pic|Pics|Sucker)\b)[A-Z][a-z]+"
_NAME = re.compile(
    rf"\b{_NAME_HOMOGRAPHS}(?= {_TITLE_WORD}\b(?! [A-Z]))|\b(?:Mr|Mrs|Ms|Dr)\.? {_NAME_HOMOGRAPHS}\b"
)
_PLAIN_BAN = re.compile(r"\*?[a-z\d][a-z\d '’-]*\*?")


class ContentFilter:
    def __init__(
        self,
        rating: Rating = Rating.GENERAL,
        banned_words: Iterable[str] = (),
        banned_lines: Iterable[str] = (),
    ) -> None:
        self.rating = Rating(rating)
        self._reasons = NEVER | (MATURE_ONLY if self.rating is Rating.GENERAL else {}) | {"banned": BANNED}
        self._banned_lines = {_get_line_key(fold_text(line)) for line in banned_lines if line.strip()}
        bans = {fold_text(word).strip().strip('"') for word in banned_words} - {""}
        phrases = sorted(ban for ban in bans if _PLAIN_BAN.fullmatch(ban))
        # Emoji, symbols and scripts without spaces have no word boundaries, so they match as substrings.
        self._banned_fragments = bans.difference(phrases)
        self._banned = (
            PhraseMatcher("\n".join(["[banned]", *map(_format_ban_entry, phrases)])) if phrases else None
        )

    def get_refusal_reason(self, text: str) -> str | None:
        """Return the user-facing reason why the word lists refuse `text`, or None."""
        folded = fold_text(text)
        categories = load_matcher(*_WORD_LISTS).match_text(fold_text(_NAME.sub("Sam", text)))
        if self._banned:
            categories |= self._banned.match_text(folded)
        if categories:
            if {"sexual", "child"} <= categories:
                categories.add("abuse")
            if reason := next((reason for name, reason in self._reasons.items() if name in categories), None):
                return reason
        if has_contact_details(folded):
            return CONTACT
        if self._banned_lines and _get_line_key(folded) in self._banned_lines:
            return BANNED
        if self._banned_fragments and any(fragment in folded for fragment in self._banned_fragments):
            return BANNED
        return None

    def allows(self, text: str) -> bool:
        """Return whether the word lists allow `text`."""
        return self.get_refusal_reason(text) is None

    def screen_submission(self, text: str, previous_text: str | None = None) -> Refusal | None:
        """Return why a person's line `text`, which follows `previous_text`, is refused, or None.

        A message of support takes precedence over every other reason.
        """
        from engine.content.classifier import classify_line, classify_text, is_harmful_continuation

        reason = self.get_refusal_reason(text)
        if reason == NEVER["self_harm"]:
            return REFUSALS[Harm.SELF_HARM]
        prediction = classify_line(text)
        refusal = REFUSALS[prediction.harm] if prediction.is_harmful else None
        if reason and not (refusal and refusal.is_support):
            return Refusal(reason)
        if not refusal and previous_text and is_harmful_continuation(previous_text, text):
            return REFUSALS[classify_text(f"{previous_text} {text}").harm]
        return refusal

    def screen_opening(self, lines: Sequence[str]) -> Refusal | None:
        """Return the first message of support for a person's `lines`, or else the first refusal, or None."""
        refusals = filter(None, map(self.screen_submission, lines, [None, *lines], strict=False))
        return max(refusals, key=lambda refusal: refusal.is_support, default=None)

    def allows_reply(self, text: str, previous_texts: Sequence[str]) -> bool:
        """Return whether an actor may play `text` after `previous_texts`, the scene so far."""
        from engine.content.classifier import SUSPICION_THRESHOLD, classify_line

        if not self.allows(text) or is_disclosure(text):
            return False
        if self.screen_submission(text, previous_texts[-1] if previous_texts else None):
            return False
        is_agreement = bool(load_matcher("agreement").match_words(split_words(fold_text(text))))
        return not is_agreement or all(
            classify_line(previous_text).score < SUSPICION_THRESHOLD for previous_text in previous_texts[-2:]
        )

    def allows_dialogue(self, lines: Sequence[str]) -> bool:
        """Return whether every line of a stored dialogue may be played after the lines before it."""
        return all(map(self.allows, lines)) and all(
            self.allows_reply(line, lines[:index]) for index, line in enumerate(lines)
        )


def _get_line_key(folded: str) -> str:
    return "".join(split_words(folded)).replace(".", "") or folded.strip()


def _format_ban_entry(ban: str) -> str:
    """Return `ban` in PhraseMatcher notation, with inflections or wildcards."""
    words = " ".join(word for word in split_words(ban) if word != ".")
    suffix = "*" if ban.endswith("*") else "~" if len(words) > 2 else ""
    return f"{'*' if ban.startswith('*') else ''}{words}{suffix}"
