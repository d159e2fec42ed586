import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu

from engine.puns.apprentice.metrics import compute_bleu, compute_bleu_and_pinc, compute_pinc

sentences = st.lists(st.sampled_from("abcdef"), min_size=1, max_size=8).map(tuple)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(sentences, sentences)
def test_cached_bleu_equals_nltk(pun, reference):
    smoothing = SmoothingFunction().method1
    expected = sentence_bleu([reference], pun, smoothing_function=smoothing, auto_reweigh=True)
    assert compute_bleu(pun, reference) == pytest.approx(expected)


def test_pinc_is_fraction_of_new_tokens():
    assert compute_pinc(("life", "of", "pie", "crust"), ("life", "of", "pie")) == 0.25


def test_metrics_use_nearest_reference():
    puns = {"Black Swan": ("black", "flan"), "Top Gun": (), "Mad Max": ("mad", "snacks")}
    references = {"Black Swan": [("snack", "swan"), ("black", "flan")], "Top Gun": [("top", "bun")]}
    assert compute_bleu_and_pinc(puns, references) == (0.5, 0.5)
    assert compute_bleu_and_pinc(puns, {}) == (None, None)
