"""The allowlist of words for chitchat lines. Any other word could be a participant's name."""

import gzip
import re
import tomllib
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from engine.lexicon import load_pos_tags

WORD_LISTS = tomllib.loads(Path(__file__).with_name("chat_words.toml").read_text(encoding="utf-8"))

_REPEATED_LETTER = re.compile(r"(.)\1{2,}")
_CLITIC = re.compile(r"(?:n't|'(?:s|d|re|ve|ll|m))$")


class WordAllowlist:
    def __init__(self) -> None:
        casual_words = WORD_LISTS["everyday"].split()
        common_words = {word for word in _load_dictionary() if len(word) > 2}
        common_words.update(WORD_LISTS["short"].split(), casual_words, (f"{word}s" for word in casual_words))
        self._spellings = {word: word for word in common_words.difference(WORD_LISTS["names"].split())}
        for word in WORD_LISTS["public"].split():
            self._spellings.setdefault(f"{word.lower()}s", f"{word}s")
            self._spellings[word.lower()] = word
        self._spellings |= {name.lower().replace("-", " "): name for name in WORD_LISTS["public_phrases"]}
        self._spellings |= WORD_LISTS["respellings"]
        self.get_spelling = cache(self._find_spelling)

    def _find_spelling(self, raw_word: str) -> str | None:
        """Return the standard spelling of `raw_word`, or None if it is not on the allowlist."""
        if raw_word[0].isdigit():
            return raw_word
        word = raw_word.lower().replace("-", " ")
        has_repeats = _REPEATED_LETTER.search(word)
        for form in (
            (_REPEATED_LETTER.sub(r"\1\1", word), _REPEATED_LETTER.sub(r"\1", word))
            if has_repeats
            else (word,)
        ):
            if form in self._spellings:
                return self._spellings[form]
        if (clitic := _CLITIC.search(word)) and (stem := self._spellings.get(word[: clitic.start()])):
            return stem + clitic[0]
        return None


def _load_dictionary() -> set[str]:
    """Return the lower-case entries of the word lists that ship with TextBlob and LemmInflect."""
    lemmas = Path(str(distribution("lemminflect").locate_file("lemminflect/resources/lemma_lu.csv.gz")))
    return {
        *(
            word
            for word, tag in load_pos_tags().items()
            if word.islower() and tag not in ("NNP", "NNPS", "FW")
        ),
        *re.findall(r"^([a-z]+),", gzip.decompress(lemmas.read_bytes()).decode(), re.MULTILINE),
    }
