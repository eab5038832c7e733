"""The function that a worker runs for each column."""

from asp_playgol.fill.search.problem import ColumnProblem, ColumnResult
from asp_playgol.synthesis.learner import SynthesisLearner
lazy from asp_playgol.fill.search.column_search import search_column


def solve_column_problem(learner: SynthesisLearner, problem: ColumnProblem) -> ColumnResult:
    """Return the result of the search. It has a module of its own so that only workers import NumPy and clingo."""
    return search_column(learner.background, problem)
