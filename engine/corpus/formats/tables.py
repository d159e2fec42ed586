"""Reads delimited tables with one utterance per row."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice

from config.errors import YesandError
from engine.corpus.dialogue import Dialogue
from engine.corpus.formats.fields import ALIASES, Field, Record, build_record
from engine.corpus.formats.records import group_records
from engine.corpus.formats.turns import BRACKETED, remove_directions
from engine.corpus.normalization import make_match_key
from engine.corpus.report import FileReport, OmissionReason
from engine.io.tables import DELIMITERS, parse_table

_ID_SAMPLE_ROWS = 200


def read_table(lines: Iterator[str], source: str, report: FileReport) -> Iterator[Dialogue]:
    report.format_name = "table"
    rows = parse_table(
        lines,
        report.path,
        ["text"],
        dict.fromkeys(ALIASES[Field.TEXT], "text"),
        normalize_heading=make_match_key,
        on_title_row=partial(report.record_omission, OmissionReason.FRONT_MATTER),
    )
    return group_records(_build_records(rows, report), source, report)


def has_table_header(head: str) -> bool:
    """Return whether the first line of `head` has both a text heading and a speaker heading."""
    headings = set(map(make_match_key, re.split(f"[{DELIMITERS}]", head.lstrip().partition("\n")[0])))
    return not headings.isdisjoint(ALIASES[Field.TEXT]) and not headings.isdisjoint(ALIASES[Field.SPEAKER])


def _drop_row_ids(records: Iterator[Record]) -> Iterator[Record]:
    """Ignore a column such as "Dialogue ID" if it numbers the rows and other columns identify the scene."""
    sample = list(islice(records, _ID_SAMPLE_ROWS))
    has_row_ids = len({record.get(Field.CONVERSATION) for record in sample}) == len(sample)
    for record in chain(sample, records):
        if has_row_ids and not record.keys().isdisjoint((Field.ACT, Field.SCENE, Field.LOCATION)):
            record.pop(Field.CONVERSATION, None)
        yield record


def _build_records(rows: Iterable[dict[str, str]], report: FileReport) -> Iterator[Record | None]:
    has_numbers = has_words = False
    for record in _drop_row_ids(map(build_record, rows)):
        text = record[Field.TEXT]
        has_numbers |= text.isdecimal()
        has_words |= bool(text) and not text.isdecimal()
        if record.get(Field.ROLE) == "system":
            report.record_omission(OmissionReason.SYSTEM_MESSAGE, text)
            yield None
        else:
            yield record | {Field.TEXT: remove_directions(text, report, BRACKETED)}
    if has_numbers and not has_words:
        raise YesandError(
            f'The text column of {report.path} has only numbers. Name the speech column "text".'
        )
