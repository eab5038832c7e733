"""The `apply` command."""

from functools import cache, partial
from pathlib import Path

import click

from asp_playgol.cli import options, table_options
lazy from asp_playgol.errors import escape_unprintable
lazy from asp_playgol.fill.apply import DoubtingRunner, apply_to_table
lazy from asp_playgol.fill.report import ApplyRecorder, check_separate_outputs
lazy from asp_playgol.io.output import check_output
lazy from asp_playgol.io.streams import describe_source
lazy from asp_playgol.io.tables.loading import is_table_input
lazy from asp_playgol.io.tables.table import Columns
lazy from asp_playgol.prediction.example_files import apply_relation
lazy from asp_playgol.programs.line_streams import RowFailure, apply_to_lines
lazy from asp_playgol.programs.runner import Runner
lazy from asp_playgol.programs.storage.formats import read_program


@click.command("apply")
@click.argument("program", type=options.PATH)
@click.argument("input_path", metavar="[INPUT]", type=options.PATH, default="-")
@click.option(
    "--from",
    "source_columns",
    multiple=True,
    metavar="COLUMN",
    help="Source column of a table. May be repeated. [default: the saved columns]",
)
@click.option(
    "--to", "target_column", metavar="COLUMN", help="Target column, added if missing. [default: the task's name]"
)
@click.option(
    "--table/--lines",
    "is_table",
    default=None,
    help="Read INPUT as a table or as lines. [default: by its name or header]",
)
@click.option(
    "--background",
    "background_paths",
    type=options.PATH,
    multiple=True,
    metavar="FILE",
    help="For a relation: its facts and rules, or a table. May be repeated. [default: none]",
)
@table_options.out
@table_options.guess
@table_options.min_confidence
@table_options.report
@table_options.sheet
@table_options.encoding
@options.domain_file
def run_command(
    program: Path,
    input_path: Path,
    source_columns: tuple[str, ...],
    target_column: str | None,
    is_table: bool | None,
    background_paths: tuple[Path, ...],
    out: Path,
    guess: bool,
    min_confidence: float | None,
    report: Path | None,
    sheet: str | None,
    encoding: str | None,
    domain_file: Path | None,
) -> None:
    """Run a saved program on lines or on a table column.

    INPUT defaults to standard input. A line is text, or a JSON value if the program's domain is not a text domain.
    A table is a CSV, TSV, xlsx, Parquet or JSON Lines file. A program that `fill` saved knows its columns.
    For a relation, INPUT has examples: JSON lists, Prolog facts, or the rows of a table.
    """
    has_table_options = bool(source_columns or target_column or sheet)
    if is_table is False and has_table_options:
        raise click.UsageError("--lines does not go with --from, --to or --sheet")
    saved_program = read_program(program)
    if saved_program.is_relational:
        if has_table_options:
            raise click.UsageError("a relation does not go with --from, --to or --sheet")
        if unknown_count := apply_relation(saved_program, input_path, background_paths, out, encoding):
            click.echo(f"Examples whose evaluation reached a limit or raised an error: {unknown_count:,}", err=True)
        raise SystemExit(1 if unknown_count else 0)
    if background_paths:
        raise click.UsageError("--background is only for a program of `domain: relations`")
    if is_table is None:
        is_table = has_table_options or is_table_input(input_path, saved_program.columns)
    if is_table and not source_columns and not saved_program.columns:
        raise click.UsageError("name the column to read with --from")
    # Without --guess, the runner abstains on the rows that `fill` would leave blank.
    create_doubting_runner = cache(partial(DoubtingRunner, saved_program, domain_file, min_confidence=min_confidence))
    runner = Runner(saved_program, domain_file) if guess else create_doubting_runner()
    if min_confidence is not None and not create_doubting_runner().policy:
        raise click.UsageError("--min-confidence needs a program that `fill` saved")
    recorder = None
    if report:
        check_separate_outputs([out, program] if str(input_path) == "-" else [out, program, input_path], [report])
        check_output(report)
        recorder = ApplyRecorder(target_column or saved_program.task, create_doubting_runner().policy)

    def print_failure(failure: RowFailure) -> None:
        if recorder:
            recorder.record_failure(failure)
        location = f"{describe_source(input_path)}, {'row' if is_table else 'line'} {failure.number}"
        click.echo(escape_unprintable(f"{location}: {failure.reason}"), err=True)

    def print_note(note: str) -> None:
        click.echo(escape_unprintable(note), err=True)

    if is_table:
        columns = Columns(source_columns or saved_program.columns, target_column or saved_program.task, sheet, encoding)
        failure_count, notes = apply_to_table(
            runner,
            input_path,
            columns,
            out,
            on_failure=print_failure,
            on_answers=recorder.record_rows if recorder else None,
        )
        for note in notes:
            print_note(note)
    else:
        failure_count = apply_to_lines(
            runner,
            input_path,
            out,
            encoding=encoding,
            on_failure=print_failure,
            on_note=print_note,
            on_answers=recorder.record_lines if recorder else None,
        )
    if recorder and report:
        recorder.create_report().save(report)
    raise SystemExit(1 if failure_count else 0)
