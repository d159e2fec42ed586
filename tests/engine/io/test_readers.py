import csv
import io
import json
import os
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from config.decoding import decode_lines, decode_text
from config.errors import YesandError
from config.limits import MAX_INPUT_BYTES
from engine.io.json_lines import parse_jsonl
from engine.io.readers import read_jsonl, read_table, read_text
from engine.io.tables import parse_table

ROWS = [{"film_title": "Amélie", "note": "sweet, short"}, {"film_title": "Up", "note": ""}]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_reads_the_same_in_each_encoding(tmp_path, encoding):
    (tmp_path / "a.txt").write_bytes("Café – it’s open\r\nNo\r\n".encode(encoding))
    assert read_text(tmp_path / "a.txt") == "Café – it’s open\nNo\n"


@pytest.mark.parametrize(
    "text",
    [
        'film_title,note\nAmélie,"sweet, short"\nUp,\n',
        "Film Title;NOTE\nAmélie;sweet, short\n;\n\nUp\n",
        '```csv\nfilm_title,note\nAmélie,"sweet, short"\nUp,\n```\n',
        "sep=;\nfilm_title;note;;\nAmélie;sweet, short;;\nUp;;;",
        "My films, so far\n\n film_title \t note\n Amélie \tsweet, short\nfilm_title\tnote\nUp\t\n",
        '"film_title", "note"\r\n"Amélie", "sweet, short"\r\n"Up", ""\r\n',
    ],
)
def test_table_dialects_give_the_same_rows(tmp_path, text):
    (tmp_path / "a.csv").write_text(text, encoding="utf-8")
    assert list(read_table(tmp_path / "a.csv", ["film_title", "note"])) == ROWS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "Missing: a, b"),
        ("a,c\n1,2", "Missing: b"),
        ("a,b,a\n1,2,3", "two columns called a"),
        ("a,b\n1,2\n1,well, no", "Line 3 .* more cells"),
        ('a,b\n1,"never closed\n2,3\n', "Line 2 .* unbalanced quotation mark"),
    ],
)
def test_an_invalid_table_is_rejected_with_its_cause(text, cause):
    with pytest.raises(YesandError, match=cause):
        list(parse_table(text, "t.csv", ["a", "b"]))


@pytest.mark.parametrize(
    "text", ['{"a": 1}\n\n{"A": 2}', '[{"a": 1},\n {"a": 2}]', '{\n "a": 1\n}\n{\n "a": 2\n}\n']
)
def test_json_lines_arrays_and_indented_objects(text):
    assert list(parse_jsonl(text, "t")) == [{"a": 1}, {"a": 2}]


@pytest.mark.parametrize("text", ['{"a": 1}\n{"a": ', '{"a": 1}\n7', "{}\n" + "[" * 100_000], ids=len)
def test_a_bad_json_row_is_named_by_line(text):
    with pytest.raises(YesandError, match="Line 2 of t"):
        list(parse_jsonl(text, "t"))


def test_missing_and_binary_files(tmp_path):
    with pytest.raises(YesandError, match="No such file"):
        read_jsonl(tmp_path / "absent.jsonl")
    with pytest.raises(YesandError, match="not a text file"):
        decode_text(b"PK\x03\x04\x00\x00", "book.xlsx")


def test_an_oversized_file_is_rejected_before_reading(tmp_path):
    (tmp_path / "a.txt").touch()
    os.truncate(tmp_path / "a.txt", MAX_INPUT_BYTES + 1)
    with pytest.raises(YesandError, match="at most 2 GB"):
        read_text(tmp_path / "a.txt")


def test_decoded_text_is_nfc_normalized():
    assert decode_text("ZOE\u0308: Hi".encode(), "t") == "ZO\xcb: Hi"


def test_only_unpaired_surrogates_are_dropped():
    text = r'{"a": ["\ud83d\ude00 cut \ud83d", "\\ud83d"]}'
    assert list(parse_jsonl(text, "t")) == [{"a": ["😀 cut ", r"\ud83d"]}]


LETTERS = st.characters(exclude_categories=["Cc", "Cs"], include_characters='\n",;')
CELL = st.text(LETTERS, min_size=1).map(lambda cell: unicodedata.normalize("NFC", cell))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.tuples(CELL, CELL)), st.sampled_from(",;\t"))
def test_csv_round_trip(rows, delimiter):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows([("who", "what"), *rows])
    parsed = parse_table(decode_text(stream.getvalue().encode(), "t"), "t", ["who", "what"])
    expected = [(who.strip(), what.strip()) for who, what in rows]
    assert [(row["who"], row["what"]) for row in parsed] == [row for row in expected if any(row)]


OBJECTS = st.dictionaries(st.sampled_from("abc"), st.none() | st.integers() | st.lists(st.text()) | st.text())


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(OBJECTS), st.booleans(), st.sampled_from([None, 2]), st.integers(1, 40))
def test_json_round_trip_at_any_chunk_boundary(rows, as_array, indent, chunk_length):
    text = "\n".join(json.dumps(value, indent=indent) for value in ([rows] if as_array else rows))
    chunks = [text[start : start + chunk_length] for start in range(0, len(text), chunk_length)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("engine.io.json_lines._MIN_READ_LENGTH", 1)
        assert list(parse_jsonl(chunks, "t")) == rows


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(OBJECTS, min_size=1), st.data())
def test_a_truncated_json_array_is_always_rejected(rows, data):
    text = json.dumps(rows)
    with pytest.raises(YesandError, match="Line 1 of t is not valid JSON"):
        list(parse_jsonl(text[: data.draw(st.integers(1, len(text) - 1))], "t"))


@settings(derandomize=True, deadline=None, max_examples=100)
@given(
    st.text("aé€😀 \n", min_size=1), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.integers(12, 40)
)
def test_a_stream_decodes_wherever_its_sample_ends(suffix, encoding, sample_bytes):
    text = "Zoë is " + suffix
    assert "".join(decode_lines(io.BytesIO(text.encode(encoding)), "t", sample_bytes)) == text
