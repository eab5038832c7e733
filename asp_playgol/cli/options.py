"""Options that several commands share, and their conversion to overrides of a build file."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import click

from asp_playgol.errors import InputError, quote_value
from asp_playgol.resources import get_resource_directory
from asp_playgol.settings import SEARCH_MODES, BuildSettings, PlaySettings
from asp_playgol.workers.executor import MAX_JOBS
lazy from asp_playgol.config.build_file import BuildFile, read_build_file
lazy from asp_playgol.io.documents import parse_yaml

PATH = click.Path(path_type=Path)
_ABSOLUTE_PATH = click.Path(resolve_path=True)  # an override would otherwise be relative to the build file

jobs = click.option(
    "--jobs", "-j", type=click.IntRange(1, MAX_JOBS), help="Number of worker processes. [default: one for each core]"
)
scheduler = click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Run on the workers of this Dask scheduler, such as tcp://127.0.0.1:8786. [default: local workers]",
)
assignments = click.option(
    "--set",
    "assignments",
    multiple=True,
    metavar="KEY=VALUE",
    help="Override any setting of FILE, as in options.size=8. May be repeated.",
)
library = click.option(
    "--library", type=PATH, help="Use this saved library. [default: the library from play, which is cached]"
)
domain_file = click.option(
    "--domain", "domain_file", type=PATH, help="Domain file, if the program was learned in a user-defined domain."
)


def _combine_options[Command: Callable[..., Any]](
    *options: Callable[[Command], Command],
) -> Callable[[Command], Command]:
    """Return a decorator that adds all `options` to a command, in the given order."""

    def add_options(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add_options


def _format_override_help(description: str, default: object) -> str:
    """Return the help text of an option that overrides a setting, whose value is `default` if FILE omits it."""
    if isinstance(default, bool):
        default = "on" if default else "off"
    return f"{description} [default: as in FILE, or {default}]"


# An option whose parameter is named section__key overrides that setting of the build file.
play_overrides = _combine_options(
    click.option(
        "--play",
        "play__tasks",
        type=int,
        help=_format_override_help(
            "Maximum number of play tasks; 0 disables play.", f"{PlaySettings.tasks} (0 for relations)"
        ),
    ),
    click.option(
        "--seed", "play__seed", type=int, help=_format_override_help("Random seed of play.", PlaySettings.seed)
    ),
    click.option(
        "--sampler",
        "play__sampler",
        type=click.Choice(["curious", "uniform"]),
        help=_format_override_help("Sampler of play tasks: novelty-seeking or uniform.", PlaySettings.sampler),
    ),
    assignments,
)
prune = click.option(
    "--prune/--no-prune",
    "build__prune",
    default=None,
    help=_format_override_help("Prune the hypothesis space before grounding.", BuildSettings.prune),
)
build_overrides = _combine_options(
    click.option(
        "--search",
        "build__search",
        type=click.Choice(SEARCH_MODES),
        help=_format_override_help(
            "asp: clingo alone instantiates the metarules. auto: heuristic pruning comes first.", BuildSettings.search
        ),
    ),
    click.option(
        "--max-clauses",
        "build__max_clauses",
        type=int,
        help=_format_override_help("Maximum clauses in a program, excluding the library's.", BuildSettings.max_clauses),
    ),
    click.option(
        "--timeout",
        "build__timeout",
        type=float,
        help=_format_override_help("Search timeout for each task, in seconds.", BuildSettings.timeout),
    ),
    click.option(
        "--noise",
        "build__noise",
        metavar="N|auto",
        help=_format_override_help(
            "Maximum misclassified training examples; auto uses minimum description length.",
            f"{BuildSettings.noise} (auto for a table)",
        ),
    ),
    click.option(
        "--constraints",
        "build__constraints",
        type=_ABSOLUTE_PATH,
        help=_format_override_help("File of ASP constraints on the hypothesis space.", "none"),
    ),
    click.option(
        "--alternatives",
        "build__alternatives",
        type=int,
        help=_format_override_help("Maximum number of next-best programs to report.", BuildSettings.alternatives),
    ),
    click.option(
        "--dependent/--no-dependent",
        "build__dependent",
        default=None,
        help=_format_override_help("Dependent learning: add solved tasks to the library.", BuildSettings.dependent),
    ),
    click.option(
        "--minimal/--no-minimal",
        "build__prove_minimal",
        default=None,
        help=_format_override_help("Search on for a program with the fewest clauses.", BuildSettings.prove_minimal),
    ),
    prune,
)


def read_with_overrides(path: Path, options: Mapping[str, Any]) -> BuildFile:
    """Return the build file at `path`, with the overrides among the parsed `options` applied."""
    is_shipped_path = path.parts[:1] == ("domains",) and (get_resource_directory("domains").parent / path).exists()
    if is_shipped_path and not path.exists():
        raise InputError(f"{path}: no such file here. To copy the shipped files, run: asp-playgol examples domains")
    overrides = {
        name.replace("__", "."): value for name, value in options.items() if "__" in name and value is not None
    }
    return read_build_file(path, merge_assignments(options["assignments"], overrides))


def merge_assignments(assignments: Iterable[str], option_overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Return `option_overrides` with the KEY=VALUE `assignments` of `--set` added. A repeated key is an error."""
    overrides = dict(option_overrides)
    for assignment in assignments:
        key, separator, value_text = assignment.partition("=")
        if not separator:
            raise InputError(f"--set: expected KEY=VALUE, found {quote_value(assignment)}")
        if key in overrides:
            raise InputError(f"--set: {quote_value(key)} takes one value, and is given twice")
        overrides[key] = parse_yaml(value_text, f"--set {key}").raw
    return overrides
