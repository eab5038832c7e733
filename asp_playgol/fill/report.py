"""The JSON report of `--report`: the status, confidence and reason of each row, and the rows to label next."""

import json
from collections.abc import Sequence
from typing import Any

from asp_playgol.errors import InputError
from asp_playgol.fill.abstention.active_learning import select_rows_to_label
from asp_playgol.fill.abstention.policy import AbstentionPolicy
from asp_playgol.fill.abstention.prediction import RowPrediction
from asp_playgol.io.files import PathLike
from asp_playgol.io.output import is_same_output, write_text
from asp_playgol.io.streams import PathOrStream
from asp_playgol.io.tables.table import TableRow
from asp_playgol.programs.line_streams import RowFailure

_CONFIDENCE_DECIMALS = 4


def check_separate_outputs(used_paths: Sequence[PathOrStream], paths: Sequence[PathLike]) -> None:
    """Raise InputError unless each of `paths`, for a program or a report, differs from the others and `used_paths`."""
    for index, path in enumerate(paths):
        if any(is_same_output(path, used_path) for used_path in [*used_paths, *paths[:index]]):
            raise InputError(f"{path}: a program or a report needs a file of its own, such as program.json")


class RowReport:
    """Collects the entries of the rows of one or more columns."""

    def __init__(self) -> None:
        self._rows: list[dict[str, Any]] = []
        self._rows_to_label: list[dict[str, Any]] = []

    def add_row(self, column_name: str, prediction: RowPrediction, is_written: bool, reason: str | None = None) -> None:
        """Add the row of `prediction`. `reason` replaces its abstention reason."""
        abstention_reason, confidence = prediction.abstention_reason, prediction.confidence
        if prediction.row.expected_output:
            status = "outlier" if reason else "labeled"
        elif is_written:
            status = "guessed" if abstention_reason else "written"
        else:
            status = "blank"
        self._rows.append(
            {
                "column": column_name,
                "row": prediction.row.number,
                "status": status,
                "answer": prediction.answer,
                "confidence": confidence and round(confidence, _CONFIDENCE_DECIMALS),
                "reason": reason or (abstention_reason and abstention_reason.value),
                "detail": prediction.detail or None,
                "alternative": prediction.alternative_answer,
            }
        )

    def add_rows_to_label(self, column_name: str, predictions: Sequence[RowPrediction]) -> None:
        self._rows_to_label += [{"column": column_name, "row": item.row.number} for item in predictions]

    def save(self, path: PathLike) -> None:
        write_text(path, json.dumps({"rows": self._rows, "to_label": self._rows_to_label}, ensure_ascii=False) + "\n")


class ApplyRecorder:
    """Records the rows that `apply` answers for the column `column_name`. Without a `policy`, none has a confidence."""

    def __init__(self, column_name: str, policy: AbstentionPolicy | None) -> None:
        self._column_name, self._policy = column_name, policy
        self._rows: list[TableRow] = []
        self._answers: list[str | None] = []
        self._failure_reasons: dict[int, str] = {}

    def record_failure(self, failure: RowFailure) -> None:
        self._failure_reasons[failure.number] = failure.reason

    def record_rows(self, rows: Sequence[TableRow], answers: Sequence[str | None]) -> None:
        self._rows += rows
        self._answers += answers

    def record_lines(self, first_number: int, lines: Sequence[str], answers: Sequence[str]) -> None:
        """Record the non-blank `lines`, the first of which has the line number `first_number`."""
        for number, (line, answer) in enumerate(zip(lines, answers, strict=True), first_number):
            if line.strip():
                self.record_rows([TableRow(number, (line,), "")], [None if number in self._failure_reasons else answer])

    def create_report(self) -> RowReport:
        report = RowReport()
        predictions = list(map(RowPrediction, self._rows, self._answers))
        if self._policy:
            predictions = self._policy.predict_rows(self._rows)
            withheld = [prediction for prediction in predictions if prediction.abstention_reason]
            report.add_rows_to_label(self._column_name, select_rows_to_label(withheld, self._policy.features))
        for prediction, answer in zip(predictions, self._answers, strict=True):
            failure_reason = None if prediction.abstention_reason else self._failure_reasons.get(prediction.row.number)
            prediction = prediction._replace(answer=answer or prediction.answer)
            report.add_row(self._column_name, prediction, bool(answer), failure_reason)
        return report
