"""Learns an ordered rule list for a table, with the relational learner: each column is a dyadic predicate."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from asp_playgol.ilp.bias.declarations import Bias
from asp_playgol.ilp.database import Constant, Database, GroundTuple, Signature
from asp_playgol.ilp.evaluation.joins import Column, ColumnStore
from asp_playgol.ilp.literals import to_body
from asp_playgol.ilp.search.problem import IlpProblem
from asp_playgol.ilp.task_runner import IlpTaskRunner
from asp_playgol.learner import LearningRequest
from asp_playgol.logic.clauses import COMPARISONS, Clause, Negated, Variable
from asp_playgol.logic.terms import to_number
from asp_playgol.settings import BuildSettings
from asp_playgol.solver.budget import Budget
from asp_playgol.tasks import Result, Task

_TARGET = "has_class"
_ROW_TYPE = "row"
_OPERATOR_SYMBOLS = {"=<": "<=", "\\=": "!="}

type CellColumns = Mapping[str, Sequence[Constant | None]]
"""The cells of each column, by its predicate name. None is a missing value."""


class Condition(NamedTuple):
    """A test of one cell. Only `is missing` holds for a missing value."""

    column: str
    operator: str
    """One of `=`, `!=`, `>=`, `<=`, `is missing` and `is present`."""
    value: str | int | float | None = None

    def __str__(self) -> str:
        return f"{self.column} {self.operator}" + ("" if self.value is None else f" {self.value!r}")


class Rule(NamedTuple):
    """One rule of an ordered list. It decides the rows that meet its `conditions` and those of no earlier rule."""

    conditions: tuple[Condition, ...]
    label: Any
    probabilities: tuple[float, ...]
    """The estimated probability of each class."""
    rows: tuple[int, ...]
    """The indices of the training rows that this rule decides."""

    def __str__(self) -> str:
        premise = f"if {' and '.join(map(str, self.conditions))} then" if self.conditions else "otherwise"
        return f"{premise} {self.label} (probability {max(self.probabilities):.2f}, rows: {len(self.rows):,})"


class FactTable:
    """A table as facts: a column's predicate relates the key of each row to its cell."""

    def __init__(self, columns: CellColumns, row_count: int) -> None:
        self.keys: list[GroundTuple] = [(f"row {index}",) for index in range(row_count)]
        self.database = Database(
            {
                (name, 2): [(*key, cell) for key, cell in zip(self.keys, cells, strict=True) if cell is not None]
                for name, cells in columns.items()
            }
        )
        self._store = ColumnStore(self.database, Budget())
        self._bindings = self._store.create_table(self.keys, 1)

    def find_covered_rows(self, clause: Clause) -> Column:
        """Return a Boolean column that is true for the rows that `clause` covers."""
        is_covered = np.zeros(len(self.keys), bool)
        is_covered[self._store.find_covered_examples(self._bindings, to_body(clause))] = True
        return is_covered

    def find_first_matches(self, clauses: Sequence[Clause]) -> Column:
        """Return for each row the index of the first of `clauses` that covers it, or their number if none does."""
        return np.argmax([*map(self.find_covered_rows, clauses), np.ones(len(self.keys), bool)], axis=0)


def learn_clause_list(
    table: FactTable, class_ids: Column, settings: BuildSettings, max_columns: int
) -> tuple[list[Clause], bool]:
    """Return the clauses of a rule list for the rows of `table`, and whether a search reached its timeout.

    As in RIPPER, each class but the most frequent is learned against the rows that no earlier clause covers, from the
    rarest class on. The clauses of one class are ordered by their precision.
    """
    bias = _create_bias(list(table.database.tables), max_columns)
    class_counts = np.bincount(class_ids)
    is_undecided = np.ones(len(class_ids), bool)
    clauses: list[Clause] = []
    timed_out = False
    for class_id in np.argsort(class_counts, kind="stable")[:-1]:
        is_positive = class_ids == class_id
        if not (is_positive & is_undecided).any() or not (~is_positive & is_undecided).any():
            continue
        result = _learn_class(table, is_positive & is_undecided, ~is_positive & is_undecided, bias, settings)
        timed_out |= result.timed_out
        coverage = {
            clause: table.find_covered_rows(clause) & is_undecided for clause in result.program if result.solved
        }
        precision = {clause: (is_positive[rows].sum() + 1) / (rows.sum() + 2) for clause, rows in coverage.items()}
        for clause in sorted(coverage, key=precision.__getitem__, reverse=True):
            if (coverage[clause] & is_undecided).any():
                clauses.append(clause)
                is_undecided &= ~coverage[clause]
    return clauses, timed_out


def _create_bias(signatures: Sequence[Signature], max_columns: int) -> Bias:
    """Return a bias in which each of the columns `signatures` has its own type, so that no condition relates two."""
    types: dict[Signature, tuple[str, ...]] = {signature: (_ROW_TYPE, signature[0]) for signature in signatures}
    return Bias(
        types=types | {(_TARGET, 1): (_ROW_TYPE,)},
        inputs=dict.fromkeys(signatures, (True, False)),
        allows_recursion=False,
        allows_invention=False,
        max_vars=1 + max_columns,
    )


def _learn_class(
    table: FactTable, is_positive: Column, is_negative: Column, bias: Bias, settings: BuildSettings
) -> Result:
    positives, negatives = (
        [table.keys[index] for index in np.flatnonzero(mask)] for mask in (is_positive, is_negative)
    )
    request = LearningRequest(Task(_TARGET, positives, negatives), _TARGET, settings)
    return IlpTaskRunner(IlpProblem(table.database, bias, (), ()), request, ()).learn_program(show_progress=False)


def estimate_probabilities(rule_ids: Column, class_ids: Column, rule_count: int) -> Column:
    """Return the class distribution of each rule: its rows' counts, plus one row that has the overall distribution."""
    prior = np.bincount(class_ids) / len(class_ids)
    counts = np.tile(prior, (rule_count, 1))
    np.add.at(counts, (rule_ids, class_ids), 1)
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def iterate_conditions(clause: Clause, column_names: Mapping[str, str]) -> Iterator[Condition]:
    """Yield the conditions of `clause`. `column_names` has the name to print for each predicate."""
    columns_by_variable = {
        args[1]: str(predicate) for predicate, args in reversed(clause.body) if predicate in column_names
    }
    compared_terms = {args[0] for predicate, args in clause.body if predicate in COMPARISONS}
    for predicate, (subject, value) in clause.body:
        name = str(predicate)
        if name in COMPARISONS:
            column = column_names[columns_by_variable[subject]]
            yield Condition(column, _OPERATOR_SYMBOLS.get(name, name), _to_python_value(value))
        elif not isinstance(value, Variable):
            yield Condition(column_names[name], "=", _to_python_value(value))
        elif isinstance(predicate, Negated):
            yield Condition(column_names[name], "is missing")
        elif value not in compared_terms:
            yield Condition(column_names[name], "is present")


def _to_python_value(constant: Any) -> str | int | float:
    number = to_number(constant)
    return str(constant) if number is None else number
