"""The result of `Domain.tabulate`: the outcomes of many calls at each symbol of some outputs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from asp_playgol.logic.program import Call


class TabulatedCalls(NamedTuple):
    """Calls of primitives, cheapest first. No two have the same outcomes."""

    calls: Sequence[Call]
    costs: Sequence[int]
    """The cost of each call's constant."""
    outcomes: Any
    """A Boolean NumPy array, by call and then by row: whether a test holds, or a step writes the row's symbol."""


class CaseTable(NamedTuple):
    """Has a row for each output symbol. Every step writes one symbol, and leads to the state of the next row."""

    states: Sequence[Any]
    symbols: Sequence[Any]
    steps: TabulatedCalls
    tests: TabulatedCalls
    """Each has a negation in the domain."""
    exit_test: Call
    """Holds after the last symbol of an output, and in none of `states`."""
    output_bits: float
    """The bits of the outputs without a program. A tree that is not shorter only memorizes them."""
