"""The inverses of the arithmetic steps: a factor, an offset, a rounding grid, a bound or an operation.

They apply in the order: combine, multiply, round, add. An offset may also precede a factor, and a factor a sum.
"""

import math
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial, wraps
from itertools import combinations

from asp_playgol.domain.deduction import (
    MARGIN_BITS,
    TIE_BITS,
    UNUSUAL_BITS,
    Intervals,
    Inverse,
    Outputs,
    Subproblem,
    Unexplained,
    Witness,
    measure_constant,
)
from asp_playgol.primitives.dates.durations import SECONDS_PER_UNIT
from asp_playgol.primitives.numbers import (
    BINARY_OPERATIONS,
    DEFAULT_NUMBER_STYLE,
    find_numbers,
    find_simplest_number,
    format_number_constant,
    round_to_grid,
)
from asp_playgol.primitives.values.inverses import dates
from asp_playgol.primitives.values.inverses.subproblems import (
    RoundedNumbers,
    get_column,
    get_dates,
    get_inputs,
    get_numbers,
    has_only_calls,
)

_DECIMAL_BASE = 10
_PERCENT = _DECIMAL_BASE**2
_MAX_DENOMINATOR = 12
_MAX_OPERANDS = 4
_SOURCES = ("read", "take_part", "time_until_next", "combine_next")
_UNIT_RATIOS = ("-1", "1.8", "12", "1024", "1048576", "1073741824")
"""Negation, degrees Fahrenheit in a kelvin, months in a year, and the binary prefixes."""
_UNIT_SIZES = (12, 16, 24, 60)
"""The smaller units in a larger one: inches, ounces, hours, and minutes or seconds."""
_CONVERSIONS = (
    "2.54",
    "25.4",
    "0.3048",
    "0.9144",
    "1.609344",
    "1.852",
    "0.45359237",
    "28.349523125",
    "3.785411784",
)
"""Inches, feet, yards, miles, nautical miles, pounds, ounces and US gallons, in metric units."""
_BASIC_OPERATIONS = ("a+b", "a-b", "a*b", "a/b")
_REVERSED_OPERATIONS = ("b-a", "b/a")
_FOLDED_OPERATIONS = ("a+b", "max", "min")

type _NumberInverse = Callable[[Subproblem, RoundedNumbers, list[Fraction]], Iterable[Witness]]


def _on_numbers(date_inverse: Inverse | None = None) -> Callable[[_NumberInverse], Inverse]:
    """Return a decorator for an inverse from numbers to `RoundedNumbers`. `date_inverse` is that for written dates."""

    def decorate_inverse(number_inverse: _NumberInverse) -> Inverse:
        @wraps(number_inverse)
        def invert_step(subproblem: Subproblem) -> Iterable[Witness]:
            target = subproblem.specification
            if isinstance(target, RoundedNumbers) and (numbers := get_numbers(subproblem)):
                return number_inverse(subproblem, target, numbers)
            return date_inverse(subproblem) if date_inverse and isinstance(target, Outputs) else ()

        return invert_step

    return decorate_inverse


def _convert_to_floats(numbers: Iterable[Fraction]) -> list[float]:
    """Return `numbers` as floats, by which most candidates are rejected faster than by exact arithmetic."""
    return [number.numerator / number.denominator for number in numbers]


@cache
def _measure_scales() -> dict[Fraction, float]:
    """Return the bits of the powers of 10 and of the ratios of units, which a rounding or an offset may follow."""
    time_ratios = [Fraction(large, small) for small, large in combinations(SECONDS_PER_UNIT.values(), 2)]
    bits = dict.fromkeys([*time_ratios, *map(Fraction, _UNIT_RATIOS)], 2 * TIE_BITS)
    bits |= {Fraction(_DECIMAL_BASE**power): TIE_BITS for power in range(1, _DECIMAL_BASE)}
    return bits | {1 / factor: factor_bits for factor, factor_bits in bits.items()}


