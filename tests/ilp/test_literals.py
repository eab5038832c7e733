"""The conversion of clause bodies to clauses."""

import pytest

from asp_playgol.ilp.literals import BodyLiteral, to_clause
from asp_playgol.logic.clauses import format_clause


@pytest.mark.parametrize("variable", [0, 1])
@pytest.mark.parametrize("direction", [1, -1])
def test_equalities_are_substituted_transitively_in_any_order(variable, direction):
    equalities = (BodyLiteral("=", (variable,), value=3), BodyLiteral("=", (0, 1)))[::direction]
    assert format_clause(to_clause(("p", 3), (*equalities, BodyLiteral("q", (0, 2))))) == "p(3,3,A):-q(3,A)."
