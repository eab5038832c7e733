"""The `play` command."""

from pathlib import Path
from typing import Any

import click

from asp_playgol.cli import options
lazy from asp_playgol import api
lazy from asp_playgol.cli.progress import show_progress
lazy from asp_playgol.cli.report import format_play_summary
lazy from asp_playgol.io.output import check_output
lazy from asp_playgol.programs.storage.formats import SavedLibrary
lazy from asp_playgol.workers.executor import open_executor


@click.command("play")
@click.argument("file", type=options.PATH)
@click.option("--output", "-o", type=options.PATH, required=True, metavar="LIBRARY", help="File for the library.")
@options.jobs
@options.scheduler
@options.play_overrides
def run_command(file: Path, output: Path, jobs: int | None, scheduler: str | None, **overrides: Any) -> None:
    """Learn a library from self-generated tasks, and save it."""
    build_file = options.read_with_overrides(file, overrides)
    check_output(output)
    with open_executor(jobs, scheduler=scheduler) as executor, show_progress() as progress:
        library, statistics = api.play(build_file, jobs=executor, progress=progress)
    SavedLibrary(build_file.domain.label, build_file.domain.options, library).save(output)
    click.echo(format_play_summary(statistics), err=True)
