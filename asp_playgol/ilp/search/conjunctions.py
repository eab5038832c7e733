"""Test selection for one clause: joins its join literals once, and has clingo choose a conjunction of tests."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import filterfalse, groupby
from operator import itemgetter

import numpy as np

from asp_playgol.ilp.database import QueryError
from asp_playgol.ilp.evaluation.bitsets import MAX_BITSET_SIZE, CoverageCounter
from asp_playgol.ilp.evaluation.joins import BindingTable, Column
from asp_playgol.ilp.literals import ANONYMOUS_VARIABLE, Body, BodyLiteral, count_variables
from asp_playgol.ilp.search.candidate_tests import CandidateTestGenerator
from asp_playgol.ilp.search.context import ClauseProblem, IlpSearchContext
from asp_playgol.ilp.search.sampling import sample_table
from asp_playgol.solver.asp_program import AspProgram
from asp_playgol.solver.budget import ProblemTooLargeError
from asp_playgol.solver.clingo_solver import ClingoSolver

_MAX_CANDIDATE_TESTS = 24
_MAX_UNFILTERED_ROWS = 30_000
_MAX_ROW_FACTS = 600
_MAX_CONFLICTS = 300

type _RowBitsets = frozenset[int]
"""For each row of an example, the bitset of the tests that hold in it."""
_ExampleGroups = Counter[tuple[bool, _RowBitsets]]
"""The number of examples for each pair of a label (True if negative) and row bitsets."""


class ConjunctionSolver:
    """Optimizes the tests of clauses for `problem`, with conjunction.lp."""

    def __init__(
        self, context: IlpSearchContext, test_generator: CandidateTestGenerator, problem: ClauseProblem
    ) -> None:
        self._context = context
        self._store = context.store
        self._test_generator = test_generator
        self._problem = problem

    def propose_bodies(self, seed_body: Body, min_gain: float, max_cost: float = math.inf) -> Iterator[Body]:
        """Yield the best body found with the join literals of `seed_body`, then the best that also keeps its tests.

        The second is for a caller that rejects the first. Both cost at most `max_cost`. A test is no candidate if no
        clause with it can reach `min_gain`.
        """
        for max_rows in (_MAX_UNFILTERED_ROWS, 0):
            with suppress(ProblemTooLargeError, QueryError):
                join_literals, table = self._join_fixed_literals(seed_body, max_rows)
                seed_tests = [literal for literal in seed_body if literal not in join_literals]
                columns = {test: self._store.evaluate_literal(table, test) for test in seed_tests}
                other_tests = self._rank_other_tests(join_literals, table, seed_tests, min_gain)
                for test in other_tests[: max(0, _MAX_CANDIDATE_TESTS - len(seed_tests))]:
                    with suppress(ProblemTooLargeError, QueryError):
                        columns[test] = self._store.evaluate_literal(table, test)
                tests, groups = self._fit_tests_to_limit(table, columns, len(seed_tests))
                asp_program = self._encode_literals(join_literals, tests, len(seed_tests), max_cost)
                self._encode_examples(asp_program, groups)
                solver = ClingoSolver(asp_program, self._store.budget, "--heuristic=Domain")
                if model := solver.find_best_model(_MAX_CONFLICTS):
                    chosen = [tests[int(number)] for (number,) in model.atoms.get("chosen", ())]
                    retained = [literal for literal in seed_body if literal in join_literals or literal in chosen]
                    yield tuple(dict.fromkeys([*retained, *chosen]))

    def _join_fixed_literals(self, seed_body: Body, max_rows: int) -> tuple[Body, BindingTable]:
        """Return the literals of `seed_body` that clingo may not drop, and their join.

        A test is fixed only if a join would exceed `max_rows` without it. If `max_rows` is 0, every test is fixed.
        """
        table = self._problem.table
        fixed_literals: list[BodyLiteral] = []
        deferred_tests: list[BodyLiteral] = []
        for literal in seed_body:
            is_test = table.columns.keys() >= set(literal.args) - {ANONYMOUS_VARIABLE}
            if is_test and max_rows and len(deferred_tests) < MAX_BITSET_SIZE:
                deferred_tests.append(literal)
                continue
            while deferred_tests and self._store.find_matches(table, literal).counts.sum() > max_rows:
                test = deferred_tests.pop(0)
                fixed_literals.append(test)
                table = self._store.extend_table(table, [test])
            fixed_literals.append(literal)
            table = self._store.extend_table(table, [literal])
        return tuple(fixed_literals), table

    def _rank_other_tests(
        self, join_literals: Body, table: BindingTable, seed_tests: Sequence[BodyLiteral], min_gain: float
    ) -> list[BodyLiteral]:
        """Return the tests beyond `seed_tests` that can reach `min_gain`, one for each equivalence key, best first.

        The rank is the fraction of positive examples that pass, minus that of negative rows, minus the number of head
        variables that stay unrestricted.
        """
        problem = self._problem
        sample, weights = sample_table(table, problem)
        counter = CoverageCounter(sample, problem.first_negative)
        missing_variables = self._find_missing_variables(join_literals)
        positive_count, _ = counter.count_examples(counter.all_rows)
        negative_row_count = len(sample) - counter.positive_row_count
        variable_types = self._context.modes.get_variable_types(join_literals)
        uses_bounds = "bounds" not in problem.bounds.disabled_features
        heuristic_values: dict[BodyLiteral, float] = {}
        seen_keys = {(counter.all_rows, missing_variables, "")}
        tests = self._test_generator.generate_tests(sample, counter.positive_row_count, variable_types, frozenset(), 0)
        for test, rows in tests:
            true_positives, _ = counter.count_examples(rows)
            cost = self._context.grammar.measure_body((*join_literals, test))
            max_gain = problem.objective.compute_gain(true_positives * weights.positive, 0, cost)
            if (uses_bounds and max_gain < min_gain) or test in (*join_literals, *seed_tests):
                continue
            key = self._test_generator.compute_equivalence_key(test, rows, missing_variables)
            if key not in seen_keys and self._context.constraint_checker.allows_partial_body((test,)):
                seen_keys.add(key)
                negative_fraction = (rows >> counter.positive_row_count).bit_count() / max(1, negative_row_count)
                heuristic_values[test] = true_positives / positive_count - negative_fraction - len(key[1])
        return sorted(heuristic_values, key=lambda test: -heuristic_values[test])

    def _fit_tests_to_limit(
        self, table: BindingTable, columns: Mapping[BodyLiteral, Column], min_test_count: int
    ) -> tuple[list[BodyLiteral], _ExampleGroups]:
        """Return a prefix of the tests in `columns` and its example groups, which need at most `_MAX_ROW_FACTS` facts.

        The prefix has at least `min_test_count` tests, even if it then needs more facts.
        """
        row_bitsets = np.zeros(len(table), np.int64)
        for number, column in enumerate(columns.values()):
            row_bitsets |= column.astype(np.int64) << number
        test_count = len(columns)
        while True:
            groups = self._group_examples(table, row_bitsets & (2**test_count - 1))
            if test_count == min_test_count or sum(len(rows) for _, rows in groups) <= _MAX_ROW_FACTS:
                return list(columns)[:test_count], groups
            test_count = (test_count + min_test_count) // 2

    def _group_examples(self, table: BindingTable, row_bitsets: Column) -> _ExampleGroups:
        """Return the groups of examples that no conjunction of the tests in `row_bitsets` can distinguish."""
        keys = np.unique(table.example_ids.astype(np.int64) << MAX_BITSET_SIZE | row_bitsets)
        self._store.record_work(10 * len(table) + 100 * len(keys))
        pairs = zip((keys >> MAX_BITSET_SIZE).tolist(), (keys & (2**MAX_BITSET_SIZE - 1)).tolist(), strict=True)
        examples = [
            (example_id >= self._problem.first_negative, frozenset([bitset for _, bitset in example_pairs]))
            for example_id, example_pairs in groupby(pairs, itemgetter(0))
        ]
        if self._problem.objective.max_false_positives:
            find_maximal = cache(_find_maximal_bitsets)
            return _ExampleGroups((is_negative, find_maximal(rows)) for is_negative, rows in examples)
        # No negative row may pass, so all form one group. A positive row that is a subset of one cannot pass either.
        negative_rows = _find_maximal_bitsets({row for is_negative, rows in examples if is_negative for row in rows})
        is_subsumed = cache(lambda row: any(row & negative_row == row for negative_row in negative_rows))
        positive_rows = (
            frozenset(filterfalse(is_subsumed, _find_maximal_bitsets(rows)))
            for is_negative, rows in examples
            if not is_negative
        )
        return _ExampleGroups([(True, negative_rows), *((False, rows) for rows in positive_rows if rows)])

    def _find_missing_variables(self, body: Body) -> frozenset[int]:
        """Return the head variables that `body` does not restrict."""
        arity = self._context.arity
        return frozenset(range(arity)).difference(*(literal.get_restricted_variables(arity) for literal in body))

    def _encode_literals(
        self, join_literals: Body, tests: Sequence[BodyLiteral], seed_test_count: int, max_cost: float
    ) -> AspProgram:
        """Return conjunction.lp with the facts for the literals and the bounds. The seed tests are first in `tests`."""
        modes, arity, grammar = self._context.modes, self._context.arity, self._context.grammar
        variable_count = count_variables(join_literals, arity)
        asp_program = AspProgram("conjunction")
        asp_program.add_fact("max_tests", self._problem.bounds.max_literals - len(join_literals))
        if max_cost < math.inf:
            asp_program.add_fact("max_cost", math.ceil(max_cost - grammar.measure_body(join_literals)))
        asp_program.add_facts(
            "test", list(enumerate(int(grammar.measure_literal(test, variable_count)) for test in tests))
        )
        asp_program.add_flat_facts("initial", 1, range(seed_test_count))
        asp_program.add_flat_facts("join_literal", 1, range(len(tests), len(tests) + len(join_literals)))
        if modes.bias.requires_datalog:
            asp_program.add_flat_facts("required_variable", 1, range(arity))
        unlinked_cost = round(grammar.unlinked_bits)
        if unlinked_cost:
            asp_program.add_facts("unlinked_cost", [(variable, unlinked_cost) for variable in range(1, arity)])
        head_outputs = {variable for variable in range(arity) if not modes.head_mode.inputs[variable]}
        for number, literal in enumerate([*tests, *join_literals]):
            restricted_variables = literal.get_restricted_variables(arity)
            input_variables = modes.get_input_variables(literal, modes.head_mode)
            asp_program.add_facts("restricts", [(number, arg) for arg in restricted_variables if 0 <= arg < arity])
            asp_program.add_facts("input_variable", [(number, arg) for arg in input_variables if arg in head_outputs])
            if unlinked_cost and not literal.negated and literal.value is None:
                asp_program.add_facts("links", [(number, arg) for arg in literal.args])
        return asp_program

    def _encode_examples(self, asp_program: AspProgram, groups: _ExampleGroups) -> None:
        objective = self._problem.objective
        if objective.max_false_positives < math.inf:
            asp_program.add_fact("max_false_positives", int(objective.max_false_positives))
        for group, ((is_negative, rows), count) in enumerate(groups.items()):
            if is_negative:
                asp_program.add_fact("negatives", group, round(objective.negative_weight * count), count)
            else:
                asp_program.add_fact("positives", group, round(objective.positive_weight * count))
            asp_program.add_facts("row", [(group, row) for row in sorted(rows)])


def _find_maximal_bitsets(bitsets: Iterable[int]) -> _RowBitsets:
    """Return the `bitsets` that are no subset of another. A subset passes a conjunction only if its superset does."""
    maximal: list[int] = []
    for bitset in sorted(bitsets, reverse=True):
        for other in maximal:
            if bitset & other == bitset:
                break
        else:
            maximal.append(bitset)
    return frozenset(maximal)
