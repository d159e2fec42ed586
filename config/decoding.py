"""Decodes input files. It is in `config` because the settings files need it too."""

import io
import math
import unicodedata
from collections.abc import Iterator
from typing import IO

from config.errors import YesandError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # In order of preference.
SAMPLE_BYTES = 8 * 1024**2
MAX_CHUNK_LENGTH = 1024**2


def decode_text(data: bytes, name: str) -> str:
    """Return `data` as NFC-normalised text with LF line endings. `name` is used in errors."""
    return "".join(decode_lines(io.BytesIO(data), name, len(data) + 1))


def decode_lines(stream: IO[bytes], name: str, sample_bytes: int = SAMPLE_BYTES) -> Iterator[str]:
    """Yield the lines of the seekable `stream`, in the encoding of its first `sample_bytes` bytes.

    Lines keep their LF terminator. A line over MAX_CHUNK_LENGTH is yielded in several chunks.
    """
    from charset_normalizer import from_bytes

    sample = stream.read(sample_bytes)
    if len(sample) == sample_bytes:
        # Truncate at whitespace and to an even length, so that no multibyte character is split.
        end = max(sample.rfind(b"\n"), sample.rfind(b" "), 0)
        sample = sample[: end + end % 2]
    encodings = [match.encoding for match in from_bytes(sample, cp_isolation=ENCODINGS, threshold=math.inf)]
    encoding = min(encodings, key=ENCODINGS.index, default="utf_8").replace("utf_8", "utf_8_sig")
    del sample
    stream.seek(0)
    with io.TextIOWrapper(stream, encoding) as text:
        try:
            while line := text.readline(MAX_CHUNK_LENGTH):
                if "\0" in line:
                    raise UnicodeError
                yield unicodedata.normalize("NFC", line)
        except UnicodeError:
            raise YesandError(f"{name} is not a text file, or mixes encodings. Save it as UTF-8.") from None
