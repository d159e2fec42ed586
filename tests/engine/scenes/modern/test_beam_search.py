from itertools import product

import numpy as np

from engine.models.language import LanguageModel
from engine.scenes.modern.beam_search import BeamInput, BeamWeights, search_candidates
from engine.scenes.modern.candidates import SearchBudget
from engine.scenes.modern.prompts import format_continuation, format_prompt


def test_the_correct_answer_is_found_among_thousands_within_budget():
    subjects = ["The", "My", "Your", "That", "Every", "No", "Some", "Her", "One", "This", "Our", "His"]
    nouns = [
        "boat",
        "uncle",
        "fence",
        "goat",
        "piano",
        "nurse",
        "storm",
        "sock",
        "judge",
        "apple",
        "train",
        "hat",
    ]
    verbs = ["sank", "left", "broke", "sang", "waited", "fell", "lied", "won", "burned", "slept", "ran"]
    lines = [" ".join(words) for words in product(subjects, nouns, verbs, ["today.", "again."])]
    lines.insert(1234, "The capital of France is Paris.")
    model = LanguageModel(threads=2)
    token_ids = model.tokenizer.encode_batch([format_continuation(line) for line in lines], 12)
    beam_input = BeamInput(token_ids, np.zeros(token_ids.shape), np.zeros(len(lines), np.float32))
    prompt = format_prompt(["What is the capital of France?"])
    completed, tree = search_candidates(
        model, prompt, beam_input, SearchBudget(300), BeamWeights(0.08, 0, 0, 0)
    )
    assert tree.node_count <= len(model.tokenizer.encode(prompt)) + 300
    assert completed[tree.log_probs[completed].sum(axis=1).argmax()] == 1234