@_on_numbers()
def invert_multiply_by(subproblem: Subproblem, target: RoundedNumbers, numbers: list[Fraction]) -> Iterator[Witness]:
    """Yield the factors after which the numbers fit, or after which only an offset, a rounding or a sum is missing."""
    follows_sum = [call.name for call in subproblem.calls] == ["read_number", "multiply_by", "combine_next"]
    if (follows_sum or has_only_calls(subproblem, *_SOURCES, "add_amount")) and not target.accepts_states(
        subproblem.states
    ):
        factors = dict(sorted(_enumerate_factors(subproblem, target, numbers), key=lambda item: -item[1]))
        yield from (Witness(format_number_constant(factor), bits) for factor, bits in factors.items() if factor != 1)


def _enumerate_factors(
    subproblem: Subproblem, target: RoundedNumbers, numbers: list[Fraction]
) -> Iterator[tuple[Fraction, float]]:
    """Yield each candidate factor with its bits, once for each code that has it."""
    scales, floats, grid = _measure_scales(), _convert_to_floats(numbers), float(target.grid)
    if len(numbers) == 1 and numbers[0] and (factor := target.expected[0] / numbers[0]) in scales:
        yield factor, scales[factor]
    if not grid or len(set(floats)) == 1:
        return
    yield from _fit_unit_sizes(subproblem, target, numbers)
    low, high = _bound_slope(floats, target.floats, grid)
    if not target.fits_with_offset(floats, 2 * grid, (low + high) / 2):
        return
    is_combined = any(call.name in ("combine_next", "read_count") for call in subproblem.calls)
    for factor, slope in zip(scales, _convert_to_floats(scales), strict=True):
        # Of the many combinations and counts, only a percentage is also rounded.
        max_range = float(target.unit) if is_combined and slope != _PERCENT else grid
        if low <= slope <= high and target.fits_with_offset(floats, max_range, slope):
            yield factor, scales[factor]
    yield from _fit_slopes(target, numbers).items()
    points = zip(numbers, target.values, strict=True)
    ratios = [sorted([(y - target.tolerance) / x, (y + target.tolerance) / x]) for x, y in points if x]
    yield from _find_simplest_numbers(ratios).items()
    for factor in (Fraction(text) ** power for text in _CONVERSIONS for power in (1, -1)):
        if all(min_ratio <= factor <= max_ratio for min_ratio, max_ratio in ratios):
            yield factor, MARGIN_BITS - TIE_BITS
    if target.unit == 1 and 0 < low < 1 and not is_combined:  # a count of batches, such as pages
        sizes = range(math.ceil(1 / high), math.floor(1 / low) + 1)[:_MAX_DENOMINATOR]
        for size in (find_simplest_number(1 / Fraction(high), 1 / Fraction(low)), *map(Fraction, sizes)):
            if size.is_integer() and target.fits_with_offset(floats, 1, float(1 / size)):
                yield 1 / size, min(measure_constant(size), measure_constant(format_number_constant(1 / size)))


def _bound_slope(numbers: Sequence[float], values: Sequence[float], error: float) -> tuple[float, float]:
    """Return the range of slopes through the two outermost points, if the difference of `values` has `error`."""
    (x, y), *_, (u, v) = sorted(zip(numbers, values, strict=True))
    error += math.ulp(abs(y) + abs(v)) * _PERCENT
    return ((v - y - error) / (u - x), (v - y + error) / (u - x)) if u != x else (0, 0)


def _fit_slopes(target: RoundedNumbers, numbers: Sequence[Fraction]) -> dict[Fraction, float]:
    """Return the simplest slopes of a line through `target`, with their bits. Any two points would give one."""
    floats = _convert_to_floats(numbers)
    slope, _ = _bound_slope(floats, target.floats, 0)
    if len(set(floats)) <= 2 or not target.fits_with_offset(floats, 2 * float(target.unit), slope):
        return {}
    points = list(zip(numbers, target.values, strict=True))[:_MAX_DENOMINATOR]
    return _find_simplest_numbers(
        [
            sorted([(y - v - target.unit) / (x - u), (y - v + target.unit) / (x - u)])
            for (x, y), (u, v) in combinations(points, 2)
            if x != u
        ]
    )


