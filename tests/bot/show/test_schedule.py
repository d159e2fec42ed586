from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.show.schedule import find_last_showtime, find_next_showtime, parse_days, parse_time, parse_zone
from bot.store.records import Schedule
from config.errors import YesandError

NEW_YORK = ZoneInfo("America/New_York")


def create_schedule(clock, days="mon,tue,wed,thu,fri,sat,sun", changed_at=0):
    return Schedule(
        guild_id=1, channel_id=1, clock=clock, zone=NEW_YORK.key, days=days, changed_at=changed_at
    )


def to_timestamp(text):
    return datetime.fromisoformat(text).replace(tzinfo=NEW_YORK).timestamp()


@pytest.mark.parametrize(
    ("spellings", "expected"),
    [
        (["8pm", "8 PM", "8p", "8 p.m.", "20:00", "20", "20h", "2000", "20.00", "20:00pm"], time(20)),
        (["8:30pm", "8.30 pm", "830pm", "20h30"], time(20, 30)),
        (["12am", "midnight", "0:00", "0"], time(0)),
        (["12pm", "Noon", "12:00"], time(12)),
        (["01:30", "1:30am"], time(1, 30)),
    ],
)
def test_parse_time_accepts_common_formats(spellings, expected):
    assert {parse_time(raw_text) for raw_text in spellings} == {expected}


@pytest.mark.parametrize("raw_text", ["8", "25:00", "20:60", "20am", "0pm", "", "soon", "8pm EST"])
def test_parse_time_rejects_ambiguous_or_invalid_input(raw_text):
    with pytest.raises(YesandError):
        parse_time(raw_text)


@pytest.mark.parametrize(
    ("raw_text", "expected"),
    [
        ("Every day", "mon,tue,wed,thu,fri,sat,sun"),
        ("weekends", "sat,sun"),
        ("Monday to Friday", "mon,tue,wed,thu,fri"),
        ("sat - mon", "mon,sat,sun"),
        ("Tues, weds and Thurs.", "tue,wed,thu"),
        ("Fridays", "fri"),
    ],
)
def test_parse_days_accepts_names_ranges_and_groups(raw_text, expected):
    assert parse_days(raw_text) == expected


def test_parse_zone_accepts_regions_and_rejects_offsets():
    assert {parse_zone(raw_text) for raw_text in ("america/new_york", "New York", "EST")} == {NEW_YORK.key}
    assert parse_zone("Etc/UTC") == "UTC"
    for raw_text in ("UTC+2", "Etc/GMT+2", "../../etc/passwd", ""):
        with pytest.raises(YesandError, match="Name a city"):
            parse_zone(raw_text)


@settings(max_examples=300, derandomize=True)
@given(st.times())
def test_parse_time_round_trips_24_and_12_hour_formats(value):
    value = value.replace(microsecond=0)
    assert parse_time(f"{value:%H:%M:%S}") == parse_time(f"{value:%I:%M:%S %p}") == value


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.text() | st.text("0123456789:.hapm -,tuesdy"))
def test_parsers_return_a_value_or_a_short_error(raw_text):
    for parse in (parse_time, parse_days, parse_zone):
        try:
            assert parse(raw_text) is not None
        except YesandError as error:
            assert len(str(error)) < 500


@pytest.mark.parametrize("clock", ["01:30:00", "02:30:00", "20:00:00"])
def test_year_has_one_showtime_per_local_date(clock):
    now, dates = to_timestamp("2027-01-01T00:00"), []
    for _ in range(365):
        date, now = find_next_showtime(create_schedule(clock), now)
        assert find_last_showtime(create_schedule(clock), now + 3601) == (date, now)
        dates.append(date)
    assert dates == [f"{datetime(2027, 1, 1) + timedelta(days):%F}" for days in range(365)]


def test_showtime_before_the_schedule_changed_is_not_due():
    edited = create_schedule("20:00:00", changed_at=to_timestamp("2027-05-05T20:05"))
    assert find_last_showtime(edited, to_timestamp("2027-05-05T20:06")) is None
    assert find_last_showtime(edited, to_timestamp("2027-05-06T20:06")).local_date == "2027-05-06"


def test_next_showtime_skips_claimed_dates():
    fridays = create_schedule("21:00:00", days="fri")
    assert (
        find_next_showtime(fridays, to_timestamp("2027-05-07T20:30"), {"2027-05-07"}).local_date
        == "2027-05-14"
    )
