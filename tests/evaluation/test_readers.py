"""Each file reader accepts a valid record, and rejects it once any field is invalid."""

import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from config.errors import YesandError
from evaluation.reply_selection import BLOCK_SIZE, Exchange, read_exchanges
from evaluation.sheets import puns, scenes
from evaluation.sheets.generation import generate_versions
from evaluation.sheets.panel import Entry, PanelKey, read_answers, read_key
from evaluation.vote_reader import read_tallies

seeded = settings(derandomize=True, deadline=None, max_examples=100)

INVALID_CHOICE = st.sampled_from(["maybe", "6", "2.5", "1E+17"]) | st.text('xz", \n', min_size=1).map(
    "x{}".format
)
NON_TEXT = st.none() | st.booleans() | st.integers() | st.floats() | st.lists(st.integers(), min_size=1)
TEXT = st.text(st.characters(categories=["Lu", "Ll"], max_codepoint=0x17F), min_size=1, max_size=6)
# (valid values, invalid values) for each field. All valid values of an answer have the same meaning.
ANSWER_FIELDS = {
    "guess": (st.sampled_from(["human", "H", "Human."]), INVALID_CHOICE),
    "boring": (st.sampled_from(["no", "N", "FALSE", "0", "0.0"]), INVALID_CHOICE),
    "holds": (st.sampled_from(["3", "3.0", "3,00"]), INVALID_CHOICE),
    "funny": (st.sampled_from(["5", "5.0"]), INVALID_CHOICE),
    "judge_kind": (st.sampled_from(["person", "Person"]), INVALID_CHOICE),
}
ID_FIELD = (TEXT, st.sampled_from(["", "1.23457E+17"]))


@st.composite
def draw_record_pair(draw, **fields):
    """Return a valid record, and a copy with one invalid field."""
    record = {name: draw(valid) for name, (valid, _) in fields.items()}
    name = draw(st.sampled_from(list(fields)))
    return record, record | {name: draw(fields[name][1])}


@pytest.fixture(scope="module")
def write_record(tmp_path_factory):
    """Return a function that writes `record` to a new file, as CSV or JSON according to `name`."""

    def write(name, record, repeat=1):
        stream = io.StringIO()
        if name.endswith(".csv"):
            csv.writer(stream).writerows([record, record.values()])
        else:
            stream.write((json.dumps(record) + "\n") * repeat)
        path = tmp_path_factory.mktemp("input") / name
        path.write_text(stream.getvalue(), encoding="utf-8")
        return path

    return write


@seeded
@given(
    draw_record_pair(
        item=ID_FIELD,
        voter=ID_FIELD,
        author=ID_FIELD,
        mode=(st.just("Blind"), INVALID_CHOICE),
        **ANSWER_FIELDS,
    )
)
def test_read_tallies(write_record, records):
    valid, invalid = records
    (tally,) = read_tallies(write_record("votes.csv", valid))
    assert (tally.item, tally.mode, tally.author) == (valid["item"], "blind", valid["author"].lower())
    assert (tally.votes, tally.human, tally.not_boring, tally.ratings) == (
        1,
        1,
        1,
        {"holds": [3], "funny": [5]},
    )
    with pytest.raises(YesandError, match="vote 1"):
        read_tallies(write_record("votes.csv", invalid))


@seeded
@given(draw_record_pair(item=(st.sampled_from(["1", "1.0"]), INVALID_CHOICE), **ANSWER_FIELDS))
def test_read_answers(write_record, records):
    valid, invalid = records
    key = PanelKey(kind="scenes", seed=0, sheets={"judge-1": [[Entry(subject="s", author="a", text="t")]]})
    (answer,) = read_answers(write_record("judge-1.csv", valid).parent, key, scenes.QUESTIONS, None)
    assert answer.values == {"guess": "human", "boring": "no", "holds": "3", "funny": "5"}
    with pytest.raises(YesandError, match=r"judge-1\.csv"):
        read_answers(write_record("judge-1.csv", invalid).parent, key, scenes.QUESTIONS, None)


@seeded
@given(
    draw_record_pair(
        version=(st.just(1), st.integers(min_value=2)),
        kind=(st.sampled_from(["scenes", "puns"]), NON_TEXT | INVALID_CHOICE),
        seed=(st.integers(0, 10**6), TEXT | st.none()),
        sheets=(st.just({"judge-1": []}), NON_TEXT | st.dictionaries(TEXT, NON_TEXT, min_size=1)),
    )
)
def test_read_key(write_record, records):
    valid, invalid = records
    assert read_key(write_record("panel.key.json", valid).with_name("panel")).model_dump() == valid
    with pytest.raises(YesandError, match="corrupt"):
        read_key(write_record("panel.key.json", invalid).with_name("panel"))


@seeded
@given(
    draw_record_pair(
        opening=(st.lists(TEXT, min_size=1, max_size=2), NON_TEXT | st.just([])),
        length=(st.sampled_from([6, 6.0, "6"]), TEXT | st.sampled_from([0, 1, -6, 6.5, [6]])),
    ),
    NON_TEXT | st.lists(st.fixed_dictionaries({}, optional={"text": st.none(), "source": TEXT})),
)
def test_read_openings(write_record, records, malformed_lines):
    valid, invalid = (record | {"lines": malformed_lines} for record in records)
    assert scenes.read_openings([str(write_record("in.jsonl", valid))]) == [
        scenes.Opening(valid["opening"], 6)
    ]
    with pytest.raises(YesandError, match="row 1"):
        scenes.read_openings([str(write_record("in.jsonl", invalid))])


@seeded
@given(st.lists(st.just("cut \ud83d") | st.text(max_size=4), min_size=1, max_size=4))
def test_any_continuation_can_be_written_to_a_sheet(write_record, texts):
    path = write_record("in.jsonl", {"opening": ["Hi."], "ours": ["Hi.", *texts], "tags": ["a", "b"]})
    key = scenes.write_scene_panel(path.with_name("panel"), scenes.read_openings([str(path)]), None, 0)
    ((entry,),) = key.sheets["judge-1"]
    assert entry.author == "ours"
    assert len(entry.text.split("\n")) == 2 + len(texts)


@seeded
@given(draw_record_pair(title=(TEXT, NON_TEXT), pun=(TEXT, NON_TEXT)))
def test_read_puns(write_record, records):
    valid, invalid = records
    versions, _ = puns.read_puns([str(write_record("puns.jsonl", valid))])
    assert versions[valid["title"]]["human"].endswith(f"New title: {valid['pun'].capitalize()}")
    with pytest.raises(YesandError, match="row 1"):
        puns.read_puns([str(write_record("puns.jsonl", invalid))])


@seeded
@given(draw_record_pair(context=(st.lists(TEXT, min_size=1), NON_TEXT | st.just([])), reply=(TEXT, NON_TEXT)))
def test_read_exchanges(write_record, records):
    valid, invalid = records
    assert read_exchanges(write_record("in.jsonl", valid, BLOCK_SIZE)) == [Exchange(**valid)] * BLOCK_SIZE
    with pytest.raises(YesandError, match="row 1"):
        read_exchanges(write_record("in.jsonl", invalid, BLOCK_SIZE))


@pytest.mark.parametrize(
    ("opening", "limit"),
    [(scenes.Opening(["x" * 301], 8), "300 characters"), (scenes.Opening(["Hi"], 31), "30 lines")],
)
def test_limits_are_checked_before_any_scene_is_generated(opening, limit):
    with pytest.raises(YesandError, match=limit):
        generate_versions(None, [scenes.Opening(["Hi"], 8), opening], 8, 0, None)