def _fit_unit_sizes(
    subproblem: Subproblem, target: RoundedNumbers, numbers: Sequence[Fraction]
) -> Iterator[tuple[Fraction, float]]:
    """Yield the integer factor after which adding the next number gives `target`, as for feet and inches."""
    if [call.name for call in subproblem.calls] != ["read_number"] or not all(rows := _list_next_numbers(subproblem)):
        return
    max_remainder = max(row[0] for row in rows) if _has_few_numbers(subproblem) else math.inf
    for size in [size for size in map(Fraction, _UNIT_SIZES) if size > max_remainder][:2]:  # a conversion may follow
        yield size, 2 * TIE_BITS
    sizes = {(y - row[0]) / x for x, y, row in zip(numbers, target.expected, rows, strict=True) if x}
    if len(sizes) == 1 and (size := sizes.pop()).is_integer() and size > 1:
        yield size, min(measure_constant(size), _measure_scales().get(size, math.inf))


def _has_few_numbers(subproblem: Subproblem) -> bool:
    """Return whether the first input has few enough numbers that a formula with two operations is not chance."""
    text, _, (_, style) = subproblem.states[0]
    return 0 < len(find_numbers(text, style)) <= _MAX_OPERANDS


def _list_next_numbers(subproblem: Subproblem) -> list[list[Fraction]]:
    """Return the numbers after the cursor in each state."""
    return [
        [match.value for match in find_numbers(text, register[1]) if match.start >= position]
        for text, position, register in subproblem.states
    ]


def _find_simplest_numbers(ranges: Sequence[Sequence[Fraction]]) -> dict[Fraction, float]:
    """Return the simplest non-zero numbers in the intersection of `ranges`, with their bits.

    Besides the shortest decimal they are a simple fraction, a reciprocal, and the shortest decimals near both ends.
    """
    if not ranges:
        return {}
    low, high = max(bounds[0] for bounds in ranges), min(bounds[1] for bounds in ranges)
    if low > high or low <= 0 <= high:
        return {}
    margin = (high - low) / _DECIMAL_BASE
    candidates = (
        find_simplest_number(low, high),
        ((low + high) / 2).limit_denominator(_MAX_DENOMINATOR),
        find_simplest_number(low, low + margin),
        find_simplest_number(high - margin, high),
    )
    bits = {number: measure_constant(format_number_constant(number)) for number in candidates if low <= number <= high}
    divisor = find_simplest_number(1 / high, 1 / low)
    return {1 / divisor: measure_constant(format_number_constant(divisor)) + TIE_BITS} | bits


@_on_numbers(dates.invert_date_shift)
def invert_add_amount(subproblem: Subproblem, target: RoundedNumbers, numbers: list[Fraction]) -> Iterator[Witness]:
    """Yield the offsets after which the numbers fit, or after which only a factor is missing."""
    names = [call.name for call in subproblem.calls]
    if "add_amount" in names or ("combine_next" in names and names[-1].startswith("round")):
        return
    if not target.grid and not subproblem.earlier_calls:
        return
    floats, amounts = _convert_to_floats(numbers), dict[Fraction, float]()
    factors = [Fraction(1)] if target.fits_with_offset(floats, float(target.unit)) else []
    if not factors and has_only_calls(subproblem, *_SOURCES):
        factors = list(_fit_slopes(target, numbers))
    for factor in () if factors and _contains_input_digits(subproblem, target) else factors:
        gaps = [y / factor - x for x, y in zip(numbers, target.values, strict=True)]
        tolerance = abs(target.tolerance / factor)
        if len(set(gaps)) == 1:
            amount = target.expected[0] / factor - numbers[0]
            is_bin_width = not names and any(call.name.startswith("round") for call in subproblem.earlier_calls)
            amounts[amount] = 2 * TIE_BITS if is_bin_width else measure_constant(format_number_constant(amount))
        else:
            simplest = _find_simplest_numbers([(gap - tolerance, gap + tolerance) for gap in gaps])
            amounts |= {amount: bits for amount, bits in simplest.items() if abs(amount) > 2 * tolerance}
    yield from (Witness(format_number_constant(amount), bits) for amount, bits in amounts.items() if amount)


