import re
from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from config.settings import Settings
from engine.content.filter import ContentFilter
from engine.models.encoder import get_shared_encoder
from engine.scenes.factory import get_default_kind, load_scene_factory
from engine.scenes.improv import storage
from engine.scenes.improv.actor import SOURCE_PREFIX, Cue, ImprovActor
from engine.scenes.improv.grammar.opening import parse_line
from engine.scenes.improv.matcher import GOOD_FIT
from engine.scenes.improv.routine import CLOSING_BEAT, Kind
from engine.scenes.improv.routine_reader import SHIPPED_DIRECTORY, read_routines
from engine.scenes.model_store import replace_actors

OPENING = "Doctor, my cat has started paying rent."


@pytest.fixture(scope="module")
def routines():
    return {
        SOURCE_PREFIX + name: routine
        for name, routine in read_routines(SHIPPED_DIRECTORY.glob("*.txt")).items()
    }


def play(factory, opening, length=8, seed=None, content_filter=None, **options):
    scene = factory.create_scene(opening, length, content_filter or ContentFilter(), seed, **options)
    while not scene.is_finished:
        scene.generate_line()
    return scene.lines


def find_beats(routines, line):
    """Return the beats at which the line's own actor has a template that could give it."""
    return {
        beat
        for beat, templates in routines[line.source][line.actor].beats.items()
        for template in templates
        if re.fullmatch(".*".join(map(re.escape, re.split(r"\{[^}]*\}(?:'s|[.,])?", template))), line.text)
    }


@pytest.mark.parametrize(
    "opening", [[OPENING], ["whats in the bucket", "my replacement"], ["a haunted IKEA"]]
)
def test_every_length_ends_on_a_punchline_and_each_actor_speaks_its_own_lines(factory, routines, opening):
    for length in range(3, 31):
        lines = play(factory, opening, length, seed=length)
        assert [line.actor for line in lines] == [*"AB" * 15][:length]
        assert all(find_beats(routines, line) for line in lines[1:] if line.source)
        assert find_beats(routines, lines[-1]) & {2, 4, 6, 8, CLOSING_BEAT}
        assert len({line.text for line in lines}) == length


def test_a_seed_repeats_and_ignores_history(factory):
    lines = play(factory, [OPENING], seed=4)
    assert play(factory, [OPENING], seed=4, recent_sources=[lines[1].source]) == lines


def test_a_recent_routine_gives_way_while_another_fits(factory):
    sources = []
    opening = parse_line("My dog ate the couch.", get_shared_encoder())
    matches = factory.matcher.rank_routines(opening, [Kind.LINE], (), np.random.default_rng(0))
    fitting_count = sum(match.fit >= GOOD_FIT + 0.1 for match in matches)  # Clear of the score noise.
    for _ in range(fitting_count):
        sources.insert(0, play(factory, ["My dog ate the couch."], 3, recent_sources=sources)[1].source)
    assert len(set(sources)) == fitting_count >= 3


def test_no_opening_draws_a_new_routine_for_a_hundred_scenes(factory):
    sources = []
    for _ in range(100):
        sources.insert(0, play(factory, [], 3, recent_sources=sources)[0].source)
    assert len(set(sources)) == 100


@pytest.mark.parametrize(
    ("suggestion", "word"), [("a bowling alley", "bowling"), ("do a film noir in a laundromat", "laundromat")]
)
def test_a_suggestion_is_played_and_not_recited(factory, suggestion, word):
    lines = play(factory, [suggestion], seed=0)
    assert all(line.source for line in lines) and lines[0].text != suggestion
    assert word in " ".join(line.text for line in lines)


def test_a_duet_stays_in_a_routine_until_the_person_leaves_it(factory, routines):
    scene = factory.create_scene(["I want a divorce."], 20, ContentFilter(), 0, is_duet=True)
    first = scene.generate_line()
    scene.add_line(re.sub(r"\{[^}]*\}", "it", routines[first.source]["B"].beats[3][0]))
    assert scene.generate_line().source == first.source
    scene.add_line("Captain, the submarine is sinking and the torpedoes are gone!")
    assert scene.generate_line().source != first.source


