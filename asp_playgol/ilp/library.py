"""The saved library of relations: the clauses of solved tasks, which later tasks may call."""

from collections.abc import Collection, Sequence

from asp_playgol.ilp.database import Signature
from asp_playgol.ilp.language import get_signature
from asp_playgol.logic.clauses import COMPARISONS, Clause, select_reachable_clauses
from asp_playgol.tasks import Result


def extend_relation_library(library: Sequence[Clause], results: Sequence[Result]) -> tuple[Clause, ...]:
    """Return `library` plus the programs of the solved `results`, except those that only rename a saved predicate."""
    saved_predicates = {clause.head.predicate for clause in library}

    def is_alias(result: Result) -> bool:
        head, body = result.program[0]
        calls_saved_predicate = (
            len(body) == 1 and type(body[0].predicate) is str and body[0].predicate in saved_predicates
        )
        return result.clauses == 1 and calls_saved_predicate and body[0].args == head.args

    programs = (result.program for result in results if result.solved and not is_alias(result))
    return tuple(dict.fromkeys([*library, *(clause for program in programs for clause in program)]))


def select_usable_clauses(library: Sequence[Clause], background: Collection[Signature]) -> list[Clause]:
    """Return the clauses of the predicates of `library` that can run on the predicates `background`.

    Such a predicate calls, directly or not, only predicates that exactly one of `library` and `background` defines.
    """
    defined = {get_signature(clause.head) for clause in library}

    def is_usable(clause: Clause) -> bool:
        signatures = (get_signature(literal) for literal in (clause.head, *clause.body))
        return all((key in defined) != (key in background) or key[0] in COMPARISONS for key in signatures)

    return [
        clause for clause in library if all(map(is_usable, select_reachable_clauses([clause.head.predicate], library)))
    ]
