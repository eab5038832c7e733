"""A library under extension, which stores each distinct program once."""

from collections.abc import Hashable
from dataclasses import replace

from asp_playgol.domain import Domain
from asp_playgol.logic.library import Library
from asp_playgol.logic.metarules import parse_metarules
from asp_playgol.logic.names import find_unused_name
from asp_playgol.logic.program import Body, Definitions, pass_parameter, rename_predicates, unfold_predicate
from asp_playgol.solver.clingo_solver import AnswerSet
from asp_playgol.synthesis.play.predicate_names import derive_predicate_name
from asp_playgol.synthesis.search.skeletons import TARGET, Skeleton, decode_clauses, instantiate_skeleton


class LibraryDraft:
    """The `definitions` and `costs` of `library`, and those that are added. No existing definition changes."""

    def __init__(self, domain: Domain, library: Library) -> None:
        self._primitive_names = {*domain.steps, *domain.tests}
        self._metarules = parse_metarules(domain.metarules)
        self.definitions = dict(library.definitions)
        self.costs = dict(library.costs)
        self._names_by_key = {_compute_key(name, self.definitions): name for name in reversed(self.costs)}

    def add_program(self, program: Definitions, cost: int, stem: str = "") -> str:
        """Make the first predicate of `program` visible at no more than `cost`, and return its name in the library.

        If a visible predicate unfolds to the same clauses, that one is used. Otherwise the name comes from `stem`, or
        by default from the clauses.
        """
        program = _number_predicates(program)
        target, definitions = TARGET, self.definitions | program
        key = _compute_key(target, definitions)
        if key not in self._names_by_key:
            stem = stem or derive_predicate_name(target, definitions)
            names: dict[str, str] = {}
            for name in program:
                names[name] = find_unused_name(stem, self.definitions, self._primitive_names, names.values())
                stem = names[target]
            self.definitions |= rename_predicates(program, names)
            self._names_by_key[key] = names[target]
        name = self._names_by_key[key]
        self.costs[name] = min(cost, self.costs.get(name, cost))
        return name

    def has_program(self, program: Definitions) -> bool:
        """Return whether a visible predicate unfolds to the same clauses as the first predicate of `program`."""
        return _compute_key(TARGET, self.definitions | _number_predicates(program)) in self._names_by_key

    def lower_cost(self, name: str, cost: int) -> None:
        """Make `cost` an upper bound on the cost of `name`, if that is a visible predicate."""
        if name in self.costs:
            self.costs[name] = min(cost, self.costs[name])

    def can_instantiate(self, body: Body) -> bool:
        """Return whether clingo can express the sequence `body` as instances of the metarules."""
        return self._find_clause_model(body) is not None

    def instantiate_sequence(self, body: Body) -> Definitions:
        """Return instances of the metarules that make the calls of `body` in turn. `can_instantiate` must hold."""
        model = self._find_clause_model(body)
        assert model
        literals = {(clause, position): body[int(hole)] for clause, position, hole in model.atoms["hole_at"]}
        return pass_parameter(decode_clauses(model, literals))

    def _find_clause_model(self, body: Body) -> AnswerSet | None:
        tests = frozenset(index for index, call in enumerate(body) if call.is_test)
        return instantiate_skeleton(self._metarules, replace(Skeleton.from_length(len(body)), tests=tests), len(body))


def _number_predicates(program: Definitions) -> dict[str, tuple[Body, ...]]:
    """Return `program` with placeholder names, of which the first is `TARGET`."""
    return rename_predicates(program, {name: f"#{number}" for number, name in enumerate(program, 1)})


def _compute_key(name: str, definitions: Definitions) -> Hashable:
    """Return a value that is equal for two predicates if they unfold to the same clauses, apart from their names."""
    return tuple(_number_predicates(unfold_predicate(name, definitions)).values())
