import gzip
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from config.errors import YesandError
from engine.puns.list_files import read_titles

BASICS = """tconst\ttitleType\tprimaryTitle\toriginalTitle\tisAdult
tt1\tmovie\t"Quoted" Crème\tx\t0
tt2\tmovie\tBarely Seen\tx\t0
tt3\ttvSeries\tA Series\tx\t0
tt4\tmovie\tFor Adults\tx\t1
tt5\tmovie\tNever Rated\tx\t0
""".encode()
RATINGS = b"tconst\taverageRating\tnumVotes\ntt1\t7\t100000\ntt2\t7\t99999\ntt3\t7\t500000\ntt4\t7\t500000\n"


def write_dumps(directory, ratings=RATINGS, basics=BASICS):
    paths = [directory / "title.ratings.tsv.gz", directory / "title.basics.tsv.gz"]
    for path, data in zip(paths, (ratings, basics), strict=True):
        path.write_bytes(gzip.compress(data))
    return paths


def test_only_non_adult_films_with_min_votes_are_read(tmp_path):
    assert read_titles(write_dumps(tmp_path)) == ['"Quoted" Crème']
    assert read_titles(write_dumps(tmp_path), min_votes=10) == ['"Quoted" Crème', "Barely Seen"]


def test_missing_dump_is_an_error(tmp_path):
    with pytest.raises(YesandError, match="come as a pair"):
        read_titles(write_dumps(tmp_path)[:1])


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.integers(1, len(gzip.compress(BASICS)) - 1))
def test_truncated_download_is_an_error(tmp_path_factory, byte_count):
    paths = write_dumps(tmp_path_factory.getbasetemp())
    paths[1].write_bytes(paths[1].read_bytes()[:byte_count])
    with pytest.raises(YesandError, match=r"Cannot read .*basics"):
        read_titles(paths)


@pytest.mark.parametrize(
    "dumps",
    [
        {"ratings": RATINGS + b"tt9\t7\n"},
        {"ratings": RATINGS + b"tt9\t7\tmany\n"},
        {"basics": BASICS + b"tt1\tmovie\n"},
        {"basics": BASICS + b"tt1\tmovie\t\xff\tx\t0\n"},
    ],
)
def test_malformed_row_is_an_error(tmp_path, dumps):
    with pytest.raises(YesandError, match="malformed row"):
        read_titles(write_dumps(tmp_path, **dumps))


def test_huge_compressed_line_is_not_loaded_into_memory(tmp_path):
    (tmp_path / "huge.tsv.gz").write_bytes(gzip.compress(b"a" * 1_000_000) * 100)
    tracemalloc.start()
    try:
        with pytest.raises(YesandError, match="not a text file"):
            read_titles([tmp_path / "huge.tsv.gz"])
        assert tracemalloc.get_traced_memory()[1] < 50_000_000
    finally:
        tracemalloc.stop()
