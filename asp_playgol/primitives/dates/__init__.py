"""Parsing, arithmetic and formatting of dates, times and durations. The primitives in `values` call these."""

from asp_playgol.primitives.dates.durations import find_durations
from asp_playgol.primitives.dates.formatting import expand_pattern, format_date_field, format_duration_field
from asp_playgol.primitives.dates.intervals import add_interval, measure_interval, parse_interval, round_datetime
from asp_playgol.primitives.dates.parsing import DateMatch, PartialDateTime, find_dates

__all__ = [
    "DateMatch",
    "PartialDateTime",
    "add_interval",
    "expand_pattern",
    "find_dates",
    "find_durations",
    "format_date_field",
    "format_duration_field",
    "measure_interval",
    "parse_interval",
    "round_datetime",
]
