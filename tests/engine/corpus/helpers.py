"""Helpers for the corpus reader tests."""

import json

from engine.corpus.load import CorpusReader

FIRST = ("Is that a goat?", "Yes. At 5:30, it leaves.", "Then we must hurry.")
SECOND = ("Row, please.", "I am rowing.")


def format_jsonl(*rows):
    return "\n".join(map(json.dumps, rows))


def read_path(path):
    """Return the dialogues at `path` and the CorpusReport."""
    reader = CorpusReader(str(path), path.parent)
    return list(reader.iter_dialogues()), reader.report


def read_lines(path, text):
    """Write `text` to `path` and return the lines of each dialogue in it."""
    path.write_text(text, encoding="utf-8")
    return [dialogue.lines for dialogue in read_path(path)[0]]


def count_omissions(path):
    """Return the omission counts of the file at `path`, by reason name."""
    return {reason.name: omission.count for reason, omission in read_path(path)[1].files[0].omissions.items()}
