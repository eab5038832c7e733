"""The `fill` command."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from io import BytesIO
from pathlib import Path

import click

from asp_playgol.cli import options, table_options
from asp_playgol.errors import escape_unprintable, quote_value
from asp_playgol.settings import BuildSettings
lazy from asp_playgol.cli.progress import show_progress
lazy from asp_playgol.cli.questions import INSTRUCTIONS, ask_in_terminal
lazy from asp_playgol.cli.report import format_count
lazy from asp_playgol.domain.loading import DomainSpec
lazy from asp_playgol.fill.abstention.active_learning import format_label_request
lazy from asp_playgol.fill.abstention.prediction import RowPrediction, group_rows_by_reason
lazy from asp_playgol.fill.column_learner import FILL_DOMAIN
lazy from asp_playgol.fill.columns import Filled
lazy from asp_playgol.fill.conversation import Action, Question
lazy from asp_playgol.fill.tables import fill_columns
lazy from asp_playgol.io.tables.table import Columns, format_row_numbers
lazy from asp_playgol.programs.export.english import explain
lazy from asp_playgol.programs.storage.formats import read_library

_MAX_LISTED_OUTLIERS = 10


@click.command("fill")
@click.argument("table", type=options.PATH)
@click.option(
    "--from", "sources", multiple=True, required=True, metavar="COLUMN", help="Source column. May be repeated."
)
@click.option("--to", "targets", multiple=True, required=True, metavar="COLUMN", help="Target column. May be repeated.")
@click.option(
    "--lookup",
    "lookups",
    multiple=True,
    type=options.PATH,
    metavar="TABLE",
    help="Look-up table to use as background knowledge. May be repeated.",
)
@table_options.out
@click.option(
    "--save",
    "saves",
    multiple=True,
    type=options.PATH,
    metavar="PROGRAM",
    help="Save the program for `apply` and `show`. Give one for each --to. [default: not saved]",
)
@table_options.guess
@table_options.min_confidence
@table_options.report
@click.option(
    "--no-answer", metavar="TEXT", help="A label that says that rows like its own have no answer. [default: none]"
)
@click.option("--interactive", is_flag=True, help="Ask in the terminal for one uncertain row at a time.")
@click.option("--check", is_flag=True, help="Write no table: list the labeled cells that look wrong.")
@click.option(
    "--timeout",
    default=float(BuildSettings.timeout),
    show_default=True,
    help="Search timeout for each column, in seconds.",
)
@table_options.sheet
@table_options.encoding
@options.library
@options.jobs
def run_command(
    table: Path,
    sources: tuple[str, ...],
    targets: tuple[str, ...],
    lookups: tuple[Path, ...],
    out: Path,
    saves: tuple[Path, ...],
    guess: bool,
    min_confidence: float | None,
    report: Path | None,
    no_answer: str | None,
    interactive: bool,
    check: bool,
    timeout: float,
    sheet: str | None,
    encoding: str | None,
    library: Path | None,
    jobs: int | None,
) -> None:
    """Learn from the labeled rows of a table and fill the blank ones.

    TABLE is a CSV, TSV, xlsx, Parquet or JSON Lines file, or - for standard input. A row stays blank if the
    examples do not determine its answer.
    """
    if check and (interactive or saves or str(out) != "-"):
        raise click.UsageError("--check changes nothing, so it does not go with --interactive, --save or --out")
    if interactive and (str(table) == "-" or not sys.stdin.isatty()):
        raise click.UsageError("--interactive needs a terminal as standard input, and TABLE as a file")
    with ExitStack() as progress_display:
        progress = progress_display.enter_context(show_progress())
        if interactive:
            click.echo(INSTRUCTIONS, err=True)

        def ask(question: Question) -> str | Action:
            progress_display.close()  # its bars would overwrite the question
            return ask_in_terminal(question)

        reports = fill_columns(
            table,
            [Columns(sources, target, sheet, encoding) for target in targets],
            BytesIO() if check else out,
            saves=saves,
            lookups=lookups,
            guess=guess,
            min_confidence=min_confidence,
            no_answer=no_answer,
            report=report,
            timeout=timeout,
            library=read_library(library, DomainSpec.find(FILL_DOMAIN)) if library else None,
            jobs=jobs,
            progress=progress,
            ask=ask if interactive else None,
        )
    if check:
        raise SystemExit(max(list(map(_print_suspect_cells, targets, reports))))
    for target, filled in zip(targets, reports, strict=True):
        heading = [f"Column {quote_value(target)}:"] if len(targets) > 1 else []
        click.echo(escape_unprintable("\n".join([*heading, *_format_report(filled, guess)])), err=True)
    raise SystemExit(1 if any(filled.left_blank or not filled.program for filled in reports) else 0)


def _print_suspect_cells(target: str, filled: Filled) -> int:
    """Print the labeled cells of the column `target` that look wrong, and return the exit status of `--check`."""
    suspects = {item.row.number: item for item in (*filled.corrections, *filled.outliers)}
    for row_number, suspect in sorted(suspects.items()):
        expectation = f"expected {quote_value(suspect.answer)}" if suspect.answer else "follows no rule that was found"
        cell = f"{target}, row {row_number}: {quote_value(suspect.row.expected_output)}"
        click.echo(escape_unprintable(f"{cell}, {expectation}"))
    summary = f"{len(suspects):,} of {format_count(filled.examples, 'labeled cell')} look wrong."
    outcome = summary if filled.program else f"Not checked, as no program was found. {filled.reason}"
    click.echo(escape_unprintable(f"Column {quote_value(target)}: {outcome}"), err=True)
    return 1 if suspects or not filled.program else 0


def _format_report(filled: Filled, guess: bool) -> Iterator[str]:
    """Yield the lines of the report on one column. `guess` is the value of `--guess`."""
    yield from filled.notes
    yield (
        f"Filled {filled.written:,} of {format_count(filled.blanks, 'blank row')} "
        f"from {format_count(filled.examples, 'example')}."
    )
    if filled.program:
        yield explain(filled.program)
    if filled.reason:
        yield f"No program was found. {filled.reason}"
    yield from map(_format_outlier, filled.outliers[:_MAX_LISTED_OUTLIERS])
    if other_rows := [str(outlier.row.number) for outlier in filled.outliers[_MAX_LISTED_OUTLIERS:]]:
        yield f"Other labeled rows on which the program fails: {', '.join(other_rows)}."
    rows_by_reason = group_rows_by_reason(filled.doubted)
    for reason, row_numbers in sorted(rows_by_reason.items(), key=lambda item: len(item[1]), reverse=True):
        action = "Guessed" if guess and reason.has_guess else "Left blank"
        yield f"{action}, as {reason.value}: {format_row_numbers(row_numbers)}."
    if not guess and any(reason.has_guess for reason in rows_by_reason):
        yield "--guess would write the best guesses too."
    if filled.to_fill:
        yield f"Fill in {'this row' if len(filled.to_fill) == 1 else 'these rows'} and run again:"
        yield from (f"  {format_label_request(prediction)}" for prediction in filled.to_fill)


def _format_outlier(outlier: RowPrediction) -> str:
    """Return the line for a labeled row on which the program fails."""
    if not outlier.answer:
        return f"Row {outlier.row.number} follows a rule that was not found, so similar rows are uncertain."
    return (
        f"Row {outlier.row.number} disagrees with the other labeled rows, which suggest {quote_value(outlier.answer)}. "
        f"Its value {quote_value(outlier.row.expected_output)} was not changed."
    )
