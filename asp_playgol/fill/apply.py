"""Running a saved program with abstention, and applying it to a table column."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import batched
from typing import Any, BinaryIO, NamedTuple
lazy from tempfile import TemporaryFile

from asp_playgol.errors import InputError, check_callable, check_type, quote_value
from asp_playgol.fill.abstention.conventions import ConventionTracker
from asp_playgol.fill.abstention.policy import AbstentionPolicy, parse_min_confidence
from asp_playgol.fill.abstention.prediction import AbstentionReason, Prediction
from asp_playgol.fill.cell_values import compute_row_answer
from asp_playgol.fill.features.program import ProgramFeatures
from asp_playgol.io.files import PathLike
from asp_playgol.io.output import open_output
from asp_playgol.io.streams import PathOrStream, describe_source, iter_blocks, open_input
from asp_playgol.io.tables.charsets import AMBIGUOUS_ENCODING_REASON
from asp_playgol.io.tables.loading import open_table
from asp_playgol.io.tables.table import (
    BATCH_SIZE,
    Columns,
    Table,
    TableRow,
    WritableTable,
    list_input_texts,
    normalize_header,
)
from asp_playgol.programs.line_streams import FailureCallback, RowFailure, ignore_report
from asp_playgol.programs.runner import Runner
from asp_playgol.programs.storage.formats import SavedProgram, resolve_program


class DoubtingRunner(Runner):
    """A `Runner` that abstains, by returning None, where `fill` would have left the cell blank.

    Only a program that `fill` saved has abstention evidence. For any `strings` program, once an input such as `12,50`
    or `12/25/2020` shows another decimal mark or date order than the program's, `1.250` or `03/04/2020` is ambiguous.
    So pass a whole column to `run_on_texts`, or call `observe_rows` first.
    """

    def __init__(
        self,
        program: SavedProgram | PathLike,
        domain_file: PathLike | None = None,
        *,
        min_confidence: float | None = None,
    ) -> None:
        program, min_confidence = resolve_program(program), parse_min_confidence(min_confidence)
        super().__init__(program, domain_file)
        self.policy: AbstentionPolicy | None = None
        self._conventions: ConventionTracker | None = None
        if program.abstention_evidence and not self.has_user_domain:
            self.policy = AbstentionPolicy(program, program.abstention_evidence, min_confidence=min_confidence)
            self._conventions = self.policy.conventions
        elif program.domain == "strings" and not self.has_user_domain:
            self._conventions = ConventionTracker(
                program, ProgramFeatures.from_clauses(program.clauses), Runner(program)
            )

    def __call__(self, input_value: Any) -> Any:
        if self._conventions:
            return self.run_on_texts([self._to_input_text(input_value)])[0]
        return super().__call__(input_value)

    def run_on_texts(self, texts: Sequence[str]) -> list[str | None]:
        if self.policy:
            return self.policy.compute_accepted_answers(texts)
        self.observe_rows(texts)
        answers, conventions = super().run_on_texts(texts), self._conventions
        if not conventions or not conventions.is_contradicted:
            return answers
        pairs = zip(texts, answers, strict=True)
        return [None if answer and conventions.is_ambiguous(text, answer) else answer for text, answer in pairs]

    @property
    def depends_on_other_rows(self) -> bool:
        return self._conventions is not None and self._conventions.depends_on_other_rows

    def observe_rows(self, texts: Iterable[str]) -> None:
        if self._conventions:
            self._conventions.observe_rows(texts)

    def needs_later_rows(self, texts: Sequence[str]) -> bool:
        if not self._conventions or not self.depends_on_other_rows:
            return False
        pairs = zip(texts, super().run_on_texts(texts), strict=True)
        return any(self._conventions.may_become_ambiguous(text, answer) for text, answer in pairs if answer)

    def require_answer(self, input_value: Any) -> Any:
        """Return the answer for `input_value`. Raise InputError with the reason if there is none or it is withheld."""
        if (answer := self(input_value)) is not None:
            return answer
        if self.policy:
            [prediction] = self.policy.predict_texts([self._to_input_text(input_value)])
        else:
            prediction = Prediction(super().__call__(input_value), AbstentionReason.AMBIGUOUS)
        best_answer, reason = prediction.answer, prediction.abstention_reason
        if reason is AbstentionReason.LABELED_NO_ANSWER:
            raise InputError(f"{quote_value(input_value)} gets no answer, as {reason.value}")
        if best_answer is not None and reason and reason.has_guess:
            detail = f": {prediction.detail}" if prediction.detail else ""
            raise InputError(
                f"{quote_value(input_value)} is uncertain, as {reason.value}{detail}. "
                f"--guess would write {quote_value(best_answer)}."
            )
        if self.policy and self.policy.features.computes_values:
            advice = "If these rows use another value format than the labeled rows did, run fill on them."
            raise InputError(f"the program has no answer for {quote_value(input_value)}. {advice}")
        return super().require_answer(input_value)

    def _to_input_text(self, input_value: Any) -> str:
        return str(self.domain.read_initial_state(input_value)[0])  # type: ignore[index]


class ApplyResult(NamedTuple):
    """The result of `apply_to_table`."""

    failures: int
    """The number of rows that got no answer."""
    notes: list[str]


def apply_to_table(
    runner: Runner,
    source: PathOrStream,
    columns: Columns | None,
    out: PathOrStream,
    *,
    on_failure: FailureCallback = ignore_report,
    on_answers: Callable[[Sequence[TableRow], Sequence[str | None]], None] | None = None,
) -> ApplyResult:
    """Copy the table `source` to `out`, with the answers of `runner` in the blank cells of `columns.target`.

    If `columns` is None, they are those from which the program was learned. The target column is added if it is
    missing, and its non-blank cells are not changed. `on_failure` is called for each row that gets no answer, and
    `on_answers` for each batch of rows. If every row fails, an existing file at `out` is not replaced.
    """
    check_type("runner", runner, Runner, "a Runner")
    check_type("columns", columns, Columns | None, "Columns(sources, target)")
    check_callable("on_failure", on_failure)
    columns = match_saved_columns(runner, columns or Columns(runner.columns, runner.task))
    with (
        open_output(out, source=source) as output,
        _open_after_observing(runner, source, columns, out) as table,
        runner.watch_callbacks(),
    ):
        answerer = RowAnswerer(runner, table, on_failure)

        def compute_answers(rows: Sequence[TableRow]) -> list[str | None]:
            answers = answerer.compute_answers(rows)
            if on_answers:
                on_answers(rows, answers)
            return answers

        table.write_copy(output.stream, compute_answers)
        has_only_failures = 0 < answerer.failure_count == answerer.row_count
        output_notes = output.discard_changes() if has_only_failures else []
    return ApplyResult(answerer.failure_count, [*table.notes, *output_notes])


class RowAnswerer:
    """Answers batches of the rows of `table` with `runner`, and counts and reports the failures."""

    def __init__(self, runner: Runner, table: Table, on_failure: FailureCallback) -> None:
        self._runner, self._table, self._on_failure = runner, table, on_failure
        self.row_count = self.failure_count = 0

    def compute_answers(self, rows: Sequence[TableRow]) -> list[str | None]:
        """Return the answer for each of `rows`, or None if there is none that the table can hold."""
        self.row_count += len(rows)
        # An exception in a user's domain must fail only its row.
        if self._runner.has_user_domain or self._table.guessed_encoding:
            return list(map(self._answer_row, rows))
        plain_rows = [row for row in rows if not (row.unreadable_reason or row.unrounded)]
        answers = self._runner.run_on_texts(list_input_texts(plain_rows))
        may_reject = self._table.may_reject(list(filter(None, answers)))
        if len(plain_rows) == len(rows) and not may_reject and None not in answers:
            return answers
        writable_answers = {
            row.number: answer
            for row, answer in zip(plain_rows, answers, strict=True)
            if answer and not (may_reject and self._table.find_rejection_reason(answer, row.number))
        }
        return [writable_answers.get(row.number) or self._answer_row(row) for row in rows]

    def _answer_row(self, row: TableRow) -> str | None:
        try:
            return _compute_writable_answer(self._runner, self._table, row)
        except InputError as error:
            self.failure_count += 1
            self._on_failure(RowFailure(row.number, str(error)))
            return None


def match_saved_columns(runner: Runner, columns: Columns) -> Columns:
    """Return `columns` with the sources in the program's order. Raise InputError if it cannot run on them."""
    if not runner.domain.writes_text:
        raise InputError("only a program of a text domain can fill a column. This one reads a JSON value on each line.")
    if not columns.sources and not runner.columns:
        raise InputError("this program was not learned from a table, so name the column to read (--from)")
    runner.check_column_count(len(columns.sources))
    return replace(columns, sources=_order_sources(columns.sources, runner.columns))


