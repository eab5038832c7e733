"""The inverses of the steps that shift, round and write a date."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product

from asp_playgol.domain.deduction import (
    MARGIN_BITS,
    TIE_BITS,
    UNUSUAL_BITS,
    Outputs,
    Subproblem,
    Witness,
)
from asp_playgol.primitives.dates import (
    PartialDateTime,
    find_dates,
    format_date_field,
    measure_interval,
    parse_interval,
    round_datetime,
)
from asp_playgol.primitives.dates.durations import SECONDS_PER_UNIT
from asp_playgol.primitives.dates.intervals import MONTHS_PER_UNIT
from asp_playgol.primitives.numbers import round_to_grid
from asp_playgol.primitives.values.inverses.patterns import NAME_FIELD_PREFIXES, Alignment, PatternAligner
from asp_playgol.primitives.values.inverses.reading import is_bare_style, measure_date_styles
from asp_playgol.primitives.values.inverses.subproblems import get_column, get_dates, get_inputs
from asp_playgol.solver.description_length import measure_choice

_CLOCK_UNITS = ("second", "minute", "hour", "day")
_CLOCK_FIELDS = {"second": "s", "minute": "m", "hour": "Hhk"}
_DAY_SECONDS = SECONDS_PER_UNIT["day"]
_MAX_TRANSFORMED_STYLES = 4
_GRID_BITS = UNUSUAL_BITS / 2
"""With the bits of its step, a rounding exceeds the margin, so it is kept only if it changes the written text."""
_MINUTE_STEPS = (1, 5, 10, 15, 20, 30)

type _Interval = tuple[int, str]


def invert_write_date(subproblem: Subproblem) -> Iterator[Witness]:
    """Yield the patterns of each span that overlaps no earlier or longer span of the date."""
    target = subproblem.specification
    if not isinstance(target, Outputs) or not (dates := get_dates(subproblem)):
        return
    aligner = PatternAligner(get_inputs(subproblem), subproblem.outputs)
    alignments = [item for item in aligner.find_alignments(dates, target.offsets) if _is_plausible(subproblem, item)]
    spans = {alignment.span for alignment in alignments}
    for span, parts, bits in alignments:
        if not any(
            other.overlaps_span(span) and (other.starts, span.ends) < (span.starts, other.ends) for other in spans
        ):
            yield Witness("".join(parts), bits, span=span)


def _is_plausible(subproblem: Subproblem, alignment: Alignment) -> bool:
    """Return whether the pattern suits the preceding calls, since almost any number is a date in some style."""
    reading, *changes = (*subproblem.earlier_calls[:1], *subproblem.calls)
    style, fields, inputs = str(reading.constant), alignment.fields, get_inputs(subproblem)
    steps = " ".join(str(call.constant).partition("+")[0] for call in changes if call.name.startswith("round"))
    letters = {field[0] for field in fields}
    if any(unit in steps and unit[0] not in letters for unit in ("seconds", "minutes")):
        return False
    if changes and alignment.bits > 2 * MARGIN_BITS:
        return False
    texts = alignment.span.slice_outputs(subproblem.outputs)
    literals = "".join(part for part in alignment.parts if part[0] != "{")
    is_copied = all(text.strip(literals) in input_text for input_text, text in zip(inputs, texts, strict=True))
    if not is_bare_style(style):
        return not is_copied or measure_date_styles(inputs, get_column(subproblem))[style] <= MARGIN_BITS
    is_named = any(field.startswith((*NAME_FIELD_PREFIXES, "a", "Q")) for field in fields)
    is_single_number = len(fields) == 1 and not is_named and any(re.search("[0-9]", text) for text in inputs)
    remainders = (output.replace(text, "", 1) for output, text in zip(subproblem.outputs, texts, strict=True))
    leaves_digits = not changes and any(re.search("[1-9]", remainder) for remainder in remainders)
    return not (is_copied or is_single_number or leaves_digits or alignment.bits > MARGIN_BITS)


def _is_transformable(subproblem: Subproblem) -> bool:
    """Return whether the register has a date that was just read, in one of the most probable styles."""
    if [call.name for call in subproblem.calls] != ["read_date"]:
        return False
    styles = measure_date_styles(get_inputs(subproblem), get_column(subproblem))
    likely_styles = [style for style, bits in styles.items() if bits <= TIE_BITS] or list(styles)
    return subproblem.calls[0].constant in likely_styles[:_MAX_TRANSFORMED_STYLES]


def invert_date_rounding(mode: str, subproblem: Subproblem) -> Iterator[Witness]:
    """Yield the grids that divide a minute, an hour or a day, and the calendar periods."""
    if mode == "inward" or not _is_transformable(subproblem):
        return
    day_hours = _DAY_SECONDS // SECONDS_PER_UNIT["hour"]
    hour_steps = [count for count in range(1, day_hours) if not day_hours % count]
    steps = [*product(_MINUTE_STEPS, ("second", "minute")), *product(hour_steps, ["hour"]), (1, "day")]
    grids = {_format_interval(*step): _GRID_BITS for step in steps}
    if mode != "nearest":
        weekdays = range(1, SECONDS_PER_UNIT["week"] // _DAY_SECONDS)
        grids["1 week"] = _GRID_BITS
        grids |= {f"1 week+{_format_interval(day, 'day')}": UNUSUAL_BITS for day in weekdays}
    if mode == "down":
        grids |= {f"1 {unit}": _GRID_BITS for unit in MONTHS_PER_UNIT}
        shifted = [
            f"{count} hours+{_format_interval(hour, 'hour')}" for count in hour_steps for hour in range(1, count)
        ]
        grids |= dict.fromkeys([*shifted, "1 hour+30 minutes", "30 minutes+15 minutes"], _GRID_BITS + UNUSUAL_BITS)
    yield from (Witness(grid, bits) for grid, bits in grids.items() if _may_be_written(subproblem, mode, grid))


def _may_be_written(subproblem: Subproblem, mode: str, grid: str) -> bool:
    """Return False if `grid` is in seconds or has an offset in time, and an output lacks the rounded field."""
    step, offset = (parse_interval(text) or (0, "second") for text in grid.partition("+")[::2])
    if step[1] not in _CLOCK_FIELDS or not (offset[0] or step[1] == "second"):
        return True
    for date, output in zip(get_dates(subproblem), subproblem.outputs, strict=True):
        rounded = round_datetime(date, mode, step, offset)
        numbers = {int(digits) for digits in re.findall("[0-9]{1,2}", output)}
        texts = (format_date_field(rounded, field) for field in _CLOCK_FIELDS[step[1]]) if rounded else ()
        if not any(text and (int(text) in numbers or re.search(f"{text}[0-9]{{2}}", output)) for text in texts):
            return False
    return True


def invert_date_shift(subproblem: Subproblem) -> Iterator[Witness]:
    """Yield the intervals to a date in the outputs, to the end of a rounded period, and to a fiscal quarter."""
    if not (dates := get_dates(subproblem)):
        return
    calls = [call for call in (*subproblem.earlier_calls, *subproblem.calls) if call.name != "write_date"]
    last_call, intervals = calls[-1], list[_Interval]()
    last_interval = parse_interval(str(last_call.constant).partition("+")[0])
    if last_call.name.startswith("round") and last_interval:
        if last_interval[1] in MONTHS_PER_UNIT:
            intervals = [last_interval]
        elif not subproblem.calls:  # the start of the period is written, and its end or last unit follows
            seconds = last_interval[0] * SECONDS_PER_UNIT[last_interval[1]]
            intervals = [_to_largest_unit(seconds - size) for size in (0, *SECONDS_PER_UNIT.values()) if size < seconds]
    elif _is_transformable(subproblem):
        quarter, year = MONTHS_PER_UNIT["quarter"], MONTHS_PER_UNIT["year"]
        months = [count for count in (1, -1, *range(-year, year + 1, quarter)) if count]
        intervals = [(1, "hour"), (1, "day"), (-1, "day"), *product(months, ["month"])]
    elif subproblem.calls:
        if last_interval and last_interval[1] in MONTHS_PER_UNIT and calls[-2].name.startswith("round"):
            yield Witness("-1 day", TIE_BITS)
        return
    bits = {
        (count, unit): TIE_BITS * measure_choice(abs(count)) + (UNUSUAL_BITS if unit == "workday" else TIE_BITS)
        for count, unit in _deduce_intervals(dates, subproblem.outputs)
    }
    for interval, interval_bits in (bits | dict.fromkeys(intervals, 2 * TIE_BITS)).items():
        yield Witness(_format_interval(*interval), interval_bits)


def _format_interval(count: int, unit: str) -> str:
    return f"{count} {unit}" + ("" if abs(count) == 1 else "s")


def _to_largest_unit(seconds: int) -> _Interval:
    unit = next(unit for unit in reversed(_CLOCK_UNITS) if seconds % SECONDS_PER_UNIT[unit] == 0)
    return seconds // SECONDS_PER_UNIT[unit], unit


def _deduce_intervals(dates: Sequence[PartialDateTime], outputs: Sequence[str]) -> Iterator[_Interval]:
    """Yield the intervals from `dates` to a date in each of the first two outputs."""
    for style in ("dmy", "mdy"):
        candidates = [find_dates(output, style) for output in outputs[:2]]
        for output_date in zip(*candidates, strict=False):
            intervals = [_list_intervals(date, item.value) for date, item in zip(dates, output_date, strict=False)]
            yield from (
                interval for interval in intervals[0] if interval[0] and all(interval in item for item in intervals)
            )


def _list_intervals(input_date: PartialDateTime, output_date: PartialDateTime) -> list[_Interval]:
    """Return the interval from `input_date` to `output_date` in each applicable unit."""
    if output_date.known_fields == "t" and "t" in input_date.known_fields:
        seconds = (
            output_date.timestamp
            - input_date.timestamp.replace(
                second=0 if not output_date.timestamp.second else input_date.timestamp.second
            )
        ).seconds
        return [_to_largest_unit(seconds if 2 * seconds <= _DAY_SECONDS else seconds - _DAY_SECONDS)]
    months = (
        MONTHS_PER_UNIT["year"] * (output_date.timestamp.year - input_date.timestamp.year)
        + output_date.timestamp.month
        - input_date.timestamp.month
    )
    intervals = [(months, "month")] if "y" in output_date.known_fields else []
    if seconds_apart := measure_interval(input_date, output_date, "second"):
        intervals.append(
            _to_largest_unit(int(round_to_grid(seconds_apart, "up", Fraction(SECONDS_PER_UNIT["minute"]))))
        )
    if days := measure_interval(input_date, output_date, "day"):
        intervals.append((int(days), "day"))
        workdays = measure_interval(input_date, output_date, "workday") or 0
        intervals += [(int(workdays) - decrement, "workday") for decrement in (0, 1)]
    return intervals
