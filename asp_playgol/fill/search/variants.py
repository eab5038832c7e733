"""Single-edit variants of a program. Those that fit the examples show what the examples leave undetermined."""

from collections.abc import Iterator
from typing import NamedTuple

from asp_playgol.domain import Constants
from asp_playgol.fill.features.program import ROUNDING_PRIMITIVES, VALUE_COST_MARGIN, VALUE_PRIMITIVE_NAMES
from asp_playgol.logic.program import Call, Definitions, iter_calls
from asp_playgol.logic.substitution import substitute_calls
from asp_playgol.primitives.values import VALUE_PRIMITIVES

_INTERCHANGEABLE_PRIMITIVES = (
    [primitive.name for primitive in VALUE_PRIMITIVES if primitive.is_test],
    ROUNDING_PRIMITIVES,
)


class ProgramVariant(NamedTuple):
    definitions: Definitions
    cost_delta: int
    changes_condition: bool


def list_program_variants(definitions: Definitions, constant_costs: Constants) -> list[ProgramVariant]:
    """Return the variants of `definitions` that replace one value call, or reverse the order of the clauses.

    Replacements come from `constant_costs`. Those of a condition come first, and then the cheapest.
    """
    variants = _iter_variants(definitions, constant_costs)
    return sorted(variants, key=lambda variant: (not variant.changes_condition, variant.cost_delta))


def _iter_variants(definitions: Definitions, constant_costs: Constants) -> Iterator[ProgramVariant]:
    calls = dict.fromkeys(call for bodies in definitions.values() for call in iter_calls(bodies))
    for call in (call for call in calls if call.name in VALUE_PRIMITIVE_NAMES):
        replacement_names = next((names for names in _INTERCHANGEABLE_PRIMITIVES if call.name in names), [call.name])
        for name in replacement_names:
            for constant, cost in constant_costs.get(name, {}).items():
                replacement = Call(name, constant, call.is_test)
                cost_delta = cost - constant_costs.get(call.name, {}).get(call.constant, cost)
                if replacement != call and cost_delta <= VALUE_COST_MARGIN:
                    substituted = substitute_calls(definitions, {call: replacement})
                    yield ProgramVariant(substituted, max(cost_delta, 0), call.is_test)
    # Clauses that are mutually exclusive on the examples may overlap on other inputs, where their order matters.
    if any(len(bodies) > 1 for bodies in definitions.values()):
        yield ProgramVariant({name: bodies[::-1] for name, bodies in definitions.items()}, 0, False)
