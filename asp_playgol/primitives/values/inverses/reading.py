"""The inverses of the steps that load the register: the styles that fit the column, and the values to read."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from asp_playgol.domain.deduction import (
    MARGIN_BITS,
    TIE_BITS,
    UNUSUAL_BITS,
    Intervals,
    Outputs,
    Subproblem,
    Witness,
)
from asp_playgol.primitives.dates import find_dates, find_durations
from asp_playgol.primitives.dates.durations import DURATION_STYLES
from asp_playgol.primitives.dates.notations import CHUNK_REGEX
from asp_playgol.primitives.dates.zones import CONVERT_TO_UTC, IGNORE_ZONE, UTC
from asp_playgol.primitives.numbers import DEFAULT_NUMBER_STYLE, NUMBER_STYLES, find_numbers
from asp_playgol.primitives.numbers.signs import LENIENT_PREFIX, is_qualified
from asp_playgol.primitives.text import FIELD_SEPARATOR
from asp_playgol.primitives.values.inverses.labels import get_separable_labels
from asp_playgol.primitives.values.inverses.patterns import may_contain_dates
from asp_playgol.primitives.values.inverses.subproblems import get_column, get_inputs, is_parsable_start
from asp_playgol.primitives.values.tokens import COUNTABLE_REGEXES

BARE_DATE_FAMILIES = ("ddmmyy", "mmddyy", "yymmdd", "dm", "md", "my", "ym", "yd", "m", "y", "unix", "serial", "hm", "h")
"""The families that parse almost any number as a date. They are tried only on short inputs."""
_MAX_VALUES = 6  # from either end of an input
_MAX_BARE_CHUNKS = 3
_PARTIAL_STYLE_BITS = UNUSUAL_BITS + 2 * TIE_BITS
"""The bits of a style if another one parses more of the column."""
_DATE_ORDER_BITS = {
    **dict.fromkeys(("any", "dmy", "mdy"), 0),
    "m/d/y d.m.y": TIE_BITS,
    "ymd": UNUSUAL_BITS,
    **dict.fromkeys(("dmy mdy", "mdy dmy", "ydm"), UNUSUAL_BITS + TIE_BITS),
}
_PIVOT_YEAR_BITS = {"1930": TIE_BITS, "1950": TIE_BITS, "1900": UNUSUAL_BITS, "2000": UNUSUAL_BITS}
_NUMERIC_DATE = r"(?<![0-9])[0-9]{1,2}\W{1,2}\w{1,9}\W{1,2}[0-9]{2}|[0-9]{4}\W(1[3-9]|[23][0-9])\W[0-9]"
_LAST_TOKEN = r"([^\W\d]{1,20}|\S)? ?$"

type _Texts = tuple[str, ...]


def invert_read_number(subproblem: Subproblem) -> Iterator[Witness]:
    if _needs_number(subproblem):
        styles = measure_number_styles(get_inputs(subproblem), get_column(subproblem))
        if not isinstance(subproblem.specification, Intervals):
            styles = {style: bits for style, bits in styles.items() if not bits}
        yield from _locate_values(subproblem, add_lenient_styles(styles, subproblem, find_numbers), find_numbers)


def invert_read_duration(subproblem: Subproblem) -> Iterator[Witness]:
    if isinstance(subproblem.specification, Intervals) and is_parsable_start(subproblem):
        styles = _select_styles(dict.fromkeys(DURATION_STYLES, 2 * TIE_BITS), get_column(subproblem), find_durations)
        yield from _locate_values(subproblem, add_lenient_styles(styles, subproblem, find_durations), find_durations)


def invert_read_date(subproblem: Subproblem) -> Iterator[Witness]:
    """Yield the styles for a date to write, or without the bare families, for a date from which to compute a number."""
    is_written = isinstance(subproblem.specification, Outputs) and is_parsable_start(subproblem)
    if may_contain_dates(subproblem.outputs) if is_written else _needs_number(subproblem):
        styles = measure_date_styles(get_inputs(subproblem), get_column(subproblem))
        usable_styles = {style: bits for style, bits in styles.items() if is_written or not is_bare_style(style)}
        yield from _locate_values(subproblem, usable_styles, find_dates)


def invert_read_count(subproblem: Subproblem) -> Iterator[Witness]:
    """Yield, for each cell, the token classes and punctuation whose count varies between the examples."""
    if not _needs_number(subproblem):
        return
    inputs = get_inputs(subproblem)
    marks = sorted({char for text in inputs for char in text if not char.isalnum()} - {FIELD_SEPARATOR})
    items = dict.fromkeys(COUNTABLE_REGEXES, 0.0)
    if isinstance(subproblem.specification, Intervals):
        items |= dict.fromkeys(marks, TIE_BITS)
    offsets = [0] * len(inputs)
    for cells in zip(*(text.split(FIELD_SEPARATOR) for text in inputs), strict=False):
        states = _move_cursors(inputs, offsets)
        for item, bits in items.items():
            if len({len(re.findall(COUNTABLE_REGEXES.get(item) or re.escape(item), cell)) for cell in cells}) > 1:
                yield Witness(item, bits, states=states)
        offsets = [offset + len(cell) + 1 for offset, cell in zip(offsets, cells, strict=True)]


def _needs_number(subproblem: Subproblem) -> bool:
    """Return whether a first number is to be loaded, to compute a number or to separate labels."""
    if not is_parsable_start(subproblem):
        return False
    return isinstance(subproblem.specification, Intervals) or bool(get_separable_labels(subproblem))


def _move_cursors(inputs: Sequence[str], offsets: Sequence[int]) -> tuple[Any, ...] | None:
    """Return the states with the cursor at `offsets`, or None for the initial states."""
    return tuple((text, offset, None) for text, offset in zip(inputs, offsets, strict=True)) if any(offsets) else None


def _locate_values(
    subproblem: Subproblem, styles: Mapping[str, float], find_values: Callable[[str, str], Any]
) -> Iterator[Witness]:
    """Yield a witness for each style and each value of the inputs: by its index from either end, or by its label."""
    inputs = get_inputs(subproblem)
    for style, bits in styles.items():
        rows = [[match.start for match in find_values(text, style)] for text in inputs]
        indexes = range(min(*map(len, rows), _MAX_VALUES))
        locations = [tuple(row[index] for row in rows) for index in (*indexes, *(~index for index in indexes))]
        labeled_rows = [
            {re.findall(_LAST_TOKEN, text[:start])[0]: start for start in reversed(row)}
            for text, row in zip(inputs, rows, strict=True)
        ]
        shared_labels = [label for label in labeled_rows[0] if all(label in row for row in labeled_rows)]
        locations += [tuple(row[label] for row in labeled_rows) for label in shared_labels[:_MAX_VALUES]]
        for index, offsets in enumerate(dict.fromkeys(locations)):
            yield Witness(style, bits, states=_move_cursors(inputs, offsets) if index else None)


def add_lenient_styles(
    styles: Mapping[str, float], subproblem: Subproblem, find_values: Callable[[str, str], Any]
) -> dict[str, float]:
    """Return `styles`, and the lenient variant of each that finds a value with a qualifier such as `~` in an input."""
    inputs = get_inputs(subproblem)
    return dict(styles) | {
        LENIENT_PREFIX + style: bits + TIE_BITS
        for style, bits in styles.items()
        if any(is_qualified(text, match.start, match.end) for text in inputs for match in find_values(text, style))
    }


@lru_cache(1)
def measure_number_styles(inputs: _Texts, column: _Texts) -> dict[str, float]:
    """Return the number styles with their bits. Those that find the fewest numbers are cheapest, as they split none."""
    styles = [style for style in NUMBER_STYLES if all(find_numbers(text, style) for text in inputs)]
    counts = {style: sum(len(find_numbers(text, style)) for text in column) for style in styles if " " not in style}
    bits = {style: 0 if style == DEFAULT_NUMBER_STYLE else UNUSUAL_BITS for style in styles}
    bits |= {style: _PARTIAL_STYLE_BITS for style, count in counts.items() if count > min(counts.values())}
    return _select_styles({style: bits[style] - min(bits.values()) for style in styles}, column, find_numbers)


@lru_cache(1)
def measure_date_styles(inputs: _Texts, column: _Texts) -> dict[str, float]:
    """Return the date styles that parse every input and differ on the column, with their bits."""
    is_numeric = any(re.search(_NUMERIC_DATE, text) for text in column)
    priors = _DATE_ORDER_BITS if is_numeric else {"any": 0}
    lengths = {
        style: sum(match.end - match.start for text in column for match in find_dates(text, style))
        for style in priors
        if all(find_dates(text, style) for text in inputs)
    }
    max_length = max(lengths.values(), default=0)
    bits = {style: priors[style] + (_PARTIAL_STYLE_BITS if size < max_length else 0) for style, size in lengths.items()}
    bits |= {f"{style} hm": bits[style] for style in bits if all(_has_bare_time(text, style) for text in inputs)}
    if all(len(re.findall(CHUNK_REGEX, text)) <= _MAX_BARE_CHUNKS for text in inputs):
        for family in BARE_DATE_FAMILIES:
            readings = [find_dates(text, family) for text in inputs]
            if all(readings) and readings != [find_dates(text, "any") for text in inputs]:
                bits[family] = MARGIN_BITS - 2 * TIE_BITS
    bits = {
        zoned_style: bits[style] + rank * TIE_BITS
        for style in bits
        for rank, zoned_style in enumerate(_add_zone_modes(style, inputs, column))
    }
    for style in list(bits):
        if any(find_dates(text, style) != find_dates(text, f"{style} 1900") for text in column):
            bits |= {f"{style} {year}": bits[style] + year_bits for year, year_bits in _PIVOT_YEAR_BITS.items()}
    return _select_styles(bits, column, find_dates)


def is_bare_style(style: str) -> bool:
    return style.split(maxsplit=1)[0] in BARE_DATE_FAMILIES


def _add_zone_modes(style: str, inputs: _Texts, column: _Texts) -> list[str]:
    """Return the variants of `style` among which the labeled time zones can decide, the most probable first."""
    labeled_zones = {match.zone for text in inputs for match in find_dates(text, style)}
    if labeled_zones <= {""} or {match.zone for text in column for match in find_dates(text, style)} <= {"", UTC}:
        return [style]
    converting, ignoring = f"{style} {CONVERT_TO_UTC}", f"{style} {IGNORE_ZONE}"
    can_convert = all(any(match.is_readable for match in find_dates(text, converting)) for text in inputs)
    return [converting, ignoring] if can_convert else [ignoring]


def _has_bare_time(text: str, style: str) -> bool:
    """Return whether four digits of a time follow the first date of `text`, as in `3/4/21 0930`."""
    date = find_dates(text, style)[0]
    return date.value.known_fields == "ymd" and bool(re.match(r"[ _T][0-9]{4}(?![0-9.,])", text[date.end :]))


def _select_styles(
    bits: Mapping[str, float], column: _Texts, find_values: Callable[[str, str], Any]
) -> dict[str, float]:
    """Return the cheapest of each group of the styles in `bits` that parse `column` alike."""
    styles: dict[tuple[Any, ...], str] = {}
    for style in sorted(bits, key=bits.__getitem__):
        styles.setdefault(tuple(find_values(text, style) for text in column), style)
    return {style: bits[style] for style in styles.values()}
