"""Reads people's comments and matches each to the title that it puns on."""

import html
import re
from collections.abc import Sequence
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from config.errors import YesandError
from config.limits import MAX_TITLE_LENGTH
from engine.io.readers import read_jsonl, read_table, read_text
from engine.puns.apprentice.storage import PeerPuns
from engine.puns.master.tokens import Tokens, detokenize, remove_punctuation, tokenize, tokenize_words

_MAX_CHANGED_WORDS = 3
# Hashtags, mentions, URLs and HTML tags.
_MARKUP = re.compile(r"[#@]\w+(?:\.\w+)*|https?://\S+|</?\w[^<>]*>")


def read_comments(path: Path) -> list[str]:
    """Return the `comment` field of a table or JSON Lines file, or the lines of any other file."""
    suffix = path.suffix.lower()
    if suffix in (".csv", ".tsv"):
        return [row["comment"] for row in read_table(path, ["comment"]) if row["comment"]]
    if suffix in (".json", ".jsonl"):
        comments = []
        for number, row in enumerate(read_jsonl(path), start=1):
            if not isinstance(row.get("comment"), str):
                raise YesandError(f'Row {number} of {path} needs a string in the "comment" field.')
            comments.append(row["comment"])
        return comments
    return [line for line in read_text(path).split("\n") if line.strip()]


def match_comments(comments: Sequence[str], titles: Sequence[str]) -> PeerPuns:
    """Assign each comment to the nearest title by character distance, then word distance, as in the paper."""
    title_words = list(map(tokenize_words, titles))
    title_texts = list(map(" ".join, title_words))
    puns: dict[str, list[str]] = {}
    for comment in comments:
        tokens = _tokenize_comment(comment)
        words = remove_punctuation(tokens)
        if not words or len(" ".join(words)) > MAX_TITLE_LENGTH:
            continue
        distances = process.cdist([" ".join(words)], title_texts, scorer=Levenshtein.distance)[0]
        nearest = min(
            (distances == distances.min()).nonzero()[0],
            key=lambda index: Levenshtein.distance(words, title_words[index]),
        )
        if is_close_variant(title_words[nearest], words):
            title = titles[nearest]
            if (text := detokenize(title, tokens)) not in puns.setdefault(title, []):
                puns[title].append(text)
    return PeerPuns(comment_count=len(comments), puns=puns)


def is_close_variant(title: Tokens, pun: Tokens) -> bool:
    """Return whether `pun` changes one to three words of `title` and retains at least one."""
    return 0 < Levenshtein.distance(title, pun) <= _MAX_CHANGED_WORDS and not set(title).isdisjoint(pun)


def _tokenize_comment(comment: str) -> Tokens:
    """Tokenise `comment` without markup, emoji, or leading and trailing punctuation."""
    tokens = tokenize(_MARKUP.sub(" ", html.unescape(comment)))
    tokens = tuple(token for token in tokens if token[0].isalnum() or token[0] in "'-:,&.")
    word_indices = [index for index, token in enumerate(tokens) if token[-1].isalnum()]
    return tokens[word_indices[0] : word_indices[-1] + 1] if word_indices else ()
