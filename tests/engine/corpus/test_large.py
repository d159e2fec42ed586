"""Streaming and sampling, tested on small corpora with lowered limits."""

import csv
import io
import json
import tracemalloc
import zipfile

import pytest
import yaml

from config.decoding import decode_lines
from config.errors import YesandError
from engine.corpus import cornell, sampling
from engine.corpus.dialogue import Dialogue
from engine.corpus.formats import records
from engine.corpus.load import load_corpus


def make_scenes(count):
    return [(f"Is goat {n} yours?", f'Yes, "Zoë" {n}.', f"Mine is {n}.", "Oh.") for n in range(count)]


def make_rows(count):
    for number, lines in enumerate(make_scenes(count)):
        for turn, text in enumerate(lines):
            yield {"film": f"Film {number // 10}", "scene": number, "name": "AB"[turn % 2], "text": text}


def format_table(count):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=";", lineterminator="\n")
    writer.writerows([["Our scenes"], ["Film", "Scene", "Name", "Line"]])
    writer.writerows((row | {"text": row["text"].replace(" ", "\n")}).values() for row in make_rows(count))
    return text.getvalue()


FORMATS = {
    "a.txt": lambda count: "\n\n".join("A: {}\nB: {}\nA: {}\nB: {}".format(*s) for s in make_scenes(count)),
    "a.csv": format_table,
    "a.yml": lambda count: yaml.safe_dump({"conversations": list(map(list, make_scenes(count)))}),
    "a.jsonl": lambda count: "\n".join(map(json.dumps, make_rows(count))),
    "flat.json": lambda count: json.dumps(list(make_rows(count)), ensure_ascii=False),
    "indented.json": lambda count: json.dumps(list(make_rows(count)), indent=2),
}


@pytest.fixture(autouse=True)
def small_buffers(monkeypatch):
    monkeypatch.setattr("engine.corpus.formats.batching.BATCH_LENGTH", 2000)
    monkeypatch.setattr(records, "MAX_BUFFER_BYTES", 50_000)
    monkeypatch.setattr("config.decoding.MAX_CHUNK_LENGTH", 500)
    monkeypatch.setattr(decode_lines, "__defaults__", (500,))


@pytest.fixture
def small_sample(monkeypatch):
    monkeypatch.setattr(sampling, "MAX_SAMPLE_LINES", 200)


def load_path(path, exclude=None):
    return load_corpus(str(path), path.parent, exclude)


def write_corpus(directory, name, count):
    (directory / name).write_text(FORMATS[name](count), encoding="utf-8")
    return directory / name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", FORMATS)
def test_streaming_preserves_every_dialogue(tmp_path, name, encoding):
    (tmp_path / name).write_text(FORMATS[name](100), encoding=encoding, newline="\r\n")
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(tmp_path / name, name)
    for corpus in load_path(tmp_path / name), load_path(tmp_path / "a.zip"):
        assert [dialogue.lines for dialogue in corpus.dialogues] == make_scenes(100)
        assert corpus.sampled_fraction == 1


@pytest.mark.parametrize(("name", "header"), [("a.srt", ""), ("a.vtt", "WEBVTT\n\n")])
def test_batching_preserves_every_subtitle(tmp_path, name, header):
    texts = [f"Line {number}." for number in range(200)]
    cues = (f"{number}\n00:00:01.000 --> 00:00:02.000\n{text}\n\n" for number, text in enumerate(texts))
    (tmp_path / name).write_text(header + "".join(cues))
    dialogues = load_path(tmp_path / name).dialogues
    assert len(dialogues) > 1
    assert [line for dialogue in dialogues for line in dialogue.lines] == texts


def test_an_encoding_change_after_the_sample_is_rejected(tmp_path):
    (tmp_path / "a.txt").write_text("A: Tea?\nB: Yes.\n\n" * 2000 + "A: Café?\nB: No.\n", encoding="cp1252")
    with pytest.raises(YesandError, match="Save it as UTF-8"):
        load_path(tmp_path / "a.txt")


@pytest.mark.parametrize(
    ("name", "invalid_row"), [("a.jsonl", '{"text": '), ("a.jsonl", "7"), ("a.csv", "1;2;3;4;5")]
)
@pytest.mark.parametrize("suffix", ["", "\n" * 2000])
def test_an_error_names_its_line_in_the_whole_file(tmp_path, name, invalid_row, suffix):
    valid_text = FORMATS[name](50).rstrip() + "\n"
    (tmp_path / name).write_text(valid_text + invalid_row + suffix, encoding="utf-8")
    with pytest.raises(YesandError, match=f"Line {len(valid_text.splitlines()) + 1} of {name}"):
        load_path(tmp_path / name)


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "flat.json", "a.yml"])
def test_memory_does_not_grow_with_the_file(tmp_path, small_sample, name):
    peaks = []
    for count in (400, 2400):
        path = write_corpus(tmp_path, name, count)
        tracemalloc.start()
        load_path(path)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 2 * peaks[0]


def test_the_sample_is_uniform_ordered_and_deterministic(tmp_path, small_sample):
    corpus = load_path(write_corpus(tmp_path, "a.jsonl", 500))
    indices = [make_scenes(500).index(dialogue.lines) for dialogue in corpus.dialogues]
    assert (len(indices), corpus.sampled_fraction) == (50, 0.1)
    assert indices == sorted(indices)
    assert {index // 100 for index in indices} == set(range(5))
    assert load_path(tmp_path / "a.jsonl") == corpus


def test_long_lines_have_more_weight(small_sample):
    assert len(sampling.sample_dialogues([Dialogue("a", ("x" * 1000, "y" * 1000))] * 100).dialogues) == 10


def test_overlong_dialogues_and_lines_are_split():
    long_dialogue = Dialogue("a", ("Hi.",) * (sampling.MAX_DIALOGUE_LINES + 2))
    long_line = Dialogue("a", ("A.", "B.", "x" * (sampling.MAX_LINE_LENGTH + 1), "C.", "D."))
    lengths = [
        len(dialogue.lines) for dialogue in sampling.sample_dialogues([long_dialogue, long_line]).dialogues
    ]
    assert lengths == [sampling.MAX_DIALOGUE_LINES, 2, 2, 2]


def test_exclusions_may_name_sources_outside_the_sample(tmp_path, small_sample):
    path = write_corpus(tmp_path, "a.jsonl", 1000)
    excluded = [f"Film {number}" for number in range(80)]
    (tmp_path / "films").write_text("\n".join([*excluded[:40], ", ".join(excluded[40:])]))
    sources = {dialogue.source for dialogue in load_path(path, tmp_path / "films").dialogues}
    assert sources
    assert sources.isdisjoint(excluded)


def test_cornell_is_sampled(tmp_path, small_sample):
    files = {
        cornell.TITLES_FILE: ["m0|goats"],
        cornell.LINES_FILE: [f"L{n}|u0|m0|AL|Line {n}." for n in range(1000)],
        cornell.CONVERSATIONS_FILE: [f"u0|u1|m0|['L{n}', 'L{n + 1}']" for n in range(0, 1000, 2)],
    }
    for name, lines in files.items():
        (tmp_path / name).write_text("\n".join(lines).replace("|", " +++$+++ "))
    corpus = load_path(tmp_path)
    assert (len(corpus.dialogues), corpus.sampled_fraction) == (100, 0.2)
