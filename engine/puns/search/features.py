"""Ranker features that depend on only the span or only the food."""

from engine.puns.pronunciation import Phones, fold_text
from engine.puns.search.phonetics import analyze_phones, find_syllable_starts
from engine.puns.search.spans import ParsedTitle, Span, count_syllables, get_stress_pattern, is_stressed
from engine.puns.search.substitutions import FoodForm
from engine.puns.word_classes import get_log_frequency, get_tag

Features = dict[str, float]

_SUFFIXES = frozenset([
    "er", "ers", "or", "ors", "ing", "ings", "ed", "y", "ie", "ies", "ly", "ness", "less", "ful", "ish",
    "ist", "ism", "ous", "able", "ables", "ible", "ibles", "tion", "tions", "sion", "ment", "ator", "nator",
    "ation", "ity", "ic", "al", "ian", "ia", "man", "men", "ster", "zilla",
])  # fmt: skip
_SEQUEL_WORDS = frozenset([
    "part", "volume", "vol", "episode", "chapter", "saga", "ii", "iii", "iv", "v", "vi", "vii",
])  # fmt: skip
_PREFIXES = frozenset([
    "un", "in", "im", "re", "de", "dis", "mis", "ex", "pre", "con", "super", "inter", "trans", "sub", "a",
    "be", "en",
])  # fmt: skip


def extract_span_features(title: ParsedTitle, span: Span, food_words: frozenset[str]) -> Features:
    start, end = span.start, span.end
    covered = title.words[start.word_index : end.word_index + 1]
    first, last = covered[0], covered[-1]
    tag = get_tag(last.folded)
    content_words = title.content_words
    retained = [word for word in content_words if word not in covered]
    covered_content_count = len(content_words) - len(retained)
    phrase_continues = title.text.startswith((" ", "-"), last.char_index + len(last.text))
    following = title.words[end.word_index + 1 :][:1]
    preceding = title.words[: start.word_index][-1:]
    prefix, suffix = fold_text(span.prefix), fold_text(span.suffix)
    suffix = "" if suffix == "'s" else suffix
    suffix_is_word = _is_free_morpheme(suffix, span.suffix_phones)
    return {
        "span_syllables": count_syllables(span.phones),
        "span_phones": len(span.phones) / 3,
        "span_unstressed": not is_stressed(span.phones),
        "span_has_primary_stress": "1" in get_stress_pattern(span.phones),
        "span_is_multiword": len(covered) > 1,
        "span_is_function_word": not covered_content_count,
        "span_includes_function_word": len(covered) > 1 and covered_content_count < len(covered),
        "span_is_noun": tag in ("NN", "NNS"),
        "span_is_name": tag == "NNP",
        "span_is_adjective": tag.startswith("JJ") or tag == "VBN",
        "span_is_verb": tag.startswith("VB") and tag != "VBN",
        "span_is_number": tag == "CD",
        "span_is_sequel_marker": last.folded in _SEQUEL_WORDS or (tag == "CD" and not following),
        "span_is_food": any(word.folded in food_words for word in covered),
        "span_log_frequency": get_log_frequency(last.folded) / 3,
        "ends_phrase": not following or not phrase_continues,
        "before_content_word": bool(following) and following[0].is_content and phrase_continues,
        "after_function_word": bool(preceding) and not preceding[0].is_content,
        "starts_title": start.phone_index == 0,
        "in_subtitle": ":" in title.text[: start.char_index],
        "has_prefix": bool(prefix),
        "has_suffix": bool(suffix),
        "has_prefix_and_suffix": bool(prefix and suffix),
        "prefix_syllables": count_syllables(span.prefix_phones),
        "suffix_syllables": count_syllables(span.suffix_phones),
        "prefix_is_morpheme": prefix in _PREFIXES or _is_free_morpheme(prefix, span.prefix_phones),
        "suffix_is_affix": suffix in _SUFFIXES,
        "suffix_is_word": suffix_is_word,
        "split_at_morpheme": bool(prefix or suffix) and _is_free_morpheme(fold_text(span.text), span.phones),
        "blend_across_words": len(covered) > 1 and bool(prefix or suffix),
        "prefix_splits_syllable": bool(prefix)
        and start.phone_index - first.phone_index not in find_syllable_starts(first.phones),
        "suffix_splits_syllable": bool(suffix)
        and end.phone_index - last.phone_index not in find_syllable_starts(last.phones),
        "suffix_has_primary_stress": "1" in get_stress_pattern(span.suffix_phones),
        "prefix_has_primary_stress": "1" in get_stress_pattern(span.prefix_phones),
        "suffix_is_fragment": bool(suffix) and suffix not in _SUFFIXES and not suffix_is_word,
        "suffix_starts_with_vowel": suffix[:1] in tuple("aeiouy"),
        "replaces_rarest_word": last
        is min(content_words or covered, key=lambda word: get_log_frequency(word.folded)),
        "replaces_only_content_word": not retained,
        "retained_phone_fraction": (len(title.phones) - len(span.phones)) / len(title.phones),
        "retains_nothing": not retained and not prefix and not suffix,
        "retained_content_words": min(len(retained), 3) / 2,
        "title_word_count": min(len(title.words), 10) / 4,
    }


def extract_food_features(form: FoodForm) -> Features:
    food = form.food
    return {
        "plainness_4": food.plainness == 4,
        "plainness_at_least_3": food.plainness >= 3,
        "plainness_1": food.plainness == 1,
        "comedy_0": food.comedy == 0,
        "comedy_2": food.comedy == 2,
        "food_letters": len(food.name) / 6,
        "food_is_drink": food.kind == "drink",
        "food_is_kitchen_word": food.kind == "kitchen",
        "food_is_not_noun": food.part_of_speech != "noun",
        "food_is_multiword": " " in food.name,
        "food_is_countable": bool(food.plural),
        "food_syllables": analyze_phones(form.phones).syllable_count,
        "food_log_frequency": get_log_frequency(food.name) / 2,
    }


def _is_free_morpheme(text: str, phones: Phones) -> bool:
    is_audible = len(text) > 2 and (is_stressed(phones) or text in ("man", "men", "land"))
    return is_audible and get_log_frequency(text) > 0.6
