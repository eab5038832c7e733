"""The `examples` command."""

from pathlib import Path

import click

from asp_playgol.cli import options
from asp_playgol.errors import InputError, escape_unprintable
from asp_playgol.resources import get_resource_directory
lazy from asp_playgol.io.files import read_bytes
lazy from asp_playgol.io.output import open_output


@click.command("examples")
@click.argument("output_directory", metavar="DIR", type=options.PATH)
def run_command(output_directory: Path) -> None:
    """Copy the shipped domains and their build files to DIR."""
    source_directory = get_resource_directory("domains")
    contents = {
        output_directory / path.relative_to(source_directory): path.read_bytes()
        for path in sorted(source_directory.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
    for path, content in contents.items():
        if path.exists() and read_bytes(path) != content:
            raise InputError(
                f"{path} exists and differs from the shipped file. Nothing was copied; choose another directory."
            )
    for path, content in contents.items():
        if not path.exists():
            with open_output(path) as output:
                output.stream.write(content)
    build_path = output_directory / "strings" / "build.yaml"
    click.echo(escape_unprintable(f"Copied {len(contents)} files. Try: asp-playgol build {build_path}"), err=True)
