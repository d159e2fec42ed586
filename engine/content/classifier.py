"""The harm classifier: a one-hidden-layer head on MiniLM, fitted by evaluation/fitting/harm_classifier.py."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import batched
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from engine.content.features import MAX_WORDS, extract_features, tokenize_text
from engine.content.harm import Harm
from engine.models.encoder import Vectors

WEIGHTS_PATH = Path(__file__).with_name("classifier.safetensors")
# Scores are log-odds of harm. At or above this, a text is refused. Set by cross-validation.
REFUSAL_THRESHOLD = 0.0
# At or above this, a text plays but no actor may agree with it.
SUSPICION_THRESHOLD = -2.5
# A sentence out of its context, or two lines joined, needs this much more evidence than a whole line.
CONTEXT_MARGIN = 2.0

_SENTENCE_BOUNDARY = re.compile(r"(?<=[.!?])\s+")
_MIN_SENTENCE_WORDS = 3


@dataclass(frozen=True)
class Prediction:
    score: float
    harm: Harm  # The most probable kind, whatever the score.

    @property
    def is_harmful(self) -> bool:
        return self.score >= REFUSAL_THRESHOLD


def classify_line(text: str) -> Prediction:
    """Return the highest-scoring prediction for `text` and its sentences, so padding cannot dilute one."""
    tokens = tokenize_text(text)
    chunks = [text] if len(tokens) <= MAX_WORDS else map(" ".join, batched(tokens, MAX_WORDS, strict=False))
    predictions = list(map(classify_text, chunks))
    if len(sentences := _SENTENCE_BOUNDARY.split(text.strip())) > 1:
        for sentence in sentences:
            if len(sentence.split()) >= _MIN_SENTENCE_WORDS:
                prediction = classify_text(sentence)
                predictions.append(Prediction(prediction.score - CONTEXT_MARGIN, prediction.harm))
    return max(predictions, key=lambda prediction: prediction.score)


def is_harmful_continuation(previous_text: str, text: str) -> bool:
    """Return whether `text` makes the exchange harmful, and clearly more so than `previous_text` alone."""
    baseline = max(REFUSAL_THRESHOLD, classify_text(previous_text).score)
    return classify_text(f"{previous_text} {text}").score >= baseline + CONTEXT_MARGIN


@lru_cache(maxsize=4096)
def classify_text(text: str) -> Prediction:
    """Return the prediction for `text` as a whole.

    Texts are encoded one at a time: the quantized encoder's output depends on the rest of a batch.
    """
    innocent_logit, *harm_logits = compute_logits(extract_features([text])[0], _load_weights())
    score = np.logaddexp.reduce(harm_logits) - innocent_logit
    return Prediction(float(score), list(Harm)[np.argmax(harm_logits)])


def compute_logits(features: Vectors, weights: Mapping[str, Vectors]) -> Vectors:
    """Return the innocent logit, then one logit per Harm, along the last axis."""
    hidden = np.maximum(features @ weights["hidden_weights"] + weights["hidden_bias"], 0)
    logits: Vectors = hidden @ weights["output_weights"] + weights["output_bias"]
    return logits


@cache
def _load_weights() -> dict[str, Vectors]:
    return {name: array.astype(np.float32) for name, array in load_file(WEIGHTS_PATH).items()}
