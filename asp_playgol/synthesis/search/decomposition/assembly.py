"""Assembles a program from parts. clingo writes each new predicate as instances of the metarules."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import count
from typing import NamedTuple

from asp_playgol.domain import STEP_COST, Emit
from asp_playgol.logic.program import (
    Body,
    Call,
    Definitions,
    iter_all_calls,
    rename_predicates,
    select_reachable_definitions,
)
from asp_playgol.solver.asp_program import AspProgram, quote_asp_name
from asp_playgol.solver.budget import ProblemTooLargeError
from asp_playgol.solver.clingo_solver import ClingoSolver
from asp_playgol.synthesis.search.context import SearchContext
from asp_playgol.synthesis.search.skeletons import (
    TARGET,
    Skeleton,
    decode_clauses,
    encode_skeleton,
    has_predicate_restrictions,
    instantiate_skeleton,
)
from asp_playgol.synthesis.search.sketch import Hypothesis


class Part(NamedTuple):
    """Calls that run in order. The default is the empty part, which has no effect."""

    calls: Body = ()
    cost: int = 0
    """The cost of the background predicates among `calls`. The `ProgramAssembler` has that of invented ones."""


type Production = Sequence[Part | str]
"""The body of a new predicate: parts, and the names of new predicates."""


class ProgramAssembler:
    """Stores the invented predicates of the parts, under unique names."""

    def __init__(self, context: SearchContext) -> None:
        self._context = context
        self._names = (f"#part{number}" for number in count())
        self.definitions: dict[str, tuple[Body, ...]] = {}
        self._costs: dict[str, int] = {}

    def create_part(self, step: Call) -> Part:
        """Return the part that calls the primitive `step`."""
        return Part((step,), self._context.background.domain.costs.get(step.name, STEP_COST))

    def add_hypothesis(self, hypothesis: Hypothesis) -> Part:
        """Return the part that runs `hypothesis`. A single call needs no predicate of its own."""
        match list(hypothesis.task_definitions.values()):
            case [((call,),)] if not call.is_test:
                return Part((call,), hypothesis.cost)
        return self._add_definitions(hypothesis.task_definitions, hypothesis.cost)

    def define_predicates(self, **productions: Sequence[Production]) -> Part:
        """Define a predicate for each keyword of `productions`, and return the part that calls the first.

        Raise ProblemTooLargeError if the metarules cannot express them within `max_clauses`.
        """
        cost = 0
        definitions: dict[str, tuple[Body, ...]] = {}
        for name, bodies in productions.items():
            cost += sum(item.cost for body in bodies for item in body if isinstance(item, Part))
            definitions[f"#{name}"] = tuple(map(_flatten_production, bodies))
        skeleton, calls = _to_skeleton(definitions)
        model = instantiate_skeleton(self._context.background.metarules, skeleton, self._context.settings.max_clauses)
        if model is None:
            raise ProblemTooLargeError
        literals = {(clause, position): calls[int(hole)] for clause, position, hole in model.atoms["hole_at"]}
        return self._add_definitions(decode_clauses(model, literals), cost)

    def measure_cost(self, part: Part) -> int:
        """Return the cost of `part` and of its invented predicates, each counted once."""
        return part.cost + sum(self._costs.get(name, 0) for name in self._select_definitions(part))

    def is_stateless(self, part: Part) -> bool:
        """Return whether `part` only writes, and so does the same wherever the cursor is."""
        definitions = self._select_definitions(part)
        calls = (call for call in (*part.calls, *iter_all_calls(definitions)) if call.name not in definitions)
        return all(self._context.background.domain.steps.get(call.name) is Emit for call in calls)

    def create_hypothesis(self, part: Part, encode_choice: Callable[[AspProgram], None] | None = None) -> Hypothesis:
        """Return the program of `part`, a result of `define_predicates`.

        `encode_choice` adds the problem from which clingo chose the parts to the encoding that is shown to the user.
        """
        definitions = self._select_definitions(part)
        new_names = {name: f"#{number}" for number, name in enumerate(definitions, 1)}
        definitions = rename_predicates(definitions, new_names)
        get_asp_program = partial(self._encode_program, definitions, encode_choice)
        return Hypothesis(definitions, self.measure_cost(part), get_asp_program)

    def is_permitted(self, hypothesis: Hypothesis) -> bool:
        """Return whether all of `hypothesis` satisfies `max_clauses`, the metarules and the user's constraints."""
        context = self._context
        if hypothesis.clause_count > context.settings.max_clauses:
            return False
        if not (context.settings.constraints or has_predicate_restrictions(context.background.metarules)):
            return True
        asp_program = self._encode_program(hypothesis.task_definitions, None)
        return ClingoSolver(asp_program, context.budget).find_first_model() is not None

    def _add_definitions(self, definitions: Definitions, cost: int) -> Part:
        new_names = dict(zip(definitions, self._names, strict=False))
        self.definitions |= rename_predicates(definitions, new_names)
        self._costs[new_names[TARGET]] = cost
        return Part((Call(new_names[TARGET]),))

    def _select_definitions(self, part: Part) -> Definitions:
        return select_reachable_definitions((call.name for call in part.calls), self.definitions)

    def _encode_program(
        self, definitions: Definitions, encode_choice: Callable[[AspProgram], None] | None
    ) -> AspProgram:
        """Return the problem of writing `definitions` as metarule instances, under the user's constraints."""
        settings = self._context.settings
        skeleton, calls = _to_skeleton(definitions)
        ids_by_name = {name: index for index, name in enumerate(dict.fromkeys(map(str, calls)))}
        asp_program = AspProgram()
        metarules = self._context.background.metarules
        encode_skeleton(asp_program, skeleton, metarules, settings.max_clauses, ids_by_name, any_nesting=False)
        asp_program.add_heading("The background predicates, and the holes that the subproblems assigned them to.")
        for name, predicate_id in ids_by_name.items():
            asp_program.add_fact("name", predicate_id, quote_asp_name(name))
        asp_program.add_facts("fill", [(hole, ids_by_name[str(call)]) for hole, call in enumerate(calls)])
        if settings.constraints:
            asp_program.add_heading("Your constraints.")
            asp_program.add_statement(settings.constraints)
        if encode_choice:
            encode_choice(asp_program)
        return asp_program


def join_parts(parts: Iterable[Part]) -> Part:
    """Return the part that runs `parts` in order."""
    part_list = list(parts)
    return Part(tuple(call for part in part_list for call in part.calls), sum(part.cost for part in part_list))


def _flatten_production(production: Production) -> Body:
    return join_parts(item if isinstance(item, Part) else Part((Call(f"#{item}"),)) for item in production).calls


def _to_skeleton(definitions: Mapping[str, tuple[Body, ...]]) -> tuple[Skeleton, list[Call]]:
    """Return `definitions` as a skeleton, and the call in each hole. Each call of another predicate is a hole."""
    calls = [call for call in iter_all_calls(definitions) if call.name not in definitions]
    literals = {name: -number for number, name in enumerate(definitions, 1)}
    holes = count()
    predicates = tuple(
        tuple(tuple(literals.get(call.name) or next(holes) for call in body) for body in bodies)
        for bodies in definitions.values()
    )
    return Skeleton(predicates, frozenset(hole for hole, call in enumerate(calls) if call.is_test)), calls
