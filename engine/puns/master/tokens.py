"""Tokenisation, token-level diffs and detokenisation of titles."""

import re
import unicodedata
from itertools import groupby

from rapidfuzz.distance import Levenshtein

from engine.puns.pronunciation import is_vowel, pronounce

Tokens = tuple[str, ...]
# (removed words, inserted words). Either may be empty.
Replacement = tuple[str, str]

_TOKEN = re.compile(r"(?<=\w)['’]s\b|\w+(?:['’](?!s\b)\w+)*|\S", re.IGNORECASE)
_NO_SPACE_BEFORE = {"'s", *"-/:;,.!?)'"}
_NO_SPACE_AFTER = {*"-/("}


def tokenize(text: str) -> Tokens:
    """Return lower-case words, punctuation and "'s". "an" becomes "a", so that agreement is not a change."""
    tokens = _TOKEN.findall(unicodedata.normalize("NFC", text).replace("’", "'"))
    return tuple("a" if token.lower() == "an" else token.lower() for token in tokens)


def remove_punctuation(tokens: Tokens) -> Tokens:
    return tuple(token for token in tokens if token[0].isalnum())


def tokenize_words(text: str) -> Tokens:
    return remove_punctuation(tokenize(text))


def find_replacements(title: Tokens, pun: Tokens) -> list[Replacement]:
    title, pun = remove_punctuation(title), remove_punctuation(pun)
    replacements: list[Replacement] = []
    for is_equal, group in groupby(Levenshtein.opcodes(title, pun), lambda edit: edit.tag == "equal"):
        if not is_equal:
            edits = list(group)
            old = title[edits[0].src_start : edits[-1].src_end]
            new = pun[edits[0].dest_start : edits[-1].dest_end]
            replacements += (
                zip(old, new, strict=True) if len(old) == len(new) else [(" ".join(old), " ".join(new))]
            )
    return replacements


def detokenize(title: str, pun: Tokens) -> str:
    """Return `pun` as text with the case, spacing and punctuation of `title`."""
    title = unicodedata.normalize("NFC", title)
    matches, title_tokens = list(_TOKEN.finditer(title)), tokenize(title)
    alignment = {
        edit.dest_start + offset: edit.src_start + offset
        for edit in Levenshtein.opcodes(title_tokens, pun)
        if edit.tag in ("equal", "replace")
        for offset in range(edit.dest_end - edit.dest_start)
    }
    unchanged = {index: source for index, source in alignment.items() if title_tokens[source] == pun[index]}
    text = ""
    for index, token in enumerate(pun):
        if index in unchanged and unchanged.get(index - 1) == unchanged[index] - 1:
            text += title[matches[unchanged[index] - 1].end() : matches[unchanged[index]].start()]
        elif index and token not in _NO_SPACE_BEFORE and pun[index - 1] not in _NO_SPACE_AFTER:
            text += " "
        spelling = matches[unchanged[index]][0] if index in unchanged else _match_case(title, token)
        if (
            index not in unchanged
            and text.endswith("-")
            and index - 1 not in unchanged
            and not title.isupper()
        ):
            # The suffix of a blend stays in lower case: "Polenta-pede".
            spelling = token
        elif token == "a" and index + 1 < len(pun) and index + 1 not in unchanged:
            phones = pronounce(pun[index + 1])
            spelling = spelling[0] + ("N" if title.isupper() else "n") * bool(phones and is_vowel(phones[0]))
        text += spelling
    return text


def _match_case(title: str, token: str) -> str:
    if title.islower():
        return token
    return token.upper() if title.isupper() else " ".join(map(str.capitalize, token.split()))
