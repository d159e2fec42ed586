"""Downloads and reads the Cornell Movie-Dialogs Corpus (Danescu-Niculescu-Mizil and Lee, 2011)."""

import io
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from config.decoding import MAX_CHUNK_LENGTH
from config.errors import YesandError
from engine.corpus.dialogue import Dialogue, split_at_gaps
from engine.corpus.files import CorpusFile
from engine.corpus.normalization import normalize_text
from engine.corpus.report import FileReport, OmissionReason
from engine.corpus.sampling import Sample, sample_dialogues
from engine.progress import ProgressCallback

URL = "https://www.cs.cornell.edu/~cristian/data/cornell_movie_dialogs_corpus.zip"
SHA256 = "3bde8a571f615201bc2d2453e22878090719638592f774720eddec739de8c900"
LINES_FILE = "movie_lines.txt"
CONVERSATIONS_FILE = "movie_conversations.txt"
TITLES_FILE = "movie_titles_metadata.txt"

_SEPARATOR = "+++$+++"
_LINE_ID = re.compile(r"L\d+")
_TITLE_WORD = re.compile(r"[\w']+")
_ROMAN = re.compile(r"[ivx]+")
_MINOR_WORDS = frozenset("a an and at by for from in of on or the to vs with".split())  # noqa: SIM905


def download_archive(cache_directory: Path, progress: ProgressCallback) -> Path:
    import pooch

    progress("Downloading Cornell", 0, 1)
    pooch.get_logger().setLevel("WARNING")
    workaround = f"Download {URL} yourself, then run: yesand train PATH_TO_ZIP"
    try:
        archive = pooch.retrieve(URL, f"sha256:{SHA256}", fname="cornell.zip", path=cache_directory)
    except OSError as error:
        raise YesandError(f"Could not download Cornell ({type(error).__name__}). {workaround}") from None
    except ValueError:
        raise YesandError(f"The Cornell download does not match its SHA-256 hash. {workaround}") from None
    progress("Downloading Cornell", 1, 1)
    return Path(archive)


def is_cornell(corpus_files: list[CorpusFile]) -> bool:
    return any(corpus_file.path.name == LINES_FILE for corpus_file in corpus_files)


def read_film_titles(corpus_files: list[CorpusFile]) -> dict[str, str]:
    """Return the film titles by film ID."""
    return {
        film_id.strip(): to_title_case(normalize_text(title))
        for film_id, title, *_ in _read_rows(corpus_files, TITLES_FILE, 2)
    }


def read_cornell(corpus_files: list[CorpusFile], report: FileReport, progress: ProgressCallback) -> Sample:
    progress("Reading Cornell", 0, 2)
    titles = read_film_titles(corpus_files)
    # Sample the line IDs first, so that only the sampled lines' text is loaded.
    id_dialogues, fraction = sample_dialogues(
        Dialogue(titles.get(film_id.strip(), film_id.strip()), tuple(_LINE_ID.findall(line_ids)))
        for _, _, film_id, line_ids, *_ in _read_rows(corpus_files, CONVERSATIONS_FILE, 4)
    )
    progress("Reading Cornell", 1, 2)
    texts = {line_id: "" for id_dialogue in id_dialogues for line_id in id_dialogue.lines}
    for row in _read_rows(corpus_files, LINES_FILE, 5):
        if (line_id := row[0].strip()) in texts:
            texts[line_id] = normalize_text(row[4])
    dialogues: list[Dialogue] = []
    for id_dialogue in id_dialogues:
        lines = [texts[line_id] for line_id in id_dialogue.lines]
        dialogues += split_at_gaps(id_dialogue.source, report.record_gaps(lines, OmissionReason.EMPTY))
    progress("Reading Cornell", 2, 2)
    return Sample(dialogues, fraction)


def to_title_case(title: str) -> str:
    """Return `title`, which the corpus stores in lower case, in title case."""

    def capitalize_word(match: re.Match[str]) -> str:
        word = match[0]
        if _ROMAN.fullmatch(word):
            return word.upper()
        starts_phrase = match.start() == 0 or title[: match.start()].endswith((": ", "."))
        return word if word in _MINOR_WORDS and not starts_phrase else word.capitalize()

    return _TITLE_WORD.sub(capitalize_word, title)


def _read_rows(corpus_files: list[CorpusFile], name: str, field_count: int) -> Iterator[list[str]]:
    corpus_file = next((corpus_file for corpus_file in corpus_files if corpus_file.path.name == name), None)
    if corpus_file is None:
        raise YesandError(f"This copy of Cornell lacks {name}. Pass the whole zip or its directory.")
    with corpus_file.open() as stream, io.TextIOWrapper(stream, "cp1252", "ignore", newline="\n") as text:
        for line_number, line in enumerate(iter(partial(text.readline, MAX_CHUNK_LENGTH), ""), start=1):
            row = line.removesuffix("\n").split(_SEPARATOR)
            if len(row) >= field_count:
                yield row
            elif line.strip():
                raise YesandError(
                    f"Line {line_number} of {name} has too few fields. This copy of Cornell is damaged."
                )
