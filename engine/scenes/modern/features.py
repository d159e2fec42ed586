"""The ranking features of a candidate line, and the names of all features that have a weight."""

import re
from itertools import pairwise

import numpy as np

from engine.models.encoder import Vectors
from engine.scenes.modern import english
from engine.scenes.modern.candidates import TokenScores, TurnContext

_HEDGE = re.compile(
    r"\b(?:maybe|I guess|I hope|I suppose|I think|not sure|good idea|don't know)\b", re.IGNORECASE
)
_AGREEMENT = re.compile(r"(?:Yeah|Yes|I know|That's (?:true|right|good)|Okay|Ain't that|I'm glad|Thank)")
_PRONOUN_FORMS = {
    "i": {"i", "me", "my"},
    "you": {"you", "your"},
    "we": {"we", "us", "our"},
    "he": {"he", "him", "his"},
    "she": {"she", "her"},
    "they": {"they", "them", "their"},
    "it": {"it", "that"},
}

# Computed in retrieval.py and substitution.py.
RETRIEVAL_FEATURES = english.parse_word_set(
    "prompt_similarity prompt_near_duplicate previous_similarity reply_match hubness latest_line_similarity "
    "own_line_similarity line_near_duplicate premise_similarity scene_similarity context_similarity "
    "line_quality ending_quality same_speaker starts_line is_question question_after_question "
    "question_after_statement answer_after_question answer_after_statement unresolved_pronoun "
    "resolved_pronoun unresolved_plural_pronoun mentions_entity restores_entity new_noun_count "
    "new_definite_noun_count word_count genericness is_short noun_replaced placeholder_filled "
    "slot_was_mentioned slot_similarity animacy_changed entity_salience entity_in_latest_line"
)
TEXT_FEATURES = english.parse_word_set(
    "new_word_count no_new_words reuses_latest_word only_latest_words reintroduces_premise_word "
    "uses_premise_word ends_on_premise overused_word latest_word_overlap bigram_overlap reuses_own_word "
    "is_fragment fragment_after_fragment is_agreement is_objection own_word_overlap has_new_person "
    "new_definite_phrase_count new_phrase_count has_new_name yes_no_after_wh_question "
    "yes_no_after_polar_question yes_no_after_statement because_after_why same_first_bigram "
    "same_first_word_count has_hedge no_content_words restores_premise second_own_question "
    "wh_question_after_statement penultimate_question sentence_count uses_i_and_you has_exclamation "
    "has_negation has_dont_know has_past_tense"
) | {f"{verb}_{pronoun}" for verb in ("uses", "repeats") for pronoun in _PRONOUN_FORMS}
LIKELIHOOD_FEATURES = english.parse_word_set(
    "total_log_prob total_prior mean_log_prob mean_prior clipped_gain negative_gain min_gain max_gain "
    "first_gain first_three_gain first_log_prob min_log_prob last_log_prob log_token_count"
)
CONTRAST_FEATURES = english.parse_word_set("context_gain neutral_state_score")


