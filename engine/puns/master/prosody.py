"""Phonetic similarity of two words, by consonance, assonance, rhyme and alliteration."""

from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Indel, Postfix

from engine.puns.pronunciation import transcribe_ipa

_IPA_VOWELS = "aeiouæɑɔəɚɛɜɪʊʌ"


class ProsodyFeatures(NamedTuple):
    """Each value is from 0 to 1."""

    consonance: float
    assonance: float
    rhyme: float
    alliteration: float


# The paper gives no weights. tests/benchmarks/master.py compares these with the alternatives.
PROSODY_WEIGHTS = ProsodyFeatures(consonance=0.5, assonance=0.2, rhyme=0.2, alliteration=0.1)


class _Phonemes(NamedTuple):
    initial: str
    consonants: tuple[str, ...]
    vowels: tuple[str, ...]
    # From the last stressed vowel to the end.
    rime: tuple[str, ...]


def score_prosody(old: str, new: str) -> float:
    features = extract_prosody_features(old, new)
    return sum(weight * value for weight, value in zip(PROSODY_WEIGHTS, features, strict=True))


def extract_prosody_features(old: str, new: str) -> ProsodyFeatures:
    first, second = _split_phonemes(old), _split_phonemes(new)
    if not (first and second):
        return ProsodyFeatures(0, 0, 0, 0)
    return ProsodyFeatures(
        consonance=_compare_sequences(first.consonants, second.consonants),
        assonance=_compare_sequences(first.vowels, second.vowels),
        rhyme=Postfix.normalized_similarity(first.rime, second.rime),
        alliteration=float(first.initial == second.initial),
    )


def _compare_sequences(first: tuple[str, ...], second: tuple[str, ...]) -> float:
    return Indel.normalized_similarity(first, second) if first and second else 0.0


@lru_cache(maxsize=20_000)
def _split_phonemes(text: str) -> _Phonemes | None:
    symbols = transcribe_ipa(text)
    if not symbols:
        return None
    phonemes = tuple(symbol.lstrip("ˈˌ") for symbol in symbols)
    stress_index = max((index for index, symbol in enumerate(symbols) if symbol[0] == "ˈ"), default=0)
    return _Phonemes(
        initial=phonemes[0],
        consonants=tuple(phoneme for phoneme in phonemes if phoneme[0] not in _IPA_VOWELS),
        vowels=tuple(phoneme for phoneme in phonemes if phoneme[0] in _IPA_VOWELS),
        rime=phonemes[stress_index:],
    )
