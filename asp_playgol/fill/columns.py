"""Filling the unlabeled rows of columns that are in memory."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, starmap

from asp_playgol import limits
from asp_playgol.domain.loading import DomainSpec
from asp_playgol.errors import InputError, check_callable, check_type, parse_boolean, quote_value
from asp_playgol.fill.abstention.active_learning import select_rows_to_label
from asp_playgol.fill.abstention.policy import parse_min_confidence
from asp_playgol.fill.abstention.prediction import AbstentionReason, RowPrediction
from asp_playgol.fill.cell_values import VariantSelection, list_variants, mark_conflict, select_variant
from asp_playgol.fill.column_learner import FILL_DOMAIN, ColumnData, learn_columns
from asp_playgol.fill.lookups import read_lookups
from asp_playgol.fill.report import RowReport
from asp_playgol.fill.whitespace import describe_correction
from asp_playgol.io.files import PathLike, parse_paths
from asp_playgol.io.tables.table import Columns, Table, TableRow, format_row_numbers, list_input_texts
from asp_playgol.logic.library import Library
from asp_playgol.programs.runner import Runner
from asp_playgol.programs.storage.formats import SavedProgram
from asp_playgol.settings import BuildSettings, PlaySettings
from asp_playgol.synthesis.learner import SynthesisLearner
from asp_playgol.synthesis.play.cache import LibraryCacheEntry
from asp_playgol.workers.executor import Executor, ProgressCallback, Workers, ensure_executor, ignore_progress
lazy from asp_playgol.api import play  # imports build files and ILP, which is slow
lazy from asp_playgol.config.build_file import BuildFile

_MAX_EXPLAINED_ROWS = 3

type AnswersByRow = dict[int, str]
"""The answers to write, by row number."""


@dataclass(frozen=True)
class Filled:
    """The report on filling one column."""

    examples: int
    """The number of labeled rows."""
    blanks: int
    """The number of unlabeled rows."""
    written: int = 0
    """The number of unlabeled rows that were filled."""
    program: SavedProgram | None = None
    reason: str | None = None
    """Why `program` is None."""
    doubted: Sequence[RowPrediction] = ()
    """The rows with an abstention reason, in table order. They stay blank, unless `guess` is set."""
    to_fill: Sequence[RowPrediction] = ()
    """The few rows of `doubted` whose labels would resolve the most others."""
    outliers: Sequence[RowPrediction] = ()
    """Labeled rows on which the program fails, with its answer if they are probable label errors."""
    notes: Sequence[str] = ()
    corrections: Sequence[RowPrediction] = ()
    """Labeled rows with stray whitespace, with the text from which the program was learned."""

    @property
    def left_blank(self) -> int:
        return self.blanks - self.written


class FillSession:
    """Learns columns with the options of `fill_table`, which it validates on construction."""

    def __init__(
        self,
        timeout: float,
        lookups: PathLike | Iterable[PathLike],
        library: Library | None,
        progress: ProgressCallback,
        min_confidence: float | None,
        no_answer: str | None,
    ) -> None:
        self.no_answer = no_answer
        self._min_confidence = parse_min_confidence(min_confidence)
        self._timeout = BuildSettings(timeout=timeout).timeout
        check_type("library", library, Library | None, "a Library, as read_library returns it")
        check_callable("progress", progress)
        self._library = library
        self._progress = progress
        self._domain = DomainSpec.find(FILL_DOMAIN)
        self._lookups = [table for path in parse_paths("lookups", lookups) for table in read_lookups(path)]

    def learn_variants(self, columns: Sequence[ColumnData], jobs: Workers) -> list[VariantSelection]:
        """Learn each of `columns` from its displayed and its stored values, and return the better variant of each."""
        variants_by_column = list(map(list_variants, columns))
        all_variants = [variant for variants in variants_by_column for variant in variants]
        with ensure_executor(jobs) as executor:
            self._library = self._load_library(executor)
            learner = SynthesisLearner(self._domain, self._library)
            results = iter(
                learn_columns(all_variants, learner, executor, self._timeout, self._lookups, self._min_confidence)
            )
        return [
            select_variant(column, list(islice(results, len(variants))))
            for column, variants in zip(columns, variants_by_column, strict=True)
        ]

    def _load_library(self, executor: Executor) -> Library:
        """Return the given library, or else the domain's default one, from the cache or from play."""
        if self._library is not None:
            return self._library
        if (cached_library := LibraryCacheEntry(self._domain, PlaySettings(), []).read_library()) is not None:
            return cached_library
        return play(BuildFile(self._domain, []), jobs=executor, progress=self._progress)[0]


