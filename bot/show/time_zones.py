"""Lookup of time zones by name, city, country or abbreviation."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo, available_timezones

# These abbreviations map to a region: a user who enters EST in July means New York time, not UTC-5.
_ZONE_ALIASES = {
    alias: zone
    for zone, aliases in {
        "America/New_York": "et est edt eastern",
        "America/Chicago": "ct cdt central",
        "America/Denver": "mt mst mdt mountain",
        "America/Los_Angeles": "pt pst pdt pacific",
        "Europe/London": "uk bst england scotland wales",
        "Europe/Paris": "cet cest",
        "America/Sao_Paulo": "brt",
        "Asia/Singapore": "sgt",
        "UTC": "utc gmt etc/utc etc/gmt",
    }.items()
    for alias in aliases.split()
}
_POPULAR_ZONES = [
    "UTC",
    "America/New_York",
    "America/Chicago",
    "America/Los_Angeles",
    "America/Sao_Paulo",
    "Europe/London",
    "Europe/Berlin",
    "Africa/Lagos",
    "Asia/Kolkata",
    "Asia/Singapore",
    "Asia/Tokyo",
    "Australia/Sydney",
    "Asia/Shanghai",
    "Europe/Moscow",
    "America/Toronto",
    "America/Mexico_City",
    "America/Denver",
    "Australia/Brisbane",
]

_COUNTRY_ALIASES = {
    "US": "us usa america",
    "GB": "united_kingdom great_britain",
    "AE": "uae",
    "CZ": "czechia",
}


def find_zones(raw_text: str) -> list[str]:
    """Return the zones that `raw_text` names exactly, one for each distinct set of clock rules."""
    key = _normalize_name(raw_text)
    if key in _ZONE_ALIASES:
        return [_ZONE_ALIASES[key]]
    by_name = [zone for zone in _list_zones() if key in (_normalize_name(zone), _get_city(zone))]
    return by_name[:1] or _build_region_index().get(key, [])


def complete_zone(raw_text: str) -> list[str]:
    """Return exact matches first, then cities and countries by prefix, then zones by substring."""
    key = _normalize_name(raw_text)
    if not key:
        return _POPULAR_ZONES
    zones = [
        *find_zones(raw_text),
        *(zone for zone in _list_zones() if _get_city(zone).startswith(key)),
        *(zone for name, zones in _build_region_index().items() if name.startswith(key) for zone in zones),
        *(zone for zone in _list_zones() if key in _normalize_name(zone)),
    ]
    return list(dict.fromkeys(zones))[:25]


@cache
def _build_region_index() -> dict[str, list[str]]:
    """Map each country name and abbreviation to its zones, popular ones first."""
    countries = {code: _list_country_names(code, name) for code, name in _read_table("iso3166.tab")}
    rows = [(row[2], row[0]) for row in _read_table("zone.tab")]
    ranks = {zone: rank for rank, zone in enumerate(_POPULAR_ZONES)}
    year = datetime.now(UTC).year
    index: dict[str, dict[object, str]] = defaultdict(dict)
    for zone, code in sorted(rows, key=lambda row: ranks.get(row[0], len(ranks))):
        moments = [datetime(year, month, 15, tzinfo=ZoneInfo(zone)) for month in range(1, 13)]
        abbreviations = {name.lower() for moment in moments if (name := moment.tzname() or "").isalpha()}
        offsets = tuple(moment.utcoffset() for moment in moments)
        for name in sorted(countries[code] | abbreviations):
            index[name].setdefault(offsets, zone)
    return {name: list(zones.values()) for name, zones in index.items()}


def _list_country_names(code: str, name: str) -> set[str]:
    """Return the keys for a country. "Korea (South)" is both "korea" and "south_korea"."""
    names = [name, *_COUNTRY_ALIASES.get(code, "").split()]
    if match := re.fullmatch(r"(.+) \((.+)\)", name):
        names += [match[1], f"{match[2]} {match[1]}"]
    return set(map(_normalize_name, names))


def _read_table(file_name: str) -> Iterator[list[str]]:
    text = files("tzdata").joinpath("zoneinfo", file_name).read_text(encoding="utf-8")
    return (line.split("\t") for line in text.splitlines() if line and not line.startswith("#"))


def _get_city(zone: str) -> str:
    return _normalize_name(zone.rsplit("/", 1)[-1])


def _normalize_name(name: str) -> str:
    return "_".join(name.lower().replace("&", " and ").split())


@cache
def _list_zones() -> list[str]:
    """Return the regional zones. Etc/GMT+2 and the like ignore DST and have an inverted sign."""
    return sorted(zone for zone in available_timezones() if "/" in zone and not zone.startswith("Etc/"))
