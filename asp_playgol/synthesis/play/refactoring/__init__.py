"""Refactors a played library: recurring program schemas become higher-order predicates."""

from collections import Counter
from dataclasses import replace

from asp_playgol.domain import Domain
from asp_playgol.logic.abstractions import Abstraction, AbstractionSet
from asp_playgol.logic.library import Library
from asp_playgol.logic.names import find_unused_name, sanitize_name
from asp_playgol.logic.program import rename_predicates
from asp_playgol.solver.asp_program import AspProgram
from asp_playgol.solver.budget import Budget
from asp_playgol.solver.clingo_solver import ClingoSolver
from asp_playgol.synthesis.play.refactoring.candidates import Savings, find_abstraction_candidates
from asp_playgol.synthesis.play.refactoring.names import name_abstractions

_MAX_CONFLICTS = 5_000


def refactor_library(library: Library, domain: Domain) -> Library:
    """Return `library` with `domain.names` applied and with the abstractions that minimize its description length.

    The first-order clauses are otherwise unchanged.
    """
    return learn_abstractions(_apply_domain_names(library, domain), domain)


def learn_abstractions(library: Library, domain: Domain) -> Library:
    """Return `library`, which has no abstractions, with those that minimize its description length."""
    abstractions = _select_abstractions(find_abstraction_candidates(library, domain.negations))
    if not abstractions:
        return library
    reserved_names = {*library.definitions, *domain.steps, *domain.tests}
    members = name_abstractions(abstractions, domain.negations, reserved_names)
    return replace(library, abstractions=AbstractionSet(members, domain.negations))


def _apply_domain_names(library: Library, domain: Domain) -> Library:
    """Return `library` with each predicate that is a key of `domain.names` renamed."""
    new_names: dict[str, str] = {}
    for derived_name, preferred_name in domain.names.items():
        new_names[derived_name] = find_unused_name(
            sanitize_name(preferred_name), library.definitions, domain.steps, domain.tests, new_names.values()
        )
    new_names = {name: new_name for name, new_name in new_names.items() if name in library.definitions}
    if not new_names:
        return library
    return replace(
        library,
        definitions=rename_predicates(library.definitions, new_names),
        costs={new_names.get(name, name): cost for name, cost in library.costs.items()},
        examples={new_names.get(name, name): example for name, example in library.examples.items()},
    )


def _select_abstractions(savings: Savings) -> list[Abstraction]:
    """Return the candidates in `savings` that refactor.lp selects."""
    abstractions = list(savings)
    general_indexes = {
        abstraction.schema: index for index, abstraction in enumerate(abstractions) if abstraction.is_general
    }
    program = AspProgram("refactor")
    options_by_predicate: dict[str, list[tuple[int, int]]] = {}
    for index, abstraction in enumerate(abstractions):
        program.add_fact("abstraction", index, abstraction.size)
        if not abstraction.is_general:
            program.add_fact("specializes", index, general_indexes[abstraction.schema])
        for name, saving in savings[abstraction].items():
            options_by_predicate.setdefault(name, []).append((index, saving))
    # Predicates with equal options have the same optimal choice, so they are encoded as one group.
    group_sizes = Counter(map(tuple, options_by_predicate.values()))
    for group, (options, group_size) in enumerate(group_sizes.items()):
        program.add_facts("saves", [(group, index, saving * group_size) for index, saving in options])
    model = ClingoSolver(program, Budget(), "--opt-strategy=usc,stratify").find_best_model(_MAX_CONFLICTS)
    return [abstractions[int(index)] for (index,) in model.atoms.get("selected", [])] if model else []
