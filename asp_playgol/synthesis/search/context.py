"""The state that the stages of one search share: active examples, candidates, state graphs and the budget."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from asp_playgol.domain import Example, merge_constants
from asp_playgol.solver.budget import Budget
from asp_playgol.synthesis.search.constraints import find_allowed_candidates
from asp_playgol.synthesis.search.problem import SynthesisProblem
from asp_playgol.synthesis.transitions.arrays import Array
from asp_playgol.synthesis.transitions.state_graph import StateGraph


class SearchContext:
    """Stages propose programs from `active_examples`, to which counterexamples are added.

    They minimize integer costs, which are code lengths in units of the grammar's `bits_per_cost`. `outlier_bits` and
    `failure_bits` are the scorer's estimates for one wrong example, and for failing on every query.
    """

    def __init__(
        self, problem: SynthesisProblem, budget: Budget, outlier_bits: float = 0, failure_bits: float = 0
    ) -> None:
        self.problem = problem
        self.budget = budget
        self.background = problem.background
        self.settings = problem.settings
        self.examples = problem.examples
        self.queries = problem.queries
        self.active_examples = problem.initial_examples
        self.candidate_set = self.background.get_candidate_set(problem.constants)
        self.candidate_set.discard_truncated_table()
        grammar = self.background.grammar
        self.outlier_cost = grammar.convert_to_cost(outlier_bits)
        self.failure_cost = grammar.convert_to_cost(failure_bits)
        self.case_cost = grammar.convert_to_cost(grammar.case_bits)
        self._has_query_constants: bool | None = None
        self._graph_cache: dict[tuple[int, bool, int], StateGraph] = {}

    @property
    def active_positives(self) -> list[Example]:
        """The active positive examples, longest output first, because that one prunes the most candidates."""
        positives = (example for example in self.active_examples if not example.negative)
        return sorted(positives, key=lambda example: -len(example.text or ""))

    @property
    def active_negatives(self) -> list[Example]:
        return [example for example in self.active_examples if example.negative]

    @property
    def max_sequence_length(self) -> int:
        """The most calls in a sequence of `max_clauses` clauses. Each clause but the last also calls the next."""
        max_body_length = max((len(clause.body) for _, clause in self.background.metarules), default=0)
        return 1 + self.settings.max_clauses * (max_body_length - 1)

    @property
    def tests(self) -> Array:
        """The candidate ids of the allowed tests."""
        return np.flatnonzero(self.candidate_set.is_test & self._is_allowed)

    @cached_property
    def _is_allowed(self) -> Array:
        """For each candidate, whether `problem.allowed_tests` and the user's constraints allow it in some clause."""
        candidate_set = self.candidate_set
        is_allowed = np.ones(len(candidate_set), bool)
        if self.settings.constraints:
            is_allowed = find_allowed_candidates(candidate_set, self.settings, self.budget)
        if "library" in self.settings.without:
            is_allowed &= ~candidate_set.is_learned
        if self.problem.allowed_tests is not None:
            for test_id in np.flatnonzero(candidate_set.is_test).tolist():
                is_allowed[test_id] &= candidate_set.get_call(test_id).name in self.problem.allowed_tests
        return is_allowed

    @cached_property
    def guided_costs(self) -> Array:
        """The cost of each candidate as the guidance predicts it for this task. It never affects a program's score."""
        return self.candidate_set.adjust_costs(self.problem.cost_deltas)

    @cached_property
    def _guided_order(self) -> Array:
        return self.guided_costs.argsort(kind="stable")

    def add_query_constants(self) -> bool:
        """Add the problem's query constants to the candidates, on the first call. Return whether there are any."""
        if self._has_query_constants is None:
            query_constants = self.problem.propose_query_constants()
            self._has_query_constants = any(query_constants.values())
            if self._has_query_constants:
                constants = merge_constants(self.problem.constants, query_constants)
                self.candidate_set = self.background.get_candidate_set(constants)
                self._graph_cache.clear()
                for name in ("_is_allowed", "guided_costs", "_guided_order"):
                    vars(self).pop(name, None)
        return self._has_query_constants

    def uses_pruning_rule(self, rule: str) -> bool:
        """Return whether `rule`, a name in `schedules.PRUNING_RULES`, is enabled."""
        return self.settings.prune and rule not in self.settings.without

    def count_library_candidates(self) -> int:
        return int(np.count_nonzero(self.candidate_set.is_learned & self._is_allowed))

    def rank_library_steps(self) -> Array:
        """Return the candidate ids of the allowed library steps, in the order of `guided_costs`."""
        is_library_step = self.candidate_set.is_learned & self._is_allowed
        ranked_ids: Array = self._guided_order[is_library_step[self._guided_order]]
        return ranked_ids

    def select_steps(self, library_size: float) -> Array:
        """Return the candidate ids of the allowed primitive steps and the `library_size` likeliest library steps."""
        order = self._guided_order if 0 < library_size < len(self.candidate_set) else None
        return self.candidate_set.select_steps(library_size, self._is_allowed, order)

    def get_state_graph(self, library_size: float, *, include_tests: bool = False) -> StateGraph:
        """Return the cached state graph of the active examples, the positive ones first."""
        key = len(self.select_steps(library_size)), include_tests, len(self.active_examples)
        if key not in self._graph_cache:
            examples = self.active_positives + self.active_negatives
            self._graph_cache[key] = self.create_state_graph(examples, library_size, include_tests=include_tests)
        return self._graph_cache[key]

    def create_state_graph(
        self, examples: Sequence[Example], library_size: float, *, include_tests: bool = False
    ) -> StateGraph:
        """Return a graph of `examples`. Its candidates are `select_steps(library_size)`, followed by any tests."""
        candidate_ids = self.select_steps(library_size)
        if include_tests:
            candidate_ids = np.concatenate([candidate_ids, self.tests])
        return StateGraph(self.candidate_set, candidate_ids, examples, self.budget)
