"""Model-written sample files, with their expected dialogues in samples/expected.json."""

import json
from pathlib import Path

import pytest

from tests.engine.corpus.helpers import read_path

SAMPLES = Path(__file__).with_name("samples")
EXPECTED = json.loads((SAMPLES / "expected.json").read_text())


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
@pytest.mark.parametrize("name", EXPECTED)
def test_sample_gives_the_expected_dialogues(tmp_path, name, encoding, newline):
    (tmp_path / name).write_text((SAMPLES / name).read_text("utf-8"), encoding=encoding, newline=newline)
    dialogues, report = read_path(tmp_path / name)
    assert [list(dialogue.lines) for dialogue in dialogues] == EXPECTED[name]
    assert report.list_partial_reads() == []


@pytest.mark.parametrize(
    "name", ["screenplay.fountain", "subtitles.srt", "subtitles.vtt", "chat-messages.jsonl", "tv-seasons.csv"]
)
def test_format_is_detected_under_a_txt_suffix(tmp_path, name):
    (tmp_path / "a.txt").write_bytes((SAMPLES / name).read_bytes())
    assert [list(dialogue.lines) for dialogue in read_path(tmp_path / "a.txt")[0]] == EXPECTED[name]
