"""Rule-based edits that adapt a retrieved line to a scene: nouns, possessives, pronouns and auxiliaries."""

import re

from engine.scenes.modern import english
from engine.scenes.modern.segments import NAME_PLACEHOLDER
from engine.scenes.modern.state import Entity, SceneState

_GENDERED_PRONOUN = re.compile(r"\b(?:he|him|his|himself|she|her|hers|herself)\b", re.IGNORECASE)
_TO_FEMININE = {"he": "she", "him": "her", "his": "her", "himself": "herself"}
_TO_MASCULINE = {"she": "he", "her": "him", "hers": "his", "herself": "himself"}
_AUXILIARY = "am|are|is|was|were|do|does|did|have|has|can|could|will|would|should"
_POLAR_QUESTION = re.compile(
    rf"(?:(?:so|and|but|well),? )?({_AUXILIARY})(?:n't)? "
    r"(i|you|he|she|it|we|they|that|this|there)\b(?!.* or )",
    re.IGNORECASE,
)
_SHORT_ANSWER = re.compile(
    rf"((?:Yes|Yeah|No|Of course|Sure),? )(?:I|you|he|she|it|we|they)(?: (?:{_AUXILIARY})|'m|'re|'s| wo| ca)"
    r"(n't| not)?(?=[.!])"
)
_ANSWERING_SUBJECT = {"i": "you", "you": "I", "that": "it", "this": "it"}
_FIRST_PERSON = {"are": "am", "were": "was"}
_SECOND_PERSON = {"am": "are", "was": "were"}
_NEGATED = {" am": "'m not", " can": " can't", " will": " won't"}


def adapt_line(text: str, scene: SceneState) -> str:
    text = re.sub(r"\bi(?=[' ])", "I", text)
    return _adapt_short_answer(_adapt_gender(_adapt_possessives(text, scene), scene), scene.lines[-1])


def fill_placeholder(text: str, entity: Entity, scene: SceneState) -> str | None:
    """Return `text` with `entity` in place of NAME_PLACEHOLDER, or None for a plural or mass noun."""
    if entity.is_plural or not entity.is_countable:
        return None
    start = text.index(NAME_PLACEHOLDER)
    return _replace_span(text, start, start + len(NAME_PLACEHOLDER), _format_reference(entity, scene, "the"))


def replace_noun(text: str, noun: str, entity: Entity, scene: SceneState) -> str | None:
    """Return `text` with `entity` in place of the phrase headed by `noun`, or None if ungrammatical."""
    phrases = [phrase for phrase in english.find_noun_phrases(text) if phrase.head == noun]
    if len(phrases) != 1 or not phrases[0].determiner or phrases[0].is_plural != entity.is_plural:
        return None
    phrase = phrases[0]
    if text[phrase.end :].startswith((" of ", "-")) or english.split_words(text).count(noun) > 1:
        return None
    if entity.is_plural and phrase.determiner in (
        "a",
        "an",
        "another",
        "every",
        "this",
        "that",
    ):  # "a few days"
        return None
    if phrase.determiner in english.DEFINITE_DETERMINERS:
        return _replace_span(
            text, phrase.start, phrase.end, _format_reference(entity, scene, phrase.determiner)
        )
    if entity.is_name or not entity.is_countable:
        return None
    determiner = phrase.determiner
    if determiner in ("a", "an"):
        determiner = (
            "an" if re.match(r"[aeio]|u(?!ni|[a-z][aeiou])|h(?:our|onou?r|eir)", entity.compound) else "a"
        )
    return _replace_span(text, phrase.start, phrase.end, f"{determiner} {entity.compound}")


def _format_reference(entity: Entity, scene: SceneState, determiner: str) -> str:
    if entity.is_name:
        return entity.noun
    if entity.noun in english.PERSON_NOUNS or determiner not in ("this", "that", "these", "those"):
        determiner = "the" if entity.owner is None else "my" if entity.owner == scene.speaker else "your"
    return f"{determiner} {entity.compound}"


def _replace_span(text: str, start: int, end: int, phrase: str) -> str:
    starts_sentence = start == 0 or text[:start].endswith((". ", "? ", "! "))
    return text[:start] + (english.capitalize_first(phrase) if starts_sentence else phrase) + text[end:]


def _adapt_possessives(text: str, scene: SceneState) -> str:
    """Make possessives match each entity's owner: one speaker's "my wife" is the other's "your wife"."""
    for phrase in reversed(english.find_noun_phrases(text)):
        entity = scene.entities.get(phrase.head)
        if entity and entity.owner is not None and phrase.determiner in ("my", "your", "his", "her", "their"):
            owner = "my" if entity.owner == scene.speaker else "your"
            text = _replace_span(text, phrase.start, phrase.start + len(phrase.determiner), owner)
    return text


def _adapt_gender(text: str, scene: SceneState) -> str:
    if len(scene.genders) != 1 or (english.MALE_NOUNS | english.FEMALE_NOUNS).intersection(
        english.split_words(text)
    ):
        return text
    replacements = _TO_FEMININE if "she" in scene.genders else _TO_MASCULINE
    if not all(pronoun.lower() in replacements for pronoun in _GENDERED_PRONOUN.findall(text)):
        return text

    def replace_pronoun(match: re.Match[str]) -> str:
        word = match[0].lower()
        next_word = re.match(r" ([a-z]+)", text[match.end() :])
        next_tag = english.get_pos_tag(next_word[1]) if next_word else ""
        is_possessive = next_tag.startswith(("NN", "JJ")) and not (
            next_word and next_word[1] in english.UNPOSSESSED_WORDS
        )
        replacement = (
            "his"
            if word == "her" and is_possessive
            else "hers"
            if word == "his" and not next_word
            else replacements[word]
        )
        return english.capitalize_first(replacement) if match[0][0].isupper() else replacement

    return _GENDERED_PRONOUN.sub(replace_pronoun, text)


def _adapt_short_answer(text: str, latest_line: str) -> str:
    """Match a short answer to `latest_line`: after "Are you hurt?", "No, he didn't" is "No, I'm not"."""
    question = english.split_sentences(english.remove_vocatives(latest_line))[-1]
    question_match, answer = _POLAR_QUESTION.match(question), _SHORT_ANSWER.match(text)
    if not (question_match and answer and english.is_question(question)):
        return text
    auxiliary, subject = (
        question_match[1].lower(),
        _ANSWERING_SUBJECT.get(question_match[2].lower(), question_match[2].lower()),
    )
    auxiliary = " " + {"I": _FIRST_PERSON, "you": _SECOND_PERSON}.get(subject, {}).get(auxiliary, auxiliary)
    if answer[2]:
        auxiliary = _NEGATED.get(auxiliary, f"{auxiliary}n't")
    return f"{answer[1]}{subject}{auxiliary}{text[answer.end() :]}"
