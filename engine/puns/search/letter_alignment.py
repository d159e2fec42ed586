"""Aligns a word's letters with its phones, so that the word can be split between phones."""

import re
from functools import lru_cache

from engine.puns.pronunciation import Phones, is_vowel

_CONSONANT_SPELLINGS = {
    "B": "bb?", "CH": "t?ch|t|cc?", "D": "dd?|ed", "DH": "th", "F": "ff?|ph|gh", "G": "gg?|gu|gh|x",
    "HH": "h|wh|j", "JH": "d?g|j|d|gg", "K": "c?k|cc?|ch|q|x", "L": "ll?", "M": "mm?|mb", "N": "nn?|kn|gn",
    "NG": "ng?", "P": "pp?", "R": "rr?|wr|rh", "S": "ss?|s?c|z|ps", "SH": "sh|ch|ss?i?|[tc]i|c",
    "T": "tt?|ed|th", "TH": "th", "V": "v|f", "W": "wh?|u", "Y": "y|i|j",
    "Z": "zz?|ss?|x", "ZH": "si?|g|z",
}  # fmt: skip
_CONSONANTS = {phone: re.compile(pattern) for phone, pattern in _CONSONANT_SPELLINGS.items()}
_VOWEL = re.compile("[aeiouy]|[aeo][aeiouyw]|[iu][aeiy]|e?igh|[ao]ugh|[aeo]h|eau|iou")
_R_VOWEL = re.compile("[aeiouy]{1,2}rr?|re")

_SILENT_LETTER_COST, _UNWRITTEN_PHONE_COST = 2, 3
_BEAM_MARGIN = 2 * _UNWRITTEN_PHONE_COST


@lru_cache(maxsize=20_000)
def align_letters(word: str, phones: Phones) -> tuple[int, ...]:
    """Return the offset in `word` of each phone. Silent letters belong to the preceding phone."""
    # Maps the number of letters consumed to the lowest (cost, offsets) that consumes them.
    beam: dict[int, tuple[int, tuple[int, ...]]] = {0: (0, ())}
    for phone in phones:
        pattern = _R_VOWEL if phone.startswith("ER") else _VOWEL if is_vowel(phone) else _CONSONANTS[phone]
        next_beam: dict[int, tuple[int, tuple[int, ...]]] = {}
        for consumed, (cost, offsets) in beam.items():
            # The letter x spells two phones.
            continues_x = word[:consumed].endswith("x") and phone in ("S", "Z")
            steps = [
                (consumed - 1, consumed, 0) if continues_x else (consumed, consumed, _UNWRITTEN_PHONE_COST)
            ]
            steps += [
                (start, end, _SILENT_LETTER_COST * (start - consumed))
                for start in range(consumed, min(consumed + 3, len(word)))
                for end in range(start + 1, min(start + 4, len(word)) + 1)
                if pattern.fullmatch(word, start, end)
            ]
            for start, end, step_cost in steps:
                path = (cost + step_cost, (*offsets, start))
                next_beam[end] = min(path, next_beam.get(end, path))
        max_cost = min(next_beam.values())[0] + _BEAM_MARGIN
        beam = {consumed: path for consumed, path in next_beam.items() if path[0] <= max_cost}
    return min(
        (cost + _SILENT_LETTER_COST * (len(word) - consumed), offsets)
        for consumed, (cost, offsets) in beam.items()
    )[1]
