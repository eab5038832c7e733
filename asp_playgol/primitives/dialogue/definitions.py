"""The conventions for the cost, negation and order of dialogue primitives."""

from collections.abc import Callable, Collection

from asp_playgol.domain import STEP_COST
from asp_playgol.primitives.definition import Primitive

DIALOGUE_TEST_COST = 1
# The costs of the steps that programs need more or less often than others.
COMMON_STEP_COST = STEP_COST - 1
UNCOMMON_STEP_COST = STEP_COST + 1
RARE_STEP_COST = STEP_COST + 2


def define_test(
    name: str, function: Callable[..., bool], *, constant_kind: str | None = None, traits: Collection[str] = ()
) -> Primitive:
    """Return a test with a negation: `not_zero` for `is_zero`, and `not_word_ahead` for `word_ahead`."""
    negation = "not_" + name.removeprefix("is_")
    return Primitive(
        name,
        function,
        is_test=True,
        cost=DIALOGUE_TEST_COST,
        negation=negation,
        constant_kind=constant_kind,
        traits=traits,
    )


def append_negations(*tests: Primitive) -> tuple[Primitive, ...]:
    """Return all `tests`, followed by all their negations."""
    return (*tests, *(test.derive_negation() for test in tests))
