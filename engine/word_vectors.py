"""Reads word2vec and GloVe files with gensim, an optional dependency."""

import re
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from config.errors import YesandError

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

MAX_WORDS = 150_000

_HEADER = re.compile(rb"\s*\d+ \d+\s*")
_TEXT_ROW = re.compile(rb"\S+(?: [-+.\deE]+){2,}\s*")


def require_gensim(setting_name: str) -> None:
    """Raise YesandError, with the install command, if `setting_name` cannot work without gensim."""
    if find_spec("gensim") is None:
        raise YesandError(
            f"The setting {setting_name} needs gensim, the word2vec extra. In yesand's checkout, run "
            "`bin/install word2vec`. In a conda environment, run `conda install -c conda-forge gensim`."
        )


def load_word_vectors(path: Path) -> KeyedVectors:
    """Read a text or binary file, with or without a header or compression. Pickles are refused."""
    require_gensim("word_vectors")
    from gensim.models import KeyedVectors
    from gensim.utils import open as open_compressed

    try:
        with open_compressed(str(path.resolve()), "rb") as stream:
            first, second = stream.readline(1 << 16), stream.readline(1 << 16)
        header = bool(_HEADER.fullmatch(first))
        if not header and not _TEXT_ROW.fullmatch(first):
            raise ValueError
        loaded = KeyedVectors.load_word2vec_format(
            str(path.resolve()),
            binary=header and not _TEXT_ROW.fullmatch(second),
            no_header=not header,
            limit=MAX_WORDS,
            unicode_errors="replace",
        )
    except OSError as error:
        raise YesandError(f"Cannot read the word vectors {path}: {error.strerror or error}.") from None
    except ValueError, EOFError:
        raise YesandError(f"{path} is not a whole word2vec or GloVe file (text or binary).") from None
    return loaded
