"""Parsing with the real tagger, through to the filled template."""

import pytest

from engine.models.encoder import get_shared_encoder
from engine.scenes.improv.grammar.clause import Mood
from engine.scenes.improv.grammar.noun_phrases import build_noun_slot
from engine.scenes.improv.grammar.opening import is_suggestion, parse_line, strip_directive
from engine.scenes.improv.grammar.phrases import get_phrases
from engine.scenes.improv.grammar.predicate import restate_clause
from engine.scenes.improv.template import Phrase, Slots, fill_template


def parse(text):
    return parse_line(text, get_shared_encoder())


def fill(template, text, is_opener=False):
    opening = parse(text)
    slots = [build_noun_slot(opening.tokens, phrase, phrase.types[0]) for phrase in opening.noun_phrases]
    nouns = dict(zip("X", slots, strict=False))
    return fill_template(template, Slots(nouns, restate_clause(opening.clause)), is_opener=is_opener)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Doctor, my cat has started paying rent.", "Your cat is a cat. Tell it it's one of the cats."),
        ("theres an owl in here", "The owl is an owl. Tell it it's one of the owls."),
        ("Your boots are squeaking.", "My boots are boots. Tell them they're one of the boots."),
        ("My mother is on the roof.", "Your mother is a mother. Tell her she's one of the mothers."),
        ("Who ate the soup?", "The soup is soup. Tell it it's one of the soup."),
        ("I ran over a unicorn.", "The unicorn is a unicorn. Tell it it's one of the unicorns."),
    ],
)
def test_noun_slots_agree_in_number_gender_owner_and_article(text, expected):
    assert fill("{X} {is/are} {a x}. Tell {him} {he's} one of the {xs}.", text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Doctor, my cat has started paying rent.", "your cat has started paying rent / paying rent"),
        ("You sold my car to a clown!", "I sold your car to a clown / selling your car to a clown"),
        ("dont be mad but i bought a lighthouse 😅", "you bought a lighthouse / buying a lighthouse"),
        ("I was your dentist.", "you were my dentist / being my dentist"),
        ("The duke has been poisoned.", "the duke has been poisoned / being poisoned"),
        ("Why are you wearing my hat?", "? / wearing your hat"),
        ("Don't touch the red button.", "? / touching the red button"),
        ("Hold this rope and don't ask questions.", "? / holding this rope"),
        ("What did you put in the soup?", "? / ?"),
    ],
)
def test_the_clause_is_restated_for_the_responder(text, expected):
    assert fill("So {claim=?} / {doing=?}", text) == f"So {expected}"


def test_a_demonstrative_agrees_with_a_plural():
    assert fill("This {x}, or that {x}?", "My boots are squeaking.") == "These boots, or those boots?"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The volcano has accepted a gift card.", "A gift card? The volcano, the gift card."),
        ("My uncle is such a clown.", "Really? Your uncle, that."),
        ("Could you pay some attention?", "Really? It, that."),
    ],
)
def test_the_subject_and_last_noun_are_offered_only_if_they_name_a_thing(text, expected):
    slots = Slots(phrases=get_phrases(parse(text)))
    assert fill_template("{echo=really}? {subject=it}, {twist=that}.", slots, is_opener=False) == expected


def test_the_opener_keeps_their_own_pronouns():
    assert (
        fill("{X}! {claim=?}.", "My dog ate your homework.", is_opener=True)
        == "My dog! My dog ate your homework."
    )


@pytest.mark.parametrize(
    "text",
    [
        "Priya smells like a wet dog.",
        "I saw Marcus eating my lunch.",
        "Eve's hat is ugly.",
        "mark is a big potato",
    ],
)
def test_a_personal_name_reaches_no_slot(text):
    filled = " ".join(fill(f"{{{key}=}}", text) for key in ("claim", "quote", "doing"))
    opening = parse(text)
    nouns = [
        build_noun_slot(opening.tokens, phrase, None).definite.by_opener for phrase in opening.noun_phrases
    ]
    assert not any(name in " ".join([filled, *nouns]) for name in ("Priya", "Marcus", "Eve", "mark"))


def test_a_slot_value_is_never_read_as_a_template():
    slots = Slots(phrases={"claim": Phrase("{X} \\1", "{X} \\1")})
    assert fill_template("So {claim=that}.", slots, is_opener=True) == "So {X} \\1."


@pytest.mark.parametrize(
    ("text", "mood", "addressee"),
    [
        ("Your Honor, the jury has formed a band.", Mood.STATEMENT, "honor"),
        ("put the leaf blower down", Mood.COMMAND, ""),
        ("Sir, you can't park a camel here.", Mood.PROHIBITION, "sir"),
        ("lets rob the salad bar", Mood.PROPOSAL, ""),
        ("Is this seat taken, Captain?", Mood.YES_NO, "captain"),
        ("ok but who gave the crab a sword", Mood.WHO, ""),
    ],
)
def test_the_form_of_an_opening(text, mood, addressee):
    opening = parse(text)
    assert (opening.clause.mood, opening.addressee) == (mood, addressee)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *(
            (text, True)
            for text in ("dentist", "a job interview at a haunted IKEA", "do a film noir in a laundromat")
        ),
        *((text, True) for text in ("two pirates doing their taxes", "Scene: a submarine", "car wash")),
        *(
            (text, False)
            for text in ("Hello!", "Nice hat.", "Your bag?", "Do me a favor.", "I want a divorce.")
        ),
    ],
)
def test_suggestions_are_told_from_dialogue(text, expected):
    assert bool(strip_directive(text) or is_suggestion(parse(text))) is expected
