"""Validates the shipped routines, and the reader's errors."""

import re
from collections import Counter

import pytest

from config.errors import YesandError
from engine.content.filter import ContentFilter
from engine.scenes.improv.routine import CLOSING_BEAT, LAST_BEAT, Kind
from engine.scenes.improv.routine_reader import SHIPPED_DIRECTORY, read_routines

ROUTINE = """\
# lost-keys
when: The speaker has lost something.
X: object
A> I've lost my [keys].
B> Where is the [remote]?
""" + "".join(f"{beat}{role}: Line {beat} by {role}.\n" for beat in [*range(2, 9), "end"] for role in "AB")


@pytest.fixture(scope="module")
def routines():
    return read_routines(sorted(SHIPPED_DIRECTORY.glob("*.txt")))


def list_templates(routines):
    return [
        (name, role, beat, template)
        for name, routine in routines.items()
        for role, part in routine.items()
        for beat, templates in part.beats.items()
        for template in templates
    ]


def test_the_corpus_has_a_thousand_routines_and_every_kind(routines):
    kind_counts = Counter(routine["A"].info.kind for routine in routines.values())
    assert kind_counts.total() >= 1000
    assert min(kind_counts[kind] for kind in Kind) >= 20


def test_each_actors_usual_beats_have_two_variants(routines):
    assert not [
        (name, beat)
        for name, routine in routines.items()
        for beat in range(routine["A"].info.kind.first_beat, LAST_BEAT + 1)
        if len(routine["BA"[beat % 2]].beats[beat]) < 2
    ]


def test_lines_are_short_and_allowed_and_endings_are_not_questions(routines):
    content_filter = ContentFilter()
    assert not [
        (name, template)
        for name, _, beat, template in list_templates(routines)
        if len(re.sub(r"\{[^}]*\}", "slot", template).split()) > 24
        or not content_filter.allows(template)
        or (beat in (LAST_BEAT, CLOSING_BEAT) and template.rstrip('"').endswith("?"))
    ]


def test_the_actors_share_only_stock_phrases(routines):
    lines = {role: {text for _, owner, _, text in list_templates(routines) if owner == role} for role in "AB"}
    assert not {text for text in lines["A"] & lines["B"] if len(text.split()) > 6}


def test_no_joke_appears_in_two_routines(routines):
    names_by_words = {}
    for name, _, _, template in list_templates(routines):
        words = frozenset(re.findall(r"[a-z']+", template.lower()))
        if len(words) > 8:
            names_by_words.setdefault(words, set()).add(name)
    assert not [names for names in names_by_words.values() if len(names) > 1]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_reads_the_same_as_people_save_it(tmp_path, encoding):
    (tmp_path / "clean.txt").write_text(ROUTINE)
    typed = ROUTINE.replace("when:", "  When :").replace("2B:", "\n2b:").replace("X: object", "x: Object")
    (tmp_path / "typed.txt").write_text(typed, encoding=encoding, newline="\r\n")
    assert read_routines([tmp_path / "typed.txt"]) == read_routines([tmp_path / "clean.txt"])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("4B: Line 4 by B.\n", "", "`4B` is missing"),
        ("Line 3 by A", "Mind {Y}", "needs a row `Y:`"),
        ("Line 3 by A", "Stop {doing}", "needs a fallback"),
        ("Line 3 by A", "{X", "unmatched brace"),
        ("Line 3 by A", "{noun}", "not a placeholder"),
        ("[keys]", "keys", "must mark X"),
        ("X: object", "X: gadget", "'gadget' is not one of"),
        ("5A:", "4A:", "appears twice"),
        ("5A:", "Five:", "lacks a known key"),
    ],
)
def test_an_error_names_the_file_routine_and_cause(tmp_path, old, new, cause):
    (tmp_path / "own.txt").write_text(ROUTINE.replace(old, new))
    with pytest.raises(YesandError, match=rf"own.txt, line 1, routine lost-keys: .*{re.escape(cause)}"):
        read_routines([tmp_path / "own.txt"])
