"""Reverses common obfuscations of a word: homoglyphs, leetspeak, masks, spacing and repeated letters."""

import re
import unicodedata
from collections.abc import Iterator

_HOMOGLYPHS = str.maketrans(
    "асԁеһіјкморѕтухнвпαβεικνορτυχηᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢøłđıƒ¢€’‘“”—–",
    "acdehijkmopstyxhbnabeikvoptuxnabcdefghijklmnoprstuvwyzoldifce''\"\"..",
) | {first + n: ord("a") + n for first in map(ord, "🇦🅐🅰") for n in range(26)}
_INVISIBLE_CATEGORIES = ("Mn", "Me", "Cf")
_FILLERS = "\u115f\u1160\u2800"  # Blank, but classed as letters or symbols.
_SYMBOL = re.compile(r"([^\w\x00-\x7f])")
_LEET_TABLES = [str.maketrans("0134579@$!+", f"o{one}eastgasit") for one in "il"]

_OBFUSCATION_PREFILTER = re.compile(r"[\d@$*#_~|`\\+]|[.!-](?<=[a-z].)-*[a-z]|([a-z])\1\1|---| [b-hj-z][ .]")
_MARKDOWN = re.compile(r"[*_~|`\\]")
_LEET_WORD = re.compile(r"(?<![\w@$])(?=[\w@$!+]*[a-z])[a-z]*(?:[\d@$]|[!+](?=\w))(?:[\w@$]|[!+](?=\w))*")
_SPACED_LETTERS = re.compile(r"(?<![\w'])\w(?:[ .,*_/-]{1,3}\w(?![\w'])){2,}")
_INNER_PUNCTUATION = re.compile(r"(?<=[a-z])[.-](?=[a-z])")
_MASKED_WORD = re.compile(
    r"(?<![\w*#])(?:[a-z]+(?:[*#@%]+[a-z]+)+|[a-z]+[*#]{2,}|(?<!')[b-hj-z](?:-{2,}[a-z]{1,3}|-{3,})"
    r"|[a-z]*([a-z])\1\1[a-z]*)(?![\w*#])"
)
_REPEATED_LETTER = re.compile(r"([a-z])\1+")
_MAX_WORD_LENGTH = 40


def fold_text(text: str) -> str:
    """Return `text` in lower case, with homoglyphs mapped to ASCII and no accents or invisible characters."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text).casefold().translate(_HOMOGLYPHS)
    visible = (
        c for c in letters if unicodedata.category(c) not in _INVISIBLE_CATEGORIES and c not in _FILLERS
    )
    return _SYMBOL.sub(r" \1 ", "".join(visible))


def generate_variants(folded: str, listed_words: str) -> Iterator[str]:
    """Yield the deobfuscated variants of `folded`. A mask such as d**n is resolved against `listed_words`."""
    if not _OBFUSCATION_PREFILTER.search(folded):
        return

    def unmask_word(match: re.Match[str]) -> str:
        if len(match[0]) > _MAX_WORD_LENGTH:
            return _REPEATED_LETTER.sub(r"\1", match[0])
        pattern = re.sub(r"[*#@%-]", ".", _REPEATED_LETTER.sub(r"\1{1,2}", match[0]))
        listed = re.search(f"\n({pattern})\n", listed_words)
        return listed[1] if listed else _REPEATED_LETTER.sub(r"\1", match[0])

    def join_letters(match: re.Match[str]) -> str:
        word = "".join(filter(str.isalnum, match[0]))
        return f"{word} {word[1:]}" if word[0] in "ai" else word

    without_markdown = _MARKDOWN.sub("", folded)
    variants = {
        folded,
        without_markdown,
        _INNER_PUNCTUATION.sub("", without_markdown),
        _SPACED_LETTERS.sub(join_letters, folded),
    }
    for text in [text for text in variants if _LEET_WORD.search(text)]:
        variants.update(_decode_leetspeak(text, table) for table in _LEET_TABLES)
    variants.update([_MASKED_WORD.sub(unmask_word, text) for text in variants])
    yield from variants - {folded}


def _decode_leetspeak(text: str, table: dict[int, int]) -> str:
    return _LEET_WORD.sub(lambda match: match[0].translate(table), text)
