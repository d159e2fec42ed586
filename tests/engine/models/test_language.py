import numpy as np
import pytest

from engine.models.encoder import SentenceEncoder
from engine.models.language import LanguageModel

PROMPT = '"What is the capital of France?"\n"'
CONTINUATIONS = ['Paris."', 'Paris, of course."', 'A pair of wet socks."', 'Paris, I think. Or is it Lyon?"']


@pytest.fixture(scope="module")
def model():
    return LanguageModel(threads=2)


def sum_log_probs(model, prompt, continuations):
    return model.score_continuations(prompt, model.tokenizer.encode_batch(continuations, 20)).log_probs.sum(
        axis=1
    )


def test_the_converted_model_ranks_the_correct_answer_first(model):
    paris, london, socks = sum_log_probs(model, PROMPT, ['Paris."', 'London."', 'Socks."'])
    assert paris > london + 2 > socks + 2


def test_batched_scores_match_single_scores(model):
    alone = [sum_log_probs(model, PROMPT, [text])[0] for text in CONTINUATIONS]
    assert sum_log_probs(model, PROMPT, CONTINUATIONS) == pytest.approx(alone, abs=0.8)


def test_incremental_expansion_matches_full_expansion(model):
    at_once = sum_log_probs(model, PROMPT, CONTINUATIONS)
    tree = model.create_tree(PROMPT, model.tokenizer.encode_batch(CONTINUATIONS, 20), max_tokens=80)
    for depth in (1, 2):
        tree.expand_rows(np.arange(4), depth)
    tree.expand_rows(np.array([3, 1]), 20)
    assert tree.log_probs[[1, 3]].sum(axis=1) == pytest.approx(at_once[[1, 3]], abs=0.8)


def test_scores_match_across_several_forward_passes(model):
    prompt = '"Hello there, how are you today?"\n' * 12 + PROMPT
    continuations = [f'{number} bottles of milk stood on the wall."' for number in range(30)] + CONTINUATIONS
    assert sum_log_probs(model, prompt, continuations)[-4:] == pytest.approx(
        sum_log_probs(model, prompt, CONTINUATIONS), abs=0.8
    )


def test_a_control_token_is_encoded_as_text(model):
    assert 0 not in model.tokenizer.encode("<|endoftext|>")


def test_sentence_embeddings_preserve_order_and_similarity():
    cat, tax, kitten = SentenceEncoder(2).encode(
        ["My cat is hungry.", "Tax is due in April, sir.", "Feed the kitten."]
    )
    assert np.linalg.norm(cat) == pytest.approx(1)
    assert cat @ kitten > cat @ tax + 0.3


def test_a_long_prompt_is_truncated(model):
    assert (
        model.create_tree(
            "猫" * 3000, model.tokenizer.encode_batch(CONTINUATIONS, 20), max_tokens=0
        ).node_count
        == 240
    )
