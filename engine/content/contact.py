"""Detects links, email addresses, phone numbers and street addresses."""

import re

_CONTACT_PREFILTER = re.compile(r"[\d@]|\.[a-z(\[]|://|dot|\.[\])]")
_CONTACT = re.compile(
    r"""
    [a-z]://\S | \bwww\.\w | \bdiscord\ ?(?:\.|dot)\ ?gg\b
    | \w\.(?:com|org|net|edu|gov|gg|io|ly|tv|xyz|biz|info|ru|uk|co|app|dev)\b(?!['-])
    | \w\.[a-z]{2,6}/\w
    | \w@[\w-]+\.[a-z]{2} | \w\ ?(?:@|\ at\ )\ ?(?:gmail|hotmail|icloud|protonmail)\b
    | (?<!\ba)(?<!\bthe)(?:\ dot\ |\ ?[(\[](?:dot|\.)[)\]]\ ?)(?:com|org|net|edu)\b
    # Phones. Longer runs of digits are Discord's ids.
    | (?<![\d,.$])(?:\(?\d{3}\)?[ .-]?\d{3}[ .-]?\d{4} | \d{3}-(?!\d000)\d{4}
        | 0\d{2,4}[ -]?\d{3,4}[ -]?\d{3,4} | 1[.-]?\d{3}[.-]?\d{3}[.-]?\d{4})(?!\d)
    | (?<!\w)\+\d(?:[ .()-]{0,2}\d){8,13}(?!\d)
    | \b\d{1,3}(?:\.\d{1,3}){3}\b
    | \b\d{2,5}\ (?:(?:north|south|east|west)\ )?(?!on\ |in\ |at\ |the\ |jump\ |a\ )\w+
        \ (?:street|avenue|ave|boulevard|blvd|road|lane)\b(?<!cloverfield\ lane)
    """,
    re.VERBOSE,
)


def has_contact_details(folded: str) -> bool:
    return bool(_CONTACT_PREFILTER.search(folded) and _CONTACT.search(folded))
