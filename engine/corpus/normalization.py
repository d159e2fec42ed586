"""Text normalisation for corpus lines."""

import html
import re
import unicodedata

_STYLE_TAG = re.compile(r"</?(?:[ubip]|em|strong|pre|html|font|span|br)\b[^<>]{0,80}>", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,8};")
_EMPHASIS = re.compile(r"(?<![\w*])([*_])(?=\w)([^*_]{1,60})(?<=\S)\1(?![\w*])(?=.*\w)")
_NON_ALPHANUMERIC = re.compile(r"[\W_]+")
_UNPRINTABLE = re.compile(
    r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\ud800-\udfff\ufeff\ufffd]"
)
_SPACE_BEFORE_PUNCTUATION = re.compile(r" (?=[,;!?]|\.(?:$| (?!\.)))(?<=\w )")
_TYPOGRAPHY = str.maketrans(
    {"‘": "'", "’": "'", "`": "'", "´": "'", "“": '"', "”": '"', "…": "...", "—": " -- ", "–": " -- "}
)
_NEEDS_NORMALIZATION = re.compile(r"[^ -~]|[&<*_`]| [ ,;!?.]")


def normalize_text(text: str) -> str:
    """Return `text` with plain punctuation and spacing, and no entities, style tags or control codes."""
    if not _NEEDS_NORMALIZATION.search(text):
        return text.strip()
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    text = _STYLE_TAG.sub("", text).translate(_TYPOGRAPHY)
    text = " ".join(_UNPRINTABLE.sub("", text).split())
    return _SPACE_BEFORE_PUNCTUATION.sub("", _EMPHASIS.sub(r"\2", text).replace(". . .", "..."))


def make_match_key(text: str) -> str:
    """Return a key for comparing `text` that ignores case, spacing and punctuation."""
    return _NON_ALPHANUMERIC.sub("", unicodedata.normalize("NFKC", text).casefold())