def _contains_input_digits(subproblem: Subproblem, target: RoundedNumbers) -> bool:
    """Return whether each expected number contains a run of 4 or more digits of its input, and so is a copy."""
    runs = (re.findall("[0-9]{4,}", text) for text in get_inputs(subproblem))
    return all(any(run in str(number) for run in row) for row, number in zip(runs, target.expected, strict=True))


def build_rounding_inverse(mode: str) -> Inverse:
    """Return the inverse of the step that rounds in `mode`."""

    @_on_numbers(partial(dates.invert_date_rounding, mode))
    def invert_rounding(subproblem: Subproblem, target: RoundedNumbers, numbers: list[Fraction]) -> Iterator[Witness]:
        if not has_only_calls(subproblem, *_SOURCES, "multiply_by") or _has_fitted_factor(subproblem):
            return
        floats = _convert_to_floats(numbers)
        if not target.fits_with_offset(floats, float(target.grid or target.unit)):
            return
        for step, offset, bits in _enumerate_grids(subproblem, mode, target, numbers):
            if not target.fits_with_offset(floats, float(step)):
                return
            shifts = (y - round_to_grid(x, mode, step, offset) for x, y in zip(numbers, target.expected, strict=True))
            shift = next(shifts)
            if all(other == shift for other in shifts) and (mode != "inward" or _has_negative_numbers(subproblem)):
                grid = format_number_constant(step) + (f"+{format_number_constant(offset)}" if offset else "")
                yield Witness(grid, bits + (TIE_BITS if mode == "inward" else 0))

    return invert_rounding


def _has_fitted_factor(subproblem: Subproblem) -> bool:
    """Return whether a factor so far is neither a scale nor a division by an integer, and so was fitted unrounded."""
    factors = (Fraction(str(call.constant)) for call in subproblem.calls if call.name == "multiply_by")
    return any(factor not in _measure_scales() and factor.numerator != 1 for factor in factors)


def _enumerate_grids(
    subproblem: Subproblem, mode: str, target: RoundedNumbers, numbers: Sequence[Fraction]
) -> Iterator[tuple[Fraction, Fraction, float]]:
    """Yield the step, the offset and the bits of each grid that contains the expected numbers, up to a shift."""
    if target.accepts_states(subproblem.states):  # the format rounds, and truncation is an alternative
        is_plain = len(subproblem.calls) <= 1 or "/" in str(subproblem.calls[-1].constant)
        is_alone = len(find_numbers(subproblem.outputs[0], DEFAULT_NUMBER_STYLE)) == 1
        if mode in ("down", "inward") and is_plain and is_alone and sum(map(operator.ne, numbers, target.expected)) > 1:
            yield target.unit, Fraction(), TIE_BITS
        return
    common_steps = {digits: rank * TIE_BITS for rank, digits in enumerate(("1", "5", "25"), 1)}
    for step in target.grid_steps:
        digits = format_number_constant(step).replace(".", "").strip("0")
        bits = TIE_BITS if step == target.unit else common_steps.get(digits, MARGIN_BITS + measure_constant(digits))
        offset = target.expected[0] % step
        # Any two numbers are on the grid of their difference.
        if len(set(target.expected)) > 2 or (len(subproblem.calls) == 1 and (digits in common_steps or not offset)):
            yield step, Fraction(), bits
            if offset:
                yield step, offset, bits + UNUSUAL_BITS
        elif digits in common_steps and not offset:
            yield step, offset, bits


def _has_negative_numbers(subproblem: Subproblem) -> bool:
    return any(match.value < 0 for text in get_column(subproblem) for match in find_numbers(text, DEFAULT_NUMBER_STYLE))


@_on_numbers()
def invert_limit_to(subproblem: Subproblem, target: RoundedNumbers, numbers: list[Fraction]) -> Iterator[Witness]:
    """Yield the extremes of the expected numbers, if they clamp the numbers and are 0, 100 or repeated."""
    low, high = target.extremes
    if not target.grid or not has_only_calls(subproblem, *_SOURCES, "limit_to"):
        return
    if all(abs(min(max(x, low), high) - y) <= target.tolerance for x, y in zip(numbers, target.values, strict=True)):
        for sign, bound in ((">=", low), ("<=", high)):
            if bound in (0, _PERCENT) or target.expected.count(bound) > 1:
                yield Witness(sign + format_number_constant(bound), 0)


