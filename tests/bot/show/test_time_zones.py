import pytest

from bot.show.schedule import parse_zone
from bot.show.time_zones import complete_zone
from config.errors import YesandError


@pytest.mark.parametrize(
    ("raw_text", "expected"),
    [
        ("India", "Asia/Kolkata"),
        ("germany", "Europe/Berlin"),
        ("South Korea", "Asia/Seoul"),
        ("United Kingdom", "Europe/London"),
        ("Trinidad and Tobago", "America/Port_of_Spain"),
        ("JST", "Asia/Tokyo"),
        ("Istanbul", "Asia/Istanbul"),
    ],
)
def test_unambiguous_name_is_accepted_and_offered_first(raw_text, expected):
    assert parse_zone(raw_text) == complete_zone(raw_text)[0] == expected


@pytest.mark.parametrize(
    ("raw_text", "expected"),
    [
        ("IST", ["Asia/Kolkata", "Europe/Dublin", "Asia/Jerusalem"]),
        ("CST", ["America/Chicago", "Asia/Shanghai"]),
        ("AEST", ["Australia/Sydney", "Australia/Brisbane"]),
        ("USA", ["America/New_York", "America/Chicago", "America/Los_Angeles"]),
    ],
)
def test_ambiguous_name_asks_which_zone(raw_text, expected):
    assert complete_zone(raw_text)[: len(expected)] == expected
    with pytest.raises(YesandError, match="Which one") as raised:
        parse_zone(raw_text)
    assert all(zone in str(raised.value).replace("\\", "") for zone in expected)


def test_country_prefix_is_completed():
    assert complete_zone("germ") == ["Europe/Berlin"]
