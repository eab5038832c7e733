"""Exact arithmetic on fractions: numeric constants of clauses, rounding, and binary operations."""

import math
import re
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache

from asp_playgol.primitives.operators import OPERATORS

NUMBER_CONSTANT_REGEX = r"-?[0-9]{1,100}(?:\.[0-9]{1,100}|/[1-9][0-9]{0,100})?"


@lru_cache(1024)
def parse_number_constant(text: str) -> Fraction | None:
    """Return the value of a clause constant such as `1.19` or `5/9`, or None if `text` is not one."""
    return Fraction(text) if re.fullmatch(NUMBER_CONSTANT_REGEX, text) else None


def format_number_constant(number: Fraction) -> str:
    """Return `number` as a clause constant: a decimal if 30 decimal digits are exact, and otherwise a fraction."""
    if 10**30 % number.denominator:
        return str(number)
    return f"{number:.30f}".rstrip("0").rstrip(".")


def round_half_away(number: Fraction) -> int:
    """Return the integer nearest to `number`. Halves round away from zero, as in a spreadsheet."""
    magnitude = (2 * abs(number.numerator) + number.denominator) // (2 * number.denominator)
    return -magnitude if number.numerator < 0 else magnitude


ROUNDING_MODES: dict[str, Callable[[Fraction], int]] = {
    "nearest": round_half_away,
    "down": math.floor,
    "up": math.ceil,
    "inward": math.trunc,
}


def round_to_grid(number: Fraction, mode: str, step: Fraction, offset: Fraction | int = 0) -> Fraction:
    """Return `number` rounded, in one of the `ROUNDING_MODES`, to `offset` plus a multiple of `step`."""
    return ROUNDING_MODES[mode]((number - offset) / step) * step + offset


def find_simplest_number(low: Fraction, high: Fraction) -> Fraction:
    """Return the number from `low` to `high` with the fewest significant digits, and of those the most central."""
    if low == high:
        return low
    if low <= 0 <= high:
        return Fraction()
    step = Fraction(10) ** len(str(int(max(-low, high))))
    while not low <= (candidate := round_to_grid((low + high) / 2, "nearest", step)) <= high:
        step /= 10
    return candidate


BINARY_OPERATIONS: dict[str, Callable[[Fraction, Fraction], Fraction | None]] = {
    "a+b": OPERATORS["plus"],
    "a-b": OPERATORS["minus"],
    "b-a": OPERATORS["from"],
    "a*b": lambda a, b: a * b,
    "a/b": lambda a, b: a / b if b else None,
    "b/a": lambda a, b: b / a if a else None,
    "max": OPERATORS["max"],
    "min": OPERATORS["min"],
    "a+b%": lambda a, b: a + a * b / 100,
    "a-b%": lambda a, b: a - a * b / 100,
    "a+a*b": lambda a, b: a + a * b,
    "a-a*b": lambda a, b: a - a * b,
    "a": lambda a, _: a,
}
"""The operations of `combine_next`: `a` is the number in the register, and `b` the next number in the input."""
