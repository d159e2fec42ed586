from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.export.dates import parse_date
from bot.export.request import parse_filter
from config.errors import YesandError


@pytest.mark.parametrize(
    "raw_text", ["2027-03-31", "2027/3/31", "31.03.2027", "3/31/2027", "31 march 2027", "Mar 31st, 2027"]
)
def test_parse_date_accepts_common_formats(raw_text):
    assert parse_date(raw_text) == "2027-03-31"


@pytest.mark.parametrize(
    ("raw_text", "cause"), [("01/02/2027", "2027-01-02 or 2027-02-01"), ("2027-02-30", "not a date")]
)
def test_parse_date_rejects_ambiguous_and_invalid_dates(raw_text, cause):
    with pytest.raises(YesandError, match=cause):
        parse_date(raw_text)


@settings(derandomize=True, deadline=None)
@given(st.integers(2000, 2099), st.integers(0, 13), st.integers(0, 32), st.sampled_from(" /-."))
def test_parse_date_accepts_exactly_the_calendar_dates(year, month, day, separator):
    raw_text = separator.join(map(str, (year, month, day)))
    try:
        expected = date(year, month, day)
    except ValueError:
        with pytest.raises(YesandError, match="not a date"):
            parse_date(raw_text)
    else:
        assert parse_date(raw_text) == parse_date(f"{day} {expected:%B} {year}") == expected.isoformat()


@settings(derandomize=True, deadline=None)
@given(st.text(max_size=5))
def test_parse_date_rejects_short_text(raw_text):
    with pytest.raises(YesandError, match="not a date"):
        parse_date(raw_text)


def test_parse_filter_rejects_a_reversed_range():
    with pytest.raises(YesandError, match="is after"):
        parse_filter(None, "2027-03-02", "1 March 2027", None, None, None)
