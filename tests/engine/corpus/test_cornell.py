import hashlib
import json
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from config.errors import YesandError
from engine.corpus import cornell
from engine.corpus.dialogue import Dialogue
from engine.corpus.load import load_corpus

GOATS = Dialogue("The Goat and I: Part II", ("It's the <goat>...", "Which goat?", "The café goat."))
BOATS = Dialogue("Boats, Boats", ("Row.", "I am rowing."))


@pytest.fixture
def directory(tmp_path):
    """Synthetic lines in the official layout, including its encoding faults."""
    corpus_directory = tmp_path / "copy" / "cornell movie-dialogs corpus"
    corpus_directory.mkdir(parents=True)
    texts = [b"It\x92s the &lt;goat&gt;\x85", b"<u>Which</u> goat?\x81", b"The caf\xe9\tgoat."]
    texts += [b"Ahoy.", b"", b"Row.", b"I am rowing."]
    rows = [b"L%d|u0|m0|AL|%s" % row for row in enumerate(texts)]
    files = {
        cornell.LINES_FILE: b"\n".join(reversed(rows)),
        cornell.CONVERSATIONS_FILE: b"u0|u1|m0|['L0', 'L1', 'L2']\nu2|u3|m10|['L3', 'L4', 'L5', 'L6']\n",
        cornell.TITLES_FILE: b"m0|the goat and i: part ii|1999\nm10|boats, boats|2001\n",
    }
    for name, content in files.items():
        (corpus_directory / name).write_bytes(content.replace(b"|", b" +++$+++ "))
    (corpus_directory.parent / "__MACOSX").mkdir()
    (corpus_directory.parent / "__MACOSX" / cornell.LINES_FILE).write_bytes(b"\0\5")
    return corpus_directory.parent


@pytest.fixture
def archive(directory):
    return Path(shutil.make_archive(str(directory), "zip", directory))


@pytest.fixture
def server(archive, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=archive.parent)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(cornell, "URL", f"http://127.0.0.1:{server.server_port}/{archive.name}")
        yield
        server.shutdown()


def test_zip_and_directory_give_the_same_dialogues(directory, archive, tmp_path):
    for source in (directory, archive):
        corpus = load_corpus(str(source), tmp_path)
        assert (corpus.name, corpus.dialogues) == ("cornell", [GOATS, BOATS])


def test_download_is_verified_and_cached(server, archive, tmp_path, monkeypatch):
    monkeypatch.setattr(cornell, "SHA256", hashlib.sha256(archive.read_bytes()).hexdigest())
    assert load_corpus("cornell", tmp_path / "cache").dialogues == [GOATS, BOATS]
    archive.unlink()
    assert load_corpus("Cornell", tmp_path / "cache").dialogues == [GOATS, BOATS]


def test_a_failed_download_leaves_the_cache_empty(server, archive, tmp_path):
    with pytest.raises(YesandError, match="SHA-256"):
        load_corpus("cornell", tmp_path / "cache")
    archive.unlink()
    with pytest.raises(YesandError, match=r"Could not download .* yesand train PATH"):
        load_corpus("cornell", tmp_path / "cache")
    assert not list((tmp_path / "cache").iterdir())


def test_a_missing_file_is_named(directory, tmp_path):
    next(directory.rglob(cornell.CONVERSATIONS_FILE)).unlink()
    with pytest.raises(YesandError, match=f"lacks {cornell.CONVERSATIONS_FILE}"):
        load_corpus(str(directory), tmp_path)


@pytest.mark.parametrize(
    ("exclusion_text", "expected"),
    [
        ("m10", [GOATS]),
        ("Film\r\n\r\n# a note\r\n M10 \r\n", [GOATS]),
        ("m0, m10", []),
        ('"boats, boats"', [GOATS]),
        ('["m0"]', [BOATS]),
        ('{"film": "m0"}', [BOATS]),
        (
            json.dumps(
                {"context": ["It\ufffds the <goat>", "<u>Which</u> goat?"], "reply": "The café goat."}
            ),
            [BOATS],
        ),
        (json.dumps({"opening": ["Row.", "I am rowing."], "length": 2}), [GOATS]),
        (json.dumps({"human": ["Row.", "I am rowing.", "In another film."]}), [GOATS, BOATS]),
        ("", [GOATS, BOATS]),
    ],
)
def test_exclusion_formats(directory, tmp_path, exclusion_text, expected):
    (tmp_path / "exclude").write_text(exclusion_text)
    assert load_corpus(str(directory), tmp_path, tmp_path / "exclude").dialogues == expected


@pytest.mark.parametrize(
    ("exclusion_text", "cause"), [("m0\nm11", '"m11", which is not'), ('{"x": 1}', "Row 1")]
)
def test_an_invalid_exclusion_is_rejected(directory, tmp_path, exclusion_text, cause):
    (tmp_path / "exclude").write_text(exclusion_text)
    with pytest.raises(YesandError, match=cause):
        load_corpus(str(directory), tmp_path, tmp_path / "exclude")
