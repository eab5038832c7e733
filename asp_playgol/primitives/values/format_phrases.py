"""English for number formats and date patterns."""

import re
from datetime import datetime
from fractions import Fraction

from asp_playgol.errors import quote_value
from asp_playgol.primitives.dates import PartialDateTime, expand_pattern, format_date_field
from asp_playgol.primitives.numbers import format_number
from asp_playgol.primitives.numbers.formatting import NUMBER_FORMAT_REGEX

_COUNT_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SAMPLE_DATE = PartialDateTime(datetime(2021, 8, 4, 17, 6, 9), "ymdt")
_DATE_FIELD_NAMES = {
    **{"y": "year", "Y": "ISO year", "Q": "quarter", "B": "half year", "M": "month", "w": "ISO week", "U": "week"},
    **{"D": "day of the year", "W": "week of the month", "d": "day", "m": "minute", "s": "second", "a": "AM or PM"},
    **{"S": "millisecond", "X": "Unix time", "J": "day number"},
    **dict.fromkeys("Eec", "weekday"),
    **dict.fromkeys("Hhk", "hour"),
}
"""By the first letter of a field."""


def _format_count(count: int, noun: str) -> str:
    return f"{_COUNT_WORDS[count] if count < len(_COUNT_WORDS) else count} {noun}{'' if count == 1 else 's'}"


def describe_number_format(number_format: str) -> str:
    """Return the instruction to write a number in `number_format`, as in `write it (pad to three digits)`."""
    match = re.fullmatch(NUMBER_FORMAT_REGEX, number_format)
    if match is None:
        return f"write it in the invalid format {quote_value(number_format)}"
    parts = match.groupdict("")
    min_decimals, min_digits = len(parts["fixed"]), len(parts["whole"])
    max_decimals = min_decimals + len(parts["optional"]) + len(parts["right"])
    bound = "at most " if min_decimals < max_decimals else ""
    options = {
        "scale by a power of ten": parts["e"],
        "shorten with K, M or B": parts["short"],
        f"round to {bound}{_format_count(max_decimals, 'decimal')}": max_decimals,
        "round to a whole number": not max_decimals,
        f"pad to {_format_count(min_digits, 'digit')}": min_digits > 1,
        "align with spaces": parts["left"] or parts["right"],
        "group thousands": parts["group"],
        "show a plus sign": parts["sign"] == "+",
        "put negatives in parentheses": parts["sign"] == "(",
    }
    phrase = f"write it ({', '.join(option for option, applies in options.items() if applies)})"
    if re.fullmatch(r"0+(?:\.0*#*)?", number_format):
        return phrase
    return f"{phrase}, such as {quote_value(format_number(Fraction('1234.5678'), number_format))}"


def describe_date_pattern(pattern: str) -> str:
    """Return the instruction to write a date in `pattern`, with its fields by name and with an example."""
    template = expand_pattern(pattern, None, lambda _, field: f"{{{_DATE_FIELD_NAMES.get(field[:1], field)}}}")
    sample = expand_pattern(pattern, _SAMPLE_DATE, format_date_field)
    return f"write it as {quote_value(template)}, such as {quote_value(sample)}"
