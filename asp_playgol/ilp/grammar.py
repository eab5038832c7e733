"""The weighted grammar of relational programs. It gives each clause a code length in bits.

A clause is coded as its number of variables, then its body literals, then an end marker. A literal is coded as its
production, its predicate, each of its variables, and its constant. A constant argument is a variable with an equality.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from functools import cache, cached_property
from itertools import chain
from string import digits

from asp_playgol.ilp.database import Constant, GroundTuple
from asp_playgol.ilp.literals import Body, BodyLiteral, count_variables, to_body
from asp_playgol.logic.clauses import COMPARISONS, Clause, Negated, Term, Variable
from asp_playgol.logic.graphs import find_reachable
from asp_playgol.solver.description_length import measure_choice, measure_integer, measure_normalizer, measure_sequence


class _Production(Enum):
    CALL = auto()
    END = auto()
    EQUALITY = auto()
    COMPARISON = auto()
    NEGATION = auto()


_REDUNDANCY_FACTOR = 1 / 3
"""Scales all bits but those of a named constant. Literal order, variable names and ill-typed clauses make the code
redundant, so that unscaled it underfits. C4.5rules and RIPPER scale their codes likewise."""
_PRIOR_BITS = dict.fromkeys(_Production, 2) | {_Production.CALL: 0, _Production.END: 1}
_PRODUCTION_BITS = {key: bits + measure_normalizer(_PRIOR_BITS.values()) for key, bits in _PRIOR_BITS.items()}


class ClauseGrammar:
    """The code for clauses that call `predicate_count` predicates. `tables` hold the facts and the examples.

    With `penalizes_unlinked`, a clause that `is_unlinked` costs two more literals: such clauses often fit by chance.
    """

    def __init__(
        self, predicate_count: int, tables: Sequence[Sequence[GroundTuple]], arity: int, *, penalizes_unlinked: bool
    ) -> None:
        self._predicate_bits = measure_choice(predicate_count)
        self._tables = tables
        self._arity = arity
        self.measure_literal = cache(self._measure_literal)
        self.min_call_bits = self.measure_literal(BodyLiteral("", (0,)), arity)
        """The bits of a monadic call in a clause that has only the target's variables."""
        self.literal_bits = self.measure_literal(BodyLiteral("", (0, 1)), arity + 2)
        """The bits of a typical literal: a dyadic call in a clause with two variables besides the target's."""
        self.unlinked_bits = 2 * self.literal_bits if penalizes_unlinked else 0

    def measure_program(self, clauses: Iterable[Clause]) -> float:
        """Return the bits of `clauses`."""
        return sum(
            self._measure_body(to_body(clause), len(clause.head.args)) + self.measure_link_penalty(clause)
            for clause in clauses
        )

    def measure_body(self, body: Body) -> float:
        """Return the bits of the target's clause with `body`, without the penalty. An added literal increases them."""
        return self._measure_body(body, self._arity)

    def measure_link_penalty(self, clause: Clause) -> float:
        """Return `unlinked_bits` if `clause` is unlinked, and otherwise 0."""
        return self.unlinked_bits if self.unlinked_bits and is_unlinked(clause) else 0

    def _measure_literal(self, literal: BodyLiteral, variable_count: int) -> float:
        """Return the bits of `literal` in a clause with `variable_count` variables."""
        if not literal.is_comparison:
            production = _Production.NEGATION if literal.negated else _Production.CALL
            symbol_bits = _PRODUCTION_BITS[production] + self._predicate_bits
        elif literal.predicate == "=":
            symbol_bits = _PRODUCTION_BITS[_Production.EQUALITY]
        else:
            symbol_bits = _PRODUCTION_BITS[_Production.COMPARISON] + measure_choice(len(COMPARISONS) - 1)
        bits = _REDUNDANCY_FACTOR * (symbol_bits + len(literal.args) * measure_choice(variable_count))
        if literal.value is None:
            return bits
        if literal.predicate in ("=", "\\="):
            return bits + self._measure_constant(literal.value)
        return bits + _REDUNDANCY_FACTOR * _measure_digits(literal.value)

    def _measure_body(self, body: Body, arity: int) -> float:
        variable_count = count_variables(body, arity)
        frame_bits = measure_integer(variable_count - arity) + _PRODUCTION_BITS[_Production.END]
        return _REDUNDANCY_FACTOR * frame_bits + sum(self.measure_literal(literal, variable_count) for literal in body)

    def _measure_constant(self, constant: Constant) -> float:
        """Return the surprisal of `constant` among all arguments of `tables`, or spell it if it is not among them.

        So a category is cheap, and the name of an individual costs about as much as listing its example as an error.
        """
        counts, total_count = self._constant_counts
        return measure_choice(total_count / counts[constant]) if constant in counts else _measure_digits(constant)

    @cached_property
    def _constant_counts(self) -> tuple[Counter[Constant], int]:
        counts = Counter(chain.from_iterable(chain.from_iterable(self._tables)))
        return counts, counts.total()


def is_unlinked(clause: Clause) -> bool:
    """Return whether two head arguments of `clause` are not connected through its positive body literals."""
    variables_by_literal = [
        {arg for arg in args if isinstance(arg, Variable)}
        for predicate, args in clause.body
        if not isinstance(predicate, Negated)
    ]

    def get_neighbors(term: Term) -> list[Term]:
        return [neighbor for variables in variables_by_literal if term in variables for neighbor in variables]

    return not set(find_reachable(clause.head.args[:1], get_neighbors)).issuperset(clause.head.args)


def _measure_digits(constant: Constant) -> float:
    """Return the bits that spell the significant digits of `constant`."""
    return measure_sequence(len(str(constant).replace(".", "").strip("-0")), len(digits))
