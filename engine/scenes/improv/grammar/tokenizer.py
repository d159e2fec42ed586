"""Splits typed text into words, with contractions expanded and missing apostrophes restored."""

import re
from dataclasses import dataclass

MAX_WORDS = 64

_WORD = re.compile(
    r"(?:Mr|Mrs|Ms|Dr|St)\.|\$?[^\W_]+(?:(?:['’&-]|(?<=\d)[.,:](?=\d))[^\W_]+)*%?|[.?!]+|[,;:\"()—–]"
)
_YOU_ARE = re.compile(r"(?i)ur(?= (?:an?|the|not|so|my|in|on|just|gonna|\w{3,}(?:ing|ed))\b|\W*$)")
_CLITIC = re.compile(r"(.+?)(n't|'s|'re|'ve|'ll|'m|'d)")
_CLITIC_WORDS = {"n't": "not", "'re": "are", "'ve": "have", "'ll": "will", "'m": "am"}
_NEGATED = "do does did is are was were has have had could would should"
_EXPANSIONS = {
    **{f"{verb}nt": f"{verb} not" for verb in _NEGATED.split()},
    **{f"{word}s": f"{word} 's" for word in ("there", "that", "what", "where", "who", "he", "she", "here")},
    **dict.fromkeys(("can't", "cant", "cannot"), "can not"),
    **dict.fromkeys(("won't", "wont"), "will not"),
    **dict.fromkeys(("let's", "lets"), "let 's"),
    **{"im": "I am", "ive": "I have", "youre": "you are", "youve": "you have", "youll": "you will"},
    **{"theyre": "they are", "theyve": "they have", "weve": "we have", "i": "I", "u": "you", "ur": "your"},
    **{"r": "are", "ain't": "is not", "aint": "is not", "yall": "you", "bc": "because", "cuz": "because"},
    **dict.fromkeys(
        [
            "sry",
            "tbh",
            "ngl",
            "fr",
            "rn",
            "lowkey",
            "highkey",
            "lol",
            "lmao",
            "haha",
            "omg",
            "smh",
            "btw",
            "idk",
            "gg",
            "aight",
        ],
        "",
    ),
    **{"gonna": "going to", "wanna": "want to", "gotta": "got to", "pls": "please", "plz": "please"},
}
# After these, "its" is a possessive. Elsewhere it is far more often a mistyped "it's".
_CLAUSE_OPENERS = frozenset((".", "?", "!", ",", "and", "but", "so", "think", "because", "now", "ok", "help"))


@dataclass(frozen=True)
class Word:
    text: str
    start: int  # The offset in the typed text. The parts of a contraction share one.


def split_words(text: str) -> list[Word]:
    """Return up to MAX_WORDS words and punctuation marks of `text`, or one full stop if it has none."""
    words: list[Word] = []
    for match in _WORD.finditer(text.replace("“", '"').replace("”", '"')):
        is_clause_start = not words or words[-1].text.lower() in _CLAUSE_OPENERS
        is_you_are = _YOU_ARE.match(text, match.start())
        parts = ["you", "are"] if is_you_are else _expand(match[0].replace("’", "'"), is_clause_start)
        words += (Word(part, match.start()) for part in parts)
    return words[:MAX_WORDS] or [Word(".", 0)]


def _expand(word: str, is_clause_start: bool) -> list[str]:
    lower = word.lower()
    if lower in _EXPANSIONS:
        return _EXPANSIONS[lower].split()
    if lower == "its" and is_clause_start:
        return ["it", "'s"]
    if clitic := _CLITIC.fullmatch(lower):
        stem = word[: len(clitic[1])]
        return ["I" if stem == "i" else stem, _CLITIC_WORDS.get(clitic[2], clitic[2])]
    return [word[-1]] if word[0] in ".?!" else [word]
