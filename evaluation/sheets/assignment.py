"""Assignment of versions to judges."""

import random
from collections.abc import Mapping, Sequence

from evaluation.sheets.panel import Entry, Sheets

# Maps each subject (an opening key or a title) to each author's text.
type Versions = Mapping[str, Mapping[str, str]]


def assign_versions(
    versions: Versions, rotation: Sequence[str], judge_count: int, per_subject: int, rng: random.Random
) -> Sheets:
    """Return a shuffled sheet for each judge, with `per_subject` versions of every subject.

    Judges take consecutive authors from `rotation`, which shifts by one per subject. Every judge therefore
    sees the authors in the same proportions, and a judge's bias affects all authors equally.
    """
    subjects = rng.sample(list(versions), len(versions))
    sheets = {}
    for judge_index in range(judge_count):
        entries_by_text: dict[str, list[Entry]] = {}
        for subject_index, subject in enumerate(subjects):
            for offset in range(per_subject):
                author = rotation[(subject_index + judge_index * per_subject + offset) % len(rotation)]
                if text := versions[subject].get(author):
                    entries_by_text.setdefault(text, []).append(
                        Entry(subject=subject, author=author, text=text)
                    )
        sheets[f"judge-{judge_index + 1}"] = rng.sample(list(entries_by_text.values()), len(entries_by_text))
    return sheets
