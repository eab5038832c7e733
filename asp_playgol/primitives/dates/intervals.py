"""Date arithmetic with intervals, each of which is a count and a unit: addition, rounding and measurement."""

import re
from datetime import datetime, timedelta
from fractions import Fraction
from functools import lru_cache

from asp_playgol.primitives.dates.durations import SECONDS_PER_UNIT
from asp_playgol.primitives.dates.parsing import PartialDateTime
from asp_playgol.primitives.numbers import ROUNDING_MODES

MONTHS_PER_UNIT = {"month": 1, "quarter": 3, "year": 12}
INTERVAL_REGEX = r"(?P<count>-?[0-9]{1,9}) (?P<unit>second|minute|hour|day|workday|week|month|quarter|year)s?"
_FIRST_MONDAY = datetime(1, 1, 1)
"""The origin of rounding grids and of the count of workdays."""
_MICROSECOND = timedelta(microseconds=1)
_DAY = timedelta(days=1)


@lru_cache(1024)
def parse_interval(text: str) -> tuple[int, str] | None:
    """Return the count and unit of a clause constant such as `15 minutes`, or None if `text` is not one."""
    match = re.fullmatch(INTERVAL_REGEX, text)
    return (int(match["count"]), match["unit"]) if match else None


def add_interval(date: PartialDateTime, count: int, unit: str) -> PartialDateTime | None:
    """Return `date` plus `count` times `unit`, or None if `date` lacks a required field or the result overflows.

    The day of the month is clamped to the last day of the resulting month.
    """
    timestamp, known_fields = date
    if not _supports_unit(known_fields, unit):
        return None
    try:
        if unit in SECONDS_PER_UNIT:
            return PartialDateTime(timestamp + timedelta(seconds=count * SECONDS_PER_UNIT[unit]), known_fields)
        if unit == "workday":
            return PartialDateTime(_add_workdays(timestamp, count), known_fields)
        return PartialDateTime(_add_months(timestamp, count * MONTHS_PER_UNIT[unit]), known_fields)
    except OverflowError, ValueError:
        return None


def round_datetime(
    date: PartialDateTime, mode: str, step: tuple[int, str], offset: tuple[int, str]
) -> PartialDateTime | None:
    """Return `date` rounded in `mode` to the interval `offset` plus a multiple of `step`, or None if undefined.

    Weeks start on Monday. A `step` of months, quarters or years rounds only down, to the first day of that period.
    """
    timestamp, known_fields = date
    count, unit = step
    offset_count, offset_unit = offset
    if count <= 0 or not _supports_unit(known_fields, unit):
        return None
    try:
        if unit in MONTHS_PER_UNIT and mode == "down":
            month_index = _get_month_index(timestamp)
            period_start = _get_month_start(month_index - month_index % (count * MONTHS_PER_UNIT[unit]))
            return PartialDateTime(period_start, "ymdt" if "y" in known_fields else known_fields)
        if unit in SECONDS_PER_UNIT and offset_unit in SECONDS_PER_UNIT:
            origin = _FIRST_MONDAY + timedelta(seconds=offset_count * SECONDS_PER_UNIT[offset_unit])
            step_seconds = count * SECONDS_PER_UNIT[unit]
            step_count = ROUNDING_MODES[mode](Fraction((timestamp - origin) // _MICROSECOND, step_seconds * 10**6))
            return PartialDateTime(origin + timedelta(seconds=step_count * step_seconds), known_fields)
    except OverflowError, ValueError:
        return None
    return None


def measure_interval(first: PartialDateTime, second: PartialDateTime, unit: str) -> Fraction | None:
    """Return the time from `first` to `second` in `unit`, or None if their known fields differ or do not suffice.

    Days are calendar days, workdays include both ends, and months and years count only if complete. Between two times
    without dates, the interval may cross midnight.
    """
    start, end = first.timestamp, second.timestamp
    if first.known_fields.strip("t") != second.known_fields.strip("t"):
        return None
    if not (_supports_unit(first.known_fields, unit) and _supports_unit(second.known_fields, unit)):
        return None
    if unit == "second":
        seconds = Fraction((end - start) // _MICROSECOND, 10**6)
        return seconds % SECONDS_PER_UNIT["day"] if first.known_fields == "t" else seconds
    if unit == "day":
        return Fraction(end.toordinal() - start.toordinal())
    if unit == "workday":
        day_before = start - _DAY if start > _FIRST_MONDAY else start
        return Fraction(_count_workdays(end) - _count_workdays(day_before))
    if unit in MONTHS_PER_UNIT:
        month_count = _get_month_index(end) - _get_month_index(start)
        if end.day < start.day:
            month_count -= 1
        return Fraction(month_count // MONTHS_PER_UNIT[unit])
    return None


def _supports_unit(known_fields: str, unit: str) -> bool:
    """Return whether a date with `known_fields` has the fields that arithmetic in `unit` requires."""
    if unit in MONTHS_PER_UNIT:
        return ("y" if unit == "year" else "m") in known_fields
    return known_fields.startswith("ymd") if unit in ("day", "workday", "week") else "t" in known_fields


def _add_workdays(timestamp: datetime, count: int) -> datetime:
    """Return `timestamp` moved by `count` workdays. From a weekend, 1 gives Monday and -1 gives Friday."""
    origin_index = _count_workdays(timestamp - _DAY) if count < 0 else _count_workdays(timestamp) - 1
    week_count, weekday = divmod(origin_index + count, 5)
    return timestamp + timedelta(7 * week_count + weekday - (timestamp - _FIRST_MONDAY).days)


def _add_months(timestamp: datetime, count: int) -> datetime:
    month_index = _get_month_index(timestamp) + count
    month_length = (_get_month_start(month_index + 1) - _get_month_start(month_index)).days
    return timestamp.replace(month_index // 12, month_index % 12 + 1, min(timestamp.day, month_length))


def _get_month_index(timestamp: datetime) -> int:
    """Return the number of months from January of the year 0 to `timestamp`."""
    return 12 * timestamp.year + timestamp.month - 1


def _get_month_start(month_index: int) -> datetime:
    return datetime(month_index // 12, month_index % 12 + 1, 1)


def _count_workdays(timestamp: datetime) -> int:
    """Return the number of workdays from `_FIRST_MONDAY` up to and including the day of `timestamp`."""
    week_count, weekday = divmod((timestamp - _FIRST_MONDAY).days, 7)
    return 5 * week_count + min(weekday + 1, 5)
