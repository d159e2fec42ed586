import random

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from config.settings import Settings
from engine.corpus.dialogue import Dialogue
from engine.scenes.factory import load_scene_factory
from engine.scenes.line_shapes import ShapeSampler, compute_shape_distances, compute_shapes
from tests.benchmarks.blind_rounds import measure_accuracies, play_pairs


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.text("aé .,?!'", max_size=12), min_size=1, max_size=5))
def test_a_shape_does_not_depend_on_neighbouring_texts(texts):
    assert np.array_equal(compute_shapes(texts), np.vstack([compute_shapes([text]) for text in texts]))


def test_distance_depends_on_length_and_punctuation_only():
    texts = [
        "No tea.",
        "Go now!",
        "Go now, then.",
        "Go now, and do not come back before the rain has stopped.",
    ]
    distances = compute_shape_distances(compute_shapes(texts), compute_shapes(["Go now."]))
    assert distances[0] == 0
    assert np.all(np.diff(distances) > 0)


def test_shapes_never_come_from_the_human_version_of_the_opening():
    original = ("Who is it?", "Me.", "No.", "Yes.")
    other = ("What a long day it has been.", "Indeed.", "Shall we go home, then?", "Yes, we shall!")
    sampler = ShapeSampler(Dialogue("film", lines) for lines in (original, other))
    for seed in range(10):
        shapes = sampler.draw_shapes(["who is it", "me"], 4, random.Random(seed))
        assert np.array_equal(shapes, compute_shapes([*original[:2], *other[2:]]))
    assert ShapeSampler([Dialogue("film", other)]).draw_shapes(other[:2], 4, random.Random(0)) is None
    assert ShapeSampler([]).draw_shapes(other[:2], 4, random.Random(0)) is None


def test_only_ordinary_scenes_are_identified_by_length_and_punctuation(trained_home):
    def measure_best_accuracy(baseline):
        factory = load_scene_factory(Settings(home=trained_home, profile="light"), "modern")
        return max(measure_accuracies(play_pairs(factory, 150, baseline=baseline)).values())

    ordinary, blind = measure_best_accuracy(baseline=True), measure_best_accuracy(baseline=False)
    assert blind < 0.65 < ordinary  # About 250 scenes give a standard error of 0.03.
