"""Rule-based English analysis: sentences, parts of speech, noun phrases, names and vocatives."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from engine.corpus.rules import SENTENCE_BREAK
from engine.lexicon import load_pos_tags


def parse_word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


WORD = re.compile(r"[^\W_]+(?:['-][^\W_]+)*")
DEFINITE_DETERMINERS = parse_word_set("the this that these those my your his her our their")
DETERMINERS = DEFINITE_DETERMINERS | parse_word_set("a an some another any no every")
FEMALE_NOUNS = parse_word_set(
    "mother mom mum mama wife sister daughter aunt grandma grandmother granny girlfriend girl woman lady "
    "queen princess bride niece waitress fiancee witch widow mother-in-law"
)
MALE_NOUNS = parse_word_set(
    "father dad daddy papa husband brother son uncle grandpa grandfather boyfriend boy man guy king prince "
    "groom nephew waiter fiance wizard priest butler gentleman fellow"
)
PERSON_NOUNS = (
    FEMALE_NOUNS
    | MALE_NOUNS
    | parse_word_set(
        "doctor boss friend partner lawyer teacher neighbor neighbour landlord roommate captain president "
        "baby kid child cousin dentist therapist officer cop judge manager client patient pilot driver "
        "killer ghost clown chef twin intern vampire robot alien cat dog horse parrot dragon goldfish"
    )
)
# Before these words, "her" is an object pronoun, not a possessive.
UNPOSSESSED_WORDS = parse_word_set(
    "something anything everything nothing today tonight tomorrow yesterday home last happy dead"
)
TITLES = parse_word_set(
    "sir ma'am madam honey darling sweetheart babe kid son dude bro buddy mom mum mommy mama mother dad "
    "daddy papa father grandma grandpa doc doctor nurse officer captain chief boss sergeant lieutenant "
    "colonel commander detective inspector sheriff professor coach judge senator waiter chef sire "
    "majesty honor"
)
_VOCATIVE_NOUNS = TITLES | parse_word_set(
    "miss mister dear sweetie baby kiddo boy boys man pal mate guys gentlemen lady girl ma pop general major"
)
# Nouns that never become entities of a scene.
_ABSTRACT_NOUNS = parse_word_set(
    "thing things way ways time times lot lots bit minute minutes moment second seconds hour hours day days "
    "night nights week weeks month months year years morning idea kind sort matter point hell heck one ones "
    "fact reason reasons problem sake mind life world rest end part place while chance course truth stuff "
    "people person side couple question questions word words sense difference deal use today tonight "
    "tomorrow yesterday god something anything nothing everything someone anyone everyone somebody anybody "
    "nobody everybody none yeah okay ok sir name top middle front back right best worst case trouble fault "
    "business favor look care help thanks fun luck love wonder doubt need good mine yours lol haha"
)
_NON_PERSON_NAMES = parse_word_set(
    "God Jesus Christ Christmas Halloween Thanksgiving Earth Mars America England France Paris London Rome "
    "Mexico Canada China Europe Texas Vegas French German January February July September October December"
)
_STOP_WORDS = parse_word_set(
    "be is are was were been being am do does did done doing have has had having get gets got getting go "
    "goes going gonna gone went know knew think thought say said tell told want mean see come make let "
    "not just so very really too now then here there well yes no oh yeah okay right all sure still even "
    "ever never always only also again maybe please something anything nothing thing one like"
)
_TITLE = r"(?:(?:Mr|Mrs|Ms|Dr|Miss|Mister|Uncle|Aunt|Doctor|Captain|Agent|Your|My|my|your|old|young)\.? )?"
_VOCATIVE = rf"({_TITLE}[^\W\d][\w']*(?: [A-Z][a-z]+)?)"
_TRAILING_VOCATIVE = re.compile(rf", {_VOCATIVE}(?=[.?!,]| ?--|$)")
_LEADING_VOCATIVE = re.compile(rf"(?:^|(?<=[.?!] ))(?<!\bM[rs]\. )(?<!\bMrs\. )(?<!\bDr\. ){_VOCATIVE}, ")
_NAME = re.compile(r"(?:(?:Mr|Mrs|Ms|Dr)\.? )?\b[A-Z]\w+(?: [A-Z]\w+)*")
_CLITIC = re.compile(r"'(?:s|d|ll|re|ve|m)$")


@dataclass(frozen=True)
class NounPhrase:
    determiner: str
    head: str
    start: int  # A character offset. The span includes the determiner.
    end: int
    is_plural: bool
    compound: str  # The head and its noun modifier, such as "pogo stick".


def split_sentences(text: str) -> list[str]:
    starts = [0, *(match.end() for match in SENTENCE_BREAK.finditer(text)), len(text)]
    return [text[start:end].strip() for start, end in pairwise(starts)]


def split_words(text: str) -> list[str]:
    return WORD.findall(text.lower())


def split_word_parts(text: str) -> list[str]:
    """Return the lower-case words of `text`, split at apostrophes too."""
    return split_words(text.replace("'", " "))


def is_question(text: str) -> bool:
    return "?" in text[len(text.rstrip("?!.\"' -—…")) :]


def capitalize_first(text: str) -> str:
    return text[:1].upper() + text[1:]


@lru_cache(maxsize=1 << 16)
def get_pos_tag(word: str) -> str:
    """Return the most frequent Penn Treebank tag of `word`, inferred from its suffix if it is unknown."""
    stem = _CLITIC.sub("", word)
    if stem.endswith(("n't", "in'")) or stem in ("gonna", "wanna", "gotta"):
        return "MD"
    if stem == "i" or stem[:1].isdigit():
        return "PRP" if stem == "i" else "CD"
    suffix_tag = "VBG" if stem.endswith("ing") else "VBD" if stem.endswith("ed") else "NN"
    return load_pos_tags().get(stem, "NNS" if re.search(r"[^su]s$", stem) else suffix_tag)


def stem_word(word: str) -> str:
    return re.sub(r"(?<=\w{3})(?:'s|ing|ed|es|e|s)$", "", word)


@lru_cache(maxsize=1 << 12)
def get_content_words(text: str) -> frozenset[str]:
    """Return the stems of the nouns, verbs, adjectives and numbers in `text`, without stop words."""
    return frozenset(
        stem_word(word)
        for word in split_words(text)
        if get_pos_tag(word).startswith(("NN", "VB", "JJ", "CD")) and _CLITIC.sub("", word) not in _STOP_WORDS
    )


@lru_cache(maxsize=1 << 12)
def find_noun_phrases(text: str) -> list[NounPhrase]:
    """Return the phrases of `text` that have a concrete head noun, such as "my old cat"."""
    tokens = list(WORD.finditer(text.lower()))
    phrases, index = [], 0
    while index < len(tokens):
        first = tokens[index]
        determiner = first[0] if first[0] in DETERMINERS else ""
        body_start = index + bool(determiner)
        head = _find_head_index(text, tokens, body_start, determiner)
        if head is None:
            index += 1
            continue
        noun = _CLITIC.sub("", tokens[head][0])
        if noun not in _ABSTRACT_NOUNS and len(noun) > 2:
            end = tokens[head].start() + len(noun)
            is_plural = get_pos_tag(noun) == "NNS" or (get_pos_tag(noun) == "VBZ" and noun.endswith("s"))
            qualifiers = [
                token[0] for token in tokens[body_start:head] if not get_pos_tag(token[0]).startswith("JJ")
            ]
            phrases.append(
                NounPhrase(
                    determiner, noun, first.start(), end, is_plural, " ".join([*qualifiers[-1:], noun])
                )
            )
        index = head + 1
    return phrases


def _find_head_index(text: str, tokens: list[re.Match[str]], body_start: int, determiner: str) -> int | None:
    head = None
    for index in range(body_start, len(tokens)):
        token = tokens[index]
        is_adjacent = index > 0 and text[tokens[index - 1].end() : token.start()] == " "
        if (index > body_start or determiner) and not is_adjacent:
            break
        tag = get_pos_tag(token[0])
        # After these determiners, a word usually tagged as a verb ("kiss", "plans") is a noun.
        must_be_noun = determiner in ("the", "my", "your", "our", "their", "a", "an")
        if head is not None:
            # After a singular noun, a base form ("pogo stick") is a noun unless an auxiliary precedes.
            must_be_noun &= tag == "VB" and (
                body_start < 2 or get_pos_tag(tokens[body_start - 2][0]) in ("IN", "VBZ", "VBG")
            )
            must_be_noun &= body_start < 2 or tokens[body_start - 2][0] != "does"
        if tag in ("NN", "NNS") or (
            must_be_noun and tag in ("VB", "VBP", "VBZ") and token[0] not in _STOP_WORDS
        ):
            if head is not None and token[0] in _ABSTRACT_NOUNS:
                break
            head = index
            if tag == "NNS" or "'" in token[0]:
                break
        elif head is not None or not tag.startswith("JJ"):
            break
    # A capitalized word without a determiner is usually a name or an imperative.
    if head is not None and not determiner and text[tokens[body_start].start()].isupper():
        return None
    return head


def find_vocatives(text: str) -> Iterator[re.Match[str]]:
    """Yield a match for each vocative in `text`. Group 1 is the name or title."""
    for match in (*_LEADING_VOCATIVE.finditer(text), *_TRAILING_VOCATIVE.finditer(text)):
        parts = match[1].split()
        if parts[-1].lower() in _VOCATIVE_NOUNS or _is_name(parts[-1], match.start(1) == match.start()):
            yield match


def remove_vocatives(text: str) -> str:
    for _ in range(3):
        if not (match := next(find_vocatives(text), None)):
            break
        remainder = text[match.end() :]
        text = text[: match.start()] + (
            capitalize_first(remainder) if match.start(1) == match.start() else remainder
        )
    return text


def find_names(text: str) -> Iterator[re.Match[str]]:
    for match in _NAME.finditer(text):
        starts_sentence = bool(re.search(r"(?:^|[.?!\-—…:]\W*|\")$", text[: match.start()]))
        first, _, other_words = match[0].partition(" ")
        if (
            not starts_sentence
            or first.rstrip(".") in ("Mr", "Mrs", "Ms", "Dr")
            or (_is_name(first, starts_sentence=True) and text[match.end() : match.end() + 2] != "'t")
        ):
            yield match
        elif other_words and (remainder := _NAME.search(text, match.start() + len(first))):
            yield remainder


def is_personal_name(name: str) -> bool:
    """Return whether `name` looks like a person's. Training uses corpus statistics instead."""
    return (
        name not in _NON_PERSON_NAMES
        and not name.isupper()
        and not name.endswith(("day", "ish", "ese", "ican"))
    )


def _is_name(word: str, starts_sentence: bool) -> bool:
    if not word[0].isupper() or word == "I" or "'" in word or word in ("OK", "God", "Jesus", "Christ"):
        return False
    if not starts_sentence:
        return True
    tags = load_pos_tags()
    if word.lower() not in tags:
        return not re.fullmatch(
            r"(?:[aeo]*h+[aemo]*)+|u+[hm]+|m+|lol|yep|yup|nah|nope|dunno|gotta", word.lower()
        )
    return (
        tags.get(word) == "NNP"
        and tags[word.lower()] in ("NN", "NNP", "JJ", "FW")
        and word.lower() not in _ABSTRACT_NOUNS
    )
