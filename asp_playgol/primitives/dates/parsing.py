"""The parsing of dates and times in text.

A style is a list of words: families from `notations`, an optional zone mode, and an optional pivot year, which is
the first of the hundred years that two digits can denote. An example is `dmy utc 1930`.
"""

import re
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from asp_playgol.primitives.dates.names import MONTH_NUMBERS
from asp_playgol.primitives.dates.notations import (
    CHUNK_REGEX,
    DATE_FAMILIES,
    DATE_TIME_SEPARATOR_REGEX,
    TIME_FAMILIES,
    TOKEN_REGEX,
    TRAILING_YEAR_REGEX,
)
from asp_playgol.primitives.dates.zones import CONVERT_TO_UTC, IGNORE_ZONE, UTC, format_zone, get_offset, match_zone

UNIX_EPOCH = datetime(1970, 1, 1)
SERIAL_EPOCH = datetime(1899, 12, 30)
"""Day 0 of a spreadsheet's serial dates."""
_DEFAULT_PIVOT_YEAR = 1969


class PartialDateTime(NamedTuple):
    """A date and time of which the input may specify only some fields."""

    timestamp: datetime
    known_fields: str
    """The letters of `ymdt` for which the input specifies the year, month, day or time, in that order."""


class DateMatch(NamedTuple):
    """A date or time and its span in a text."""

    start: int
    end: int
    value: PartialDateTime
    zone: str = ""
    """The result of `format_zone`."""
    is_readable: bool = True
    """False if the style neither applies nor ignores this zone."""


@lru_cache(2**15)  # the days of 90 years
def find_dates(text: str, style: str) -> tuple[DateMatch, ...]:
    """Return the dates and times in `text` from left to right, parsed in `style`."""
    matches = []
    position = 0
    while position < len(text) and (chunk := _compile_regex(CHUNK_REGEX).search(text, position)):
        position = chunk.end()
        if match := _match_datetime(text, chunk.start(), style):
            matches.append(match)
            position = match.end
    return tuple(matches)


def _match_datetime(text: str, start: int, style: str) -> DateMatch | None:
    """Return the date at `start` with any time that follows it, or else the time with any date that follows it."""
    token = _compile_regex(TOKEN_REGEX).match(text, start)
    if token and token[0].isalpha() and token[0].lower() not in MONTH_NUMBERS and token[0] not in "Qq":
        return None
    for is_date in (True, False):
        if not (first_match := _match_longest(text, start, style, is_date)):
            continue
        end, groups, date = first_match
        if end == len(text) and "hour" not in groups:
            return DateMatch(start, end, date)
        separator = _compile_regex(DATE_TIME_SEPARATOR_REGEX).match(text, end)
        is_complete = is_date and "hour" in groups
        if separator and not is_complete:
            end, further_groups, _ = _match_longest(text, separator.end(), style, not is_date) or (end, {}, None)
            groups = further_groups | groups
        if "day" in groups and "year" not in groups and (year := _compile_regex(TRAILING_YEAR_REGEX).match(text, end)):
            end = year.end()
            groups = groups | year.groupdict()
        end, groups = _extend_with_zone(text, end, groups)
        value = date if groups is first_match[1] else _build_datetime(groups, style)
        return _apply_zone(DateMatch(start, end, value, format_zone(groups)), style, groups) if value else None
    return None


def _extend_with_zone(text: str, end: int, groups: dict[str, str]) -> tuple[int, dict[str, str]]:
    """Return `end` and `groups` extended by any zone that follows a time."""
    needs_zone = "hour" in groups and not format_zone(groups)
    if needs_zone and (zone := match_zone(text, end)):
        return zone.end(), groups | {name: group for name, group in zone.groupdict().items() if group}
    return end, groups


