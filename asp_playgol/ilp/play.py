"""Play for relations: invents predicates from the background alone, and keeps those whose extension is new."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from asp_playgol.ilp.database import Constant, Database, FactTables, GroundTuple, Signature
from asp_playgol.ilp.evaluation.interpreter import DatalogProgram, TabledEvaluation
from asp_playgol.ilp.language import normalize_variables
from asp_playgol.logic.clauses import Clause, Literal
from asp_playgol.logic.metarules import parse_metarules
from asp_playgol.logic.names import find_unused_name, sanitize_name
from asp_playgol.settings import PlaySettings
from asp_playgol.solver.asp_program import AspProgram
from asp_playgol.solver.budget import Budget, BudgetExhaustedError
from asp_playgol.solver.clingo_solver import ClingoSolver


class _DefinitionSchema(NamedTuple):
    name_template: str
    clauses: Sequence[tuple[str, Sequence[int]]]
    """For each clause, its metarule and the index of each body literal's callee. -1 is the predicate being defined."""


_SCHEMAS = {
    "union": _DefinitionSchema("{0}_or_{1}", [("ident", [0]), ("ident", [1])]),
    "closure": _DefinitionSchema("{0}_repeated", [("ident", [0]), ("tailrec", [0, -1])]),
    "chain": _DefinitionSchema("{0}_then_{1}", [("chain", [0, 1])]),
    "has": _DefinitionSchema("{0}_is_{1}", [("has", [0, 1])]),
}
"""By output predicate of inventions.lp. Unions and closures are tried first: no single clause can replace them."""
_ROUND_COUNT = 2
_MAX_STEPS_PER_FACT = 20
"""A definition that needs more evaluation steps for each background fact holds of too many tuples to be useful."""


def invent_predicates(background: tuple[FactTables, Collection[str]], job: tuple[PlaySettings, float]) -> list[Clause]:
    """Return the clauses of at most `play.keep` invented predicates, out of `play.tasks` definitions tried.

    `background` holds the facts and the reserved predicate names; `job` holds the settings and the timeout in seconds.
    Each invented predicate has a non-empty extension that no other predicate has.
    """
    tables, reserved_names = background
    settings, timeout_seconds = job
    known_tables = {signature: rows for signature, rows in tables.items() if signature[1] in (1, 2)}
    extensions = {frozenset(rows) for rows in known_tables.values()} | {frozenset[GroundTuple]()}
    max_steps = _MAX_STEPS_PER_FACT * sum(map(len, known_tables.values()))
    budget = Budget(timeout_seconds)
    library: list[Clause] = []
    recent_predicates = list(known_tables)
    remaining_attempts = settings.tasks
    invented_count = 0
    with suppress(BudgetExhaustedError):
        for round_index in range(_ROUND_COUNT if settings.reuse_invented else 1):
            database = Database(dict(known_tables))
            definitions = list(_enumerate_definitions(known_tables, recent_predicates, budget))
            recent_predicates = []
            remaining_rounds = _ROUND_COUNT - round_index
            max_invented_count = math.ceil(settings.keep / remaining_rounds)
            for schema, callees in definitions[: math.ceil(remaining_attempts / remaining_rounds)]:
                remaining_attempts -= 1
                stem = sanitize_name(schema.name_template.format(*callees))
                name = find_unused_name(stem, reserved_names, {signature[0] for signature in (*tables, *known_tables)})
                clauses = list(_instantiate_schema(schema, [*callees, name]))
                arity = len(clauses[0].head.args)
                evaluation = TabledEvaluation(DatalogProgram(clauses, database), name, (None,) * arity)
                rows = evaluation.find_answers(budget, max_steps)
                if rows and frozenset(rows) not in extensions and invented_count < max_invented_count:
                    extensions.add(frozenset(rows))
                    known_tables[name, arity] = rows
                    recent_predicates.append((name, arity))
                    library += clauses
                    invented_count += 1
    return library


def _enumerate_definitions(
    tables: FactTables, recent_predicates: Collection[Signature], budget: Budget
) -> Iterator[tuple[_DefinitionSchema, list[str]]]:
    """Yield the schema and the callees of each definition over `tables` that calls one of `recent_predicates`."""
    asp_program = AspProgram("inventions")
    signatures = list(tables)
    constants_by_argument: dict[tuple[int, int], set[Constant]] = {}
    for number, signature in enumerate(signatures):
        arity = signature[1]
        asp_program.add_fact("monadic" if arity == 1 else "dyadic", number)
        if signature in recent_predicates:
            asp_program.add_fact("recent", number)
        for index in range(arity):
            constants_by_argument[number, index + 1] = {row[index] for row in tables[signature]}
    for first, second in product(constants_by_argument, repeat=2):
        if not constants_by_argument[first].isdisjoint(constants_by_argument[second]):
            asp_program.add_fact("overlaps", *first, *second)
    atoms = [re.findall(r"\w+", atom) for [atom] in ClingoSolver(asp_program, budget).iter_models()]
    atoms.sort(key=lambda tokens: (list(_SCHEMAS).index(tokens[0]), *map(int, tokens[1:])))
    for schema_name, *numbers in atoms:
        yield _SCHEMAS[schema_name], [signatures[int(number)][0] for number in numbers]


def _instantiate_schema(schema: _DefinitionSchema, names: list[str]) -> Iterator[Clause]:
    """Yield the clauses of `schema`. `names` holds the callees, followed by the predicate being defined."""
    for metarule, callee_indices in schema.clauses:
        [(_, (head, body))] = parse_metarules([metarule])
        literals = (Literal(names[index], literal.args) for index, literal in zip(callee_indices, body, strict=True))
        yield normalize_variables(Clause(Literal(names[-1], head.args), tuple(literals)))
