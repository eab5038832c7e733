"""Accessors for the subproblems of the value primitives, and the specification of formatted numbers."""

import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from asp_playgol.domain.deduction import Intervals, Subproblem
from asp_playgol.primitives.values.state import get_register_date, get_register_number

_MAX_TEXT_LENGTH = 500
_MAX_GRID_DIVISOR = 100
_RELATIVE_ERROR = 1e-12


@dataclass(frozen=True, eq=False)
class RoundedNumbers(Intervals):
    """The numbers that are written as `expected`. Their `values` are the centers of intervals of width `unit`."""

    get_number: Callable[[Any], Any] = get_register_number
    expected: Sequence[Fraction] = ()

    @cached_property
    def unit(self) -> Fraction:
        return Fraction(2 * self.tolerance)

    @cached_property
    def is_duration(self) -> bool:
        """Whether the numbers are seconds, which a pattern truncates to `unit`. A format rounds to the nearest."""
        return bool(self.values[0] != self.expected[0])

    @cached_property
    def grid(self) -> Fraction:
        """The largest step of a grid that contains all of `expected`, or 0 if they are equal."""
        return self.unit * math.gcd(*(int((value - self.expected[0]) / self.unit) for value in self.expected))

    @cached_property
    def extremes(self) -> tuple[Fraction, Fraction]:
        return min(self.expected), max(self.expected)

    @cached_property
    def floats(self) -> list[float]:
        return list(map(float, self.values))

    @cached_property
    def grid_steps(self) -> list[Fraction]:
        """The multiples of `unit` that divide `grid` at most 100 times, the largest first."""
        unit_count = int(self.grid / self.unit)
        return [
            self.grid / count for count in range(1, min(unit_count, _MAX_GRID_DIVISOR) + 1) if not unit_count % count
        ]

    def fits_with_offset(self, numbers: Sequence[float], max_range: float, factor: float = 1) -> bool:
        """Return whether `values` minus `factor` times `numbers` are within a range of `max_range`."""
        residuals = [value - factor * number for number, value in zip(numbers, self.floats, strict=True)]
        return max(residuals) - min(residuals) <= max_range + _RELATIVE_ERROR * max(map(abs, self.floats))


def get_numbers(subproblem: Subproblem) -> list[Fraction]:
    """Return the number in the register of each state, or an empty list unless all are within the range of floats."""
    if get_register_number(subproblem.states[0]) is None:
        return []
    numbers = [state[2][0] for state in subproblem.states]
    max_length = max((abs(number.numerator) | number.denominator).bit_length() for number in numbers)
    return numbers if 2 * max_length < sys.float_info.max_exp else []


def get_dates(subproblem: Subproblem) -> list[Any]:
    """Return the date in the register of each state, or an empty list if the registers hold no dates."""
    return [state[2][0] for state in subproblem.states] if get_register_date(subproblem.states[0]) else []


def get_inputs(subproblem: Subproblem) -> tuple[str, ...]:
    return tuple(state[0] for state in subproblem.states)


def get_column(subproblem: Subproblem) -> tuple[str, ...]:
    """Return the distinct inputs of the examples and of the queries, except queries that are too long to parse."""
    queries = (state[0] for state in subproblem.queries if len(state[0]) <= _MAX_TEXT_LENGTH)
    return tuple(dict.fromkeys((*get_inputs(subproblem), *queries)))


def is_parsable_start(subproblem: Subproblem) -> bool:
    """Return whether the states are initial, and every input and output is short enough to parse in every style."""
    return subproblem.is_initial and max(map(len, (*get_inputs(subproblem), *subproblem.outputs))) <= _MAX_TEXT_LENGTH


def has_only_calls(subproblem: Subproblem, *name_prefixes: str) -> bool:
    """Return whether the name of each call so far has one of `name_prefixes`. This fixes the order of operations."""
    return all(call.name.startswith(name_prefixes) for call in subproblem.calls)