def observe_table(runner: Runner, table: Table) -> None:
    """Pass the readable rows of `table` to `runner`, if an answer can depend on other rows."""
    if runner.depends_on_other_rows:
        for rows in batched(table.iter_rows(), BATCH_SIZE, strict=False):
            runner.observe_rows(list_input_texts([row for row in rows if not row.unreadable_reason]))


def _order_sources(sources: Sequence[str], saved_columns: Sequence[str]) -> Sequence[str]:
    """Return `sources` in the order of the `saved_columns` of the same names. Other names match by position."""
    names, saved_names = list(map(normalize_header, sources)), list(map(normalize_header, saved_columns))
    if sorted(sources) == sorted(saved_columns):
        return saved_columns
    if sorted(names) == sorted(saved_names):
        unmatched_sources = list(sources)
        return [
            unmatched_sources.pop(list(map(normalize_header, unmatched_sources)).index(name)) for name in saved_names
        ]
    for source, name, saved_name in zip(sources, names, saved_names, strict=False):
        if name != saved_name and name in saved_names:
            raise InputError(
                f"this program was learned from the columns {quote_value(saved_columns)}, "
                f"so {quote_value(source)} must be --from number {saved_names.index(name) + 1}. "
                "Name the other columns in the order of those that they replace."
            )
    return sources


