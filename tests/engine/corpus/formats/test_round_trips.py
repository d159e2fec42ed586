"""Seeded property tests: dialogues that are written in each format are read back exactly."""

import csv
import io
import textwrap

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engine.corpus.helpers import format_jsonl, read_lines, read_path

WORDS = st.sampled_from(
    ["goat", "the", "Zoë", "it's", "5:30", "no,", "act", "scene", '"boat"', "42", "so;", "&"]
)
SENTENCES = st.builds(
    lambda first, words, mark: f"{first} {' '.join(words)} now{mark}",
    st.sampled_from(["Yes", "I", "Well,", "Mark this:", "Café"]),
    st.lists(WORDS, min_size=1, max_size=12),
    st.sampled_from(".?!"),
)
SCENES = st.lists(st.lists(SENTENCES, min_size=3, max_size=6).map(tuple), min_size=1, max_size=3)
SPEAKERS = ("Al", "Mrs. Bo")


def wrap_text(text, indent=""):
    return textwrap.fill(text, 30 + len(indent), initial_indent=indent, subsequent_indent=indent)


def make_script_writer(heading, format_speech):
    return lambda scenes: "".join(
        heading.format(number)
        + "".join(format_speech(SPEAKERS[index % 2], line) for index, line in enumerate(lines))
        for number, lines in enumerate(scenes, start=1)
    )


def make_subtitle_writer(header, separator):
    return lambda scenes: (
        header
        + "".join(
            f"{10 * minute + second + 1}\n00:0{minute}:0{second}{separator}000 --> "
            f"00:0{minute}:0{second}{separator}900\n{wrap_text(line)}\n\n"
            for minute, lines in enumerate(scenes)
            for second, line in enumerate(lines)
        )
    )


def write_table(scenes):
    stream = io.StringIO()
    writer = csv.writer(stream, delimiter=";", lineterminator="\n")
    writer.writerow(["Scene", "Character Name", "Line"])
    for number, lines in enumerate(scenes):
        writer.writerows(
            [number % 2, SPEAKERS[index % 2], wrap_text(line)] for index, line in enumerate(lines)
        )
    return stream.getvalue()


def write_messages(scenes):
    conversations = (
        [{"role": ("user", "assistant")[index % 2], "content": line} for index, line in enumerate(lines)]
        for lines in scenes
    )
    return format_jsonl(
        *({"messages": [{"role": "system", "content": "Hi."}, *turns]} for turns in conversations)
    )


WRITERS = {
    "colon.txt": make_script_writer("\n", lambda name, line: f"{name}: {wrap_text(line)}\n"),
    "colon_above.txt": make_script_writer("\n", lambda name, line: f"{name}:\n{wrap_text(line)}\n\n"),
    "play.txt": make_script_writer(
        "ACT {}\n\n", lambda name, line: f"{name}.  [Rises.] {wrap_text(line)}\n\n"
    ),
    "play_above.txt": make_script_writer(
        "SCENE {}.\n\n", lambda name, line: f"{name.upper()}.\n{wrap_text(line)}\n\n"
    ),
    "screenplay.txt": make_script_writer(
        "INT. ROOM {}\n\nA pause.\n\n",
        lambda name, line: f"{name.upper():>30}\n{wrap_text(line, ' ' * 10)}\n\n",
    ),
    "a.fountain": make_script_writer(
        "INT. ROOM {}\n\nA pause.\n\n", lambda name, line: f"{name.upper()}\n(low)\n{wrap_text(line)}\n\n"
    ),
    "a.srt": make_subtitle_writer("", ","),
    "a.vtt": make_subtitle_writer("WEBVTT\n\n", "."),
    "a.csv": write_table,
    "messages.jsonl": write_messages,
    "lines.jsonl": lambda scenes: format_jsonl(*({"source": "a", "lines": lines} for lines in scenes)),
    "a.yml": lambda scenes: yaml.safe_dump({"conversations": list(map(list, scenes))}, width=30),
}


@pytest.mark.parametrize("name", WRITERS)
@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    SCENES, st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]), st.sampled_from(["\n", "\r\n", "\r"])
)
def test_round_trip(tmp_path_factory, name, scenes, encoding, newline):
    path = tmp_path_factory.getbasetemp() / name
    path.write_text(WRITERS[name](scenes), encoding=encoding, newline=newline)
    assert [dialogue.lines for dialogue in read_path(path)[0]] == scenes


FRAGMENTS = [
    "AL: ",
    "BO:",
    "AL",
    "Bo. ",
    "\n",
    "\n\n",
    "hi",
    " ",
    "\t",
    "**",
    "INT. ",
    "<u>",
    "<v A>",
    "&#0;",
    "\x85",
    "ACT I",
    "Cast",
    "/*",
    "*/",
    "[[",
    "]]",
    *"()[]#@^~=>-_é",
]
SCRIPT_PREFIX = "INT. BARN\n\nAL\nHi.\n\nBO\nHello.\n\nINT. LAKE\n\n"
CUE_PREFIX = "1\n00:00:01.000 --> 00:00:02.000\n- Hi.\n- Hello.\n\n2\n00:01:01.000 --> 00:01:02.000\n"


@pytest.mark.parametrize(
    ("name", "prefix"),
    [
        ("b.txt", ""),
        ("b.fountain", SCRIPT_PREFIX),
        ("b.srt", CUE_PREFIX),
        ("b.vtt", f"WEBVTT\n\n{CUE_PREFIX}"),
    ],
    ids=["txt", "fountain", "srt", "vtt"],
)
@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=40))
def test_arbitrary_text_gives_well_formed_dialogues(tmp_path_factory, name, prefix, fragments):
    dialogues = read_lines(tmp_path_factory.getbasetemp() / name, prefix + "".join(fragments))
    assert not prefix or dialogues[0] == ("Hi.", "Hello.")
    for lines in dialogues:
        assert len(lines) > 1
        assert all(line and line == line.strip() and "\n" not in line for line in lines)
