"""Set-at-a-time evaluation of clause bodies. Constants are encoded as integers, and relations as NumPy columns."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from asp_playgol.ilp.database import Constant, Database, GroundTuple, Signature
from asp_playgol.ilp.evaluation.interpreter import ORDER_COMPARISONS
from asp_playgol.ilp.literals import ANONYMOUS_VARIABLE, BodyLiteral
from asp_playgol.logic.terms import to_number
from asp_playgol.solver.budget import Budget, ProblemTooLargeError

type Column = NDArray[Any]
MAX_JOIN_ROWS = 400_000
_MAX_PROCEDURE_CALLS = 30_000  # uncached calls in one join
_MAX_DENSE_LOOKUP_SIZE = 2**18
_MAX_EXACT_FLOAT = 2**sys.float_info.mant_dig
_ROWS_PER_WORK_UNIT = 500


@dataclass(frozen=True)
class BindingTable:
    """The substitutions that satisfy a clause body, one per row, sorted by example."""

    example_ids: Column
    columns: dict[int, Column]
    """The encoded values of each variable."""

    def __len__(self) -> int:
        return len(self.example_ids)

    @cached_property
    def covered_examples(self) -> Column:
        """The distinct values of `example_ids`."""
        return self.example_ids[mark_run_ends(self.example_ids)]

    def select_rows(self, rows: Column | slice) -> BindingTable:
        columns = {variable: column[rows] for variable, column in self.columns.items()}
        return BindingTable(self.example_ids[rows], columns)

    def has_new_column(self, parent: BindingTable) -> bool:
        """Return whether this table has rows, and a variable that is not equal to a variable of `parent` in all."""
        old_columns = [self.columns[variable] for variable in parent.columns]
        new_columns = [column for variable, column in self.columns.items() if variable not in parent.columns]
        return len(self) > 0 and not all(any(_is_equal(new, old) for old in old_columns) for new in new_columns)


class JoinMatches(NamedTuple):
    """The facts that match a literal in each row of a table. Row `i` has `counts[i]` facts from `starts[i]` on."""

    starts: Column
    counts: Column
    facts: Column
    """One array for each argument."""


def mark_run_ends(values: Column) -> Column:
    """Return a Boolean column that is true at the last element of each run of equal `values`."""
    is_run_end = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_run_end[:-1])
    return is_run_end


class _CompositeKeyIndex:
    """Assigns consecutive ids to the distinct rows of some columns, one column at a time."""

    def __init__(self, columns: Sequence[Column], row_count: int) -> None:
        self._levels: list[tuple[int, bool, Column]] = []
        """For each column: its radix, whether its lookup is a direct-address table or sorted keys, and the lookup."""
        self.key_ids = np.zeros(row_count, np.intp)
        self.key_count = 1
        for column in columns:
            radix = int(column.max(initial=0)) + 2
            distinct_keys, self.key_ids = np.unique(self.key_ids * radix + column, return_inverse=True)
            dense_size = (self.key_count + 1) * radix
            is_dense = self.key_count == 1 or dense_size <= _MAX_DENSE_LOOKUP_SIZE
            if is_dense:
                lookup: Column = np.full(dense_size, len(distinct_keys), np.int32)
                lookup[distinct_keys] = np.arange(len(distinct_keys))
            else:
                lookup = np.append(distinct_keys, -1)
            self._levels.append((radix, is_dense, lookup))
            self.key_count = len(distinct_keys)

    def find_key_ids(self, columns: Sequence[Column], row_count: int) -> Column:
        """Return the id of each row of `columns`, or `key_count` for a row that is not in the index."""
        key_ids = None
        for column, (radix, is_dense, lookup) in zip(columns, self._levels, strict=True):
            keys = np.minimum(column, radix - 1)
            if key_ids is not None:
                keys += key_ids * np.int64(radix)
            if is_dense:
                key_ids = lookup.take(keys)
            else:
                key_ids = lookup[:-1].searchsorted(keys)
                key_ids[lookup.take(key_ids) != keys] = len(lookup) - 1
        return np.zeros(row_count, np.intp) if key_ids is None else key_ids


class _ConstantIds(dict[Constant, int]):
    """A dictionary encoding that assigns the next id to each new constant."""

    def __init__(self) -> None:
        self.constants: list[Constant] = []

    def __missing__(self, constant: Constant) -> int:
        self[constant] = len(self.constants)
        self.constants.append(constant)
        return len(self.constants) - 1


class ColumnStore:
    """A columnar view of `database` that joins literals for all examples at once, and charges the work to `budget`."""

    def __init__(self, database: Database, budget: Budget) -> None:
        self.database = database
        self.budget = budget
        self._constant_ids = _ConstantIds()
        self.constants = self._constant_ids.constants
        """The constant of each id."""
        self._numeric_values = np.zeros(0)
        self._relations: dict[Signature, Column] = {}
        self._join_indices: dict[tuple[Signature, tuple[int, ...]], tuple[_CompositeKeyIndex, JoinMatches]] = {}
        self._answer_caches: dict[tuple[Signature, tuple[int, ...]], dict[tuple[int, ...], list[int]]] = {}
        self._membership_indices: dict[tuple[tuple[str, ...], int], tuple[_CompositeKeyIndex, Column]] = {}

    def encode_rows(self, rows: Sequence[GroundTuple], arity: int) -> Column:
        """Return the ids of the constants in `rows`, as one array for each argument."""
        ids = np.fromiter(map(self._constant_ids.__getitem__, chain.from_iterable(rows)), np.intp, len(rows) * arity)
        return np.ascontiguousarray(ids.reshape(len(rows), arity).T)

    def create_table(
        self, rows: Sequence[GroundTuple], arity: int, example_ids: Sequence[int] | None = None
    ) -> BindingTable:
        """Return a table that binds variables 0 to `arity` - 1 to `rows`. By default each row is its own example."""
        id_column = np.arange(len(rows)) if example_ids is None else np.array(example_ids, np.intp)
        return BindingTable(id_column, dict(enumerate(self.encode_rows(rows, arity))))

    def get_relation(self, signature: Signature) -> Column:
        """Return the encoded facts of a predicate, as one array for each argument."""
        if signature not in self._relations:
            self._relations[signature] = self.encode_rows(self.database.tables.get(signature, ()), signature[1])
        return self._relations[signature]

    def get_numeric_values(self, column: Column) -> Column:
        """Return the constants of `column` as floats, with NaN for a non-number or a magnitude above 2**53."""
        if new_constants := self.constants[len(self._numeric_values) :]:
            values = [
                value if value is not None and abs(value) <= _MAX_EXACT_FLOAT else np.nan
                for value in map(to_number, new_constants)
            ]
            self._numeric_values = np.append(self._numeric_values, values)
        return self._numeric_values.take(column)

    def find_matches(self, table: BindingTable, literal: BodyLiteral) -> JoinMatches:
        """Return the facts that unify with the atom of `literal` in each row of `table`."""
        self.record_work(len(table))
        signature = literal.signature
        bound_indices = tuple(index for index, arg in enumerate(literal.args) if arg in table.columns)
        bound_columns = [table.columns[literal.args[index]] for index in bound_indices]
        if signature in self.database.procedures:
            return self._call_procedure(signature, bound_indices, bound_columns, len(table))
        if (cache_key := (signature, bound_indices)) not in self._join_indices:
            relation = self.get_relation(signature)
            key_index = _CompositeKeyIndex([relation[index] for index in bound_indices], relation.shape[1])
            counts = np.bincount(key_index.key_ids, minlength=key_index.key_count + 1)
            facts = relation[:, np.argsort(key_index.key_ids, kind="stable")]
            self._join_indices[cache_key] = key_index, JoinMatches(np.cumsum(counts) - counts, counts, facts)
        key_index, (starts, counts, facts) = self._join_indices[cache_key]
        key_ids = key_index.find_key_ids(bound_columns, len(table))
        return JoinMatches(starts.take(key_ids), counts.take(key_ids), facts)

    def _call_procedure(
        self, signature: Signature, bound_indices: tuple[int, ...], bound_columns: Sequence[Column], row_count: int
    ) -> JoinMatches:
        """Return the answers of a procedure for each row of `bound_columns`. Each distinct call is made once."""
        name, arity = signature
        cache = self._answer_caches.setdefault((signature, bound_indices), {})
        if bound_columns:
            calls = list(zip(*[column.tolist() for column in bound_columns], strict=True))
        else:
            calls = [()] * row_count
        new_calls = [call for call in dict.fromkeys(calls) if call not in cache]
        if len(new_calls) > _MAX_PROCEDURE_CALLS:
            raise ProblemTooLargeError
        self.record_work(10 * row_count + 300 * len(new_calls))
        call_indices = [bound_indices.index(index) if index in bound_indices else None for index in range(arity)]
        patterns = [
            tuple([None if index is None else self.constants[call[index]] for index in call_indices])
            for call in new_calls
        ]
        for call, rows in zip(new_calls, self.database.find_answers_in_batch(name, patterns), strict=True):
            cache[call] = [self._constant_ids[value] for row in rows for value in row]
        answers = [cache[call] for call in calls]
        counts = np.fromiter(map(len, answers), np.intp, row_count) // arity
        answer_count = int(counts.sum())
        if answer_count > 10 * MAX_JOIN_ROWS:
            raise ProblemTooLargeError
        facts = np.fromiter(chain.from_iterable(answers), np.intp).reshape(answer_count, arity).T
        return JoinMatches(counts.cumsum() - counts, counts, facts)

    def join_matches(self, table: BindingTable, literal: BodyLiteral, matches: JoinMatches) -> BindingTable:
        """Return the join of `table` with `matches`, which adds a column for each new variable of `literal`.

        Raises ProblemTooLargeError if the result would exceed `MAX_JOIN_ROWS`.
        """
        starts, counts, facts = matches
        ends = counts.cumsum()
        row_count = int(ends[-1]) if len(ends) else 0
        if row_count > MAX_JOIN_ROWS:
            raise ProblemTooLargeError
        self.record_work(3 * row_count)
        source_rows = np.arange(len(table)).repeat(counts)
        fact_indices = (starts + counts - ends).take(source_rows) + np.arange(row_count)
        joined_table = table.select_rows(source_rows)
        for index, arg in enumerate(literal.args):
            if arg not in table.columns:
                joined_table.columns[arg] = facts[index].take(fact_indices)
        return joined_table

    def evaluate_predicates(self, table: BindingTable, names: tuple[str, ...], args: tuple[int, ...]) -> Column:
        """Return a Boolean matrix: for each predicate in `names`, whether it holds of `args` in each row of `table`.

        All of `args` must be bound, and no predicate may be a procedure.
        """
        if (cache_key := (names, len(args))) not in self._membership_indices:
            relations = [self.get_relation((name, len(args))) for name in names]
            fact_counts = [relation.shape[1] for relation in relations]
            key_index = _CompositeKeyIndex(list(np.concatenate(relations, axis=1)), sum(fact_counts))
            membership = np.zeros((len(names), key_index.key_count + 1), bool)
            membership[np.arange(len(names)).repeat(fact_counts), key_index.key_ids] = True
            self._membership_indices[cache_key] = key_index, membership
        key_index, membership = self._membership_indices[cache_key]
        self.record_work(len(table) * (1 + len(names) // 4))
        return membership.take(key_index.find_key_ids([table.columns[arg] for arg in args], len(table)), axis=1)

    def evaluate_literal(self, table: BindingTable, literal: BodyLiteral) -> Column:
        """Return whether `literal` holds in each row of `table`. Unbound variables of its atom are existential."""
        if not literal.is_comparison:
            return np.not_equal(self.find_matches(table, literal).counts > 0, literal.negated)
        self.record_work(2 * len(table))
        left = table.columns[literal.args[0]]
        if literal.value is None:
            right = table.columns[literal.args[1]]
        else:
            right = np.array([self._constant_ids[literal.value]])
        if literal.predicate in ORDER_COMPARISONS:
            compare = ORDER_COMPARISONS[literal.predicate]
            return np.asarray(compare(self.get_numeric_values(left), self.get_numeric_values(right)))
        return np.asarray(left == right if literal.predicate == "=" else left != right)

    def extend_table(self, table: BindingTable, literals: Iterable[BodyLiteral]) -> BindingTable:
        """Return `table` joined with each of `literals` in turn. A literal without new variables only filters rows."""
        for literal in literals:
            if all(arg == ANONYMOUS_VARIABLE or arg in table.columns for arg in literal.args):
                table = table.select_rows(np.flatnonzero(self.evaluate_literal(table, literal)))
            else:
                table = self.join_matches(table, literal, self.find_matches(table, literal))
        return table

    def find_covered_examples(self, table: BindingTable, body: Sequence[BodyLiteral]) -> Column:
        """Return the sorted ids of the examples of `table` that `body` covers.

        Dead variables are projected away, and a join that is too large is split in two, so memory stays bounded.
        """
        for index, literal in enumerate(body):
            live_variables = {arg for later in body[index + 1 :] for arg in later.args} - {ANONYMOUS_VARIABLE}
            try:
                if live_variables.intersection(literal.args) <= table.columns.keys():  # a semijoin suffices
                    table = table.select_rows(np.flatnonzero(self.evaluate_literal(table, literal)))
                else:
                    table = self.extend_table(table, [literal])
            except ProblemTooLargeError:
                if len(table) < 2:
                    raise
                return self._find_covered_in_halves(table, body[index:])
            live_columns = {
                variable: column for variable, column in table.columns.items() if variable in live_variables
            }
            table = BindingTable(table.example_ids, live_columns)
        return table.covered_examples

    def _find_covered_in_halves(self, table: BindingTable, body: Sequence[BodyLiteral]) -> Column:
        middle = len(table) // 2
        covered = self.find_covered_examples(table.select_rows(slice(middle)), body)
        second_half = table.select_rows(slice(middle, None))
        # One example can have rows in both halves.
        second_half = second_half.select_rows(~np.isin(second_half.example_ids, covered[-1:]))
        return np.append(covered, self.find_covered_examples(second_half, body))

    def record_work(self, row_count: int) -> None:
        """Charge the budget for processing `row_count` rows, and raise if it is exhausted."""
        self.budget.fact_count += 1 + row_count // _ROWS_PER_WORK_UNIT
        self.budget.check_limits()


def _is_equal(first: Column, second: Column) -> bool:
    """Return whether two non-empty columns are equal. Comparing their ends first rejects most pairs quickly."""
    return bool(first[0] == second[0] and first[-1] == second[-1] and (first == second).all())