def compute_text_features(text: str, context: TurnContext) -> dict[str, float]:
    """Return the lexical features of `text` as the next line. Those of absent pronouns are omitted."""
    scene, is_last = context.scene, context.remaining_count == 1
    content_words, words = english.get_content_words(text), english.split_word_parts(text)
    recent_content = [english.get_content_words(line) for line in scene.lines[-3:]]
    latest_words = set(english.split_word_parts(scene.lines[-1]))
    own_words = english.split_word_parts(scene.lines[-2]) if len(scene.lines) > 1 else []
    new_phrases = [phrase for phrase in english.find_noun_phrases(text) if phrase.head not in scene.entities]
    new_definite = [phrase for phrase in new_phrases if phrase.determiner in english.DEFINITE_DETERMINERS]
    is_yes_or_no = words[0] in ("yes", "yeah", "no", "nope", "sure")
    after_question, is_question = english.is_question(scene.lines[-1]), english.is_question(text)
    latest_lead_word = _get_lead_word(scene.lines[-1])
    after_wh_question = after_question and latest_lead_word.startswith(("wh", "how"))
    pronouns = [name for name, forms in _PRONOUN_FORMS.items() if not forms.isdisjoint(words)]
    recent_bigrams = {pair for line in scene.lines[-4:] for pair in pairwise(english.split_word_parts(line))}
    first_words = english.split_words(text)[:2]
    recent_first_words = [english.split_words(line)[:2] for line in scene.lines[-4:]]
    uses_premise = bool(content_words & scene.premise_words)
    features = {
        "new_word_count": min(len(content_words - scene.content_words), 4),
        "no_new_words": content_words <= scene.content_words,
        "reuses_latest_word": bool(content_words & recent_content[-1]),
        "only_latest_words": bool(content_words) and content_words <= recent_content[-1],
        "reintroduces_premise_word": bool(content_words & scene.premise_words - recent_content[-1]),
        "uses_premise_word": uses_premise,
        "ends_on_premise": is_last and uses_premise,
        "overused_word": any(sum(word in line for line in recent_content) > 1 for word in content_words),
        "latest_word_overlap": len(latest_words.intersection(words)) / len(words),
        "bigram_overlap": sum(pair in recent_bigrams for pair in pairwise(words)) / len(words),
        "reuses_own_word": len(recent_content) > 1 and bool(content_words & recent_content[-2]),
        "is_fragment": len(words) < 3 and not after_question,
        "fragment_after_fragment": len(words) < 3 and len(latest_words) < 3,
        "is_agreement": bool(_AGREEMENT.match(text)),
        "is_objection": words[0] in ("but", "no", "then", "not", "don"),
        "own_word_overlap": len(set(own_words).intersection(words)) / len(words),
        "has_new_person": any(phrase.head in english.PERSON_NOUNS for phrase in new_definite),
        "new_definite_phrase_count": len(new_definite),
        "new_phrase_count": len(new_phrases),
        "has_new_name": any(name[0] not in scene.entities for name in english.find_names(text)),
        "yes_no_after_wh_question": is_yes_or_no and after_wh_question,
        "yes_no_after_polar_question": is_yes_or_no and after_question and not after_wh_question,
        "yes_no_after_statement": is_yes_or_no and not after_question,
        "because_after_why": words[0] == "because" and latest_lead_word == "why",
        "same_first_bigram": first_words in recent_first_words,
        "same_first_word_count": sum(other[:1] == first_words[:1] for other in recent_first_words[-3:]),
        "has_hedge": bool(_HEDGE.search(text)),
        "no_content_words": not content_words,
        "restores_premise": scene.is_off_premise and uses_premise,
        "second_own_question": is_question and len(scene.lines) > 1 and english.is_question(scene.lines[-2]),
        "wh_question_after_statement": (
            is_question and not after_question and _get_lead_word(text).startswith(("wh", "how"))
        ),
        "penultimate_question": is_question and context.remaining_count == 2,
        "sentence_count": len(english.split_sentences(text)),
        "uses_i_and_you": "i" in pronouns and "you" in pronouns,
        "has_exclamation": "!" in text,
        "has_negation": bool({"t", "not", "never"}.intersection(words)),
        "has_dont_know": "don't know" in text,
        "has_past_tense": any(english.get_pos_tag(word) == "VBD" for word in words),
    }
    for pronoun in pronouns:
        features[f"uses_{pronoun}"] = 1
        features[f"repeats_{pronoun}"] = not _PRONOUN_FORMS[pronoun].isdisjoint(latest_words)
    return features


def _get_lead_word(text: str) -> str:
    """Return the first word of the last sentence of `text`, skipping conjunctions and "well"."""
    words = english.split_words(english.split_sentences(text)[-1])
    return next((word for word in words if word not in ("and", "so", "but", "then", "well")), "")


def compute_likelihood_features(scores: TokenScores) -> dict[str, float]:
    """Return summaries of the token log-probabilities. A gain is a log-probability minus its prior."""
    log_probs, priors = scores.log_probs, scores.prior_log_probs
    gains = log_probs - priors
    return {
        "total_log_prob": float(log_probs.sum()) / 10,
        "total_prior": float(priors.sum()) / 10,
        "mean_log_prob": float(log_probs.mean()),
        "mean_prior": float(priors.mean()),
        "clipped_gain": float(np.clip(gains, -2, 2).sum()) / 3,
        "negative_gain": float(np.minimum(gains, 0).sum()) / 5,
        "min_gain": float(gains.min()) / 2,
        "max_gain": float(gains.max()) / 2,
        "first_gain": float(gains[0]) / 2,
        "first_three_gain": float(gains[:3].sum()) / 3,
        "first_log_prob": float(log_probs[0]) / 3,
        "min_log_prob": float(log_probs.min()) / 3,
        "last_log_prob": float(log_probs[-1]) / 2,
        "log_token_count": float(np.log(len(priors))),
    }


def compute_contrast_features(
    in_scene: TokenScores, neutral: TokenScores, state_weights: Vectors
) -> dict[str, float]:
    """Return the features that compare a line after the scene's prompt and after a neutral one."""
    gain = float(in_scene.log_probs.sum() - neutral.log_probs.sum())
    return {
        # A gain above 10 nats comes from repeating a rare word, not from a better fit.
        "context_gain": min(gain, 10) / 10,
        "neutral_state_score": float(neutral.hidden_state @ state_weights),
    }
