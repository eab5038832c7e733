"""Formats results.csv and summary.csv."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from asp_playgol.batch.batch_file import MEASURES, BatchCell, BatchFile, format_grid_value
from asp_playgol.batch.interruptions import has_timed_out
from asp_playgol.batch.summary import TrialGroup
from asp_playgol.io.formulas import escape_formula

TASK_COLUMNS = ("name", "status", "clauses", "accuracy", "seconds", "tests")
_CONFUSION_COLUMNS = ("true_positives", "false_negatives", "false_positives", "true_negatives")
_LIMIT_COLUMNS = ("timed_out", "unknown_test_count", "unknown_call_count", "play_cut_short")


def format_results_header(batch: BatchFile) -> str:
    """Return the header line of results.csv."""
    columns = [*batch.grid, *TASK_COLUMNS, "cell"]
    if batch.cells[0].build_file.domain.is_relational:
        columns += ["balanced_accuracy", *_CONFUSION_COLUMNS]
    return _format_csv([[*columns, *_LIMIT_COLUMNS]])


def format_result_rows(cell: BatchCell, report: Mapping[str, Any]) -> str:
    """Return the lines of results.csv for `cell`: one for each task of its stored `report`."""
    rows = []
    for task in report["tasks"]:
        row = [*cell.point.values(), *(task[key] for key in TASK_COLUMNS), cell.key]
        if cell.build_file.domain.is_relational:
            confusion_matrix = task.get("test") or {}
            row += [task.get("balanced_accuracy"), *map(confusion_matrix.get, _CONFUSION_COLUMNS)]
        unknown_counts = task.get("unknown_test_count"), task.get("unknown_call_count")
        rows.append([*row, has_timed_out(task), *unknown_counts, report["play"]["cut_short"]])
    return _format_csv(rows)


def format_summary(groups: Sequence[TrialGroup]) -> str:
    """Return the text of summary.csv: a header, and a line for each of `groups`."""
    has_balanced_accuracy = any("balanced_accuracy" in group.estimates for group in groups)
    measures = [measure for measure in MEASURES if has_balanced_accuracy or measure != "balanced_accuracy"]
    measure_columns = (column for measure in measures for column in (measure, f"{measure}_se"))
    rows: list[list[Any]] = [[*groups[0].point, "trials", *measure_columns, "incomplete_cells"]]
    for group in groups:
        values = (value for measure in measures for value in group.estimates.get(measure, (None, None)))
        rounded_values = (None if value is None else round(value, 6) for value in values)
        rows.append([*group.point.values(), group.trials, *rounded_values, group.incomplete_count])
    return _format_csv(rows)


def _format_csv(rows: Iterable[Sequence[Any]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer).writerows(map(_format_field, row) for row in rows)
    return buffer.getvalue()


def _format_field(value: Any) -> str:
    return "" if value is None else escape_formula(format_grid_value(value))
