"""Reads ConvoKit corpora, which store utterances and conversation titles in separate files."""

from collections.abc import Iterator, Mapping

from config.decoding import decode_lines
from engine.corpus.dialogue import Dialogue
from engine.corpus.files import CorpusFile
from engine.corpus.formats.fields import Field, Record
from engine.corpus.formats.json_records import build_json_record
from engine.corpus.formats.records import SOURCE_FIELDS, group_records
from engine.corpus.report import CorpusReport, FileReport
from engine.io.json_lines import MAX_VALUE_LENGTH, parse_jsonl

UTTERANCE_FILES = ("utterances.jsonl", "utterances.json")
TITLES_FILE = "conversations.json"


def read_titles(corpus_file: CorpusFile | None, report: CorpusReport) -> dict[str, Record]:
    """Return the source fields of each conversation in `corpus_file`, by lower-case conversation ID."""
    if corpus_file is None:
        return {}
    name = str(corpus_file.path)
    if corpus_file.size > MAX_VALUE_LENGTH:
        report.record_skipped_file(name, f"ConvoKit titles of over {MAX_VALUE_LENGTH // 1024**2} MB")
        return {}
    with corpus_file.open() as stream:
        conversations = next(parse_jsonl("".join(decode_lines(stream, name)), name), {})
    return {
        conversation_id: {
            field: value for field, value in build_json_record(row).items() if field in SOURCE_FIELDS
        }
        for conversation_id, row in conversations.items()
        if isinstance(row, dict)
    }


def read_convokit(
    lines: Iterator[str], source: str, report: FileReport, titles: Mapping[str, Record]
) -> Iterator[Dialogue]:
    """Yield the threads of each conversation, with its entry in `titles` as their source."""
    report.format_name = "ConvoKit corpus"

    def add_title(record: Record) -> Record:
        title = titles.get(record.get(Field.CONVERSATION, "").lower(), {})
        return {Field.TITLE: source} | record | title

    records = map(build_json_record, parse_jsonl(lines, report.path))
    return group_records(map(add_title, records), source, report)
