"""The constant kinds and traits of the value primitives, and constructors with their common arguments."""

from enum import StrEnum, auto
from functools import partial

from asp_playgol.primitives.definition import Primitive, PrologHelpers
from asp_playgol.primitives.values.prolog import build_prolog_helpers


class ConstantKind(StrEnum):
    """What the constant of a value primitive denotes. docs/values.md gives the syntax of each kind."""

    NUMBER_STYLE = auto()
    DATE_STYLE = auto()
    DURATION_STYLE = auto()
    NUMBER_FORMAT = auto()
    DATE_PATTERN = auto()
    DURATION_PATTERN = auto()
    NUMBER = auto()
    NUMBER_OR_INTERVAL = auto()
    BOUND = auto()
    GRID = auto()
    FIELD = auto()
    OPERATION = auto()
    TIME_UNIT = auto()
    COUNTED_ITEM = auto()
    LOOKUP_TABLE = auto()
    TRANSLITERATION = auto()
    WORD = auto()
    SUBSTRING = auto()
    COMPARED_TEXT = auto()


class Trait(StrEnum):
    """The properties by which `fill` classifies the calls of a program."""

    FORMATS_VALUE = auto()
    """It writes the value in the register, so its output may differ from the labeled ones in length and pattern."""
    SCALES_VALUE = auto()
    SHIFTS_VALUE = auto()
    COMPARES_NUMBER = auto()
    TESTS_WORD = auto()
    TESTS_SUBSTRING = auto()
    STORES_NUMBER = auto()
    """Its constant is a number derived from the user's data, which saving reports."""
    STORES_TEXT = auto()
    """Its constant is text from the user's data, which saving reports."""


_PROLOG_HELPERS = PrologHelpers(build_prolog_helpers, is_optional=True)
define_step = partial(Primitive, prolog_helpers=_PROLOG_HELPERS)
define_test = partial(Primitive, is_test=True, cost=1, prolog_helpers=_PROLOG_HELPERS)
