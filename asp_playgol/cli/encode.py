"""The `encode` command."""

from pathlib import Path
from typing import Any

import click

from asp_playgol import limits
from asp_playgol.cli import options
lazy from asp_playgol import api
lazy from asp_playgol.cli.progress import show_progress
lazy from asp_playgol.programs.storage.formats import read_library


@click.command("encode")
@click.argument("file", type=options.PATH)
@click.option("--task", required=True, metavar="NAME", help="Name of the task to encode.")
@click.option(
    "--clauses",
    required=True,
    type=click.IntRange(1, limits.MAX_CLAUSES),
    help="Depth bound: the maximum number of clauses.",
)
@click.option(
    "--encoding",
    type=click.Choice(["complete", "composition"]),
    default="complete",
    show_default=True,
    help="Hypothesis space: all programs within the bound, or only compositions of exactly that many clauses "
    "(a much smaller ground program).",
)
@options.library
@options.jobs
@options.play_overrides
@options.prune
def run_command(
    file: Path, task: str, clauses: int, encoding: str, library: Path | None, jobs: int | None, **overrides: Any
) -> None:
    """Print the stand-alone ASP encoding of a task in FILE."""
    build_file = options.read_with_overrides(file, overrides)
    saved_library = read_library(library, build_file.domain) if library else None
    with show_progress() as progress:
        asp_program = api.encode(
            build_file,
            task,
            clauses,
            composition=encoding == "composition",
            library=saved_library,
            jobs=jobs,
            progress=progress,
        )
    click.echo(asp_program, nl=False)
