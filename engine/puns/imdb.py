"""Streams film titles from IMDb's title.basics and title.ratings dumps."""

import gzip
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from config.errors import YesandError

# The threshold for a well-known film in Hämäläinen and Alnajjar (2019).
DEFAULT_MIN_VOTES = 100_000
_MAX_LINE_BYTES = 1 << 16


def is_imdb_dump(path: Path) -> bool:
    return next(_read_lines(path), b"").startswith(b"tconst\t")


def read_imdb_titles(paths: Sequence[Path], min_votes: int) -> list[str]:
    """Return the non-adult films with at least `min_votes`. `paths` are the two dumps, in either order."""
    basics, ratings = (
        [path for path in paths if column in next(_read_lines(path))]
        for column in (b"primaryTitle", b"numVotes")
    )
    if len(basics) != 1 or len(ratings) != 1:
        raise YesandError(
            "IMDb's dumps come as a pair. Pass both title.basics.tsv.gz and title.ratings.tsv.gz."
        )
    try:
        rating_rows = _parse_rows(_read_lines(ratings[0]))
        film_ids = {b"tconst", *(row[b"tconst"] for row in rating_rows if int(row[b"numVotes"]) >= min_votes)}
        # Filter before splitting: title.basics has twelve million rows.
        lines = (line for line in _read_lines(basics[0]) if line.partition(b"\t")[0] in film_ids)
        films = (
            row for row in _parse_rows(lines) if row[b"titleType"] == b"movie" and row[b"isAdult"] != b"1"
        )
        return [film[b"primaryTitle"].decode() for film in films]
    except KeyError, ValueError:
        raise YesandError(f"{basics[0]} or {ratings[0]} has a malformed row. Download them again.") from None


def _parse_rows(lines: Iterator[bytes]) -> Iterator[dict[bytes, bytes]]:
    # The dumps use no quoting, so the csv module would misread titles that start with a quotation mark.
    header = next(lines).strip().split(b"\t")
    return (dict(zip(header, line.strip().split(b"\t"), strict=False)) for line in lines if line.strip())


def _read_lines(path: Path) -> Iterator[bytes]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            # The limit bounds memory use when a small archive expands to one huge line.
            yield from iter(lambda: stream.readline(_MAX_LINE_BYTES), b"")
    except (OSError, EOFError, zlib.error) as error:
        raise YesandError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None
