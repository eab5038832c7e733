"""Relational hypotheses and their counterexamples."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

from asp_playgol.ilp.database import Constant
from asp_playgol.ilp.examples import RelationExample
from asp_playgol.ilp.literals import Body
from asp_playgol.logic.clauses import Clause
from asp_playgol.solver.asp_program import AspProgram
from asp_playgol.solver.cegis import RankedHypothesis


class CheckLimits(NamedTuple):
    """When the interpreter may stop checking a hypothesis."""

    max_errors: float = math.inf
    """A hypothesis with more errors is refuted."""
    max_error_rate: float = 0
    """A refuted hypothesis is still checked while its error rate is lower: it may be the best approximation."""
    first_examples: Collection[RelationExample] = ()
    """The examples that are most likely to refute the hypothesis."""
    max_relevant_constants: int = 0
    """The number of constants to report for a counterexample."""


class IlpHypothesis(NamedTuple):
    """A candidate program for the target."""

    clauses: tuple[Clause, ...]
    asp_program: AspProgram
    """The problem from which clingo chose `clauses`."""
    bodies: Sequence[Body] = ()
    """The bodies of a non-recursive generated program, which is evaluated by joins. Any other is interpreted."""
    limits: CheckLimits = CheckLimits()
    needs_bias_check: bool = False
    """Whether `clauses` were chosen without regard to the bias file."""
    generality: float = 1
    """The fraction of random instances that a clause covers, averaged over `clauses`. It is 1 if not measured."""
    min_clause_compression: float | None = None
    """See `SequentialCovering.compute_min_compression`. It is None if not measured."""
    memorizing_clause_count: int = 0
    """The number of `clauses` that name a constant and cover a single positive example. It is 0 if not measured."""


class Counterexample(NamedTuple):
    """A misclassified training example."""

    example_id: int
    example: RelationExample
    relevant_constants: Sequence[Constant] = ()
    """The constants in the proof of a negative example, or those that the attempt to prove a positive one visited."""


type RankedIlpHypothesis = RankedHypothesis[IlpHypothesis, Counterexample]
type Ranking = Sequence[RankedIlpHypothesis]


def count_errors(ranked: RankedIlpHypothesis) -> int:
    return len(ranked.evaluation.counterexamples)


def is_ranked(hypothesis: IlpHypothesis, ranking: Ranking) -> bool:
    return any(ranked.hypothesis is hypothesis for ranked in ranking)
