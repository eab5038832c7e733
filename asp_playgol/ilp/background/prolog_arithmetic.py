"""Prolog's integer arithmetic as external (`@`) functions for clingo. prolog_to_asp.py generates the calls."""

import operator
from collections.abc import Callable

from asp_playgol.solver.user_rules import MAX_ASP_INTEGER
lazy from asp_playgol.solver.clingo_solver import ExternalFunction


class TooManyValuesError(Exception):
    """Arithmetic generated more values than the limit, as a wide range or an unbounded recursion does."""


def _divide_truncating(dividend: int, divisor: int) -> int:
    """Return the quotient rounded toward zero, as Prolog's `//` does."""
    quotient = abs(dividend) // abs(divisor)
    return quotient if (dividend < 0) == (divisor < 0) else -quotient


_OPERATIONS: dict[str, Callable[..., int | None]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "negate": operator.neg,
    "abs": abs,
    "divide": _divide_truncating,
    "rem": lambda dividend, divisor: dividend - divisor * _divide_truncating(dividend, divisor),
    "mod": operator.mod,
    "natural": lambda number: number if number >= 0 else None,
}


def _make_total_function(operation: Callable[..., int | None]) -> ExternalFunction:
    """Return a function that computes `operation`, or the empty string where the result is not a 32-bit integer."""

    def apply_operation(*operands: int | str) -> list[int | str]:
        try:
            value = operation(*operands) if all(isinstance(operand, int) for operand in operands) else None
        except ZeroDivisionError:
            value = None
        return ["" if value is None or abs(value) >= MAX_ASP_INTEGER else value]

    return apply_operation


def make_arithmetic_functions(value_limit: int) -> dict[str, ExternalFunction]:
    """Return the external functions by name. `generate` raises TooManyValuesError after `value_limit` values in all."""
    remaining_count = value_limit

    def generate_range(low: int | str, high: int | str | None = None) -> range:
        nonlocal remaining_count
        high = low if high is None else high
        values = range(low, high + 1) if isinstance(low, int) and isinstance(high, int) else range(0)
        remaining_count -= len(values)
        if remaining_count < 0:
            raise TooManyValuesError
        return values

    functions = {name: _make_total_function(operation) for name, operation in _OPERATIONS.items()}
    return functions | {"generate": generate_range}
