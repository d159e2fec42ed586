"""Reads and anonymises the Chit-Chat Challenge dataset (Myers, Etchart and Fulda, 2020)."""

from collections.abc import Iterable, Iterator
from itertools import takewhile

from chitchat_dataset import Dataset

from engine.content.disclosures import redact_disclosures
from engine.corpus.chat_privacy import is_identity_question, is_private
from engine.corpus.chat_style import ChatNormalizer
from engine.corpus.dialogue import Dialogue, split_at_gaps
from engine.corpus.normalization import normalize_text
from engine.corpus.report import FileReport, OmissionReason
from engine.progress import ProgressCallback


def read_chitchat(report: FileReport, progress: ProgressCallback) -> list[Dialogue]:
    chats = Dataset().values()
    normalizer = ChatNormalizer()
    dialogues: list[Dialogue] = []
    for number, chat in enumerate(chats, start=1):
        turns = ([message["text"] for message in turn] for turn in chat["messages"])
        screened_turns = redact_disclosures(normalize_turns(turns, normalizer))
        lines = report.record_gaps(screened_turns, OmissionReason.SCREENED)
        dialogues += split_at_gaps(f"Chit-Chat conversation {number}", lines)
        if number % 100 == 0 or number == len(chats):
            progress("Reading chitchat", number, len(chats))
    return dialogues


def normalize_turns(turns: Iterable[list[str]], normalizer: ChatNormalizer) -> Iterator[str]:
    """Yield one line per turn (a sender's consecutive messages), and "" where a message was removed."""
    is_answer = False
    for turn in turns:
        messages = [normalize_text(message) for message in turn]
        is_question = is_identity_question(" ".join(messages))
        sentences = (
            [None]
            if is_question or is_answer
            else [_normalize_message(text, normalizer) for text in messages]
        )
        is_answer = is_question
        if None in sentences:
            # The text before a removed message ends one dialogue; the text after it starts the next.
            yield _join_sentences(takewhile(_is_kept, sentences))
            yield ""
            sentences = list(takewhile(_is_kept, reversed(sentences)))[::-1]
        yield _join_sentences(sentences)


def _normalize_message(message: str, normalizer: ChatNormalizer) -> str | None:
    sentence = normalizer.normalize_message(message)
    return None if sentence and is_private(sentence) else sentence


def _is_kept(sentence: str | None) -> bool:
    return sentence is not None


def _join_sentences(sentences: Iterable[str | None]) -> str:
    return " ".join(dict.fromkeys(filter(None, sentences)))
