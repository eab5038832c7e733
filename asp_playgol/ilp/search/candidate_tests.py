"""Candidate tests for a clause. A test is a body literal that introduces no variable, so it only filters a join."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import combinations
from typing import NamedTuple

import numpy as np

from asp_playgol.ilp.bias.modes import UNTYPED
from asp_playgol.ilp.database import Constant, QueryError
from asp_playgol.ilp.evaluation.joins import BindingTable, Column
from asp_playgol.ilp.literals import ANONYMOUS_VARIABLE, BodyLiteral
from asp_playgol.ilp.search.context import IlpSearchContext
from asp_playgol.ilp.search.thresholds import propose_lower_bounds, propose_upper_bounds
from asp_playgol.logic.terms import to_number
from asp_playgol.solver.budget import ProblemTooLargeError

_MAX_CONSTANTS_PER_VARIABLE = 12
_THRESHOLD_WORK_ROWS = 10_000  # the work of finding one variable's thresholds, as a number of joined rows


class EvaluatedTest(NamedTuple):
    literal: BodyLiteral
    rows: int
    """The bitset of the rows in which `literal` holds."""


class CandidateTestGenerator:
    """Enumerates and evaluates tests: background literals, and those of the enabled language `extensions`."""

    def __init__(self, context: IlpSearchContext, extensions: Collection[str]) -> None:
        self._store = context.store
        self._modes = context.modes
        self._arity = context.arity
        self._has_constraints = bool(context.settings.constraints)
        self._extensions = extensions
        self._is_categorical_by_id: Column | None = None

    def compute_equivalence_key(
        self, test: BodyLiteral, rows: int, missing_variables: frozenset[int]
    ) -> tuple[int, frozenset[int], str]:
        """Return a key that is equal for interchangeable tests.

        It holds `rows`, the head variables of `missing_variables` that `test` leaves unrestricted, and the predicate
        of `test` if `build.constraints` could distinguish it.
        """
        if missing_variables:
            missing_variables = missing_variables.difference(test.get_restricted_variables(self._arity))
        return rows, missing_variables, test.predicate if self._has_constraints else ""

    def generate_tests(
        self,
        table: BindingTable,
        positive_row_count: int,
        variable_types: tuple[int, ...],
        missing_variables: frozenset[int],
        first_new_variable: int,
    ) -> Iterator[EvaluatedTest]:
        """Yield the tests that use a variable from `first_new_variable` on and hold in a positive row of `table`.

        `missing_variables` are the head variables that do not occur in the body yet.
        """
        refinements = self._modes.generate_refinements(variable_types, missing_variables)
        allows_negation = "negation" in self._extensions
        unbound_outputs = {variable for variable in missing_variables if not self._modes.head_mode.inputs[variable]}
        for group in refinements.tests:
            if max(group.args, default=0) < first_new_variable:
                continue
            if group.mode.is_procedure:
                literals, truth_matrix = self._evaluate_literals(table, group.to_atoms())
            else:
                literals = group.to_atoms()
                truth_matrix = self._store.evaluate_predicates(table, group.names, group.args)
            yield from _select_useful_tests(literals, truth_matrix, positive_row_count)
            if allows_negation and unbound_outputs.isdisjoint(group.args):
                negations = [literal._replace(negated=True) for literal in literals]
                yield from _select_useful_tests(negations, ~truth_matrix, positive_row_count)
        if not self._extensions:
            return
        literals = list(
            self._generate_comparisons(table, positive_row_count, variable_types, unbound_outputs, first_new_variable)
        )
        if allows_negation:
            for group in refinements.generators:
                args = tuple([arg if arg < len(variable_types) else ANONYMOUS_VARIABLE for arg in group.args])
                if max(args) >= first_new_variable and unbound_outputs.isdisjoint(args):
                    literals += [BodyLiteral(name, args, negated=True) for name in group.names]
        yield from _select_useful_tests(*self._evaluate_literals(table, literals), positive_row_count)

    def _evaluate_literals(
        self, table: BindingTable, literals: Sequence[BodyLiteral]
    ) -> tuple[list[BodyLiteral], Column]:
        """Return those `literals` that evaluate without error, and a matrix of their truth values in each row."""
        columns = {}
        for literal in literals:
            with suppress(QueryError, ProblemTooLargeError):
                columns[literal] = self._store.evaluate_literal(table, literal)
        return list(columns), np.array(list(columns.values()), bool).reshape(len(columns), len(table))

    def _generate_comparisons(
        self,
        table: BindingTable,
        positive_row_count: int,
        variable_types: tuple[int, ...],
        unbound_outputs: Collection[int],
        first_new_variable: int,
    ) -> Iterator[BodyLiteral]:
        """Yield comparisons of a variable with a constant, then with a threshold, then with another variable."""
        allows_constants = "constants" in self._extensions
        allows_negation = "negation" in self._extensions
        allows_thresholds = "thresholds" in self._extensions
        numeric_columns = {}
        for variable, column in table.columns.items():
            if allows_constants and variable >= first_new_variable:
                for constant in self._propose_equal_constants(column, positive_row_count, variable):
                    yield BodyLiteral("=", (variable,), value=constant)
                if allows_negation and variable >= self._arity:
                    for constant in self._propose_excluded_constants(column, positive_row_count):
                        yield BodyLiteral("\\=", (variable,), value=constant)
            is_key = self._is_example_key(variable) or variable_types[variable] in self._modes.key_types
            if allows_thresholds and variable not in unbound_outputs and not is_key:
                self._store.record_work(_THRESHOLD_WORK_ROWS)
                values = self._store.get_numeric_values(column)
                if not np.isnan(values).any():
                    numeric_columns[variable] = values
        for variable, values in numeric_columns.items():
            if variable >= first_new_variable:
                for bound in propose_lower_bounds(values, positive_row_count):
                    yield BodyLiteral(">=", (variable,), value=bound)
                for bound in propose_upper_bounds(values, positive_row_count):
                    yield BodyLiteral("=<", (variable,), value=bound)
        for pair in combinations(range(len(variable_types)), 2):
            left, right = pair
            left_type, right_type = variable_types[left], variable_types[right]
            has_matching_types = left_type == right_type or UNTYPED in (left_type, right_type)
            if right < first_new_variable or not has_matching_types or left in unbound_outputs:
                continue
            if allows_constants and right < self._arity:
                yield BodyLiteral("=", pair)
            if allows_negation and right not in unbound_outputs:
                yield BodyLiteral("\\=", pair)
            if left in numeric_columns and right in numeric_columns:
                yield from (BodyLiteral(operator, pair) for operator in ("<", ">", "=<", ">="))

    def _is_example_key(self, variable: int) -> bool:
        """Return whether `variable` is the argument of a monadic target, whose value only identifies the example."""
        return variable == 0 and self._arity <= 1

    def _propose_equal_constants(self, column: Column, positive_row_count: int, variable: int) -> Iterator[Constant]:
        """Yield the most frequent constants in the positive rows of `column`.

        A constant that occurs once would only memorize an example, unless it is a category in the background.
        """
        if self._is_example_key(variable) or not positive_row_count:
            return
        constant_ids, counts = np.unique(column[:positive_row_count], return_counts=True)
        for index in np.argsort(-counts, kind="stable")[:_MAX_CONSTANTS_PER_VARIABLE].tolist():
            if counts[index] > 1 or (variable >= self._arity and self._is_categorical(int(constant_ids[index]))):
                yield self._store.constants[constant_ids[index]]

    def _propose_excluded_constants(self, column: Column, positive_row_count: int) -> list[Constant]:
        """Return the non-numeric categories of `column` whose frequency in the positive rows is below half the overall.

        A column with two categories gives none, because an equality with the other category is equivalent.
        """
        counts = np.bincount(column)
        max_category_count = min(_MAX_CONSTANTS_PER_VARIABLE, len(column) // _MAX_CONSTANTS_PER_VARIABLE)
        if not 2 < np.count_nonzero(counts) <= max_category_count:
            return []
        positive_counts = np.bincount(column[:positive_row_count], minlength=len(counts))
        rare_ids = np.flatnonzero(2 * positive_counts * len(column) < counts * positive_row_count)
        constants = (self._store.constants[constant_id] for constant_id in rare_ids.tolist())
        return [constant for constant in constants if to_number(constant) is None]

    def _is_categorical(self, constant_id: int) -> bool:
        """Return whether a constant is in a background column whose values occur about twice or more on average.

        A constant that was first encoded after this method's first call also counts as categorical.
        """
        if self._is_categorical_by_id is None:
            relations = [self._store.get_relation(signature) for signature in self._store.database.tables]
            self._is_categorical_by_id = np.zeros(len(self._store.constants), bool)
            for relation in relations:
                for column in relation:
                    counts = np.bincount(column)
                    if 2 * np.count_nonzero(counts) <= len(column) + 2:
                        self._is_categorical_by_id[: len(counts)] |= counts > 0
        return constant_id >= len(self._is_categorical_by_id) or bool(self._is_categorical_by_id[constant_id])


def _select_useful_tests(
    literals: Sequence[BodyLiteral], truth_matrix: Column, positive_row_count: int
) -> Iterator[EvaluatedTest]:
    """Yield those `literals` that hold in at least one positive row."""
    useful_indices = np.flatnonzero(truth_matrix[:, :positive_row_count].any(axis=1))
    if len(useful_indices):
        packed_rows = np.packbits(truth_matrix[useful_indices], axis=1, bitorder="little")
        for index, packed in zip(useful_indices.tolist(), packed_rows, strict=True):
            yield EvaluatedTest(literals[index], int.from_bytes(packed.tobytes(), "little"))
