"""Matches whole words and short phrases against lists written in a small notation.

An entry is a sequence of slots, each matching one word:

    cat/dog     either word              walk~       walk, walks, walked, walking, walkin'
    each+other  two words as one choice  cat* *cat*  any word that starts with, or contains, cat
    (big/old)   an optional slot         {pet}       the choices defined by the entry `pet = cat/dog`
    _           any word                 .           punctuation, or either end of the text

Entries are separated by commas or newlines, under `[category]` headings. What matches an entry under
`[innocent]` is ignored. Apostrophes and hyphens separate words, so "don't" is written `don t`.
"""

import re
import string
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

from engine.content.deobfuscation import generate_variants

INNOCENT = "innocent"

_CLAUSE_PUNCTUATION = ".,!?;:"
_PUNCTUATION_TABLE = str.maketrans(
    dict.fromkeys(string.punctuation, " ") | dict.fromkeys(_CLAUSE_PUNCTUATION, ".")
)
_GROUP = re.compile(r"\{(\w+)\}")
_DOUBLED_FINAL_CONSONANT = re.compile(r"[^aeiou][aeiou][bdgmnpt]$")


def split_words(text: str) -> list[str]:
    """Return the lower-case words of `text`, with a "." token for each clause-ending punctuation mark."""
    return text.lower().replace("--", ".").translate(_PUNCTUATION_TABLE).replace(".", " . ").split()


@dataclass(eq=False)
class _Entry:
    category: str
    regex: str

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(f"{self.regex}(?= )")


class PhraseMatcher:
    """Indexes each entry by one of its words, so most lines cost one dictionary lookup per word."""

    def __init__(self, notation: str) -> None:
        self._single_words: list[str] = []
        self._by_word: defaultdict[str, list[_Entry]] = defaultdict(list)
        self._by_pattern: list[tuple[re.Pattern[str], _Entry]] = []
        entries = list(_parse_notation(notation))
        self.categories = tuple(dict.fromkeys(category for category, _ in entries))
        for category, slots in entries:
            self._add_entry(category, slots)
        self._any_pattern = re.compile("|".join(pattern.pattern for pattern, _ in self._by_pattern))
        self._get_entries = lru_cache(maxsize=100_000)(self._find_entries)
        self._listed_words = "\n".join(["", *self._single_words, *self._by_word, ""])

    def match_text(self, folded: str) -> set[str]:
        """Return the categories that match `folded` or any of its deobfuscated variants."""
        categories = self.match_words(split_words(folded))
        for variant in self.generate_variants(folded):
            categories |= self.match_words(split_words(variant))
        return categories

    def generate_variants(self, folded: str) -> Iterator[str]:
        """Yield the deobfuscated variants of `folded`, with masks resolved against the listed words."""
        return generate_variants(folded, self._listed_words)

    def match_words(self, words: Sequence[str]) -> set[str]:
        entries = dict.fromkeys(chain.from_iterable(map(self._get_entries, words)))
        if not entries:
            return set()
        text = f" . {' '.join(words)} . "
        for entry in entries:
            if entry.category == INNOCENT:
                text = entry.pattern.sub(" it", text)
        return {entry.category for entry in entries if entry.pattern.search(text)} - {INNOCENT}

    def _find_entries(self, word: str) -> tuple[_Entry, ...]:
        entries = self._by_word.get(word, [])
        if self._any_pattern.fullmatch(word):
            entries = entries + [entry for pattern, entry in self._by_pattern if pattern.fullmatch(word)]
        return tuple(entries)

    def _add_entry(self, category: str, slots: list[str]) -> None:
        choices = [
            [form for choice in slot.strip("()").split("/") for form in _inflect_choice(choice)]
            for slot in slots
        ]
        parts = (
            f"(?: (?:{'|'.join(map(_build_regex, forms))})){'?' if slot.startswith('(') else ''}"
            for slot, forms in zip(slots, choices, strict=True)
        )
        entry = _Entry(category, "".join(parts))
        # Long words are rare, so the slot whose shortest choice is longest is the most selective key.
        keys = [
            [max(form.split("+"), key=len) for form in forms]
            for slot, forms in zip(slots, choices, strict=True)
            if not slot.startswith("(") and not {".", "_"} & set(forms)
        ]
        for key in max(keys, key=lambda words: min(map(len, words))):
            if "*" in key:
                self._by_pattern.append((re.compile(_build_regex(key)), entry))
            else:
                self._by_word[key].append(entry)
        if len(slots) == 1 and category != INNOCENT:
            for form in choices[0]:
                self._single_words += _inflect_choice(f"{form.strip('*')}~") if "*" in form else [form]


def _parse_notation(notation: str) -> Iterator[tuple[str, list[str]]]:
    groups: dict[str, str] = {}
    category = ""
    for line in notation.split("\n"):
        line = _GROUP.sub(lambda match: groups[match[1]], line.partition("#")[0].strip())
        if line.startswith("["):
            category = line.strip("[]")
        elif " = " in line:
            name, choices = line.split(" = ")
            groups[name] = choices
        else:
            yield from ((category, entry.split()) for entry in line.split(",") if entry.strip())


def _inflect_choice(choice: str) -> list[str]:
    if not choice.endswith("~"):
        return [choice]
    word = choice[:-1]
    stem = word + word[-1] if _DOUBLED_FINAL_CONSONANT.search(word) else word.removesuffix("e")
    plural = f"{word}es" if word.endswith(("s", "x", "z", "ch", "sh")) else f"{word}s"
    return [word, plural, f"{stem}ed", f"{stem}ing", f"{stem}in"]


def _build_regex(form: str) -> str:
    if form == "_":
        return r"[^ .]+"
    return re.escape(form).replace(r"\+", " ").replace(r"\*", "[^ ]*")
