"""Selects the files of a corpus to read, and the reader for each."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import PurePosixPath

from config.decoding import decode_lines
from config.errors import YesandError
from engine.corpus.dialogue import Dialogue
from engine.corpus.files import CorpusFile
from engine.corpus.formats import convokit
from engine.corpus.formats.chatterbot import read_chatterbot
from engine.corpus.formats.discord_exports import reject_discord_export
from engine.corpus.formats.fountain import read_fountain
from engine.corpus.formats.json_records import read_json
from engine.corpus.formats.scripts import read_script
from engine.corpus.formats.subtitles import CUE_TIMING, read_subtitles
from engine.corpus.formats.tables import has_table_header, read_table
from engine.corpus.normalization import normalize_text
from engine.corpus.report import CorpusReport, FileReport
from engine.io.lines import read_at_least
from engine.progress import ProgressCallback

type Reader = Callable[[Iterator[str], str, FileReport], Iterator[Dialogue]]

READERS: dict[str, Reader] = {
    **dict.fromkeys((".txt", ".md", ".text", ".script"), read_script),
    **dict.fromkeys((".fountain", ".spmd"), read_fountain),
    **dict.fromkeys((".srt", ".vtt"), read_subtitles),
    **dict.fromkeys((".csv", ".tsv"), read_table),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), read_json),
    **dict.fromkeys((".yml", ".yaml"), read_chatterbot),
}
HEAD_LENGTH = 16 * 1024
_PROGRESS_INTERVAL_LINES = 10_000
_DOCUMENTATION_STEMS = ("readme", "license", "licence")
_JSON_START = re.compile(r'[\s\[]*\{\s*"')


def read_files(
    corpus_files: list[CorpusFile], corpus_name: str, report: CorpusReport, progress: ProgressCallback
) -> Iterator[Dialogue]:
    """Yield the dialogues of each supported file, and record the other files as skipped."""
    selected_files = _select_files(corpus_files, report)
    files_by_path = {corpus_file.path: corpus_file for corpus_file in corpus_files}
    completed_bytes, total_bytes = 0, sum(corpus_file.size for corpus_file in selected_files)

    def report_position(position: int) -> None:
        progress("Reading files", completed_bytes + position, total_bytes)

    for corpus_file in selected_files:
        path = corpus_file.path
        file_report = report.add_file(str(path))
        lines = _read_lines(corpus_file, report_position)
        head = read_at_least(lines, HEAD_LENGTH)
        head_text = "".join(head)
        reject_discord_export(head_text, str(path))
        if path.name in convokit.UTTERANCE_FILES:
            titles = convokit.read_titles(files_by_path.get(path.with_name(convokit.TITLES_FILE)), report)
            reader: Reader = partial(convokit.read_convokit, titles=titles)
            source = path.parent.name or corpus_name
        else:
            reader, source = _select_reader(path, head_text), str(path.with_suffix(""))
        if head_text.strip() or len(head_text) >= HEAD_LENGTH:
            yield from file_report.record_dialogues(
                reader(chain(head, lines), normalize_text(source), file_report)
            )
        completed_bytes += corpus_file.size
    report_position(0)


def _select_files(corpus_files: list[CorpusFile], report: CorpusReport) -> list[CorpusFile]:
    convokit_directories = {
        file.path.parent for file in corpus_files if file.path.name in convokit.UTTERANCE_FILES
    }
    selected_files = []
    for corpus_file in corpus_files:
        path = corpus_file.path
        if path.suffix.lower() not in READERS:
            _reject_unsupported_file(corpus_file, is_only_file=len(corpus_files) == 1)
            report.record_skipped_file(str(path), "unsupported file type")
        elif path.stem.lower() in _DOCUMENTATION_STEMS:
            report.record_skipped_file(str(path), "README or licence")
        elif path.parent in convokit_directories and path.name not in convokit.UTTERANCE_FILES:
            report.record_skipped_file(str(path), "ConvoKit metadata")
        else:
            selected_files.append(corpus_file)
    return selected_files


def _reject_unsupported_file(corpus_file: CorpusFile, is_only_file: bool) -> None:
    """Raise YesandError if `corpus_file` is an HTML export from Discord, or the corpus has no other file."""
    path = corpus_file.path
    if path.suffix.lower() in (".html", ".htm"):
        with corpus_file.open() as stream:
            reject_discord_export(stream.read(4 * HEAD_LENGTH).decode(errors="replace"), str(path))
    if is_only_file:
        raise YesandError(
            f"Cannot read files like {path.name}. The supported types are {', '.join(READERS)}."
        )


def _select_reader(path: PurePosixPath, head: str) -> Reader:
    """Return the reader for the suffix of `path`. Plain text may contain another format, so check `head`."""
    reader = READERS[path.suffix.lower()]
    if reader is read_script:
        if CUE_TIMING.search(head):
            return read_subtitles
        if _JSON_START.match(head):
            return read_json
        if has_table_header(head):
            return read_table
    return reader


def _read_lines(corpus_file: CorpusFile, report_position: Callable[[int], None]) -> Iterator[str]:
    with corpus_file.open() as stream:
        for index, line in enumerate(decode_lines(stream, str(corpus_file.path))):
            if index % _PROGRESS_INTERVAL_LINES == 0:
                report_position(stream.tell())
            yield line
