import csv
import io
import json

import pytest

from evaluation.table_writers import CsvWriter, JsonWriter


@pytest.mark.parametrize(
    ("raw_text", "expected"),
    [
        ("=1+1", "'=1+1"),
        ("  +SUM(A1)", "'  +SUM(A1)"),
        ("-- and then", "'-- and then"),
        ("@everyone", "'@everyone"),
        ("well;=1+1", "well;'=1+1"),
        ("Two lines\n=1+1", "Two lines\n'=1+1"),
        ("1/2", "'1/2"),
        ('Crème, "brûlée" 🎉 = 2', 'Crème, "brûlée" 🎉 = 2'),
    ],
)
def test_csv_escapes_formulas_and_numbers(raw_text, expected):
    stream = io.StringIO(newline="")
    CsvWriter(stream, ["starter", "votes"]).write_rows([(raw_text, 3)])
    stream.seek(0)
    assert list(csv.reader(stream)) == [["\ufeffstarter", "votes"], [expected, "3"]]


@pytest.mark.parametrize("batches", [[], [[]], [[("=1",)], [], [("b",), (None,)]]])
def test_json_batches_form_one_unescaped_array(batches):
    stream = io.StringIO()
    writer = JsonWriter(stream, ["starter"])
    for batch in batches:
        writer.write_rows(batch)
    writer.finish()
    assert json.loads(stream.getvalue()) == [{"starter": text} for batch in batches for (text,) in batch]
