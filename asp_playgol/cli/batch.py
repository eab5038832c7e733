"""The `batch` command."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from asp_playgol.cli import options
from asp_playgol.errors import escape_unprintable
lazy from asp_playgol.batch.batch_file import format_grid_value, read_batch_file
lazy from asp_playgol.batch.runner import run_batch
lazy from asp_playgol.batch.summary import MeanEstimate, TrialGroup
lazy from asp_playgol.cli.progress import show_progress
lazy from asp_playgol.cli.report import format_count
lazy from asp_playgol.workers.executor import open_executor

_METRIC_FORMATS = {
    "solved": ".1%",
    "accuracy": ".1%",
    "clauses": ".2f",
    "seconds": ".3f",
    "balanced_accuracy": ".1%",
    "play_seconds": ".2f",
}


@click.command("batch")
@click.argument("file", type=options.PATH)
@click.option("--out", type=options.PATH, required=True, metavar="DIR", help="Output directory for the results.")
@click.option("--tasks", type=options.PATH, help="Task file. [default: the tasks that FILE names]")
@click.option("--retry", is_flag=True, help="Also rerun the grid cells that had a timeout or an error.")
@options.jobs
@options.scheduler
@options.assignments
def run_command(
    file: Path,
    out: Path,
    tasks: Path | None,
    retry: bool,
    jobs: int | None,
    scheduler: str | None,
    assignments: tuple[str, ...],
) -> None:
    """Run the grid of builds in FILE, resuming any earlier run."""
    overrides = options.merge_assignments(assignments, {"tasks.file": str(tasks.absolute())} if tasks else {})
    batch = read_batch_file(file, overrides)
    with open_executor(jobs, scheduler=scheduler) as executor, show_progress(overall="cells") as progress:
        report = run_batch(batch, out, jobs=executor, progress=progress, retry=retry)
    click.echo(escape_unprintable("\n".join(_format_table(report.groups))))
    for warning in report.warnings:
        click.echo(f"Warning: {escape_unprintable(warning)}", err=True)
    summary = (
        f"Ran {report.executed_cell_count:,} of {format_count(len(batch.cells), 'cell')}. The results are in {out}."
    )
    click.echo(escape_unprintable(summary), err=True)
    raise SystemExit(0 if report.all_solved else 1)


def _format_table(groups: Sequence[TrialGroup]) -> Iterator[str]:
    """Return the lines of a right-aligned table, with a header and one row for each of `groups`."""
    metrics = [metric for metric in _METRIC_FORMATS if any(metric in group.estimates for group in groups)]
    has_incomplete_cells = any(group.incomplete_count for group in groups)
    header = [*groups[0].point, "trials", *metrics]
    if has_incomplete_cells:
        header.append("incomplete_cells")
    rows = [header]
    for group in groups:
        estimates = (_format_estimate(group.estimates.get(metric), _METRIC_FORMATS[metric]) for metric in metrics)
        row = [*map(format_grid_value, group.point.values()), str(group.trials), *estimates]
        if has_incomplete_cells:
            row.append(str(group.incomplete_count))
        rows.append(row)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  ".join(map(str.rjust, row, widths)) for row in rows)


def _format_estimate(estimate: MeanEstimate | None, format_spec: str) -> str:
    """Return `mean ± error`, without the parts that are undefined."""
    return " ± ".join(format(value, format_spec) for value in estimate or () if value is not None)
