"""Reads a corpus source (chitchat, cornell or a path) into dialogues."""

from collections.abc import Iterator
from pathlib import Path

from config.errors import YesandError
from engine.corpus import cornell
from engine.corpus.chitchat import read_chitchat
from engine.corpus.dialogue import Corpus, Dialogue
from engine.corpus.exclusions import Exclusions
from engine.corpus.files import open_corpus_files
from engine.corpus.formats.dispatch import read_files
from engine.corpus.normalization import normalize_text
from engine.corpus.report import CorpusReport
from engine.corpus.sampling import sample_dialogues
from engine.progress import ProgressCallback, ignore_progress


class CorpusReader:
    """Streams the dialogues of `source`. The attributes are complete once the stream is exhausted."""

    def __init__(
        self, source: str, cache_directory: Path, progress: ProgressCallback = ignore_progress
    ) -> None:
        self._source = source
        self._cache_directory = cache_directory
        self._progress = progress
        self.name = source.lower()
        self.report = CorpusReport()
        self._film_titles: dict[str, str] = {}
        self._sampled_fraction = 1.0

    def iter_dialogues(self) -> Iterator[Dialogue]:
        """Yield every dialogue, in file order, and record the counts and omissions in `report`."""
        if self._source.lower() == "chitchat":
            file_report = self.report.add_file("chitchat", "Chit-Chat Challenge dataset")
            yield from file_report.record_dialogues(read_chitchat(file_report, self._progress))
            return
        path = self._resolve_path()
        with open_corpus_files(path, self.report) as corpus_files:
            if cornell.is_cornell(corpus_files):
                self.name, self._film_titles = "cornell", cornell.read_film_titles(corpus_files)
                file_report = self.report.add_file(path.name, "Cornell Movie-Dialogs Corpus")
                dialogues, self._sampled_fraction = cornell.read_cornell(
                    corpus_files, file_report, self._progress
                )
                yield from file_report.record_dialogues(dialogues)
            else:
                self.name = normalize_text(path.resolve().stem)
                yield from read_files(corpus_files, self.name, self.report, self._progress)

    def load(self, exclude: Path | None = None) -> Corpus:
        """Return the dialogues that the file `exclude` does not list, sampled if there are too many."""
        exclusions = Exclusions(exclude) if exclude else None
        stream = self.iter_dialogues()
        dialogues, fraction = sample_dialogues(exclusions.filter_stream(stream) if exclusions else stream)
        if exclusions:
            dialogues = exclusions.filter_remaining(dialogues, self._film_titles)
        return Corpus(self.name, dialogues, self._sampled_fraction * fraction)

    def _resolve_path(self) -> Path:
        if self._source.lower() == "cornell":
            return cornell.download_archive(self._cache_directory, self._progress)
        try:
            path = Path(self._source).expanduser()
            if self._source and path.exists():
                return path
        except (OSError, RuntimeError) as error:
            raise YesandError(f"Cannot read {self._source}: {error}") from None
        raise YesandError(
            f"There is no corpus at '{self._source}'. Pass chitchat, cornell, or a file, directory or zip."
        )


def load_corpus(
    source: str,
    cache_directory: Path,
    exclude: Path | None = None,
    progress: ProgressCallback = ignore_progress,
) -> Corpus:
    """Return the corpus at `source`, for callers that need no report. Downloads go to `cache_directory`."""
    reader = CorpusReader(source, cache_directory, progress)
    corpus = reader.load(exclude)
    reader.report.check_has_dialogue(source)
    return corpus
