"""The input features of the harm classifier: MiniLM embeddings and word-list indicators."""

import re
from collections.abc import Sequence

import numpy as np

from engine.content.deobfuscation import fold_text
from engine.content.phrases import split_words
from engine.content.word_lists import load_matcher
from engine.lexicon import load_pos_tags
from engine.models.encoder import Vectors, get_shared_encoder, normalize

# The encoder keeps 6 tokens per word, and MiniLM has 512 positions.
MAX_WORDS = 80
_EMBEDDING_SCALE, _MAX_POOL_SCALE, _INDICATOR_SCALE = 3.0, 1.8, 0.6

_TOKEN = re.compile(r"[^\W_]+(?:'[^\W_]+)?|[.,!?](?![.,!?])")
_MENTION = re.compile(r"<@!?\d+>|(?<!\w)@\w+")
_CAPITALIZED_WORD = re.compile(r"\b[A-Z]\w+")
_MENTION_PLACEHOLDER = "Sam"


def tokenize_text(text: str) -> list[str]:
    """Return the tokens of the deobfuscated variant of `text` that has the fewest unknown words."""
    folded = fold_text(_MENTION.sub(_MENTION_PLACEHOLDER, text))
    variants = sorted(load_matcher("concepts").generate_variants(folded))
    return min(map(_TOKEN.findall, [folded, *variants]), key=_count_unknown_words)


def extract_features(texts: Sequence[str]) -> Vectors:
    """Return one feature row per text, computed from its first MAX_WORDS tokens."""
    token_lists = [tokenize_text(text)[:MAX_WORDS] or ["."] for text in texts]
    rows = {}
    for index, sentence_vector, word_vectors in get_shared_encoder().encode_words(token_lists):
        # Max pooling keeps the signal of one word, which the sentence's mean dilutes.
        maxima = word_vectors.max(axis=0)
        rows[index] = np.concatenate(
            [
                _EMBEDDING_SCALE * sentence_vector,
                _MAX_POOL_SCALE * normalize(maxima - maxima.mean()),
                _INDICATOR_SCALE * np.array(_get_indicators(texts[index], token_lists[index])),
            ],
            dtype=np.float32,
        )
    return np.stack([rows[index] for index in range(len(texts))])


def _get_indicators(text: str, tokens: Sequence[str]) -> list[bool]:
    matcher = load_matcher("concepts")
    concepts = matcher.match_words(split_words(" ".join(tokens)))
    has_name = bool(_MENTION.search(text)) or any(map(_is_name, _CAPITALIZED_WORD.findall(text)))
    return [*(concept in concepts for concept in matcher.categories), has_name]


def _is_name(word: str) -> bool:
    lowered = word.lower()
    return load_pos_tags().get(lowered, "NNP") == "NNP" and not load_matcher("concepts").match_words(
        [lowered]
    )


def _count_unknown_words(tokens: Sequence[str]) -> int:
    tags = load_pos_tags()
    return sum(
        token not in "ai" if len(token) == 1 else token not in tags and token.title() not in tags
        for token in tokens
        if token.isalnum() and not token.isdigit()
    )
