"""Validates every row of engine/puns/data/taglines. Each test lists all the rows that fail it."""

from collections import Counter

from config.settings import Settings
from engine.content.filter import ContentFilter
from engine.puns.safety import is_insulting
from engine.puns.search.writer import SearchWriter
from engine.puns.taglines import MAX_TAGLINE_WORDS, TAGLINE_DIRECTORY, load_tagline_rows
from engine.puns.titles import load_shipped_titles, make_title_key

ROWS = load_tagline_rows(TAGLINE_DIRECTORY)


def test_titles_are_shipped_and_not_sensitive():
    assert ROWS
    assert {row.title for row in ROWS} - set(load_shipped_titles()) == set()


def test_taglines_are_within_word_limit():
    assert [row for row in ROWS if len(row.tagline.split()) > MAX_TAGLINE_WORDS] == []


def test_rows_pass_content_filter():
    allows = ContentFilter().allows
    assert [row for row in ROWS if not all(map(allows, row)) or is_insulting(row.title, row.pun)] == []


def test_puns_and_taglines_are_unique():
    puns = Counter((row.title, row.pun) for row in ROWS)
    taglines = Counter(make_title_key(row.tagline) for row in ROWS)
    assert [key for counts in (puns, taglines) for key, count in counts.items() if count > 1] == []


def test_search_writer_generates_every_pun(tmp_path):
    writer = SearchWriter(Settings(home=tmp_path))
    assert [row for row in ROWS if not writer.reconstruct_pun(row.title, row.pun)] == []
