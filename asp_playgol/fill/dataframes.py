"""`fill` and `apply` for the DataFrames of pandas and Polars."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any

from asp_playgol.errors import check_callable, escape_unprintable, make_argument_error, parse_boolean
from asp_playgol.fill.abstention.active_learning import format_label_request
from asp_playgol.fill.abstention.prediction import group_rows_by_reason
from asp_playgol.fill.apply import DoubtingRunner, RowAnswerer, match_saved_columns, observe_table
from asp_playgol.fill.columns import Filled, fill_rows
from asp_playgol.io.files import PathLike
from asp_playgol.io.tables.frames import FrameTable, wrap_frame
from asp_playgol.io.tables.table import Columns, format_row_numbers
from asp_playgol.logic.library import Library
from asp_playgol.programs.export.english import explain
from asp_playgol.programs.line_streams import FailureCallback, ignore_report
from asp_playgol.programs.runner import Runner
from asp_playgol.programs.storage.formats import SavedProgram
from asp_playgol.settings import BuildSettings
from asp_playgol.workers.executor import ProgressCallback, Workers, ignore_progress

_FRAME_NAME = "the frame"


@dataclass(frozen=True, repr=False)
class FilledFrame(Filled):
    """The result of `fill_frame`. Rows are numbered by their index in the frame, from 0."""

    frame: Any = field(kw_only=True, compare=False)
    """A filled copy, of the same class as the input frame."""

    def __repr__(self) -> str:
        return "\n".join([*self._format_report(), "", repr(self.frame)])

    def _repr_html_(self) -> str:
        table = getattr(self.frame, "_repr_html_", lambda: None)() or f"<pre>{escape(repr(self.frame))}</pre>"
        report = escape("\n".join(self._format_report()))
        return f'<pre style="white-space: pre-wrap">{report}</pre>\n{table}'

    def _format_report(self) -> list[str]:
        return [escape_unprintable(line) for line in _iter_report_lines(self)]


def fill_frame(
    frame: Any,
    sources: Hashable | Iterable[Hashable],
    target: Hashable,
    *,
    guess: bool = False,
    min_confidence: float | None = None,
    no_answer: str | None = None,
    timeout: float = BuildSettings.timeout,
    lookups: PathLike | Iterable[PathLike] = (),
    library: Library | None = None,
    jobs: Workers = None,
    progress: ProgressCallback = ignore_progress,
) -> FilledFrame:
    """Return a copy of `frame` with the missing or blank cells of `target` filled, and a report.

    The other rows are the examples, and `sources` names the input columns. The options are those of `fill_table`.
    """
    wrapped_frame = wrap_frame(frame)
    columns = _parse_columns(wrapped_frame.columns, sources, target)
    table = FrameTable(wrapped_frame, _FRAME_NAME, columns, may_add=False)
    filled, answers = fill_rows(
        list(table.iter_rows()),
        columns,
        guess=guess,
        min_confidence=min_confidence,
        no_answer=no_answer,
        timeout=timeout,
        lookups=lookups,
        library=library,
        jobs=jobs,
        progress=progress,
        table=table,
    )
    filled_copy = table.copy_with_answers(lambda rows: [answers.get(row.number) for row in rows])
    return FilledFrame(**vars(filled), frame=filled_copy)


def apply_frame(
    frame: Any,
    program: SavedProgram | Runner | PathLike,
    sources: Hashable | Iterable[Hashable] = None,
    target: Hashable = None,
    *,
    guess: bool = False,
    min_confidence: float | None = None,
    on_failure: FailureCallback = ignore_report,
) -> Any:
    """Return a copy of `frame` with the answers of `program` in the missing or blank cells of `target`.

    `sources` and `target` default to the columns from which `program` was learned, and `target` is added if `frame`
    lacks it. An uncertain answer is withheld unless `guess` is set or `program` is a `Runner`, which decides for
    itself. `on_failure` is called for each row without an answer, with its position from 0.
    """
    check_callable("on_failure", on_failure)
    if isinstance(program, Runner):
        runner = program
    else:
        runner = (
            Runner(program) if parse_boolean("guess", guess) else DoubtingRunner(program, min_confidence=min_confidence)
        )
    wrapped_frame = wrap_frame(frame)
    sources = list(runner.columns) if sources is None else sources
    columns = _parse_columns(wrapped_frame.columns, sources, runner.task if target is None else target)
    table = FrameTable(wrapped_frame, _FRAME_NAME, match_saved_columns(runner, columns), may_add=True)
    observe_table(runner, table)
    with runner.watch_callbacks():
        return table.copy_with_answers(RowAnswerer(runner, table, on_failure).compute_answers)


def _parse_columns(
    column_names: Sequence[Hashable], sources: Hashable | Iterable[Hashable], target: Hashable
) -> Columns:
    """Return the arguments as `Columns`. A tuple among `column_names` is one name."""
    is_one_name = isinstance(sources, str) or (isinstance(sources, tuple) and sources in column_names)
    source_names = list(sources) if isinstance(sources, Iterable) and not is_one_name else [sources]
    return Columns(
        [_format_column_name("sources", name) for name in source_names], _format_column_name("target", target)
    )


def _format_column_name(parameter: str, name: object) -> str:
    """Return a column name as text. In pandas, any hashable value may be one."""
    if name is None or not isinstance(name, Hashable):
        raise make_argument_error(parameter, "a column name", name)
    return str(name)


def _iter_report_lines(filled: Filled) -> Iterator[str]:
    yield from filled.notes
    yield f"Blank rows filled: {filled.written:,} of {filled.blanks:,}. Examples: {filled.examples:,}."
    yield explain(filled.program) if filled.program else f"No program was found. {filled.reason}"
    if filled.outliers:
        row_numbers = [outlier.row.number for outlier in filled.outliers]
        yield f"Labeled rows on which the program fails: {format_row_numbers(row_numbers)}."
    for reason, row_numbers in group_rows_by_reason(filled.doubted).items():
        yield f"Uncertain, as {reason.value}: {format_row_numbers(row_numbers)}."
    for prediction in filled.to_fill:
        yield f"Fill in {format_label_request(prediction)}"
