"""Normalises a chat message's spelling, capitalisation and punctuation."""

import re

from engine.corpus.chat_vocabulary import WORD_LISTS, WordAllowlist

_LAUGHTER = (
    r"\b(?:[abm]?h*(?:h+a+){2,}h*|a?hah|ha|(?:he){2,}h?|heh|(?:ja){2,}|lo+l(?:ol|z)*|lmf?ao|rofl|xd+|xp)\b"
)
_EMOTICON = r"(?<!\d)[:;=]['-]?(?:[()/\\|\]\[*]+|[dpo3s]\b)|\([:;]|</?3|\^[_.-]?\^|-_+-|[^\x00-\u024f]+"
# The lookahead lists the possible first characters, so that most positions fail fast.
_NOISE = re.compile(
    rf"(?=\b[abhjlmrx]|[:;=(<^\-\u0250-\U0010ffff])(?:{_LAUGHTER}[,.!]*|{_EMOTICON})", re.IGNORECASE
)
_CORRECTION = re.compile(r"\*+[^*]*|[^*]*\*+|\*[^*]+\*")
_UNSUPPORTED_TEXT = re.compile(
    r"[^A-Za-z0-9 .,!?'\":;()$%&/-]|\w\.[a-z]{2}|[a-z]\d|\d(?!st|nd|rd|th|s\b)[a-z]"
)
_REPEATED_WORD = re.compile(r"\b(\w+)(?: \1\b){3}")
_PHRASES = re.sub("[ -]", "[ -]", "|".join(WORD_LISTS["public_phrases"]).lower())
_PHRASE = re.compile(rf"\b(?:{_PHRASES})\b")
_WORD = re.compile(r"([A-Za-z]+(?:'[A-Za-z]+)?|\d\w*)")
_PHRASE_OR_WORD = re.compile(rf"((?:{_PHRASES})\b|{_WORD.pattern[1:-1]})", re.IGNORECASE)
_SENTENCE_START = re.compile(r"(?:^|(?<!\.\.)[.!?] )[\"(]?[a-z]")
_AUXILIARY_VERB = r"(?:am|is|are|was|were|do|does|did|have|has|can|could|will|would|should)(?:n?'t)?"
_QUESTION = re.compile(
    r"(?:^|[.!?] )(?:(?:so|and|but|oh|well|okay|hey|hi|hello|wait|yeah|cool|also),? )*"
    rf"(?:(?:who|what|where|when|why|how)(?:'s| {_AUXILIARY_VERB}| about| else| kinds?| many| much| long)\b"
    rf"|{_AUXILIARY_VERB} (?:you|we|they|I|he|she|there)\b|(?:is|was|does) (?:it|that|this|your)\b"
    r"|(?:what|why|how|who|where|you)$|(?:what|which) \w+ (?:do|did|are|is) )[^.!?]*$"
    r"|(?:what|how) about you$",
    re.IGNORECASE,
)
_PUNCTUATION_FIXES = [
    (re.compile(r"\.{2,}"), "..."),
    (re.compile(r"[?!]*\?[?!]*"), "?"),
    (re.compile(r"!{2,}"), "!"),
    (re.compile(r" +(?=[,.!?)])|,(?= *[,.!?])"), ""),
    (re.compile(r"(?<=[,!?.])(?=[A-Za-z])"), " "),
]
_IRREGULAR_PUNCTUATION = re.compile(r"[ ,.!?][,.!?)]|[,.!?][A-Za-z]")
_ITS = re.compile(
    r"\b[Ii]ts\b(?:(?<=^...)|(?<=[.,!?] ...)|(?= (?:a|an|the|my|so|too|not|just|more|very|been|like|all|okay"
    r"|pretty|kinda|super|good|\w+ly|\w+ing)\b))"
)


class ChatNormalizer:
    def __init__(self) -> None:
        self._allowlist = WordAllowlist()

    def normalize_message(self, message: str) -> str | None:
        """Return `message` as a sentence, "" if it is only noise, or None if it may contain a name."""
        if "*" in message and _CORRECTION.fullmatch(message):
            return ""
        text = " ".join(_NOISE.sub(" ", message).split()).lstrip(".,!?- ").rstrip(",;:-/ ")
        lowered = text.lower()
        if (
            _UNSUPPORTED_TEXT.search(text)
            or _REPEATED_WORD.search(lowered)
            or text.count("(") != text.count(")")
        ):
            return None
        segments = (_PHRASE_OR_WORD if _PHRASE.search(lowered) else _WORD).split(text)
        raw_words = segments[1::2]
        spellings = [word for word in map(self._allowlist.get_spelling, raw_words) if word]
        if len(spellings) < len(raw_words) or any(
            map(_is_probable_name, segments[2::2], raw_words[1:], spellings[1:], strict=False)
        ):
            return None
        segments[1::2] = spellings
        return _fix_punctuation("".join(segments)) if raw_words else ""


def _is_probable_name(separator: str, raw_word: str, spelling: str) -> bool:
    """Return whether `raw_word` is a common word that is capitalised in mid-sentence."""
    return raw_word.istitle() and spelling.islower() and not separator.rstrip(' "(').endswith((".", "!", "?"))


def _fix_punctuation(text: str) -> str:
    if _IRREGULAR_PUNCTUATION.search(text):
        for pattern, replacement in _PUNCTUATION_FIXES:
            text = pattern.sub(replacement, text)
    text = _SENTENCE_START.sub(lambda match: match[0].upper(), _ITS.sub("it's", text))
    if text.rstrip('")').endswith((".", "!", "?")):
        return text
    return text + ("?" if _QUESTION.search(text) else ".")
