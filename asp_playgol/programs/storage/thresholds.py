"""Redacts thresholds and bounds that equal labeled numbers, without making the program abstain on fewer rows."""

from collections.abc import Collection, Sequence
from fractions import Fraction

from asp_playgol.logic.clauses import Clause
from asp_playgol.logic.program import Call, from_clauses, iter_all_calls
from asp_playgol.logic.substitution import replace_calls
from asp_playgol.primitives.numbers import find_simplest_number, format_number_constant, parse_number_constant
from asp_playgol.programs.storage.abstention_evidence import AlternativeProgram

_DIRECTIONS = {"is_below": 1, "is_at_least": 1, "is_at_most": -1, "is_above": -1}
"""For each comparison, 1 if it groups its constant with the greater numbers, as `is_below(5)` does, and else -1."""


def list_thresholds(clauses: Sequence[Clause]) -> dict[Call, Fraction]:
    """Return each comparison in `clauses` with its threshold. Zero is omitted, since it is not taken from the data."""
    return {
        call: value
        for call in iter_all_calls(from_clauses(clauses))
        if call.name in _DIRECTIONS and (value := parse_number_constant(str(call.constant)))
    }


def center_thresholds(clauses: Sequence[Clause], labeled: Collection[Fraction]) -> tuple[Clause, ...]:
    """Return `clauses` with each threshold that is a `labeled` number moved into the gap to its neighbor."""
    replacements = {}
    for call, value in list_thresholds(clauses).items():
        beyond_gap = [number for number in labeled if (value - number) * _DIRECTIONS[call.name] > 0]
        if value in labeled and beyond_gap:
            neighbor = min(beyond_gap, key=lambda number: abs(number - value))
            if not _are_adjacent(value, neighbor):
                replacements[call] = call._replace(constant=_choose_round_number(value, neighbor, labeled))
    return replace_calls(clauses, replacements)


def redact_alternative_program(
    alternative: AlternativeProgram, clauses: Sequence[Clause], labeled: Collection[Fraction] = ()
) -> AlternativeProgram:
    """Return `alternative` with each threshold, a labeled number at one end of a gap, moved outward from the gap.

    A threshold that is adjacent to one in `clauses`, the best program, is unchanged: that program already implies it.
    """
    best_thresholds = set(list_thresholds(clauses).values())
    replacements = {}
    for call, value in list_thresholds(alternative.clauses).items():
        nearest = min(best_thresholds, key=lambda threshold: abs(threshold - value), default=value * Fraction(4, 5))
        if not best_thresholds or not _are_adjacent(value, nearest):
            limit = value + _DIRECTIONS[call.name] * abs(value - nearest) / 2
            replacements[call] = call._replace(constant=_choose_round_number(value, limit, labeled))
    return alternative._replace(clauses=replace_calls(alternative.clauses, replacements))


def redact_bounds(bounds: Sequence[str], labeled: Collection[Fraction] = ()) -> tuple[str, ...]:
    """Return round numbers, none of them `labeled`, within 5% inside the minimum and maximum of `bounds`."""
    values = [value for value in map(parse_number_constant, bounds) if value is not None]
    if not values:
        return ()
    low, high = min(values), max(values)
    margin = (high - low) / 20
    return _choose_round_number(low, low + margin, labeled), _choose_round_number(high, high - margin, labeled)


def _are_adjacent(first: Fraction, second: Fraction) -> bool:
    """Return whether `first` and `second` differ by at most one unit in the last decimal digit."""
    decimal_count = max(len(format_number_constant(number).partition(".")[2]) for number in (first, second))
    return abs(first - second) <= Fraction(1, 10**decimal_count)


def _choose_round_number(start: Fraction, end: Fraction, excluded: Collection[Fraction]) -> str:
    """Return a number with few digits, strictly between `start` and `end`, that is not `excluded`."""
    margin = (end - start) / 100
    number = find_simplest_number(*sorted([start + margin, end - margin]))
    if margin and number in excluded:
        return _choose_round_number(start, number, excluded)
    return format_number_constant(number)
