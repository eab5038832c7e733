"""Selecting between the displayed and the stored values of workbook cells that a number format rounds."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from asp_playgol.domain import STEP_COST
from asp_playgol.errors import InputError, quote_value
from asp_playgol.fill.abstention.policy import AbstentionPolicy
from asp_playgol.fill.abstention.prediction import AbstentionReason, RowPrediction
from asp_playgol.io.tables.table import TableRow, format_row_numbers
from asp_playgol.programs.runner import Runner
lazy from asp_playgol.fill.column_learner import ColumnData, LearnedColumn

type CellValues = Literal["displayed", "stored", ""]
"""The values that the labels select. Empty if the labels fit both."""


class VariantSelection(NamedTuple):
    """The selected variant of a column, and what was learned from it."""

    column: ColumnData
    """Its rows hold the values on which the program runs."""
    learned: LearnedColumn
    conflicts: dict[int, str | None]
    """By row number: the answer from the other values, where it differs and the labels fit both."""
    notes: Sequence[str] = ()


def list_variants(column: ColumnData) -> list[ColumnData]:
    """Return the columns to learn from: the displayed values, and the stored ones if a labeled row differs."""
    return [column, _to_stored_values(column)] if any(row.unrounded for row in column.labeled_rows) else [column]


def select_variant(column: ColumnData, results: Sequence[LearnedColumn]) -> VariantSelection:
    """Return the variant that the labels support. `results` has an entry for each of `list_variants(column)`."""
    if not any(row.unrounded for row in column.rows):
        return VariantSelection(column, results[0], {})
    variants = [(column, results[0]), (_to_stored_values(column), results[-1])]
    # A label with hidden digits is explained in full only by the program on stored values.
    has_rounded_labels = any(
        row.unrounded and row.unrounded.expected_output != row.expected_output for row in column.labeled_rows
    )
    displayed_rank, stored_rank = _compute_rank(results[0]), _compute_rank(results[-1])
    needs_stored = has_rounded_labels and results[-1].program is not None and stored_rank[:-1] <= displayed_rank[:-1]
    uses_stored = needs_stored or stored_rank < displayed_rank
    (best_column, best), (other_column, other) = reversed(variants) if uses_stored else variants
    if not (best.policy and best.program and best.program.abstention_evidence):
        return VariantSelection(best_column, best, {})

    runner = best.policy.runner
    fits_other_values = _count_errors(runner, other_column) <= _count_errors(runner, best_column)
    if needs_stored:
        competitor = None
    elif other.policy and _is_competitive(other, best):
        competitor = other.policy
    elif fits_other_values:
        competitor = best.policy
    else:
        competitor = None
    conflicts = _find_conflicts(runner, best_column, competitor, other_column) if competitor else {}
    fits_both = bool(conflicts) or fits_other_values
    cell_values: CellValues = ""
    if not fits_both:
        cell_values = "stored" if uses_stored else "displayed"
    program = replace(
        best.program, abstention_evidence=replace(best.program.abstention_evidence, cell_values=cell_values)
    )
    notes = []
    if conflicts:
        notes.append(
            "Number formats round source cells, and the labeled rows fit both the displayed and the stored values. "
            f"These give different answers: {format_row_numbers(list(conflicts))}."
        )
    elif cell_values:
        notes.append(
            f"Number formats round some cells. The labeled rows fit the {cell_values} values, which were used."
        )
    return VariantSelection(best_column, best._replace(program=program), conflicts, notes)


def mark_conflict(prediction: RowPrediction, conflicts: dict[int, str | None]) -> RowPrediction:
    """Return `prediction`, marked as disputed if its row is among `conflicts`."""
    if prediction.abstention_reason or prediction.row.number not in conflicts:
        return prediction
    return prediction._replace(
        abstention_reason=AbstentionReason.DISPUTED,
        alternative_answer=conflicts[prediction.row.number],
        confidence=None,
    )


def compute_row_answer(runner: Runner, row: TableRow) -> str:
    """Return the answer from the values that the program's labels selected.

    Raises InputError if they selected neither, and the displayed and the stored values give different answers.
    """
    cell_values = runner.abstention_evidence.cell_values if runner.abstention_evidence else ""
    if row.unrounded and cell_values == "stored":
        row = row.unrounded
    answer: str = runner.require_answer(row.input_value)
    is_undecided = row.unrounded and not cell_values and row.unrounded.source_cells != row.source_cells
    if row.unrounded and is_undecided and runner(row.unrounded.input_value) != answer:
        raise InputError(
            f"a number format displays {quote_value(row.unrounded.input_value)} as {quote_value(row.input_value)}, "
            "and the two may give different answers. Display all digits, or label such a row and run fill."
        )
    return answer


def _to_stored_values(column: ColumnData) -> ColumnData:
    return column._replace(rows=[row.unrounded or row for row in column.rows])


def _compute_rank(learned: LearnedColumn) -> tuple[bool, int, int]:
    """Return a sort key under which the better result is less. Its last element is the program's cost."""
    evidence = learned.program.abstention_evidence if learned.program else None
    return evidence is None, len(learned.outliers), evidence.cost if evidence else 0


def _is_competitive(other: LearnedColumn, best: LearnedColumn) -> bool:
    """Return whether `other` has as many outliers as `best`, and a cost within one step of it."""
    other_rank, best_rank = _compute_rank(other), _compute_rank(best)
    return other_rank[:-1] == best_rank[:-1] and other_rank[-1] <= best_rank[-1] + STEP_COST


def _count_errors(runner: Runner, column: ColumnData) -> int:
    rows = column.labeled_rows
    answers = runner.run_on_texts([row.input_text for row in rows])
    return sum(answer != row.expected_output for row, answer in zip(rows, answers, strict=True))


def _find_conflicts(
    runner: Runner, column: ColumnData, competitor: AbstentionPolicy, other_column: ColumnData
) -> dict[int, str | None]:
    """Return, by row number, each answer of `competitor` on `other_column` that differs from `runner` on `column`."""
    pairs = [
        (row, other_row)
        for row, other_row in zip(column.rows, other_column.rows, strict=True)
        if not row.expected_output
        and not row.unreadable_reason
        and (competitor.runner is not runner or row.source_cells != other_row.source_cells)
    ]
    answers = runner.run_on_texts([row.input_text for row, _ in pairs])
    # Two answers may agree only because the program rounds, which an alternative program then disputes.
    predictions = competitor.predict_texts([row.input_text for _, row in pairs])
    other_answers = [
        prediction.alternative_answer
        if prediction.abstention_reason is AbstentionReason.DISPUTED and prediction.answer == answer
        else prediction.answer
        for prediction, answer in zip(predictions, answers, strict=True)
    ]
    return {
        row.number: other_answer
        for (row, _), answer, other_answer in zip(pairs, answers, other_answers, strict=True)
        if answer != other_answer
    }
