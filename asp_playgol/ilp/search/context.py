"""The state and the parameters that the searches for generated clauses share."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from asp_playgol.ilp.bias.constraints import ConstraintChecker
from asp_playgol.ilp.bias.modes import ModeDeclarations
from asp_playgol.ilp.evaluation.joins import BindingTable, ColumnStore
from asp_playgol.ilp.grammar import ClauseGrammar
from asp_playgol.ilp.literals import Body, to_clause
from asp_playgol.ilp.objective import IlpObjective
from asp_playgol.logic.clauses import Clause
from asp_playgol.settings import BuildSettings

REQUIRED_EXAMPLE_BITS = 1000
"""The gain of covering an example that has to be covered. It outweighs the bits of any clause."""


class ExampleWeights(NamedTuple):
    """The number of examples that each sampled example represents, by label."""

    positive: float
    negative: float


class ClauseObjective(NamedTuple):
    """The gain of a clause, which the clause search maximizes: weighted positives minus negatives minus its bits."""

    positive_weight: float
    negative_weight: float
    max_false_positives: float = math.inf
    sample_weights: ExampleWeights = ExampleWeights(1, 1)

    def compute_gain(self, positive_count: float, negative_count: float, cost: float) -> float:
        """Return the gain of a clause with this coverage and `cost`, or -inf above `max_false_positives`."""
        if negative_count > self.max_false_positives:
            return -math.inf
        return self.positive_weight * positive_count - self.negative_weight * negative_count - cost


@dataclass(frozen=True)
class ClauseBounds:
    """The limits of the search for one clause."""

    beam_width: int
    max_literals: int
    extensions: Collection[str] = ()
    """The enabled language extensions: `constants`, `thresholds` and `negation`."""
    disabled_features: Collection[str] = ()
    """The value of `build.without`."""


class ClauseProblem(NamedTuple):
    """The input of the search for one clause."""

    table: BindingTable
    """The bindings of the head variables."""
    first_negative: int
    """Examples with this id or a higher one are negative."""
    objective: ClauseObjective
    bounds: ClauseBounds


@dataclass(frozen=True)
class IlpSearchContext:
    """The background, the bias and the settings of one task."""

    store: ColumnStore
    modes: ModeDeclarations
    constraint_checker: ConstraintChecker
    settings: BuildSettings
    objective: IlpObjective
    _bits_cache: dict[Body, float] = field(default_factory=dict)

    @property
    def grammar(self) -> ClauseGrammar:
        return self.objective.grammar

    @property
    def arity(self) -> int:
        """The arity of the target."""
        return self.modes.target[1]

    @property
    def max_recursive_program_size(self) -> int:
        """The clause limit of a recursive program. As in Popper, the bias limits no other generated program."""
        return min(self.settings.max_clauses, self.modes.bias.max_clauses)

    def to_clause(self, body: Body) -> Clause:
        return to_clause(self.modes.target, body)

    def is_range_restricted(self, body: Body) -> bool:
        """Return whether `body` restricts every head variable, or the bias does not require that."""
        restricted_variables = {arg for literal in body for arg in literal.get_restricted_variables(self.arity)}
        return not self.modes.bias.requires_datalog or restricted_variables >= set(range(self.arity))

    def measure_clause(self, body: Body) -> float:
        """Return the bits of the complete clause with `body`, which include the penalty if it is unlinked."""
        if body not in self._bits_cache:
            penalty = self.grammar.measure_link_penalty(self.to_clause(body))
            self._bits_cache[body] = self.grammar.measure_body(body) + penalty
        return self._bits_cache[body]

    def create_clause_objective(self, weights: ExampleWeights) -> ClauseObjective:
        """Return the linear approximation of `objective` for a sample with `weights`."""
        objective = self.objective
        if objective.is_positive_only:
            positive_bits, unlabeled_bits = objective.linearize_positive_only_code()
            return ClauseObjective(
                positive_bits * weights.positive, unlabeled_bits * weights.negative, math.inf, weights
            )
        min_bits = REQUIRED_EXAMPLE_BITS if objective.limits_errors else 0
        positive_bits, negative_bits = (max(min_bits, objective.example_bits * weight) for weight in weights)
        return ClauseObjective(positive_bits, negative_bits, objective.max_errors, weights)
