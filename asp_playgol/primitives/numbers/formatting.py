"""The formatting of numbers by spreadsheet-style formats such as `#,##0.00`."""

import re
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial

from asp_playgol.primitives.numbers.arithmetic import round_half_away
from asp_playgol.primitives.numbers.parsing import MAX_DIGITS
from asp_playgol.primitives.numbers.signs import CURRENCY_SYMBOLS

NUMBER_FORMAT_REGEX = (
    rf"(?P<sign>[+(]?)(?P<currency>[{CURRENCY_SYMBOLS}]?)(?P<left>_*)(?:#(?P<group>[^#0])##)?(?P<whole>0+|#)"
    r"(?:(?P<mark>[.,])(?P<fixed>0*)(?P<optional>#*)(?P<right>_*))?(?P<ordinal>th)?\)?"
    r"(?:(?P<e>[eE])(?P<plus>\+?)(?P<power>0+)|(?P<short>K))?"
)
"""`left` and `right` are padding, `group` and `mark` the separators, and `fixed` and `optional` the decimals."""
_MAGNITUDE_LIMIT = 10**MAX_DIGITS

type _Formatter = Callable[[Fraction], str | None]


def format_number(number: Fraction, number_format: str) -> str | None:
    """Return `number` in `number_format`, or None if that is invalid or `number` has more than `MAX_DIGITS` digits.

    `0` is a digit, `#` a digit if needed, and `_` a digit or else a space.
    """
    return compile_number_format(number_format)(number)


def get_ordinal_suffix(number: int) -> str:
    return "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")


@lru_cache(1024)
def compile_number_format(number_format: str) -> _Formatter:
    """Return `format_number` for one format."""
    match = re.fullmatch(NUMBER_FORMAT_REGEX, number_format)
    if match is None:
        return lambda _: None
    parts = match.groupdict("")
    formatter = _compile_positional(parts)
    if not parts["e"] and not parts["short"]:
        return formatter
    unscaled_parts = parts | {"fixed": "", "optional": "#" * (len(parts["fixed"]) + len(parts["optional"]))}
    return partial(_format_scaled, parts, formatter, _compile_positional(unscaled_parts))


def _format_scaled(
    parts: dict[str, str], format_significand: _Formatter, format_unscaled: _Formatter, number: Fraction
) -> str | None:
    """Return `number` in scientific notation, or with the suffix K, M or B, as the format's `parts` specify."""
    if abs(number) >= _MAGNITUDE_LIMIT:
        return None
    decimal_count = len(parts["fixed"]) + len(parts["optional"])
    exponent_step = 1 if parts["e"] else 3
    max_exponent = MAX_DIGITS if parts["e"] else 9
    exponent = 0
    while parts["e"] and 0 < abs(number) < 1 and exponent > -max_exponent:
        number *= 10
        exponent -= 1
    overflow = 10 ** (decimal_count + exponent_step)
    while abs(round_half_away(number * 10**decimal_count)) >= overflow and exponent < max_exponent:
        number /= 10**exponent_step
        exponent += exponent_step
    if parts["e"]:
        exponent_text = ("-" if exponent < 0 else parts["plus"]) + str(abs(exponent)).zfill(len(parts["power"]))
        return f"{format_significand(number)}{parts['e']}{exponent_text}"
    return f"{format_significand(number)}{'KMB'[exponent // 3 - 1]}" if exponent else format_unscaled(number)


def _compile_positional(parts: dict[str, str]) -> _Formatter:
    """Return a formatter without an exponent, with the sign, separators and padding of the format's `parts`."""
    min_decimals, min_digits = len(parts["fixed"]), len(parts["whole"])
    max_decimals = min_decimals + len(parts["optional"]) + len(parts["right"])
    double_scale = 2 * 10**max_decimals
    head_width = len(parts["left"]) + min_digits if parts["left"] else 0
    tail_width = max_decimals + 1 if parts["right"] else 0
    mark, group, is_ordinal, omits_zero = parts["mark"], parts["group"], parts["ordinal"], parts["whole"] == "#"
    positive_affixes = ("+" if parts["sign"] == "+" else "") + parts["currency"], ""
    negative_affixes = (f"({parts['currency']}", ")") if parts["sign"] == "(" else (f"-{parts['currency']}", "")

    def format_positional(number: Fraction) -> str | None:
        numerator, denominator = number.as_integer_ratio()
        magnitude = abs(numerator)
        if magnitude >= _MAGNITUDE_LIMIT and magnitude >= _MAGNITUDE_LIMIT * denominator:
            return None
        scaled = (magnitude * double_scale + denominator) // (2 * denominator)  # `round_half_away`, in integers
        digits, tail = str(scaled).zfill(min_digits + max_decimals), ""
        if max_decimals:
            digits, decimals = digits[:-max_decimals], digits[-max_decimals:]
            if min_decimals < max_decimals:
                decimals = decimals.rstrip("0").ljust(min_decimals, "0")
            tail = mark + decimals if decimals else ""
        ordinal_suffix = get_ordinal_suffix(int(digits)) if is_ordinal else ""
        if omits_zero and tail and digits == "0":
            digits = ""
        elif group and len(digits) > 3:
            digits = f"{int(digits):0{len(digits) + (len(digits) - 1) // 3},}".replace(",", group)
        prefix, suffix = negative_affixes if numerator < 0 < scaled else positive_affixes
        if head_width or tail_width:
            return (prefix + digits).rjust(head_width) + tail.ljust(tail_width) + ordinal_suffix + suffix
        return f"{prefix}{digits}{tail}{ordinal_suffix}{suffix}"

    return format_positional
