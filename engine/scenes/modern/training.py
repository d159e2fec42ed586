"""Trains one modern actor on its half of the corpus."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from config.errors import YesandError
from engine.corpus.dialogue import Dialogue
from engine.models.encoder import SentenceEncoder, Vectors
from engine.models.language import TextTokenizer
from engine.progress import ProgressCallback
from engine.scenes.modern import english
from engine.scenes.modern.model import ENTRY_DTYPE, MAX_LINE_NOUNS, MAX_LINE_TOKENS, ModernActorModel
from engine.scenes.modern.priors import compute_priors
from engine.scenes.modern.projection import append_form_features, fit_projection
from engine.scenes.modern.prompts import format_continuation
from engine.scenes.modern.segments import Segment, Segmenter, extract_sentences

MAX_TEXTS = 180_000  # Bounds an actor's memory and its time per line.
_BLOCK_SIZE = 8192
_HUBNESS_CONTEXTS = 256
_HUBNESS_NEIGHBOURS = 8


def train_modern(
    builder: CorpusIndexBuilder, directory: Path, encoder: SentenceEncoder, progress: ProgressCallback
) -> None:
    """Encode the texts of `builder`, and save the actor's model in `directory`."""
    entries, texts = builder.entries, list(builder.text_rows)
    exchanges = np.column_stack([entries[name] for name in ("previous_row", "prompt_row", "text_row")])
    exchanges = exchanges[entries["starts_line"] & (entries["turn_index"] > 0)]
    if not len(exchanges):
        raise YesandError("One half of this corpus has no reply that an actor could play. Add more dialogue.")
    vectors = append_form_features(
        texts, encoder.encode(texts, lambda count: progress("Learning lines", count, len(texts)))
    )
    projection = fit_projection(vectors, exchanges)
    reply_embeddings = np.vstack([projection.project_replies(block) for block in _split_blocks(vectors)])
    sample = exchanges[:: len(exchanges) // _HUBNESS_CONTEXTS + 1]
    contexts = projection.project_contexts(vectors[sample[:, 0]], vectors[sample[:, 1]])
    entries["hubness"] = _compute_hubness(reply_embeddings, contexts)[entries["text_row"]]
    token_ids = TextTokenizer().encode_batch([format_continuation(text) for text in texts], MAX_LINE_TOKENS)
    entries = entries[token_ids[entries["text_row"], -1] == 0]  # A full row may have been truncated.
    encoded_texts = [text.encode() for text in texts]
    ModernActorModel(
        projection,
        entries,
        np.vstack([projection.project_texts(block) for block in _split_blocks(vectors)]),
        reply_embeddings,
        projection.project_texts(encoder.encode(list(builder.noun_indices))),
        np.frombuffer(b"".join(encoded_texts), np.uint8),
        np.cumsum([0, *map(len, encoded_texts)]),
        token_ids,
        compute_priors(token_ids, np.bincount(entries["text_row"], minlength=len(texts))),
        list(builder.noun_indices),
        list(builder.source_indices),
    ).save(directory)


def _split_blocks(rows: NDArray[Any]) -> list[NDArray[Any]]:
    return [rows[start : start + _BLOCK_SIZE] for start in range(0, len(rows), _BLOCK_SIZE)]


def _compute_hubness(replies: Vectors, contexts: Vectors) -> Vectors:
    """Return each reply's mean cosine to its nearest `contexts`."""
    cosines = (block @ contexts.T for block in _split_blocks(replies))
    return np.concatenate([np.sort(block)[:, -_HUBNESS_NEIGHBOURS:].mean(axis=1) for block in cosines])


class CorpusIndexBuilder:
    """Creates an entry per segment of `half`, and indexes the distinct texts, nouns and sources."""

    def __init__(self, half: Sequence[Dialogue]) -> None:
        self.text_rows = {"": 0}
        self.noun_indices = {"": 0}
        self.source_indices: dict[str, int] = {}
        dialogues = random.Random(0).sample(half, min(len(half), MAX_TEXTS))
        self._segmenter = Segmenter(dialogues)
        records: list[tuple[Any, ...]] = []
        for record in self._generate_records(dialogues):
            records.append(record)
            if max(len(self.text_rows), len(records)) >= MAX_TEXTS:
                break
        self.entries: NDArray[Any] = np.array(records, ENTRY_DTYPE)

    def _generate_records(self, dialogues: Sequence[Dialogue]) -> Iterator[tuple[Any, ...]]:
        """Yield one tuple per segment, in the field order of ENTRY_DTYPE."""
        for dialogue_index, dialogue in enumerate(dialogues):
            source_index = self.source_indices.setdefault(dialogue.source, len(self.source_indices))
            previous = prompt = ""
            for turn_index, line in enumerate(dialogue.lines):
                segments = self._segmenter.split_line(line)
                context = " ".join(dialogue.lines[max(turn_index - 2, 0) : turn_index]) if segments else ""
                context_words = set(english.split_words(context))
                for segment in segments:
                    texts = (segment.text, prompt, previous)
                    words = set(english.split_word_parts(segment.text))
                    yield (
                        *(self.text_rows.setdefault(text, len(self.text_rows)) for text in texts),
                        dialogue_index,
                        turn_index,
                        source_index,
                        *self._index_nouns(segment, context_words),
                        segment.has_placeholder,
                        segment.starts_line,
                        english.is_question(segment.text),
                        english.is_question(prompt),
                        not words.isdisjoint(("he", "him", "his", "she", "her")),
                        not words.isdisjoint(("they", "them", "their")),
                        len(segment.text.split()),
                        0.0,
                    )
                # A segment that ends the line represents it as a prompt, which saves encoding another text.
                ending = extract_sentences(line)[-1]
                has_final_segment = segments and segments[-1].text.endswith(ending)
                previous, prompt = prompt, segments[-1].text if has_final_segment else ending

    def _index_nouns(
        self, segment: Segment, context_words: set[str]
    ) -> tuple[list[int], list[bool], int, bool]:
        """Return the entry fields nouns, is_definite, slot_noun and slot_was_mentioned."""
        phrases = english.find_noun_phrases(segment.text)[:MAX_LINE_NOUNS]
        nouns = [self.noun_indices.setdefault(phrase.head, len(self.noun_indices)) for phrase in phrases]
        padding = MAX_LINE_NOUNS - len(phrases)
        is_definite = [phrase.determiner in english.DEFINITE_DETERMINERS for phrase in phrases]
        slot = max(
            (phrase for phrase in phrases if phrase.determiner and not segment.has_placeholder),
            key=lambda phrase: (
                phrase.head in context_words,
                phrase.determiner in english.DEFINITE_DETERMINERS,
            ),
            default=None,
        )
        return (
            nouns + [0] * padding,
            is_definite + [False] * padding,
            self.noun_indices[slot.head] if slot else 0,
            slot is not None and slot.head in context_words,
        )
