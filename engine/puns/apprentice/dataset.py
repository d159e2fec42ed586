"""Builds the training dataset of master and peer puns that all four styles share."""

import hashlib
from collections.abc import Iterable, Sequence
from itertools import islice

from config.errors import YesandError
from config.settings import Settings
from engine.progress import ProgressCallback
from engine.puns.apprentice.peers import is_close_variant
from engine.puns.apprentice.storage import PeerPuns, TrainingDataset
from engine.puns.apprentice.vocabulary import MAX_TITLE_TOKENS
from engine.puns.foods import load_foods
from engine.puns.master.tokens import find_replacements, tokenize, tokenize_words
from engine.puns.safety import is_insulting
from engine.puns.search.writer import SearchWriter
from engine.puns.title_screening import is_sensitive_title
from engine.puns.titles import load_titles
from engine.puns.writer import Pun, PunWriter

# The paper averaged 6.5 master puns and 7.3 peer puns per title.
_MAX_PUNS_PER_TITLE = 7


def load_training_titles(settings: Settings) -> list[str]:
    titles = [
        title
        for title in load_titles(settings.home)
        if len(tokenize_words(title)) > 1
        and len(tokenize(title)) <= MAX_TITLE_TOKENS
        and not is_sensitive_title(title)
    ]
    if not titles:
        raise YesandError("Training needs titles of two words or more, and the title list has none.")
    return titles


def hash_sources(settings: Settings, peers: PeerPuns | None, seed: int) -> str:
    """Return a hash of every input to `build_dataset`."""
    foods = [food.name for food in load_foods(settings.home)]
    sources = (seed, load_training_titles(settings), foods, str(settings.word_vectors), peers and peers.puns)
    return hashlib.sha256(repr(sources).encode()).hexdigest()[:16]


def build_dataset(
    settings: Settings, master: PunWriter, peers: PeerPuns | None, seed: int, progress: ProgressCallback
) -> TrainingDataset:
    """Generate the master's puns, and the search writer's as stand-ins if `peers` is None."""
    titles = load_training_titles(settings)
    master_puns = _generate_puns(master, titles, seed, "Generating master puns", progress)
    stand_in_puns: list[Pun] = []
    if peers is None:
        stand_in_puns = _generate_puns(SearchWriter(settings), titles, seed, "Generating peer puns", progress)
    return TrainingDataset(
        source_hash=hash_sources(settings, peers, seed),
        stand_in_peers=peers is None,
        titles=list(dict.fromkeys([*titles, *(peers.puns if peers else ())])),
        master_puns=_group_by_title(master_puns),
        peer_puns=peers.puns if peers else _group_by_title(stand_in_puns),
        food_by_token={
            replacements[0][1]: pun.food
            for pun in stand_in_puns + master_puns
            if len(replacements := find_replacements(tokenize(pun.title), tokenize(pun.text))) == 1
        },
    )


def _generate_puns(
    writer: PunWriter, titles: Sequence[str], seed: int, label: str, progress: ProgressCallback
) -> list[Pun]:
    puns: list[Pun] = []
    for number, title in enumerate(titles, start=1):
        title_words = tokenize_words(title)
        # With one shared seed, the master would sample the same foods for every title.
        usable = (
            pun
            for pun in writer.write_puns(title, seed=seed * len(titles) + number)
            if is_close_variant(title_words, tokenize_words(pun.text)) and not is_insulting(title, pun.text)
        )
        puns += islice(usable, _MAX_PUNS_PER_TITLE)
        progress(label, number, len(titles))
    return puns


def _group_by_title(puns: Iterable[Pun]) -> dict[str, list[str]]:
    texts: dict[str, list[str]] = {}
    for pun in puns:
        texts.setdefault(pun.title, []).append(pun.text)
    return texts