@_on_numbers()
def invert_remainder_by(subproblem: Subproblem, target: RoundedNumbers, numbers: list[Fraction]) -> Iterator[Witness]:
    """Yield the divisors up to 100 of the differences between the numbers and the expected remainders."""
    if target.grid and target.extremes[0] >= 0 and has_only_calls(subproblem, "read", "take_part", "time_until"):
        multiple = math.gcd(*(round(x - y) for x, y in zip(numbers, target.expected, strict=True)))
        divisors = range(math.floor(target.extremes[1]) + 1, min(multiple, _PERCENT) + 1)
        for divisor in (divisor for divisor in divisors if not multiple % divisor):
            yield Witness(str(divisor), _measure_scales().get(Fraction(divisor)))


def invert_take_part(subproblem: Subproblem) -> Iterator[Witness]:
    """Yield the numeric fields of a date, or `size` if a number is negative and no expected one is."""
    target = subproblem.specification
    if isinstance(target, Intervals | Unexplained) and get_dates(subproblem) and len(subproblem.calls) == 1:
        yield from (Witness(field, 0) for field in ("HmeMy" if isinstance(target, Intervals) else "HeMy"))
    elif isinstance(target, RoundedNumbers) and has_only_calls(subproblem, *_SOURCES):
        numbers = get_numbers(subproblem)
        if (
            numbers
            and min(numbers) < 0
            and target.fits_with_offset(_convert_to_floats(map(abs, numbers)), float(target.unit))
        ):
            yield Witness("size", 2 * TIE_BITS)


def invert_time_until_next(subproblem: Subproblem) -> Iterator[Witness]:
    if len(subproblem.calls) == 1 and get_dates(subproblem):
        if isinstance(subproblem.specification, Intervals):
            yield from (Witness(unit, 0) for unit in ("days", "months", "years", "seconds"))
            yield Witness("workdays", MARGIN_BITS - TIE_BITS)
        elif isinstance(subproblem.specification, Unexplained):
            yield Witness("days", 0)


def invert_combine_next(subproblem: Subproblem) -> Iterator[Witness]:
    """Yield the operations on any two values in order, on three consecutive ones, or on all."""
    target, calls = subproblem.specification, subproblem.calls
    if not calls or calls[0].name not in ("read_number", "read_duration") or not (numbers := get_numbers(subproblem)):
        return
    if isinstance(target, Unexplained) and len(calls) == 1:
        yield Witness("a-b", 0)
    if not isinstance(target, RoundedNumbers) or not target.grid or _contains_input_digits(subproblem, target):
        return
    if target.accepts_states(subproblem.states) or (target.is_duration and calls[0].name == "read_number"):
        return
    if calls[-1].name == "multiply_by" and len(calls) == 2:
        yield Witness("a+b", 0)
    if not has_only_calls(subproblem, "read", "combine_next"):
        return
    operations = [call.constant for call in calls[1:]]
    bits = dict.fromkeys(BINARY_OPERATIONS, MARGIN_BITS - TIE_BITS) | dict.fromkeys(_REVERSED_OPERATIONS, TIE_BITS)
    bits |= dict.fromkeys((*_BASIC_OPERATIONS, "a"), 0)
    if set(operations) <= {"a"}:
        names = ("a+b", "a-b", "b-a", "a") if calls[0].name == "read_duration" else bits
        orders = {x < row[0] for x, row in zip(numbers, _list_next_numbers(subproblem), strict=True) if row}
        # If the order of the operands never varies, `max` and `min` only select one of them.
        yield from (Witness(name, bits[name]) for name in names if name not in ("max", "min") or len(orders) > 1)
    elif len(operations) == 1 and operations[0] in (*_BASIC_OPERATIONS, "b-a") and _has_few_numbers(subproblem):
        yield from (Witness(name, bits[name]) for name in bits if name not in ("a", "b/a", "max", "min"))
    if not operations and max(map(len, _list_next_numbers(subproblem))) > 1:
        yield from (Witness(name, bits[name] / 2, repeats=True) for name in _FOLDED_OPERATIONS)
