"""The formatting of dates and durations by patterns such as `{d} {MMM} {yyyy}`. Field names follow Unicode's LDML."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from fractions import Fraction
from functools import lru_cache

from asp_playgol.primitives.dates.names import NAMES_BY_FIELD
from asp_playgol.primitives.dates.parsing import SERIAL_EPOCH, UNIX_EPOCH, PartialDateTime
from asp_playgol.primitives.numbers import MAX_DIGITS, get_ordinal_suffix

_NUMERIC_FIELDS: dict[str, tuple[str, Callable[[datetime], int]]] = {
    "y": ("y", lambda timestamp: timestamp.year),
    "Y": ("ymd", lambda timestamp: timestamp.isocalendar().year),
    "Q": ("m", lambda timestamp: (timestamp.month + 2) // 3),
    "B": ("m", lambda timestamp: (timestamp.month + 5) // 6),
    "M": ("m", lambda timestamp: timestamp.month),
    "w": ("ymd", lambda timestamp: timestamp.isocalendar().week),
    "U": ("ymd", lambda timestamp: (timestamp.timetuple().tm_yday + 12 - timestamp.isoweekday() % 7) // 7),
    "D": ("ymd", lambda timestamp: timestamp.timetuple().tm_yday),
    "W": ("d", lambda timestamp: (timestamp.day + 6) // 7),
    "d": ("d", lambda timestamp: timestamp.day),
    "e": ("ymd", lambda timestamp: timestamp.isoweekday()),
    "c": ("ymd", lambda timestamp: timestamp.isoweekday() % 7 + 1),
    "H": ("t", lambda timestamp: timestamp.hour),
    "h": ("t", lambda timestamp: (timestamp.hour + 11) % 12 + 1),
    "k": ("t", lambda timestamp: timestamp.hour or 24),
    "m": ("t", lambda timestamp: timestamp.minute),
    "s": ("t", lambda timestamp: timestamp.second),
    "S": ("t", lambda timestamp: timestamp.microsecond // 1000),
    "X": ("ymd", lambda timestamp: (timestamp - UNIX_EPOCH) // timedelta(seconds=1)),
    "J": ("ymd", lambda timestamp: (timestamp - SERIAL_EPOCH).days),
}
"""For each field letter: the `known_fields` that it requires, and the function that computes its value."""
DAY_PERIODS = {"a": ("AM", "PM"), "aa": ("A.M.", "P.M."), "aaa": ("A", "P")}
CASE_CONVERSIONS: dict[str, Callable[[str], str]] = {"upper": str.upper, "lower": str.lower, "title": str.capitalize}
_DURATION_FIELDS = {"D": (86400, 0), "H": (3600, 0), "h": (3600, 24), "M": (60, 0), "m": (60, 60), "s": (1, 60)}
"""For each field letter: the seconds in its unit, and its modulus. The modulus 0 makes the field a total."""


def format_date_field(date: PartialDateTime, field: str) -> str | None:
    """Return the text of `field` for `date`, or None if `field` is invalid or requires a part that `date` lacks.

    A repeated letter pads with zeros, except that `yy` truncates to two digits. Options follow colons: a language,
    a letter case, or `th` for an ordinal, as in `MMMM:de:upper` and `d:th`.
    """
    required_fields, format_timestamp = _compile_date_field(field)
    return format_timestamp(date[0]) if required_fields in date[1] else None


@lru_cache(1024)
def _compile_date_field(field: str) -> tuple[str, Callable[[datetime], str | None]]:
    """Return the `known_fields` that `field` requires, and the function that formats it."""
    name, *options = field.split(":")
    convert_case = CASE_CONVERSIONS.get(options[-1], str) if options else str
    if name in NAMES_BY_FIELD:
        language = options[0] if options and options[0] in NAMES_BY_FIELD[name] else "en"
        names = list(map(convert_case, NAMES_BY_FIELD[name][language].split()))
        if name[0] == "M":
            return "m", lambda timestamp: names[timestamp.month - 1]
        return "ymd", lambda timestamp: names[timestamp.weekday()]
    if name in DAY_PERIODS:
        return "t", lambda timestamp: convert_case(DAY_PERIODS[name][timestamp.hour // 12])
    if name[:1] not in _NUMERIC_FIELDS:
        return "", lambda _: None
    required_fields, get_number = _NUMERIC_FIELDS[name[0]]
    is_short_year, is_ordinal, width = name in ("yy", "YY"), "th" in options, len(name)

    def format_digits(timestamp: datetime) -> str:
        number = get_number(timestamp)
        digits = str(number % 100 if is_short_year else number).zfill(width)
        return convert_case(digits + get_ordinal_suffix(number)) if is_ordinal else digits

    return required_fields, format_digits


def format_duration_field(seconds: Fraction, field: str) -> str | None:
    """Return the text of `field` for a duration, or None if `field` is invalid or `seconds` is out of range."""
    if field[:1] not in _DURATION_FIELDS or not 0 <= seconds < 10**MAX_DIGITS:
        return None
    unit_seconds, modulus = _DURATION_FIELDS[field[0]]
    total = seconds // unit_seconds
    return str(total % modulus if modulus else total).zfill(len(field))


@lru_cache(1024)
def split_pattern(pattern: str) -> list[str]:
    """Return the segments of `pattern`: literal text at even indexes, and fields without braces at odd ones."""
    return re.split(r"\{([^{}]*)\}", pattern)


def expand_pattern[Value](pattern: str, value: Value, format_field: Callable[[Value, str], str | None]) -> str | None:
    """Return `pattern` with each field replaced by `format_field(value, field)`, or None if any of those is None."""
    output = ""
    for index, segment in enumerate(split_pattern(pattern)):
        text = format_field(value, segment) if index % 2 else segment
        if text is None:
            return None
        output += text
    return output