@contextmanager
def _open_after_observing(
    runner: Runner, source: PathOrStream, columns: Columns, out: PathOrStream
) -> Iterator[WritableTable]:
    """Open the table for writing. If a row's answer can depend on later rows, `runner` observes them all first."""

    def open_source(stream: BinaryIO) -> WritableTable:
        return open_table(stream, describe_source(source), columns, out, streaming=True)

    with open_input(source) as stream:
        if not runner.depends_on_other_rows:
            yield open_source(stream)
            return
        with TemporaryFile() as source_copy:  # the source may be a pipe
            source_copy.writelines(iter_blocks(stream))
            source_copy.seek(0)
            table = open_source(source_copy)
            observe_table(runner, table)
            if table.is_streamed:
                source_copy.seek(0)
                table = open_source(source_copy)
            yield table


def _compute_writable_answer(runner: Runner, table: Table, row: TableRow) -> str:
    """Return the answer for `row`. Raise InputError if there is none, or if `table` cannot hold it unambiguously."""
    if row.unreadable_reason:
        raise InputError(row.unreadable_reason)
    answer = compute_row_answer(runner, row)
    if reason := table.find_rejection_reason(answer, row.number):
        raise InputError(reason)
    if encoding := table.guessed_encoding:
        is_ambiguous = encoding.is_answer_ambiguous(row.source_cells, answer, runner)
        if is_ambiguous or not encoding.can_encode_unambiguously(row.source_cells, answer):
            raise InputError(AMBIGUOUS_ENCODING_REASON)
    return answer
