"""Abstractions of the background, one for each example that clingo is given.

An abstraction keeps some constants concrete. For a positive example it maps all others to one summary constant. That
over-approximates: a program that proves the example in the background proves it in the abstraction. For a negative
example it drops the facts with other constants. That under-approximates: a program that proves the example in the
abstraction proves it in the background. So no consistent program is excluded. When an inconsistent program is
proposed, more constants are made concrete (counterexample-guided abstraction refinement).
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from asp_playgol.ilp.database import CallPattern, Constant, Database
from asp_playgol.ilp.examples import RelationExample


@dataclass(frozen=True)
class BackgroundAbstraction:
    examples: Sequence[RelationExample]
    concrete_constants: Sequence[Constant]
    has_summary: bool
    facts: Sequence[tuple[str, CallPattern]]
    """Pairs of a predicate name and arguments. None is the summary constant."""


def create_exact_abstraction(
    database: Database, examples: Sequence[RelationExample], extra_constants: Iterable[Constant]
) -> BackgroundAbstraction:
    """Return the whole of `database` as one abstraction for all `examples`, in which every constant is concrete."""
    example_rows = (example.row for example in examples)
    constants = dict.fromkeys(chain(*example_rows, database.facts_by_constant, extra_constants))
    facts = [(name, row) for (name, _), rows in database.tables.items() for row in rows]
    return BackgroundAbstraction(examples, list(constants), has_summary=False, facts=facts)


def abstract_background(
    database: Database, example: RelationExample, constants: Iterable[Constant]
) -> BackgroundAbstraction:
    """Return the abstraction of `database` for `example` in which only `constants` are concrete."""
    concrete_constants = dict.fromkeys(constants)
    incident_facts = dict.fromkeys(
        fact for constant in concrete_constants for fact in database.facts_by_constant.get(constant, ())
    )
    facts = [
        (name, tuple([value if value in concrete_constants else None for value in row])) for name, row in incident_facts
    ]
    incident_counts = Counter((name, len(row)) for name, row in incident_facts)
    for (name, arity), rows in database.tables.items():
        if incident_counts[name, arity] < len(rows):  # some fact has no concrete constant
            facts.append((name, (None,) * arity))
    has_summary = not example.is_negative
    facts = [(name, args) for name, args in dict.fromkeys(facts) if has_summary or None not in args]
    return BackgroundAbstraction([example], list(concrete_constants), has_summary, facts)
