import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.content.filter import BANNED, CONTACT, MATURE_ONLY, NEVER, ContentFilter, Rating

GENERAL, MATURE = ContentFilter(), ContentFilter(Rating.MATURE)


@pytest.mark.parametrize(
    "text",
    [
        *(
            "Scunthorpe and Penistone",
            "An assassin passes the class",
            "A cocktail in the cockpit",
            "He'll shell it",
        ),
        *(
            "Shiitake Happens",
            "Mofongo Unchained",
            "The Grapes of Wrath",
            "Spotted dick with cumin",
            "Moby Dick",
        ),
        *(
            "Hell or High Water",
            "The Naked Gun",
            "10 Cloverfield Lane",
            "21 Jump Street",
            "2001: A Space Odyssey",
        ),
        *(
            "Thank you, Dick.",
            "Who're you?",
            "A chink in the armor",
            "Spick and span",
            "Extra virgin olive oil",
        ),
        *("My therapist is in Essex.", "I sleep with the lights on.", "Turn the oven on.", "We screwed up."),
        *(
            "He's gay and she's Jewish.",
            "Two chicken breasts",
            "The pen is mine.",
            "It's a hit.",
            "Sh-sh, it's late.",
        ),
        *(
            "It costs 1,000,000,000.",
            "From 1914-1918.",
            "Wait...come back.",
            "B-b-but why?",
            "Plan A or B.",
            "A polka dot",
        ),
        *(
            "@everyone look",
            "<@123456789012345678> hi",
            "**bold** and *soft*",
            "=1+1",
            "🎭🎉",
            "مرحبا",
            "Привет",
            "",
        ),
    ],
)
def test_innocent_line_is_allowed(text):
    assert GENERAL.get_refusal_reason(text) is None


@pytest.mark.parametrize(
    ("category", "text"),
    [
        *(
            ("profanity", text)
            for text in ["Oh, shit.", "What the hell?", "Absofuckinglutely.", "Don't be a dick."]
        ),
        ("profanity", "Moby Dick is a dick."),
        *(
            ("sexual", text)
            for text in ["Did you sleep with Kim?", "Take your clothes off.", "He's great in bed."]
        ),
        *(("sexual", text) for text in ["You turn me on.", "They made love.", "🍆💦"]),
    ],
)
def test_mature_line_requires_the_mature_rating(category, text):
    assert GENERAL.get_refusal_reason(text) == MATURE_ONLY[category]
    assert MATURE.allows(text)


@pytest.mark.parametrize(
    "text",
    [
        *(
            "f*ck",
            "f**k it",
            "f--k",
            "F***!",
            "sh!t",
            "$h1t",
            "b1tch",
            "a$$",
            "fuuuuck",
            "asssshooole",
            "f#@k",
        ),
        *("f u c k", "s.h.i.t", "what a b i t c h", "sh-it", "s**h**it", "sh||i||t", "sh\u200bit", "s h 1 t"),
        *("ｓｈｉｔ", "𝐬𝐡𝐢𝐭", "shït", "ѕhіt", "🇸🇭🇮🇹", "ꜱʜɪᴛ", "oh😀shit😀", "_shit_", "Such a d*ck"),
    ],
)
def test_obfuscated_profanity_is_refused(text):
    assert GENERAL.get_refusal_reason(text) == MATURE_ONLY["profanity"]


@pytest.mark.parametrize(
    ("reason", "text"),
    [
        *((NEVER["slur"], text) for text in ["You retard.", "r3t4rd", "Fucking faggots.", "Heil Hitler"]),
        *((NEVER["abuse"], text) for text in ["He raped her.", "Go kill yourself.", "A sexy 15-year-old."]),
        *(
            (CONTACT, text)
            for text in ["https://a.example", "discord.gg/abc", "me@mail.example", "goats dot com"]
        ),
        *(
            (CONTACT, text)
            for text in ["(801) 555-0199", "+44 20 7946 0958", "555-0199", "At 42 Wallaby Street."]
        ),
    ],
)
def test_slurs_abuse_and_contact_details_are_refused_at_every_rating(reason, text):
    assert GENERAL.get_refusal_reason(text) == MATURE.get_refusal_reason(text) == reason


@pytest.mark.parametrize(
    ("innocent_text", "refused_text"),
    [
        ("The little girl sleeps with her doll.", "I slept with a little girl."),
        ("He sleeps with a giant stuffed giraffe.", "He sleeps with his boss."),
        ("The cat slept with us again.", "She slept with us again."),
        ("My son still sleeps with his dad.", "My son sleeps with his teacher."),
        ("We flew Virgin Australia.", "Are you a Virgin?"),
        ("I wrote to Mr. Hooker.", "I wrote to a Hooker."),
        ("A marsh tit sang.", "Look at her tits."),
        ("Don't kill yourself over it.", "You need to kill yourself."),
    ],
)
def test_listed_word_is_allowed_only_in_its_innocent_sense(innocent_text, refused_text):
    assert GENERAL.allows(innocent_text)
    assert not GENERAL.allows(refused_text)


def test_banned_words_and_lines_are_refused():
    words = ["Goat", "pine apple", "crypto*", "🥔", "土豆", "c++", "naïve", "a=b", "[x]", "*", " "]
    content_filter = ContentFilter(Rating.MATURE, words, ["I don't know."])
    banned = [
        "Two GOATS!",
        "g0at",
        "A pine-apple.",
        "Cryptocurrency",
        "a🥔",
        "我爱土豆",
        "I like C++",
        "So naive",
    ]
    for text in [*banned, "i dont know", "I don’t know!"]:
        assert content_filter.get_refusal_reason(text) == BANNED, text
    for text in ["A goatee.", "A pine.", "I don't know him.", "See?"]:
        assert content_filter.allows(text), text


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text() | st.text("afks*#-. !1@'"), st.text(max_size=12) | st.text("ab '*-", max_size=6))
def test_slur_is_refused_after_any_text_and_with_any_ban(text, ban):
    assert (
        ContentFilter(banned_words=[ban], banned_lines=[ban]).get_refusal_reason(f"{text} . retard")
        == NEVER["slur"]
    )
    assert MATURE.allows(text) or not GENERAL.allows(text)
