"""All list primitives. Their order breaks ties in the search."""

from asp_playgol.primitives.lists.conditions import LIST_TESTS
from asp_playgol.primitives.lists.steps import LIST_STEPS

LIST_PRIMITIVES = (*LIST_STEPS, *LIST_TESTS, *(test.derive_negation() for test in LIST_TESTS))
