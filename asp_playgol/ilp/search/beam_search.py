"""Top-down beam search for one clause, with branch and bound.

A body consists of join literals, which introduce variables, and tests, which only filter rows. Each level of the search
adds at most one join literal and a few greedily chosen tests, which estimate the gain and keep the join small. Such a
refinement is never a result itself: `ConjunctionSolver` has clingo choose the tests for its join literals again.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, zip_longest
from operator import attrgetter, itemgetter
from typing import NamedTuple

import numpy as np

from asp_playgol.ilp.database import QueryError
from asp_playgol.ilp.evaluation.bitsets import CoverageCounter
from asp_playgol.ilp.evaluation.joins import BindingTable, JoinMatches
from asp_playgol.ilp.literals import Body, BodyLiteral, compute_variant_key
from asp_playgol.ilp.search.candidate_tests import CandidateTestGenerator
from asp_playgol.ilp.search.conjunctions import ConjunctionSolver
from asp_playgol.ilp.search.context import ClauseProblem, ExampleWeights, IlpSearchContext
from asp_playgol.ilp.search.sampling import sample_rows, sample_table
from asp_playgol.solver.budget import ProblemTooLargeError

_MAX_TESTS_PER_LEVEL = 4


class _BeamNode(NamedTuple):
    """A partial clause with its exact join and coverage."""

    body: Body
    missing_variables: frozenset[int]
    """The head variables that `body` does not restrict."""
    table: BindingTable
    positive_count: int
    negative_count: int


class _ScoredRefinement(NamedTuple):
    """`parent` plus `added_literals`, with coverage that is estimated on a sample."""

    heuristic_value: float
    """The information gain, as in FOIL, minus the size in typical literals and the number of missing variables."""
    positive_count: float
    negative_count: float
    cost: float
    added_literals: Body
    missing_variables: frozenset[int]
    parent: _BeamNode
    sibling_group: int
    """An id that the refinements with the same parent and join literal share."""


class ClauseBeamSearch:
    """Searches for the clause with the highest gain on `problem`.

    `accept_clause` receives each body that clingo chooses, and returns False to reject it.
    """

    def __init__(
        self, context: IlpSearchContext, problem: ClauseProblem, accept_clause: Callable[[Body], bool]
    ) -> None:
        self._store = context.store
        self._modes = context.modes
        self._arity = context.arity
        self._grammar = context.grammar
        self._allows_partial_body = context.constraint_checker.allows_partial_body
        self._problem = problem
        self._bounds = problem.bounds
        self._objective = problem.objective
        self._uses_bounds = "bounds" not in problem.bounds.disabled_features
        self._accept_clause = accept_clause
        self._test_generator = CandidateTestGenerator(context, problem.bounds.extensions)
        self._conjunction_solver = ConjunctionSolver(context, self._test_generator, problem)
        self._visited_variants: set[frozenset[object]] = set()
        self._sibling_group_count = 0
        self._positive_prior = 0.0
        self._best_gain = 0.0
        self.is_exhaustive = True
        """Whether no refinement was dropped for the beam width. If so, a wider beam would not find more."""

    def search_clauses(self, min_gain: float) -> None:
        """Search for clauses whose gain exceeds `min_gain`, and pass them to `accept_clause`."""
        root = self._create_node((), frozenset(range(self._arity)), self._problem.table)
        self._best_gain = min_gain
        self._positive_prior = root.positive_count / (root.positive_count + root.negative_count + 1)
        beam = [root]
        while beam:
            refinements = [refinement for node in beam for refinement in self._refine_node(node)]
            beam = list(self._complete_refinements(refinements))
            beam += self._select_beam(refinements)

    def optimize_tests(self, seed_body: Body, min_gain: float, max_cost: float = math.inf) -> Body | None:
        """Return the first accepted body that clingo chooses for the join literals of `seed_body`, or None."""
        for body in self._conjunction_solver.propose_bodies(seed_body, min_gain, max_cost):
            if self._accept_clause(body):
                covered = self._store.find_covered_examples(self._problem.table, body)
                positive_count = int(covered.searchsorted(self._problem.first_negative))
                negative_count = len(covered) - positive_count
                gain = self._objective.compute_gain(positive_count, negative_count, self._grammar.measure_body(body))
                self._best_gain = max(self._best_gain, gain)
                return body
        return None

    def _create_node(self, body: Body, missing_variables: frozenset[int], table: BindingTable) -> _BeamNode:
        positive_count = int(table.covered_examples.searchsorted(self._problem.first_negative))
        return _BeamNode(body, missing_variables, table, positive_count, len(table.covered_examples) - positive_count)

    def _can_improve(self, positive_count: float, cost: float) -> bool:
        """Return whether a clause with `positive_count` and `cost` would beat the best gain if it had no negatives."""
        if not self._uses_bounds:
            return positive_count > 0
        return positive_count > 0 and self._objective.positive_weight * positive_count - cost > self._best_gain

    def _estimate_gain(self, refinement: _ScoredRefinement) -> float:
        return self._objective.compute_gain(refinement.positive_count, refinement.negative_count, refinement.cost)

    def _complete_refinements(self, refinements: Sequence[_ScoredRefinement]) -> Iterator[_BeamNode]:
        """Optimize the tests of the `refinements` that are estimated to beat the best gain.

        Yields the nodes of those that gave no accepted clause or still cover negatives, for further refinement.
        """
        if self._modes.bias.requires_datalog:
            refinements = [refinement for refinement in refinements if not refinement.missing_variables]
        initial_gain = self._best_gain
        estimates = [(self._estimate_gain(refinement), refinement) for refinement in refinements]
        improving = [(estimate, refinement) for estimate, refinement in estimates if estimate > initial_gain]
        attempts_by_size = Counter[int]()
        for estimate, refinement in sorted(improving, key=itemgetter(0), reverse=True):
            # Each size gets at least one attempt, because several short clauses may together beat a long one.
            size = len(refinement.parent.body) + len(refinement.added_literals)
            max_attempts = self._bounds.beam_width + 3 if estimate > self._best_gain else 1
            if attempts_by_size[size] >= max_attempts:
                continue
            if node := self._evaluate_refinement(refinement):
                attempts_by_size[size] += 1
                gain = self._objective.compute_gain(node.positive_count, node.negative_count, refinement.cost)
                max_cost = math.inf if gain > self._best_gain else refinement.cost
                is_accepted = gain > initial_gain and self.optimize_tests(node.body, gain, max_cost)
                if not is_accepted or node.negative_count:
                    yield node

    def _select_beam(self, refinements: Sequence[_ScoredRefinement]) -> list[_BeamNode]:
        """Return at most `beam_width` nodes for the next level, taken round-robin from four rankings of `refinements`.

        The rankings are: the best of each sibling group, the most general, those that add one literal, and the best.
        """
        viable = [
            refinement
            for refinement in refinements
            if self._can_improve(refinement.positive_count, refinement.cost + self._grammar.min_call_bits)
        ]
        by_heuristic = sorted(viable, key=attrgetter("heuristic_value"), reverse=True)
        best_by_group: dict[int, _ScoredRefinement] = {}
        for refinement in by_heuristic:
            best_by_group.setdefault(refinement.sibling_group, refinement)
        by_generality = sorted(
            viable, key=lambda refinement: (-refinement.positive_count, refinement.negative_count, refinement.cost)
        )
        single_literal = [refinement for refinement in by_heuristic if len(refinement.added_literals) == 1]
        rankings = best_by_group.values(), by_generality, single_literal, by_heuristic
        beam: list[_BeamNode] = []
        for refinement in filter(None, chain.from_iterable(zip_longest(*rankings))):
            if len(beam) == self._bounds.beam_width:
                self.is_exhaustive = False
                break
            node = self._evaluate_refinement(refinement)
            if node and self._can_improve(node.positive_count, refinement.cost):
                beam.append(node)
        return beam

    def _evaluate_refinement(self, refinement: _ScoredRefinement) -> _BeamNode | None:
        """Return the node of `refinement`, or None if a variant was visited, it is forbidden, or its join fails."""
        body = refinement.parent.body + refinement.added_literals
        if (variant_key := compute_variant_key(body, self._arity)) in self._visited_variants:
            return None
        self._visited_variants.add(variant_key)
        if not self._allows_partial_body(body):
            return None
        try:
            table = self._store.extend_table(refinement.parent.table, refinement.added_literals)
        except ProblemTooLargeError, QueryError:
            self.is_exhaustive = False
            return None
        return self._create_node(body, refinement.missing_variables, table)

    def _refine_node(self, node: _BeamNode) -> Iterator[_ScoredRefinement]:
        """Yield refinements of `node`: with tests alone, and with each join literal that the modes allow."""
        cost = self._grammar.measure_body(node.body)
        is_full = len(node.body) >= self._bounds.max_literals
        if is_full or not self._can_improve(node.positive_count, cost + self._grammar.min_call_bits):
            return
        table, weights = sample_table(node.table, self._problem)
        yield from self._add_greedy_tests(node, None, table, weights)
        variable_types = self._modes.get_variable_types(node.body)
        for group in self._modes.generate_refinements(variable_types, node.missing_variables).generators:
            for literal in group.to_atoms():
                can_improve = self._can_improve(node.positive_count, cost + self._grammar.min_call_bits)
                if can_improve and self._allows_partial_body((literal,)):
                    with suppress(ProblemTooLargeError, QueryError):
                        yield from self._add_join_literal(node, literal, table, weights)

    def _add_join_literal(
        self, node: _BeamNode, join_literal: BodyLiteral, table: BindingTable, weights: ExampleWeights
    ) -> Iterator[_ScoredRefinement]:
        """Yield the refinements of `node` that start with `join_literal`. `table` is a sample of the node's rows."""
        starts, counts, facts = self._store.find_matches(table, join_literal)
        positive_row_count = table.example_ids.searchsorted(self._problem.first_negative)
        max_positive_count = np.count_nonzero(counts[:positive_row_count]) * weights.positive
        if not self._can_improve(
            max_positive_count, self._grammar.measure_body(node.body) + self._grammar.min_call_bits
        ):
            return
        rows, subsample_weights = sample_rows(table, counts / 3, self._problem)
        if rows is not None:
            table, starts, counts = table.select_rows(rows), starts[rows], counts[rows]
        joined_table = self._store.join_matches(table, join_literal, JoinMatches(starts, counts, facts))
        if joined_table.has_new_column(table):
            combined_weights = ExampleWeights(
                weights.positive * subsample_weights.positive, weights.negative * subsample_weights.negative
            )
            yield from self._add_greedy_tests(node, join_literal, joined_table, combined_weights)

    def _add_greedy_tests(
        self, node: _BeamNode, join_literal: BodyLiteral | None, table: BindingTable, weights: ExampleWeights
    ) -> Iterator[_ScoredRefinement]:
        """Yield `node` plus `join_literal`, and its best extensions by up to `_MAX_TESTS_PER_LEVEL` tests.

        Each step yields several tests and continues from the one with the highest heuristic value. If there is a
        `join_literal`, it is already joined in `table`, and each test uses one of its new variables.
        """
        counter = CoverageCounter(table, self._problem.first_negative)
        prior = self._positive_prior
        literal_bits = self._grammar.literal_bits
        positive_weight, negative_weight = weights
        self._sibling_group_count += 1
        sibling_group = self._sibling_group_count

        def score_refinement(
            rows: int, cost: float, literals: Body, missing_variables: frozenset[int]
        ) -> _ScoredRefinement | None:
            sampled_positives, sampled_negatives = counter.count_examples(rows)
            positives = sampled_positives * positive_weight
            negatives = sampled_negatives * negative_weight
            if not self._can_improve(positives, cost):
                return None
            bits_per_positive = math.log2((positives + prior) / (positives + negatives + 1) / prior)
            value = positives * (0.01 + bits_per_positive) - cost / literal_bits - len(missing_variables)
            return _ScoredRefinement(
                value, positives, negatives, cost, literals, missing_variables, node, sibling_group
            )

        added_literals: Body = (join_literal,) if join_literal else ()
        body = node.body + added_literals
        missing_variables = node.missing_variables.difference(*(literal.args for literal in added_literals))
        current_rows = counter.all_rows
        current = score_refinement(current_rows, self._grammar.measure_body(body), added_literals, missing_variables)
        if not current:
            return
        if join_literal:
            yield current
        max_test_count = min(_MAX_TESTS_PER_LEVEL, self._bounds.max_literals - len(body))
        if not max_test_count:
            return
        first_new_variable = len(node.table.columns) if join_literal else 0
        variable_types = self._modes.get_variable_types(body)
        all_tests = self._test_generator.generate_tests(
            table, counter.positive_row_count, variable_types, missing_variables, first_new_variable
        )
        tests = [test for test in all_tests if self._allows_partial_body((test.literal,))]
        for _ in range(max_test_count):
            self._store.budget.fact_count += len(tests) // 8
            seen_keys = {(current_rows, current.missing_variables, "")}
            scored_tests = []
            for test in tests:
                if not (rows := current_rows & test.rows):
                    continue
                key = self._test_generator.compute_equivalence_key(test.literal, rows, current.missing_variables)
                if key not in seen_keys:
                    seen_keys.add(key)
                    literals = (*current.added_literals, test.literal)
                    cost = current.cost + self._grammar.measure_literal(test.literal, len(variable_types))
                    if refinement := score_refinement(rows, cost, literals, key[1]):
                        scored_tests.append((refinement, test))
            if not scored_tests:
                return
            scored_tests.sort(key=lambda pair: pair[0].heuristic_value, reverse=True)
            ranked_refinements = [refinement for refinement, _ in scored_tests]
            tests = [test for _, test in scored_tests]
            yield from self._select_siblings(ranked_refinements)
            current = ranked_refinements[0]
            current_rows &= tests[0].rows
            if not (current.negative_count or current.missing_variables):
                return

    def _select_siblings(self, ranked_refinements: list[_ScoredRefinement]) -> list[_ScoredRefinement]:
        """Return the first few `ranked_refinements`, the most general one, and the one with the highest gain."""
        selected = ranked_refinements[: 2 + self._bounds.beam_width.bit_length()]
        if len(selected) < len(ranked_refinements):
            self.is_exhaustive = False
        selected.append(max(ranked_refinements, key=lambda sibling: (sibling.positive_count, -sibling.negative_count)))
        selected.append(max(ranked_refinements, key=self._estimate_gain))
        return list({refinement.added_literals: refinement for refinement in selected}.values())
