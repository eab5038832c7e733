"""Replaces calls in a forward-chained program."""

from collections.abc import Mapping, Sequence

from asp_playgol.logic.clauses import Clause
from asp_playgol.logic.program import Call, Definitions, from_clauses, to_clauses


def substitute_calls(definitions: Definitions, replacements: Mapping[Call, Call]) -> Definitions:
    """Return `definitions` with each call that is a key of `replacements` replaced by its value."""
    return {
        name: tuple(tuple(replacements.get(call, call) for call in body) for body in bodies)
        for name, bodies in definitions.items()
    }


def replace_calls(clauses: Sequence[Clause], replacements: Mapping[Call, Call]) -> tuple[Clause, ...]:
    """Return `clauses` with `substitute_calls` applied."""
    if not replacements:
        return tuple(clauses)
    return tuple(to_clauses(substitute_calls(from_clauses(clauses), replacements)))
