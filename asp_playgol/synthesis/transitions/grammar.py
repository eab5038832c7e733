"""The weighted grammar of a domain and its library, which gives each program a code length in bits."""

import math
from collections.abc import Collection, Mapping

from asp_playgol.logic.program import Definitions, count_clauses, iter_calls
from asp_playgol.solver.description_length import measure_normalizer, solve_bits_per_cost

_CLAUSE_BITS = 1
"""After each clause, one bit says whether its predicate has another."""


class Grammar:
    """Turns costs into probabilities: those of `Domain.costs`, and those that play gave the library.

    A step of cost c has probability 2 ** -(c * bits_per_cost), and `bits_per_cost` makes those sum to 1. Tests have
    their own distribution on the same scale, in which a test and its negation are one condition.
    """

    def __init__(
        self, step_costs: Collection[int], test_costs: Mapping[str, int], negations: Mapping[str, str]
    ) -> None:
        self.bits_per_cost = solve_bits_per_cost(step_costs)
        self._conditions = {name: min(name, negations.get(name, name)) for name in test_costs}
        condition_bits = (self.bits_per_cost * test_costs[name] for name in set(self._conditions.values()))
        self._condition_normalizer = max(measure_normalizer(sorted(condition_bits)), 0)

    @property
    def case_bits(self) -> float:
        """The bits of one more branch, besides the costs of its literals."""
        return _CLAUSE_BITS + self._condition_normalizer

    def measure_program(self, definitions: Definitions, literal_cost: int) -> float:
        """Return the bits of `definitions`, whose background literals cost `literal_cost` in total."""
        tests = (call for bodies in definitions.values() for call in iter_calls(bodies) if call.is_test)
        conditions = {(self._conditions[test.name], test.constant) for test in tests}
        branch_count = count_clauses(definitions) - len(definitions)
        structure_bits = branch_count * _CLAUSE_BITS + len(conditions) * self._condition_normalizer
        return self.convert_to_bits(literal_cost) + structure_bits

    def convert_to_bits(self, cost: float) -> float:
        return cost * self.bits_per_cost

    def convert_to_cost(self, bits: float) -> int:
        """Return `bits` in cost units, rounded up."""
        cost = bits / self.bits_per_cost
        return round(cost) if math.isclose(cost, round(cost)) else math.ceil(cost)
