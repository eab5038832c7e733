"""Classifying the constants of a program by the kind of user data that they can hold."""

import re
from collections.abc import Sequence

from asp_playgol.fill.features.program import (
    COUNTING_PRIMITIVES,
    VALUE_PRIMITIVE_NAMES,
    ProgramFeatures,
    select_value_primitives,
)
from asp_playgol.logic.clauses import Clause
from asp_playgol.logic.program import Call
from asp_playgol.primitives.dates.formatting import split_pattern
from asp_playgol.primitives.values import COUNTABLE_REGEXES, ConstantKind, Trait

_NUMBER_PRIMITIVES = select_value_primitives(Trait.STORES_NUMBER)
_TEXT_PRIMITIVES = select_value_primitives(Trait.STORES_TEXT)
_PATTERN_PRIMITIVES = {
    *select_value_primitives(constant_kind=ConstantKind.DATE_PATTERN),
    *select_value_primitives(constant_kind=ConstantKind.DURATION_PATTERN),
}


def list_parameterized_calls(clauses: Sequence[Clause]) -> list[Call]:
    """Return the distinct calls in `clauses` whose constant is a literal rather than a variable."""
    return [call for call in ProgramFeatures.from_clauses(clauses).calls if type(call.constant) is str]


def get_number_constant(call: Call) -> str | None:
    """Return the number in the constant of `call` without any comparison operator, or None if it holds no number."""
    return str(call.constant).lstrip("<>=") if call.name in _NUMBER_PRIMITIVES else None


def list_literals(call: Call) -> list[str]:
    """Return the texts in the constant of `call` that are more than a format or ASCII punctuation."""
    constant = str(call.constant)
    if call.name in _PATTERN_PRIMITIVES:
        texts = split_pattern(constant)[::2]
    elif call.name in COUNTING_PRIMITIVES:
        texts = [] if constant in COUNTABLE_REGEXES else [constant]
    elif call.name in _TEXT_PRIMITIVES or call.name not in VALUE_PRIMITIVE_NAMES:
        texts = [constant]
    else:
        texts = []
    return [text for text in texts if re.search(r"[^\W_]|[^\x00-\x7f\s]", text)]
