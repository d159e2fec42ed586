import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from config.errors import YesandError
from config.limits import MAX_INPUT_BYTES
from engine.corpus.dialogue import Dialogue
from engine.corpus.files import MIN_ZIP_BOMB_BYTES
from engine.corpus.load import load_corpus
from tests.engine.corpus.helpers import SECOND, read_path

SCRIPT = "AL: Row, please.\nBO: I am rowing."


def load_dialogues(path):
    return load_corpus(str(path), path.parent).dialogues


def test_a_directory_and_its_zip_report_the_files_that_they_skip(tmp_path):
    files = {
        "act/one.txt": SCRIPT,
        "README.md": SCRIPT,
        ".hidden.txt": SCRIPT,
        "poster.png": "\0",
        "empty.csv": "",
    }
    (tmp_path / "own/act").mkdir(parents=True)
    with zipfile.ZipFile(tmp_path / "own.zip", "w") as archive:
        for name, text in files.items():
            (tmp_path / "own" / name).write_text(text)
            archive.writestr(name, text)
    for source in ("own", "own.zip"):
        dialogues, report = read_path(tmp_path / source)
        assert dialogues == [Dialogue("act/one", SECOND)]
        assert [(file.path, file.line_count) for file in report.files] == [
            ("act/one.txt", 2),
            ("empty.csv", 0),
        ]
        assert report.skipped_paths == {
            "hidden": [".hidden.txt"],
            "README or licence": ["README.md"],
            "unsupported file type": ["poster.png"],
        }


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("prose.txt", "Once upon a time.", "Found no dialogue"),
        ("alone.txt", "AL: One.\nAL: Two.", "two speakers"),
        ("a.csv", "who,what\nAl,Hi", "Missing: text"),
        ("a.csv", "Line,Character,Said\n1,Al,Hi\n2,Bo,Bye", "only numbers"),
        ("a.jsonl", '{"text": "Hi"}\n{"said": "Hi"}', 'Line 2 of a.jsonl needs a "text"'),
        ("a.yml", "conversations:\n- - 'Hi\n", "Line 3 of a.yml is not valid YAML"),
        pytest.param("a.yml", "[" * 5000, "nesting depth|nested too deeply", id="deep YAML"),
        ("a.zip", "not a zip", "Cannot unpack"),
        ("a.docx", "PK", "Cannot read files like a.docx"),
        ("absent", None, "There is no corpus"),
    ],
)
def test_invalid_input_is_rejected_with_its_cause(tmp_path, name, content, cause):
    if content:
        (tmp_path / name).write_text(content)
    with pytest.raises(YesandError, match=cause):
        load_dialogues(tmp_path / name)


def test_a_directory_over_the_limit_is_rejected_before_reading(tmp_path):
    for name in ("a.txt", "b.txt"):
        with (tmp_path / name).open("wb") as sparse_file:
            sparse_file.truncate(MAX_INPUT_BYTES // 2 + 1)
    with pytest.raises(YesandError, match=r"at most 2 GB unpacked; this one is 2\.01 GB"):
        load_dialogues(tmp_path)


@pytest.mark.parametrize(
    ("declared_size", "cause"), [(None, "zip bomb"), (MAX_INPUT_BYTES + 1, "at most 2 GB"), (100, "damaged")]
)
def test_a_zip_bomb_is_rejected_whatever_its_declared_size(tmp_path, declared_size, cause):
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", b"a" * (MIN_ZIP_BOMB_BYTES + 1))
        archive.filelist[0].file_size = declared_size or archive.filelist[0].file_size
    with pytest.raises(YesandError, match=cause):
        load_dialogues(tmp_path / "bomb.zip")


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_compression_that_cannot_be_streamed_is_rejected(tmp_path, method):
    with zipfile.ZipFile(tmp_path / "own.zip", "w", method) as archive:
        archive.writestr("a.txt", SCRIPT)
    with pytest.raises(YesandError, match="Unpack it"):
        load_dialogues(tmp_path / "own.zip")


def write_zip(directory):
    path = directory / "damaged.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(zipfile.ZipInfo("a.txt"), SCRIPT)
    return path


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.integers(0, len(SCRIPT) - 1), st.integers(1, 255))
def test_a_changed_byte_in_a_zip_member_is_always_rejected(tmp_path_factory, offset, mask):
    path = write_zip(tmp_path_factory.getbasetemp())
    data = bytearray(path.read_bytes())
    data[data.index(SCRIPT.encode()) + offset] ^= mask
    path.write_bytes(data)
    with pytest.raises(YesandError, match="damaged"):
        load_dialogues(path)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.integers(1, 100))
def test_a_truncated_zip_is_always_rejected(tmp_path_factory, removed_count):
    path = write_zip(tmp_path_factory.getbasetemp())
    path.write_bytes(path.read_bytes()[:-removed_count])
    with pytest.raises(YesandError, match="damaged"):
        load_dialogues(path)
