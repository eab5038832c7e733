"""Parsing, rounding and formatting of numbers, which are exact fractions. The primitives in `values` call these."""

from asp_playgol.primitives.numbers.arithmetic import (
    BINARY_OPERATIONS,
    ROUNDING_MODES,
    find_simplest_number,
    format_number_constant,
    parse_number_constant,
    round_to_grid,
)
from asp_playgol.primitives.numbers.formatting import format_number, get_ordinal_suffix
from asp_playgol.primitives.numbers.parsing import (
    DEFAULT_NUMBER_STYLE,
    MAX_DIGITS,
    NUMBER_STYLES,
    NumberMatch,
    find_numbers,
)

__all__ = [
    "BINARY_OPERATIONS",
    "DEFAULT_NUMBER_STYLE",
    "MAX_DIGITS",
    "NUMBER_STYLES",
    "ROUNDING_MODES",
    "NumberMatch",
    "find_numbers",
    "find_simplest_number",
    "format_number",
    "format_number_constant",
    "get_ordinal_suffix",
    "parse_number_constant",
    "round_to_grid",
]
