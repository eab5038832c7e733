"""The primitives that read, compute with, test or write one number, date or duration. See docs/values.md.

They act on a `TextState`, and each takes a constant.
"""

from asp_playgol.primitives.dates import find_dates, find_durations
from asp_playgol.primitives.definition import add_negations, select_names
from asp_playgol.primitives.numbers import find_numbers
from asp_playgol.primitives.values import arithmetic, comparisons, conditions, lookup, reading, rounding, writing
from asp_playgol.primitives.values.definition import ConstantKind, Trait
from asp_playgol.primitives.values.inverses.literals import invert_write_text
from asp_playgol.primitives.values.lookup_tables import normalize_lookup_key, parse_lookup_table, serialize_lookup_table
from asp_playgol.primitives.values.proposals.arguments import propose_operands
from asp_playgol.primitives.values.proposals.conditions import propose_test_constants
from asp_playgol.primitives.values.reading import ValueFinder
from asp_playgol.primitives.values.tokens import COUNTABLE_REGEXES, WORD_REGEX

__all__ = [
    "COUNTABLE_REGEXES",
    "VALUE_FINDERS",
    "VALUE_PRIMITIVES",
    "WORD_REGEX",
    "ConstantKind",
    "Trait",
    "invert_write_text",
    "normalize_lookup_key",
    "parse_lookup_table",
    "propose_operands",
    "propose_test_constants",
    "serialize_lookup_table",
]

# The order breaks ties in the search.
VALUE_PRIMITIVES = (
    reading.READ_NUMBER,
    reading.READ_DATE,
    reading.READ_DURATION,
    writing.WRITE_NUMBER,
    writing.WRITE_DATE,
    writing.WRITE_DURATION,
    arithmetic.ADD_AMOUNT,
    arithmetic.MULTIPLY_BY,
    arithmetic.COMBINE_NEXT,
    arithmetic.TIME_UNTIL_NEXT,
    arithmetic.TAKE_PART,
    rounding.ROUND_NEAREST_TO,
    rounding.ROUND_DOWN_TO,
    rounding.ROUND_UP_TO,
    rounding.ROUND_INWARD_TO,
    reading.READ_COUNT,
    arithmetic.REMAINDER_BY,
    arithmetic.LIMIT_TO,
    lookup.LOOK_UP_CELL,
    lookup.LOOK_UP_WORD,
    reading.READ_UNACCENTED,
    reading.COPY_NUMBER,
    reading.SKIP_OPTIONAL,
    reading.READ_DISTANCE,
    conditions.IS_BELOW,
    conditions.IS_AT_MOST,
    conditions.IS_ABOVE,
    conditions.IS_AT_LEAST,
    conditions.IS_EQUAL_TO,
    conditions.IS_UNEQUAL_TO,
    conditions.IS_MULTIPLE_OF,
    conditions.IS_NO_MULTIPLE_OF,
    conditions.HAS_WORD,
    conditions.HAS_TEXT,
    conditions.HAS_WORD.derive_negation(),
    conditions.HAS_TEXT.derive_negation(),
    *add_negations(comparisons.CELL_COMPARISONS),
)

_FINDERS_BY_KIND: dict[ConstantKind, ValueFinder] = {
    ConstantKind.DATE_STYLE: find_dates,
    ConstantKind.DURATION_STYLE: find_durations,
    ConstantKind.NUMBER_STYLE: find_numbers,
}
VALUE_FINDERS = {
    name: finder
    for kind, finder in _FINDERS_BY_KIND.items()
    for name in select_names(VALUE_PRIMITIVES, constant_kind=kind)
}
"""The parser of each primitive whose constant is a style. Dates and durations come first, as they contain numbers."""
