"""Parsing of show times, days and time zones, and calculation of showtimes across DST changes."""

import re
from collections.abc import Collection, Iterator
from datetime import date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from bot.show.messages.markdown import escape, truncate
from bot.show.time_zones import complete_zone, find_zones
from bot.store.records import Schedule
from config.errors import YesandError

MAX_SUGGESTIONS = 6
DAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DAYS = tuple(name[:3] for name in DAY_NAMES)
_DAY_GROUPS = {"daily": DAYS, "nightly": DAYS, "everyday": DAYS, "all": DAYS}
_DAY_GROUPS |= {"weekday": DAYS[:5], "weeknight": DAYS[:5], "weekend": DAYS[5:]}
_TIME = re.compile(r"(\d{1,2})(?:[:.h]?(\d\d)(?::(\d\d))?|(h))?(?:([ap])\.?(?:m\.?)?)?", re.ASCII)


class Showtime(NamedTuple):
    local_date: str
    timestamp: float


def parse_time(raw_text: str) -> time:
    text = "".join(raw_text.lower().split())
    match = _TIME.fullmatch({"noon": "12pm", "midday": "12pm", "midnight": "12am"}.get(text, text))
    if match:
        hour, minute, second = (int(part or 0) for part in match.group(1, 2, 3))
        if match[5] is None and not (match[2] or match[4]) and 1 <= hour <= 12:
            raise YesandError(f"Morning or evening? Write {hour}pm or {hour}am.")
        if match[5] and 1 <= hour <= 12:
            hour = hour % 12 + (12 if match[5] == "p" else 0)
        elif match[5] and not (match[5] == "p" and hour > 12):
            hour = 24
        if hour < 24 and minute < 60 and second < 60:
            return time(hour, minute, second)
    raise YesandError(f"{_quote(raw_text)} is not a time I can read. Try 8pm, 8:30pm or 20:00.")


def parse_days(raw_text: str) -> str:
    """Return a list such as "mon,wed,fri" from day names, ranges and groups like "weekends"."""
    text = re.sub(r"\s*(?:[-–]|\b(?:to|through|thru)\b)\s*", "-", raw_text.lower())
    text = re.sub(r"every (?:day|night)|all days", "daily", text)
    selected: set[str] = set()
    for word in re.split(r"[\s,;/&+.]+", text):
        if word.removesuffix("s") in _DAY_GROUPS:
            selected.update(_DAY_GROUPS[word.removesuffix("s")])
        elif word not in ("", "and", "every", "on", "night", "nights"):
            first, *rest = (_parse_day(name, raw_text) for name in word.split("-", 1))
            span = (rest[0] - first) % 7 if rest else 0
            selected.update(DAYS[(first + offset) % 7] for offset in range(span + 1))
    if not selected:
        raise _create_days_error(raw_text)
    return ",".join(day for day in DAYS if day in selected)


def parse_zone(raw_text: str) -> str:
    zones = find_zones(raw_text)
    if len(zones) == 1:
        return zones[0]
    if zones:
        raise YesandError(
            f"{_quote(raw_text)} covers several time zones. "
            f"Which one: {_join_zones(zones[:MAX_SUGGESTIONS])}? You can also name a city."
        )
    similar = complete_zone(raw_text)[:3] if raw_text.strip() else []
    hint = f"Did you mean {_join_zones(similar)}?" if similar else "Pick one from the list as you type."
    raise YesandError(
        f"{_quote(raw_text)} is not a time zone I know. Name a city, such as Europe/London, "
        f"so that the show follows its clock changes. {hint}"
    )


def format_schedule(schedule: Schedule) -> str:
    clock = time.fromisoformat(schedule.clock)
    days = ", ".join(day.title() for day in schedule.days.split(","))
    days = "every day" if len(schedule.days.split(",")) == 7 else f"on {days}"
    twelve_hour = f"{clock.hour % 12 or 12}:{clock.minute:02}{'am' if clock.hour < 12 else 'pm'}"
    return f"{clock:%H:%M} ({twelve_hour}) {escape(schedule.zone)}, {days}"


def find_last_showtime(schedule: Schedule, now: float) -> Showtime | None:
    """Return the latest showtime between `schedule.changed_at` and `now`, if any."""
    past = (
        showtime
        for showtime in _iter_showtimes(schedule, now)
        if schedule.changed_at <= showtime.timestamp <= now
    )
    return max(past, default=None)


def find_next_showtime(schedule: Schedule, now: float, claimed_dates: Collection[str] = ()) -> Showtime:
    return next(
        showtime
        for showtime in _iter_showtimes(schedule, now)
        if showtime.timestamp > now and showtime.local_date not in claimed_dates
    )


def _iter_showtimes(schedule: Schedule, now: float) -> Iterator[Showtime]:
    """Yield one showtime per scheduled date. In a DST gap it moves forward; in an overlap it is the first."""
    zone = ZoneInfo(schedule.zone)
    today: date = datetime.fromtimestamp(now, zone).date()
    for offset in range(-8, 22):
        day = today + timedelta(days=offset)
        if DAYS[day.weekday()] in schedule.days:
            start = datetime.combine(day, time.fromisoformat(schedule.clock), zone)
            yield Showtime(day.isoformat(), start.timestamp())


def _parse_day(name: str, raw_text: str) -> int:
    for index, day in enumerate(DAY_NAMES):
        if len(name) >= 2 and (f"{day}s".startswith(name) or name == f"{day[:3]}s"):
            return index
    raise _create_days_error(raw_text)


def _create_days_error(raw_text: str) -> YesandError:
    return YesandError(f"I cannot read {_quote(raw_text)} as days. Try daily, weekends, mon-fri or tue, thu.")


def _quote(raw_text: str) -> str:
    return f"“{escape(truncate(raw_text, 60))}”"


def _join_zones(zones: list[str]) -> str:
    return " or ".join(map(escape, zones))