def _apply_zone(match: DateMatch, style: str, groups: dict[str, str]) -> DateMatch:
    """Return `match` unchanged, converted to UTC or marked as unreadable, according to the zone mode of `style`."""
    if "hour" not in groups or IGNORE_ZONE in style.split():
        return match
    if CONVERT_TO_UTC not in style.split():
        return match._replace(is_readable=match.zone in ("", UTC))
    if (offset := get_offset(groups)) is None:
        return match._replace(is_readable=False)
    timestamp, known_fields = match.value
    return match._replace(value=PartialDateTime(timestamp - timedelta(minutes=offset), known_fields))


def _match_longest(
    text: str, start: int, style: str, is_date: bool
) -> tuple[int, dict[str, str], PartialDateTime] | None:
    """Return the end, the non-empty groups and the value of the longest valid date, or else time, at `start`."""
    longest = None
    for regex in _compile_notations(style, is_date):
        if (match := regex.match(text, start)) and (longest is None or match.end() > longest[0]):
            groups = {name: group for name, group in match.groupdict().items() if group}
            if value := _build_datetime(groups, style):
                longest = match.end(), groups, value
                if longest[0] == len(text):
                    break
            elif "name" in groups and groups["name"].lower() in MONTH_NUMBERS and len(groups) == 3:
                return None  # the invalid date 31 June 2020 must not match as June 2020
    return (*_extend_with_zone(text, longest[0], longest[1]), longest[2]) if longest else None


@lru_cache(256)
def _compile_notations(style: str, is_date: bool) -> list[re.Pattern[str]]:
    families = DATE_FAMILIES if is_date else TIME_FAMILIES
    names = (*style.split(), "any")
    return [_compile_regex(f"(?:{regex})(?![0-9])") for name in names for regex in families.get(name, ())]


@lru_cache(256)
def _compile_regex(regex: str) -> re.Pattern[str]:
    return re.compile(regex, re.IGNORECASE)


def _build_datetime(groups: dict[str, str], style: str) -> PartialDateTime | None:
    """Return the date and time that the named `groups` of a notation denote, or None if there is no such date."""
    microsecond = int(groups["fraction"].ljust(6, "0")[:6]) if "fraction" in groups else 0
    if "unix" in groups:
        return PartialDateTime(UNIX_EPOCH + timedelta(0, int(groups["unix"]), microsecond), "ymdt")
    if "serial" in groups:
        day_fraction = groups.get("share", "0")
        denominator = 10 ** len(day_fraction)
        rounded_seconds = (2 * 86400 * int(day_fraction) + denominator) // (2 * denominator)
        return PartialDateTime(SERIAL_EPOCH + timedelta(int(groups["serial"]), rounded_seconds), "ymdt")
    if "quarter" in groups:
        groups = groups | {"month": str(3 * int(groups["quarter"]) - 2)}
    month = MONTH_NUMBERS.get(groups["name"].lower(), 0) if "name" in groups else int(groups.get("month", 1))
    year = int(groups.get("year", 2000))
    if year < 100:
        pivot_year = int(style[-4:]) if re.search("[12][0-9]{3}$", style) else _DEFAULT_PIVOT_YEAR
        year = pivot_year + (year - pivot_year) % 100
    hour = int(groups.get("hour", 0))
    if day_period := groups.get("half") or groups.get("letter"):
        if hour > 12:
            return None
        hour = hour % 12 + (12 if day_period in "pP" else 0)
    minute, second = int(groups.get("minute", 0)), int(groups.get("second", 0))
    try:
        timestamp = datetime(year, month, int(groups.get("day", 1)), hour, minute, second, microsecond)
    except ValueError:
        return None
    if "yearday" in groups:
        timestamp = timestamp.replace(microsecond=0) + timedelta(int(groups["yearday"]) - 1)
        return PartialDateTime(timestamp, "ymd") if timestamp.year == year else None
    return PartialDateTime(timestamp, _list_known_fields(tuple(groups)))


@lru_cache(1024)
def _list_known_fields(group_names: tuple[str, ...]) -> str:
    letters = {"year": "y", "month": "m", "name": "m", "day": "d", "hour": "t"}
    return "".join(dict.fromkeys(letter for name, letter in letters.items() if name in group_names))