def fill_rows(
    rows: Sequence[TableRow],
    columns: Columns,
    *,
    guess: bool = False,
    min_confidence: float | None = None,
    no_answer: str | None = None,
    timeout: float = BuildSettings.timeout,
    lookups: PathLike | Iterable[PathLike] = (),
    library: Library | None = None,
    jobs: Workers = None,
    progress: ProgressCallback = ignore_progress,
    table: Table | None = None,
) -> tuple[Filled, AnswersByRow]:
    """Return the report and the answers for `rows`, which `table` must be able to hold. See also `fill_table`."""
    guess = parse_boolean("guess", guess)
    column = create_column_data("the table", columns, rows, (), no_answer)
    [selection] = FillSession(timeout, lookups, library, progress, min_confidence, no_answer).learn_variants(
        [column], jobs
    )
    return predict_column(selection, table, guess)


def create_column_data(
    table_name: str, columns: Columns, rows: Sequence[TableRow], table_notes: Sequence[str], no_answer: str | None
) -> ColumnData:
    """Return `rows` as a `ColumnData`. Raise InputError if no row is labeled, or if a labeled row is too long.

    A row whose label is `no_answer` is no example: it says that rows like it have no answer.
    """
    check_type("no_answer", no_answer, str | None, "a string")
    column = ColumnData(columns, rows)
    if no_answer is not None:
        if not (marker := no_answer.strip()):
            raise InputError("no_answer (--no-answer) must not be blank, since a blank cell is one to fill")
        no_answer_rows = [row for row in rows if row.expected_output.strip() == marker]
        column = ColumnData(columns, [row for row in rows if row.expected_output.strip() != marker], no_answer_rows)
    if not column.labeled_rows:
        message = (
            f"{table_name}: the column {quote_value(columns.target)} has no labeled row to learn from. "
            "Enter the expected value in three or four rows."
        )
        raise InputError(" ".join([message, *table_notes, *_format_unreadable_notes(rows)]))
    for row in column.labeled_rows:
        if max(len(row.input_text), len(row.expected_output)) > limits.MAX_TEXT_LENGTH:
            raise InputError(
                f"{table_name}, row {row.number}: longer than the limit of {limits.MAX_TEXT_LENGTH:,} characters"
            )
    return column


