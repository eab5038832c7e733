"""The loop of `fill --interactive`: ask for the label of one row, learn again, and repeat."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from asp_playgol.fill.abstention.active_learning import select_rows_to_label
from asp_playgol.fill.abstention.prediction import RowPrediction
from asp_playgol.fill.cell_values import VariantSelection
from asp_playgol.fill.column_learner import ColumnData
from asp_playgol.fill.columns import AnswersByRow, Filled, FillSession, predict_column
from asp_playgol.io.tables.table import Table, TableRow
from asp_playgol.workers.executor import Executor


class Action(Enum):
    """A reply that is not a label."""

    NO_ANSWER = auto()
    SKIP = auto()
    STOP = auto()


class Question(NamedTuple):
    """A request for the label of the row of `prediction`."""

    column_name: str
    prediction: RowPrediction
    filled: Filled
    """The state of the column."""
    labels: Sequence[str]
    rejection_reason: str | None = None
    """Why the table cannot hold the previous reply to this question."""

    @property
    def candidates(self) -> list[str]:
        return [answer for answer in (self.prediction.answer, self.prediction.alternative_answer) if answer]


type AskFunction = Callable[[Question], str | Action]
"""Returns the reply to a question. KeyboardInterrupt is equivalent to `Action.STOP`."""


class Conversation:
    """Refines `selection`, which `session` learned from `column`, with the replies of a user."""

    def __init__(self, session: FillSession, column: ColumnData, selection: VariantSelection, table: Table) -> None:
        self._session, self._column, self._table = session, column, table
        self._skipped_numbers: set[int] = set()
        self.selection = selection
        self.labels: AnswersByRow = {}
        """The texts that were entered, which the table does not hold yet."""

    def ask_for_labels(self, ask: AskFunction, executor: Executor) -> bool:
        """Ask until no row is uncertain. Return False if the user stops before that; the replies are then kept."""
        try:
            while question := self._select_question():
                reply, row = ask(question), question.prediction.row
                while isinstance(reply, str) and (reason := self._table.find_rejection_reason(reply, row.number)):
                    reply = ask(question._replace(rejection_reason=reason))
                if reply is Action.STOP:
                    return False
                if reply is Action.SKIP:
                    self._skipped_numbers.add(row.number)
                else:
                    self._record_reply(row, reply)
                    [self.selection] = self._session.learn_variants([self._column], executor)
        except KeyboardInterrupt:
            return False
        return True

    def _select_question(self) -> Question | None:
        """Return the question whose reply is likely to resolve the most rows, or None if there is none."""
        filled, _ = predict_column(self.selection, self._table, guess=False)
        if policy := self.selection.learned.policy:
            withheld = [item for item in filled.doubted if item.row.number not in self._skipped_numbers]
            predictions = select_rows_to_label(withheld, policy.features)
            if policy.features.compares_numbers:  # they are quantiles, and the median halves the interval
                predictions = predictions[len(predictions) // 2 :]
        else:
            blank_rows = (row for row in self._column.rows if not (row.expected_output or row.unreadable_reason))
            predictions = [RowPrediction(row, None) for row in blank_rows if row.number not in self._skipped_numbers]
        labels = [row.expected_output for row in self._column.labeled_rows]
        return Question(self._column.columns.target, predictions[0], filled, labels) if predictions else None

    def _record_reply(self, row: TableRow, reply: str | Action) -> None:
        """Label `row` in the column and in `selection`, so that the reply is kept if learning is interrupted."""
        no_answer = self._session.no_answer
        label = reply if isinstance(reply, str) and reply != no_answer else None
        if text := label or no_answer:
            self.labels[row.number] = text
        self._column = _label_row(self._column, row.number, label)
        self.selection = self.selection._replace(column=_label_row(self.selection.column, row.number, label))


def _label_row(column: ColumnData, row_number: int, label: str | None) -> ColumnData:
    """Return `column` with `label` in the row `row_number`. None means that the row has no answer."""
    index, row = next((index, row) for index, row in enumerate(column.rows) if row.number == row_number)
    earlier_rows, later_rows = column.rows[:index], column.rows[index + 1 :]
    if label is None:
        return column._replace(rows=[*earlier_rows, *later_rows], no_answer_rows=[*column.no_answer_rows, row])
    unrounded_row = row.unrounded._replace(expected_output=label) if row.unrounded else None
    return column._replace(
        rows=[*earlier_rows, row._replace(expected_output=label, unrounded=unrounded_row), *later_rows]
    )
