"""Grapheme-to-phoneme conversion with the espeak-ng shared library."""

import ctypes
import threading
from functools import cache, lru_cache

import espeakng_loader

from config.errors import YesandError

_SYNCHRONOUS = 2
_DO_NOT_EXIT = 0x8000
_UTF8 = 1
_IPA_WITH_SEPARATOR = 0x02 | ord("_") << 8

# espeak-ng has global state and is not thread-safe.
_lock = threading.Lock()


@cache
def _load_library() -> ctypes.CDLL:
    library = ctypes.CDLL(espeakng_loader.get_library_path())
    library.espeak_TextToPhonemes.restype = ctypes.c_char_p
    data_path = espeakng_loader.get_data_path()
    sample_rate = library.espeak_Initialize(_SYNCHRONOUS, 0, data_path.encode(), _DO_NOT_EXIT)
    if sample_rate <= 0 or library.espeak_SetVoiceByName(b"en-us") != 0:
        raise YesandError(f"espeak-ng cannot load its data from {data_path}. Reinstall espeakng-loader.")
    return library


@lru_cache(maxsize=20_000)
def phonemize(text: str) -> tuple[str, ...]:
    """Return the American IPA phonemes of `text`. A stressed vowel is prefixed with its stress mark."""
    cursor = ctypes.c_char_p(text.encode(errors="ignore"))
    clauses = []
    with _lock:
        while cursor.value:
            clause = _load_library().espeak_TextToPhonemes(ctypes.byref(cursor), _UTF8, _IPA_WITH_SEPARATOR)
            clauses.append(clause.decode())
    return tuple(" ".join(clauses).replace("_", " ").split())
