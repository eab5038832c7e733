"""The `build` command."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from asp_playgol.cli import options
from asp_playgol.errors import escape_unprintable, quote_value
lazy from asp_playgol import api
lazy from asp_playgol.api import Report
lazy from asp_playgol.cli.library_data import format_library_notes
lazy from asp_playgol.cli.progress import show_progress
lazy from asp_playgol.cli.report import format_build_summary, format_count, format_play_summary, format_result
lazy from asp_playgol.cli.task_outputs import TaskOutputs
lazy from asp_playgol.config.build_file import BuildFile
lazy from asp_playgol.domain.loading import DomainSpec
lazy from asp_playgol.domain.spec import BaseDomainSpec
lazy from asp_playgol.io.output import describe_unchanged_file
lazy from asp_playgol.logic.library import Library
lazy from asp_playgol.programs.storage.formats import read_library
lazy from asp_playgol.workers.executor import open_executor


@click.command("build")
@click.argument("file", type=options.PATH)
@click.option("--json", "as_json", is_flag=True, help="Print the results as one JSON object.")
@click.option("--out", type=options.PATH, metavar="DIR", help="Save each program here. [default: not saved]")
@click.option(
    "--emit-lp", type=options.PATH, metavar="DIR", help="Save each task's ASP program here. [default: not saved]"
)
@click.option(
    "--task", "only", multiple=True, metavar="NAME", help="Learn only this task. May be repeated. [default: all]"
)
@click.option("--column", "tasks__column", metavar="NAME", help="For a table: the class column.")
@click.option(
    "--positive",
    "tasks__positive",
    metavar="VALUE",
    help="For a table: the positive class. [default: one task for each class]",
)
@options.library
@click.option(
    "--save-library",
    type=options.PATH,
    metavar="PATH",
    help="Save the library with the solved tasks added. It may be the file of --library. [default: not saved]",
)
@options.jobs
@options.scheduler
@options.play_overrides
@options.build_overrides
def run_command(
    file: Path,
    as_json: bool,
    out: Path | None,
    emit_lp: Path | None,
    only: tuple[str, ...],
    library: Path | None,
    save_library: Path | None,
    jobs: int | None,
    scheduler: str | None,
    **overrides: Any,
) -> None:
    """Play, or load a library, then learn each task in FILE.

    FILE is a build file in YAML or JSON, a Popper task directory, or a CSV or xlsx table.
    """
    build_file = options.read_with_overrides(file, overrides)
    saved_library = read_library(library, build_file.domain) if library else None
    outputs = TaskOutputs(build_file, only, out, emit_lp, save_library)
    try:
        with open_executor(jobs, scheduler=scheduler) as executor, show_progress() as progress:
            report = api.build(
                build_file,
                # Given the path, `build` may replace the file, unless it changes during the run.
                library=library if save_library else saved_library,
                save_library=save_library,
                only=only,
                jobs=executor,
                keep_encodings=bool(emit_lp),
                progress=progress,
                on_result=outputs.save_result,
                show_best=True,
            )
    except (api.Interrupted, api.Aborted) as interruption:
        with suppress(OSError):  # Ctrl-C terminates the reader of a pipe too
            _print_report(build_file, interruption.report, as_json)
        if save_library and save_library.is_file():
            click.echo(escape_unprintable(describe_unchanged_file(save_library)), err=True)
        raise
    finally:
        for note in outputs.list_notes():
            click.echo(escape_unprintable(note), err=True)
    if save_library and report.saved_library:
        _print_library_notes(report.saved_library, build_file.domain, save_library)
    if overrides["play__seed"] is not None and report.play.source in ("none", "file"):
        click.echo("--seed had no effect, since nothing was played. --set tasks.seed=N changes a split.", err=True)
    _print_report(build_file, report, as_json)
    has_rule_list = build_file.build.auto_noise and report.predictions is not None  # a class may have no rule
    raise SystemExit(0 if has_rule_list or all(result.solved for result in report.tasks) else 1)


def _print_library_notes(library: Library, spec: BaseDomainSpec, path: Path) -> None:
    size = format_count(len(library.costs) + len({clause.head.predicate for clause in library.relations}), "predicate")
    data_notes = [] if spec.is_relational else format_library_notes(library, DomainSpec.find(spec), path)
    for note in (f"Saved a library of {size} as {path}.", *data_notes):
        click.echo(escape_unprintable(note), err=True)


def _print_report(build_file: BuildFile, report: Report, as_json: bool) -> None:
    """Print the results to standard output and, unless `as_json`, the summary of play to standard error."""
    if as_json:
        click.echo(json.dumps(report.to_json(), indent=1, default=repr))
        return
    tasks = {task.name: task for task in build_file.tasks}
    lines = [line for result in report.tasks for line in format_result(tasks[result.name], result)]
    lines += [f"% Class of {quote_value(key)}: {quote_value(label)}" for key, label in report.predictions or ()]
    if not report.unfinished:
        click.echo(format_play_summary(report.play), err=True)
    click.echo(escape_unprintable("\n".join([*lines, *format_build_summary(report.tasks, len(report.unfinished))])))
