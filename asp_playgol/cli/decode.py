"""The `decode` command."""

from pathlib import Path

import click

from asp_playgol.cli import options
from asp_playgol.errors import InputError
from asp_playgol.io.streams import describe_source, open_input
lazy from asp_playgol.synthesis.search.decoding import decode_clingo_output


@click.command("decode")
@click.argument("output", type=options.PATH, default="-")
def run_command(output: Path) -> None:
    """Print the answer in clingo's OUTPUT (default: standard input) as Prolog clauses.

    For example: python -m clingo lp/task.lp | asp-playgol decode
    """
    with open_input(output) as stream:
        text = stream.read().decode("utf-8-sig", "replace")
    try:
        clauses = decode_clingo_output(text)
    except InputError as error:
        raise InputError(f"{describe_source(output)}: {error}") from None
    click.echo("\n".join(map(str, clauses)))
