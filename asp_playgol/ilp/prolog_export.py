"""Unfolds a learned relational program, and formats it as a self-contained SWI-Prolog file."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path

from asp_playgol.errors import InputError
from asp_playgol.ilp.background.grounding import GroundingFailure
from asp_playgol.ilp.database import GroundBackground, Signature, format_indicator
from asp_playgol.ilp.language import get_signature, list_terms, normalize_variables, substitute_terms
from asp_playgol.ilp.spec import read_background
from asp_playgol.logic.clauses import (
    Clause,
    Literal,
    Negated,
    Term,
    Variable,
    format_clause,
    format_term,
    select_reachable_clauses,
)
from asp_playgol.logic.names import find_unused_name, is_reserved
from asp_playgol.logic.unfolding import unfold_body
from asp_playgol.workers.executor import open_executor
lazy from asp_playgol.ilp.background.swipl import list_reachable_clauses

_BACKGROUND_TIMEOUT_SECONDS = 60


def unfold_relational_program(clauses: Sequence[Clause], targets: Sequence[str]) -> list[Clause]:
    """Return the clauses that `targets` need, with calls inlined up to the body length that `unfold_body` allows.

    A predicate is inlined if it is not recursive and has a single clause, whose head has distinct variables.
    """
    head_predicates = [clause.head.predicate for clause in clauses]
    inlinable_clauses = {
        head.predicate: Clause(head, body)
        for head, body in clauses
        if head_predicates.count(head.predicate) == 1
        and len({arg for arg in head.args if isinstance(arg, Variable)}) == len(head.args)
        and not _is_recursive(head.predicate, clauses)
    }
    variable_ids = count()

    def resolve_literal(literal: Literal) -> Sequence[Literal] | None:
        """Return the body that replaces `literal`, with fresh local variables, or None if it is not inlined."""
        callee = inlinable_clauses.get(literal.predicate)
        if not callee or len(callee.head.args) != len(literal.args):
            return None
        substitution: dict[Term, Term] = {
            term: Variable(f"#{next(variable_ids)}") for term in list_terms(callee) if isinstance(term, Variable)
        }
        substitution.update(zip(callee.head.args, literal.args, strict=True))
        return substitute_terms(callee, substitution).body

    unfolded_clauses = (Clause(head, tuple(unfold_body(body, resolve_literal))) for head, body in clauses)
    return select_reachable_clauses(targets, map(normalize_variables, unfolded_clauses))


def _is_recursive(predicate: str | Variable, clauses: Sequence[Clause]) -> bool:
    reachable_clauses = select_reachable_clauses([predicate], clauses)
    return any(literal.predicate == predicate for clause in reachable_clauses for literal in clause.body)


def format_relational_program(clauses: Sequence[Clause], background_path: Path | None) -> Iterator[str]:
    """Yield the lines of a Prolog file with `clauses`, and the part of the file at `background_path` that they call.

    Learned predicates are tabled, so that any recursion terminates. A table of facts whose name is reserved in Prolog,
    such as length/2, gets the prefix `background_`.
    """
    learned_predicates = dict.fromkeys(get_signature(clause.head) for clause in clauses)
    body_predicates = dict.fromkeys(get_signature(literal) for clause in clauses for literal in clause.body)
    called_predicates = [signature for signature in body_predicates if signature not in learned_predicates]
    background = _evaluate_background(background_path, called_predicates) if background_path else GroundBackground({})
    yield from (":- encoding(utf8).", ":- style_check(-singleton).")
    # If the program calls only tables and library predicates, the only source file is empty.
    if background.sources and any(text for _, text in background.sources.files):
        yield list_reachable_clauses(background.sources, called_predicates, _BACKGROUND_TIMEOUT_SECONDS)
        tables = {}
    else:
        tables = {key: background.tables[key] for key in called_predicates if key in background.tables}
    used_names = {name for name, _ in (*called_predicates, *learned_predicates)}
    new_names = {name: find_unused_name(f"background_{name}", used_names) for name, _ in tables if is_reserved(name)}

    def rename_literal(literal: Literal) -> Literal:
        name = new_names.get(str(literal.predicate))
        if name is None:
            return literal
        return Literal(Negated(name) if isinstance(literal.predicate, Negated) else name, literal.args)

    for name, arity in learned_predicates:
        yield f":- table {format_term(name)}/{arity}."
    yield from (format_clause(Clause(head, tuple(map(rename_literal, body)))) for head, body in clauses)
    for (name, _), rows in tables.items():
        yield from (format_clause(Clause(rename_literal(Literal(name, row)), ())) for row in rows)


def _evaluate_background(path: Path, predicates: Iterable[Signature]) -> GroundBackground:
    """Return the background at `path`, with only the rules that `predicates` depend on evaluated."""
    indicators = list(map(format_indicator, predicates))
    with open_executor(1) as executor:
        result = read_background(path).evaluate_rules(
            executor, _BACKGROUND_TIMEOUT_SECONDS, indicators, restricted=True
        )
    if isinstance(result, GroundingFailure):
        raise InputError(result.reason)
    return result
