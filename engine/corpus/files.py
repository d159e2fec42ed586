"""Lists the files of a corpus (one file, a directory or a zip archive) and enforces its size limits."""

import math
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from config.errors import YesandError
from config.limits import MAX_INPUT_BYTES
from engine.corpus.report import CorpusReport

# Dialogue compresses about 4:1. Archives that unpack to less than MIN_ZIP_BOMB_BYTES are not checked.
MAX_COMPRESSION_RATIO = 200
MIN_ZIP_BOMB_BYTES = 16 * 1024**2
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


@dataclass(frozen=True, slots=True)
class CorpusFile:
    path: PurePosixPath  # Relative to the directory or archive.
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]


@contextmanager
def open_corpus_files(path: Path, report: CorpusReport) -> Iterator[list[CorpusFile]]:
    """Yield the visible files at `path`, sorted by path. They can be opened until the context exits."""
    if path.is_dir():
        files = (file for file in path.rglob("*") if file.is_file())
        corpus_files = [_describe_file(file, file.relative_to(path)) for file in files]
        yield _check_total_size(_skip_hidden(corpus_files, report))
    elif path.suffix.lower() == ".zip":
        with _translate_zip_errors(path):
            archive = zipfile.ZipFile(path)
        with archive:
            yield _skip_hidden(_list_members(archive, path), report)
    else:
        yield _check_total_size([_describe_file(path, Path(path.name))])


def _describe_file(file: Path, relative_path: Path) -> CorpusFile:
    return CorpusFile(PurePosixPath(relative_path.as_posix()), file.stat().st_size, partial(_open_file, file))


@contextmanager
def _open_file(file: Path) -> Iterator[IO[bytes]]:
    try:
        with file.open("rb") as stream:
            yield stream
    except OSError as error:
        raise YesandError(f"Cannot read {file}: {error.strerror}.") from None


def _list_members(archive: zipfile.ZipFile, path: Path) -> list[CorpusFile]:
    @contextmanager
    def open_member(member: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
        # zipfile decompresses a whole bzip2 or LZMA block at once, regardless of the declared size.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise YesandError(
                f"{path} uses an unsupported compression method. Unpack it and pass the directory."
            )
        with _translate_zip_errors(path), archive.open(member) as stream:
            yield stream

    members = [member for member in archive.infolist() if not member.is_dir()]
    corpus_files = _check_total_size(
        [
            CorpusFile(PurePosixPath(member.filename), member.file_size, partial(open_member, member))
            for member in members
        ]
    )
    uncompressed_size = sum(corpus_file.size for corpus_file in corpus_files)
    if uncompressed_size > max(MIN_ZIP_BOMB_BYTES, MAX_COMPRESSION_RATIO * path.stat().st_size):
        raise YesandError(
            f"{path} looks like a zip bomb: it unpacks to over {MAX_COMPRESSION_RATIO} times its size."
        )
    return corpus_files


def _skip_hidden(corpus_files: list[CorpusFile], report: CorpusReport) -> list[CorpusFile]:
    visible_files = []
    for corpus_file in corpus_files:
        if any(part.startswith((".", "~$", "__MACOSX")) for part in corpus_file.path.parts):
            report.record_skipped_file(str(corpus_file.path), "hidden")
        else:
            visible_files.append(corpus_file)
    return visible_files


def _check_total_size(corpus_files: list[CorpusFile]) -> list[CorpusFile]:
    size = sum(corpus_file.size for corpus_file in corpus_files)
    if size > MAX_INPUT_BYTES:
        raise YesandError(
            f"A corpus can be at most {MAX_INPUT_BYTES // 1024**3} GB unpacked; "
            f"this one is {math.ceil(100 * size / 1024**3) / 100:,.2f} GB."
        )
    return sorted(corpus_files, key=lambda corpus_file: corpus_file.path)


@contextmanager
def _translate_zip_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except _ZIP_ERRORS:
        raise YesandError(f"Cannot unpack {path}: it is damaged, has a password or is not a zip.") from None