def test_a_banned_word_is_avoided(factory):
    lines = play(factory, [OPENING], seed=1)
    word = max(
        re.findall(r"[a-z]+", " ".join(line.text for line in lines[1:])),
        key=lambda w: (w not in OPENING, len(w)),
    )
    replayed = play(factory, [OPENING], seed=1, content_filter=ContentFilter(banned_words=[word]))
    assert not any(re.search(rf"\b{word}\b", line.text) for line in replayed)


def test_only_the_routine_and_slots_pass_between_the_actors(factory, routines, monkeypatch):
    """Each actor holds only its own part, and B plays the same lines however A's are rewritten."""
    for role, actor in factory.actors.items():
        assert all(part == routines[SOURCE_PREFIX + part.info.name][role] for part in actor._parts)
    assert [field.name for field in fields(Cue)] == ["routine_index", "beat", "slots", "example_index"]
    expected = play(factory, [OPENING], seed=2)

    def get_other_lines(cue):
        candidates = ImprovActor.get_candidates(factory.actors["A"], cue)
        return [type(line)("Something else.", line.source, 0, 0) for line in candidates]

    monkeypatch.setattr(factory.actors["A"], "get_candidates", get_other_lines)
    actual = play(factory, [OPENING], seed=2)
    assert actual[2].text == "Something else." and actual[1::2] == expected[1::2]


WORDS = [
    "I",
    "you",
    "my",
    "the",
    "a",
    "not",
    "is",
    "did",
    "let's",
    "why",
    "cat",
    "geese",
    "Grandma",
    "ate",
    "running",
    "'s",
    ",",
    ".",
    "?",
    '"',
    "(",
    "🎉",
    "{X}",
    "5am",
    "and",
    "to",
    "of",
    "i'm",
    "ur",
]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(
        st.lists(st.sampled_from(WORDS), min_size=1, max_size=12).map(" ".join) | st.text(max_size=300),
        min_size=1,
        max_size=2,
    )
)
def test_any_opening_gets_a_whole_scene_with_no_placeholder(factory, opening):
    lines = play(factory, opening, 6, seed=0)
    assert len(lines) == 6
    assert not any("{" in line.text for line in lines if line.source)


def test_an_operators_routines_are_added_and_a_damaged_index_is_rebuilt(tmp_path, monkeypatch):
    shipped, own = tmp_path / "shipped", tmp_path / "own"
    for directory in (shipped, own):
        directory.mkdir()
    (shipped / "plain.txt").write_text(
        (SHIPPED_DIRECTORY / "plain-1.txt").read_text(encoding="utf-8"), "utf-8"
    )
    monkeypatch.setattr(storage, "SHIPPED_DIRECTORY", shipped)
    beats = "".join(
        f"{beat}{role}: Zeppelin {beat}{role}.\n" for beat in [*range(2, 9), "end"] for role in "AB"
    )
    (own / "Ours.TXT").write_text(
        f"# zeppelin\nwhen: A leak.\nA> The zeppelin is leaking.\nB> Our zeppelin leaks!\n{beats}"
    )
    options = Settings(home=tmp_path, routines_directory=own)
    for _ in range(2):
        own_factory = load_scene_factory(options)
        assert play(own_factory, ["The zeppelin is leaking."], seed=0)[1].text == "Zeppelin 2B."
        assert {info.kind for info in own_factory.matcher.routines} == {Kind.LINE}
        next(tmp_path.glob("actors/improv-*/A.npz")).write_bytes(b"PK\x03\x04 truncated")


@pytest.mark.parametrize(
    ("corpus", "expected"), [(None, "improv"), ("chitchat", "improv"), ("cornell", "modern")]
)
def test_an_operator_who_chose_a_corpus_keeps_it(tmp_path, corpus, expected):
    if corpus:
        with replace_actors(tmp_path, corpus):
            pass
    assert get_default_kind(Settings(home=tmp_path)) == expected
