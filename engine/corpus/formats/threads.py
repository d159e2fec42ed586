"""Orders the utterances of a conversation by their reply links."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from engine.corpus.formats.turns import Turn
from engine.corpus.report import FileReport, OmissionReason


class Utterance(NamedTuple):
    id: str | None
    parent_id: str | None
    turn: Turn


def iter_threads(utterances: list[Utterance], report: FileReport) -> Iterator[list[Turn]]:
    """Yield each chain of replies, using every reply once. Without links, yield the input order."""
    if not any(utterance.parent_id for utterance in utterances):
        yield [utterance.turn for utterance in utterances]
        return
    ids = {utterance.id for utterance in utterances if utterance.id}
    replies: defaultdict[str | None, list[Utterance]] = defaultdict(list)
    threads = []
    for utterance in utterances:
        if utterance.parent_id in ids:
            replies[utterance.parent_id].append(utterance)
        else:
            threads.append([utterance])
    for thread in threads:
        while children := replies.pop(thread[-1].id, None):
            threads += ([thread[-1], child] for child in children[1:])
            thread.append(children[0])
        yield [utterance.turn for utterance in thread]
    for children in replies.values():  # These are in a cycle of links.
        for child in children:
            report.record_omission(OmissionReason.MALFORMED, child.turn.text)
