import random

import pytest

from config.errors import YesandError
from engine.corpus.dialogue import Corpus, Dialogue
from engine.corpus.rules import LENGTH_RULES
from engine.corpus.split import split_corpus


def make_corpus(sources, dialogues, seed=0, lengths=(2, 14)):
    """Return a corpus of distinct lines, each of which fits both rules, the modern one only, or neither."""
    rng = random.Random(seed)

    def make_line(number, position):
        return f"Line {number} {position}" + " word" * rng.choice([0, 0, 0, 0, 0, 12, 30]) + "."

    return Corpus(
        "synthetic",
        [
            Dialogue(
                f"film {rng.randrange(sources)}", tuple(make_line(n, k) for k in range(rng.randint(*lengths)))
            )
            for n in range(dialogues)
        ],
    )


def collect_lines(*groups):
    return {line for dialogues in groups for dialogue in dialogues for line in dialogue.lines}


@pytest.mark.parametrize(("sources", "dialogues"), [(1, 60), (2, 40), (3, 300), (40, 1500)])
@pytest.mark.parametrize("seed", range(3))
def test_the_parts_are_disjoint_and_the_halves_balanced(sources, dialogues, seed):
    corpus = make_corpus(sources, dialogues, seed)
    split = split_corpus(corpus)
    a, b = split.halves.values()
    held_out = collect_lines(*split.held_out.values())
    assert not {d.source for d in a} & {d.source for d in b}
    assert not collect_lines(a) & collect_lines(b)
    assert not collect_lines(a, b) & (held_out | collect_lines(split.development))
    assert not held_out & collect_lines(split.development)
    assert 0.3 < len(collect_lines(a)) / len(collect_lines(a, b)) < 0.7
    for kind, scenes in split.held_out.items():
        assert scenes and all(map(LENGTH_RULES[kind], collect_lines(scenes)))
    assert split == split_corpus(corpus)


def test_a_large_corpus_holds_out_a_thousand_openings_and_keeps_long_lines():
    split = split_corpus(make_corpus(100, 12_000))
    for scenes in split.held_out.values():
        assert len({scene.lines[:2] for scene in scenes}) == len(scenes) >= 1000
    assert min(len(scene.lines) for scene in split.held_out["modern"]) >= 6
    assert len(split.development) == 100
    assert not all(map(LENGTH_RULES["modern"], collect_lines(split.halves["A"])))


def test_a_copy_of_a_held_out_scene_is_not_trained_on():
    original = make_corpus(10, 200).dialogues
    split = split_corpus(Corpus("twice", original + [Dialogue("remake", d.lines) for d in original]))
    assert not collect_lines(*split.halves.values()) & collect_lines(*split.held_out.values())


def test_one_unbroken_script_splits_into_parts():
    split = split_corpus(make_corpus(1, 1, lengths=(300, 300)))
    assert [{d.source for d in half} for half in split.halves.values()] in (
        [{"film 0, part 1"}, {"film 0, part 2"}],
        [{"film 0, part 2"}, {"film 0, part 1"}],
    )
    assert split.held_out["modern"]


@pytest.mark.parametrize(
    "dialogues", [[], make_corpus(2, 3).dialogues, [Dialogue("loop", ("Go on.", "No way.") * 50)]]
)
def test_a_small_corpus_is_rejected(dialogues):
    with pytest.raises(YesandError, match="too small to split"):
        split_corpus(Corpus("tiny", dialogues))


def test_a_corpus_in_another_script_is_refused_as_not_english():
    with pytest.raises(YesandError, match="English"):
        split_corpus(Corpus("goats", [Dialogue("a", (f"Где коза {n}?", f"Там {n}.")) for n in range(50)]))
