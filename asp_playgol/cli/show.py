"""The `show` command."""

from dataclasses import replace
from pathlib import Path

import click

from asp_playgol.cli import options
from asp_playgol.errors import InputError, escape_unprintable, quote_value
lazy from asp_playgol.cli.favors import describe_favored_predicates
lazy from asp_playgol.domain.spec import RELATIONS_DOMAIN_NAME
lazy from asp_playgol.fill.abstention.export import to_python
lazy from asp_playgol.fill.sql import to_sql
lazy from asp_playgol.ilp.prolog_export import format_relational_program, unfold_relational_program
lazy from asp_playgol.logic.metarules import parse_metarules
lazy from asp_playgol.programs.export import listing
lazy from asp_playgol.programs.export.english import explain, explain_abstraction
lazy from asp_playgol.programs.export.prolog import create_prolog_file, rename_reserved_predicates
lazy from asp_playgol.programs.export.selection import PredicateSelection, select_predicates
lazy from asp_playgol.programs.storage.formats import SavedFile, SavedLibrary, SavedProgram, read_saved_file


@click.command("show")
@click.argument("path", type=options.PATH)
@click.option("--unfold", is_flag=True, help="Unfold the clauses into primitives, loops and branches.")
@click.option("--first-order", is_flag=True, help="Print the clauses without higher-order predicates.")
@click.option("--graph", is_flag=True, help="Print the call graph in Graphviz format.")
@click.option("--prolog", is_flag=True, help="Add the domain's primitives, so that SWI-Prolog can run it.")
@click.option("--metarules", is_flag=True, help="Name the metarule of each clause.")
@click.option("--explain", is_flag=True, help="Describe the program in English.")
@click.option("--python", is_flag=True, help="Print the program as a Python module with no dependencies.")
@click.option("--sql", is_flag=True, help="Print the program as one SQL expression.")
@click.option("--dialect", metavar="NAME", help="With --sql: the database's dialect. [default: duckdb]")
@click.option("--guess", is_flag=True, help="With --sql or --python: do not abstain on uncertain rows.")
@click.option("--predicate", metavar="NAME", help="Print only this predicate and its dependencies. [default: all]")
@click.option(
    "--background", type=options.PATH, help="For a relation: like --prolog, with this file as background knowledge."
)
@click.option(
    "--favors",
    type=options.PATH,
    metavar="BUILD_FILE",
    help="Print what the library's guidance favors for the task --task of this build file.",
)
@click.option("--task", metavar="NAME", help="Name of the task for --favors.")
@options.domain_file
def run_command(
    path: Path,
    unfold: bool,
    first_order: bool,
    graph: bool,
    prolog: bool,
    metarules: bool,
    explain: bool,
    python: bool,
    sql: bool,
    dialect: str | None,
    guess: bool,
    predicate: str | None,
    background: Path | None,
    favors: Path | None,
    task: str | None,
    domain_file: Path | None,
) -> None:
    """Print a library or a saved program."""
    if (favors is None) != (task is None):
        raise click.UsageError("--favors and --task require each other")
    if favors and task is not None:
        click.echo(escape_unprintable("\n".join(describe_favored_predicates(path, favors, task))))
        return
    if (explain or python) and (graph or prolog or background or metarules):
        raise click.UsageError("--explain and --python do not go with --graph, --prolog, --background or --metarules")
    if sql and (explain or python or graph or prolog or background or metarules):
        raise click.UsageError("--sql does not go with another output format")
    if (dialect and not sql) or (guess and not (sql or python)):
        raise click.UsageError("--dialect needs --sql, and --guess needs --sql or --python")
    saved_file = read_saved_file(path)
    if isinstance(saved_file, SavedLibrary) and saved_file.is_relational:
        if predicate is None:
            if any((unfold, graph, prolog, metarules, explain, python, background)):
                raise InputError(f"{path}: this is a library, so name one of its predicates with --predicate")
            click.echo(escape_unprintable("\n".join(map(str, saved_file.library.relations))))
            return
        saved_file = SavedProgram(saved_file.domain, {}, predicate, predicate, saved_file.library.relations)
    is_relation = isinstance(saved_file, SavedProgram) and saved_file.is_relational
    if background and not is_relation:
        raise InputError(f"{path}: --background is only for a program of `domain: {RELATIONS_DOMAIN_NAME}`")
    if metarules and is_relation:
        raise InputError(f"{path}: a saved relation does not record its metarules")
    try:
        selection = select_predicates(saved_file, predicate)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if selection.abstraction and (python or sql or unfold or graph or first_order):
        example = f"{selection.abstraction.name}({','.join(selection.abstraction.parameters)})"
        raise InputError(f"{path}: {quote_value(predicate)} takes predicates. Name them, as in --predicate '{example}'")
    if explain or python or sql:
        if isinstance(saved_file, SavedLibrary) and predicate is None:
            raise InputError(f"{path}: this is a library, so name one of its predicates with --predicate")
        if sql:
            click.echo(to_sql(_select_program(saved_file, selection), dialect or "duckdb", guess=guess).encode())
        else:
            _print_export(saved_file, selection, domain_file, python, guess)
        return
    if unfold:
        unfold_clauses = unfold_relational_program if is_relation else listing.unfold_targets
        selection = selection._replace(clauses=unfold_clauses(selection.clauses, selection.targets))
    if unfold or first_order:
        selection = selection.to_first_order()
    domain_metarules = parse_metarules(saved_file.resolve_domain(domain_file).load().metarules) if metarules else ()
    is_whole_library = isinstance(saved_file, SavedLibrary) and not unfold and predicate is None
    adds_primitives = prolog and not graph and not is_relation
    new_names: dict[str, str] = {}
    if adds_primitives and not is_whole_library:
        selection, new_names = rename_reserved_predicates(selection)
    if graph:
        lines = list(listing.format_call_graph(selection.clauses))
    elif is_relation and (prolog or background):
        lines = list(format_relational_program(selection.clauses, background))
    elif isinstance(saved_file, SavedLibrary) and is_whole_library:
        lines = list(
            listing.format_library(replace(saved_file.library, abstractions=selection.abstractions), domain_metarules)
        )
    else:
        lines = list(listing.format_with_metarules(selection.fold_clauses(), domain_metarules))
    if adds_primitives:
        domain = saved_file.resolve_domain(domain_file).load()
        if not domain.prolog:
            click.echo("This domain has no `prolog` text, so you will have to define its primitives.", err=True)
        lines = create_prolog_file(lines, selection, new_names, domain)
    click.echo(escape_unprintable("\n".join(lines)))


def _print_export(
    saved_file: SavedFile, selection: PredicateSelection, domain_file: Path | None, as_python: bool, guess: bool
) -> None:
    """Print `selection` as a Python module if `as_python`, or else in English."""
    if selection.abstraction:
        click.echo(explain_abstraction(selection, saved_file.resolve_domain(domain_file)))
        return
    program = _select_program(saved_file, selection)
    if as_python:  # Python source is UTF-8, whatever the terminal's encoding
        click.echo(to_python(program, domain_file, guess=guess).encode(), nl=False)
    else:
        click.echo(explain(program, domain_file))


def _select_program(saved_file: SavedFile, selection: PredicateSelection) -> SavedProgram:
    """Return the one target of `selection` as a program."""
    [target] = selection.targets
    if isinstance(saved_file, SavedProgram) and target == saved_file.predicate:
        return saved_file
    return SavedProgram(saved_file.domain, saved_file.options, target, target, tuple(selection.clauses))
