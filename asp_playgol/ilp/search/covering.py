"""Sequential covering. It fills a pool of candidate clauses, from which clingo selects a program with cover.lp."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from asp_playgol.ilp.database import QueryError
from asp_playgol.ilp.evaluation.joins import BindingTable, Column
from asp_playgol.ilp.literals import Body
from asp_playgol.ilp.search.beam_search import ClauseBeamSearch
from asp_playgol.ilp.search.context import ClauseBounds, ClauseObjective, ClauseProblem, IlpSearchContext
from asp_playgol.logic.clauses import format_clause
from asp_playgol.solver.asp_program import AspProgram
from asp_playgol.solver.budget import ProblemTooLargeError
from asp_playgol.solver.clingo_solver import ClingoSolver

_MAX_CONFLICTS = 2000

type _GainFunction = Callable[[Body], float]


class ClauseSelection(NamedTuple):
    """The clause bodies that clingo selected, and the problem that it solved."""

    bodies: Sequence[Body]
    asp_program: AspProgram


class SequentialCovering:
    """Learns clauses one at a time, each for the positive examples that the earlier ones leave uncovered.

    `table` binds the head variables for examples 0 to `example_count` - 1, which are negative from `first_negative` on.
    `random_instances` are unlabeled, sampled ground atoms of the target. Among programs of equal bits, the one that
    covers the fewest is selected.
    """

    def __init__(
        self,
        context: IlpSearchContext,
        table: BindingTable,
        example_count: int,
        first_negative: int,
        objective: ClauseObjective,
        random_instances: BindingTable | None = None,
    ) -> None:
        self._context = context
        self._table = table
        self._example_count = example_count
        self._first_negative = first_negative
        self._objective = objective
        self._random_instances = random_instances
        self.candidates: dict[Body, Column] = {}
        """Each clause found so far, with a Boolean column of the examples that it covers."""
        self.greedy_cover: list[Body] = []
        """The candidates that the current covering pass has selected, in order."""
        self.is_exhaustive = True
        """Whether every beam search was exhaustive."""
        self.unlabeled_weight = 1.0
        """Multiplies the cost of a covered unlabeled instance when a program is selected."""
        self._last_selection: list[Body] = []
        self._invalid_as_single_clause: set[Body] = set()
        """The candidates that `build.constraints` forbid as a program of one clause."""
        self._instance_counts: dict[Body, int] = {}

    def count_uncovered_positives(self) -> int:
        """Return the number of positive examples that `greedy_cover` does not cover."""
        return self._count_errors(self.greedy_cover)[0]

    def learn_next_clause(
        self, bounds: ClauseBounds, min_gain: float = 0.0, negative_weight: float = 1.0, positive_weight: float = 1.0
    ) -> bool:
        """Append the best clause found to `greedy_cover` if its gain exceeds `min_gain`, and return whether it does.

        The weights multiply the cost of a negative example and the gain of a positive one. An example that is already
        covered counts for nothing.
        """
        if not self.count_uncovered_positives():
            return False
        objective = self._objective._replace(
            positive_weight=self._objective.positive_weight * positive_weight,
            negative_weight=self._objective.negative_weight * negative_weight,
        )
        search, compute_gain = self._create_search(bounds, objective)

        def find_best_candidate() -> tuple[float, Body]:
            bodies = (
                body
                for body in self.candidates
                if body not in self._invalid_as_single_clause and self.is_within_false_positive_limit(body)
            )
            return max(((compute_gain(body), body) for body in bodies), key=itemgetter(0), default=(0, ()))

        search.search_clauses(max(min_gain, find_best_candidate()[0]))
        self.is_exhaustive &= search.is_exhaustive
        gain, body = find_best_candidate()
        if "shorten" not in bounds.disabled_features and gain > min_gain:
            shorter_body = self._remove_redundant_literals(body, compute_gain)
            if shorter_body:
                search.optimize_tests(shorter_body, compute_gain(shorter_body))
                gain, body = find_best_candidate()
        if self._invalid_as_single_clause and gain <= min_gain:
            self._invalid_as_single_clause.clear()  # no useful clause is allowed alone, so rank them all by gain
            gain, body = find_best_candidate()
        if gain <= min_gain:
            return False
        self.greedy_cover.append(body)
        return True

    def add_seed_clause(self, body: Body, bounds: ClauseBounds) -> None:
        """Add `body` to `candidates`, and the clause for which clingo chooses new tests for its join literals."""
        search, _ = self._create_search(bounds, self._objective)
        with suppress(ProblemTooLargeError, QueryError):
            self.add_candidate(body)
            search.optimize_tests(body, 0)

    def cover_with_shared_join(self, bodies: Sequence[Body], bounds: ClauseBounds) -> list[Body]:
        """Return a new `greedy_cover` of clauses with the same join literals, the ones that introduce variables.

        It starts with the best candidate that is cheaper than the most expensive of `bodies`. Taking the best clause
        first misses programs whose short clauses differ only in their tests, the other literals.
        """
        self.greedy_cover = []
        measure_body = self._context.grammar.measure_body
        max_cost = max(map(measure_body, bodies))
        options = [
            body
            for body in self.candidates
            if measure_body(body) < max_cost and self.is_within_false_positive_limit(body)
        ]
        while options:
            search, compute_gain = self._create_search(bounds, self._objective)
            if self.greedy_cover and self.count_uncovered_positives():
                first_body = self.greedy_cover[0]
                unordered_body = search.optimize_tests(first_body, 0, measure_body(first_body))
                body = self._context.modes.order_literals(unordered_body) if unordered_body else None
                options = [body] if body and self.is_within_false_positive_limit(body) else []
            if not options or compute_gain(best_body := max(options, key=compute_gain)) <= 0:
                break
            self.greedy_cover.append(best_body)
        return self.greedy_cover

    def add_candidate(self, unordered_body: Body) -> bool:
        """Add a clause to `candidates`, with its literals in executable order, unless the bias forbids it.

        Returns whether it is a candidate that is valid as a single clause and has no penalty for being unlinked. Only
        such a clause may raise the gain that the beam search's branch and bound has to beat.
        """
        context = self._context
        body = context.modes.order_literals(unordered_body)
        if body is None or not context.is_range_restricted(body):
            return False
        is_fact = all(literal.predicate == "=" and literal.value is not None for literal in body)
        has_no_subgoals = len(self._table) == self._example_count
        if is_fact and has_no_subgoals:
            return False  # a fact only memorizes an example, except as the base case of a recursion
        if body not in self.candidates:
            clause = context.to_clause(body)
            if not context.constraint_checker.satisfies_bias([clause]):
                return False
            try:
                self.candidates[body] = self._compute_coverage(body)
            except ProblemTooLargeError, QueryError:
                return False
            if not context.constraint_checker.allows_single_clause(clause):
                self._invalid_as_single_clause.add(body)
        return body not in self._invalid_as_single_clause and context.measure_clause(
            body
        ) == context.grammar.measure_body(body)

    def is_within_false_positive_limit(self, body: Body) -> bool:
        """Return whether `body` is a candidate that covers at most `max_false_positives` negative examples."""
        if body not in self.candidates:
            return False
        return self._count_negatives(self.candidates[body]) <= self._objective.max_false_positives

    def is_memorizing(self, body: Body) -> bool:
        """Return whether the candidate `body` equates a variable with a constant, and covers one positive example."""
        has_constant = any(literal.predicate == "=" and literal.value is not None for literal in body)
        return has_constant and np.count_nonzero(self.candidates[body][: self._first_negative]) == 1

    def count_covered_instances(self, body: Body) -> int:
        """Return the number of `random_instances` that `body` covers. If its evaluation fails, it covers all."""
        if self._random_instances and body not in self._instance_counts:
            self._instance_counts[body] = len(self._random_instances)
            with suppress(ProblemTooLargeError, QueryError):
                covered = self._context.store.find_covered_examples(self._random_instances, body)
                self._instance_counts[body] = len(covered)
        return self._instance_counts.get(body, 0)

    def compute_min_compression(self, bodies: Sequence[Body]) -> float:
        """Return the minimum over `bodies` of the error bits that a clause saves on the sample, divided by its bits.

        Below 1 a clause does not compress, so it may fit by chance.
        """
        negative_count = self._example_count - self._first_negative
        objective = replace(self._context.objective, positive_count=self._first_negative, negative_count=negative_count)

        def measure_errors(omitted_body: Body | None) -> float:
            return objective.measure_labels(*self._count_errors([body for body in bodies if body != omitted_body]))

        error_bits = measure_errors(None)
        return min((measure_errors(body) - error_bits) / self._context.measure_clause(body) for body in bodies)

    def select_program(self, recursive_bodies: Sequence[Body] = ()) -> ClauseSelection | None:
        """Return the best program that clingo finds among the candidates, or None if it selects none.

        The program includes `recursive_bodies`. The table must already hold the goals that they derive from examples.
        """
        context, settings = self._context, self._context.settings
        precise_bodies = [body for body in self.candidates if self.is_within_false_positive_limit(body)]
        bodies = [*precise_bodies, *recursive_bodies]
        clauses = [context.to_clause(body) for body in bodies]
        last_selection = [body for body in self._last_selection if self.is_within_false_positive_limit(body)]
        initial_bodies = min(self.greedy_cover, last_selection, key=self._estimate_selection)
        asp_program = AspProgram("cover")
        asp_program.add_heading("The candidate clauses.")
        asp_program.add_comments(
            lambda: (f"{number}: {format_clause(clause)}" for number, clause in enumerate(clauses, 1))
        )
        for number, body in enumerate(bodies, 1):
            asp_program.add_fact("candidate", number, round(context.measure_clause(body)))
            asp_program.add_fact("generality", number, self.count_covered_instances(body))
            asp_program.add_fact("variable_count", number, len({arg for literal in body for arg in literal.args}))
            if body in recursive_bodies:
                asp_program.add_fact("required", number)
            elif body in initial_bodies:
                asp_program.add_fact("initial", number)
        max_clauses = context.max_recursive_program_size if recursive_bodies else settings.max_clauses
        asp_program.add_fact("max_clauses", max_clauses)
        if context.objective.limits_errors:
            asp_program.add_fact("noise", int(context.objective.max_errors))
        self._encode_examples(asp_program, precise_bodies)
        context.constraint_checker.encode_constraints(asp_program, clauses)
        model = ClingoSolver(asp_program, context.store.budget, "--heuristic=Domain").find_best_model(_MAX_CONFLICTS)
        selection = [bodies[int(number) - 1] for (number,) in model.atoms.get("chosen", ())] if model else []
        self._last_selection = selection
        return ClauseSelection(selection, asp_program) if len(selection) > len(recursive_bodies) else None

    def _estimate_selection(self, bodies: Sequence[Body]) -> tuple[float, float]:
        """Return the two main criteria of cover.lp for `bodies`: the number of excess errors, and the bits."""
        error_counts = self._count_errors(bodies)
        bits = sum(map(self._context.measure_clause, bodies)) + sum(self._estimate_error_bits(*error_counts))
        objective = self._context.objective
        return max(0, objective.count_errors(*error_counts) - objective.max_errors), bits

    def _estimate_error_bits(self, false_negatives: int, false_positives: int) -> tuple[float, float]:
        """Return the linear estimates of the bits of these errors on the sample."""
        if self._context.objective.is_positive_only:
            unlabeled_bits = self._objective.negative_weight * self.unlabeled_weight
            return self._objective.positive_weight * false_negatives, unlabeled_bits * false_positives
        example_bits, weights = self._context.objective.example_bits, self._objective.sample_weights
        return example_bits * weights.positive * false_negatives, example_bits * weights.negative * false_positives

    def _encode_examples(self, asp_program: AspProgram, bodies: Sequence[Body]) -> None:
        """Add the facts for each group of examples that are covered by the same `bodies`."""
        asp_program.add_heading("The groups of examples.")
        matrix = np.array([self.candidates[body] for body in bodies], bool).reshape(len(bodies), self._example_count)
        groups: dict[bytes, list[int]] = {}
        for example_id, key in enumerate(np.packbits(matrix, axis=0).T.copy()):
            groups.setdefault(key.tobytes(), []).append(example_id)
        for group, example_ids in enumerate(groups.values(), 1):
            positive_count = sum(example_id < self._first_negative for example_id in example_ids)
            counts = positive_count, len(example_ids) - positive_count
            error_bits = self._estimate_error_bits(*counts)
            unavoidable_bits = min(error_bits)  # paid whether or not the group is covered
            for predicate, count, bits in zip(("positives", "negatives"), counts, error_bits, strict=True):
                if count:
                    is_unlabeled = predicate == "negatives" and self._context.objective.is_positive_only
                    asp_program.add_fact(predicate, group, 0 if is_unlabeled else count, round(bits - unavoidable_bits))
            body_indices = np.flatnonzero(matrix[:, example_ids[0]]).tolist()
            asp_program.add_facts("covers", [(index + 1, group) for index in body_indices])

    def _create_search(
        self, bounds: ClauseBounds, objective: ClauseObjective
    ) -> tuple[ClauseBeamSearch, _GainFunction]:
        """Return a beam search on the examples that `greedy_cover` leaves uncovered, and the gain function on them."""
        is_uncovered = ~self._unite_coverage(self.greedy_cover)

        def compute_gain(body: Body) -> float:
            coverage = self.candidates[body] if body in self.candidates else self._compute_coverage(body)
            newly_covered = is_uncovered & coverage
            negative_count = self._count_negatives(newly_covered)
            positive_count = int(np.count_nonzero(newly_covered)) - negative_count
            return objective.compute_gain(positive_count, negative_count, self._context.measure_clause(body))

        table = self._table.select_rows(is_uncovered[self._table.example_ids])
        problem = ClauseProblem(table, self._first_negative, objective, bounds)
        return ClauseBeamSearch(self._context, problem, self.add_candidate), compute_gain

    def _compute_coverage(self, body: Body) -> Column:
        coverage = np.zeros(self._example_count, bool)
        coverage[self._context.store.find_covered_examples(self._table, body)] = True
        return coverage

    def _unite_coverage(self, bodies: Sequence[Body]) -> Column:
        coverage = np.zeros(self._example_count, bool)
        for body in bodies:
            coverage |= self.candidates[body]
        return coverage

    def _count_errors(self, bodies: Sequence[Body]) -> tuple[int, int]:
        """Return the numbers of false negatives and of false positives of the candidates `bodies`."""
        coverage = self._unite_coverage(bodies)
        return int(np.count_nonzero(~coverage[: self._first_negative])), self._count_negatives(coverage)

    def _count_negatives(self, coverage: Column) -> int:
        return int(np.count_nonzero(coverage[self._first_negative :]))

    def _remove_redundant_literals(self, body: Body, compute_gain: _GainFunction) -> Body | None:
        """Return `body` without the literals whose removal raises its gain, or None if there are none.

        A literal that the beam search adds early can be made redundant by later ones.
        """
        context = self._context
        best_body, index = body, 0
        while index < len(best_body):
            shorter_body = context.modes.order_literals(best_body[:index] + best_body[index + 1 :])
            index += 1
            if not (shorter_body and context.is_range_restricted(shorter_body)):
                continue
            with suppress(ProblemTooLargeError, QueryError):
                is_better = compute_gain(shorter_body) > compute_gain(best_body)
                if is_better and context.constraint_checker.satisfies_bias([context.to_clause(shorter_body)]):
                    best_body, index = shorter_body, 0
        return None if best_body == body else best_body