def predict_column(selection: VariantSelection, table: Table | None, guess: bool) -> tuple[Filled, AnswersByRow]:
    """Return the report and the answers for the unlabeled rows of `selection`.

    An answer that `table` cannot hold is withheld. With `guess`, answers that are merely uncertain are not.
    """
    column, learned = selection.column, selection.learned
    unlabeled_rows = [row for row in column.rows if not row.expected_output]
    predictions = [
        RowPrediction(row, None, AbstentionReason.UNREADABLE) for row in unlabeled_rows if row.unreadable_reason
    ]
    answers: AnswersByRow = {}
    rows_to_label = []
    if policy := learned.policy:
        rows = [row for row in unlabeled_rows if not row.unreadable_reason] if predictions else unlabeled_rows
        accepted_answers = policy.compute_accepted_answers(list_input_texts(rows))
        may_reject = table and (table.guessed_encoding or table.may_reject(list(filter(None, accepted_answers))))
        if not may_reject and not selection.conflicts:  # only the withheld rows then need a `RowPrediction`
            answers = {row.number: answer for row, answer in zip(rows, accepted_answers, strict=True) if answer}
            rows = [row for row, answer in zip(rows, accepted_answers, strict=True) if not answer]
        for prediction in policy.predict_rows(rows):
            prediction = mark_conflict(prediction, selection.conflicts)
            predictions.append(_mark_unwritable(table, prediction, policy.runner) if table else prediction)
        rows_to_label = select_rows_to_label(predictions, policy.features)
    answers |= {
        row.number: answer
        for row, answer, reason, *_ in predictions
        if answer and (reason is None or (guess and reason.has_guess))
    }
    withheld = [prediction for prediction in predictions if prediction.abstention_reason]
    rejection_notes = _format_rejection_notes(table, withheld) if table else []
    report = Filled(
        examples=len(column.labeled_rows),
        blanks=len(unlabeled_rows),
        written=len(answers),
        program=learned.program,
        reason=learned.reason,
        doubted=sorted(withheld, key=lambda prediction: prediction.row.number),
        to_fill=rows_to_label,
        outliers=learned.outliers,
        corrections=[RowPrediction(row, label) for row, label in learned.corrections.items()],
        notes=[
            *_format_unreadable_notes(column.rows),
            *starmap(describe_correction, learned.corrections.items()),
            *selection.notes,
            *rejection_notes,
        ],
    )
    return report, answers


def report_column(report: RowReport, selection: VariantSelection, filled: Filled, answers: AnswersByRow) -> None:
    """Add the rows of `selection` to `report`. `filled` and `answers` are the result of `predict_column`."""
    column, policy = selection.column, selection.learned.policy
    written_rows = [row for row in column.rows if row.number in answers and not row.expected_output]
    predictions = [*(policy.predict_rows(written_rows) if policy else ()), *filled.doubted, *filled.outliers]
    predictions_by_number = {prediction.row.number: prediction for prediction in predictions}
    reasons = {outlier.row.number: "the program fails on this row" for outlier in filled.outliers}
    for row in sorted([*column.rows, *column.no_answer_rows], key=lambda row: row.number):
        prediction = predictions_by_number.get(row.number) or RowPrediction(row, row.expected_output or None)
        reason = reasons.get(row.number) if row.expected_output else filled.reason
        report.add_row(column.columns.target, prediction, row.number in answers, reason)
    report.add_rows_to_label(column.columns.target, filled.to_fill)


def _mark_unwritable(table: Table, prediction: RowPrediction, runner: Runner) -> RowPrediction:
    """Return `prediction`, with an abstention reason if `table` cannot hold its answer unambiguously."""
    row, answer, encoding = prediction.row, prediction.answer, table.guessed_encoding
    if not answer:
        return prediction
    if encoding and encoding.is_answer_ambiguous(row.source_cells, answer, runner):
        return prediction._replace(abstention_reason=AbstentionReason.ENCODING)
    if table.find_rejection_reason(answer, row.number):
        return prediction._replace(abstention_reason=AbstentionReason.UNWRITABLE)
    return prediction


def _format_unreadable_notes(rows: Sequence[TableRow]) -> list[str]:
    """Return the reasons for the first few unreadable `rows`, and a note that lists the others."""
    unreadable_rows = [row for row in rows if row.unreadable_reason]
    notes = [
        f"Row {row.number} was not read: {row.unreadable_reason}." for row in unreadable_rows[:_MAX_EXPLAINED_ROWS]
    ]
    if other_numbers := [row.number for row in unreadable_rows[_MAX_EXPLAINED_ROWS:]]:
        notes.append(f"Other rows that were not read: {format_row_numbers(other_numbers)}.")
    return notes


def _format_rejection_notes(table: Table, predictions: Sequence[RowPrediction]) -> list[str]:
    """Return the reasons for the first few `predictions` that `table` cannot hold."""
    rejected = [
        (row, answer) for row, answer, reason, *_ in predictions if answer and reason is AbstentionReason.UNWRITABLE
    ]
    return [
        f"Row {row.number} was not written: {table.find_rejection_reason(answer, row.number)}."
        for row, answer in rejected[:_MAX_EXPLAINED_ROWS]
    ]
