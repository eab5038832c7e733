"""Saved programs of the `strings` domain, for tests that apply a program without learning it."""

from dataclasses import replace

from asp_playgol import SavedProgram
from asp_playgol.logic.parser import parse_clause


def make_program(*clause_texts, domain="strings", options=None):
    """Return a saved program whose target is the head of the first clause."""
    clauses = tuple(map(parse_clause, clause_texts))
    return SavedProgram(domain, options or {}, "answer", clauses[0].head.predicate, clauses)


COPY_PROGRAM = make_program("f(A,A):-at_end(A).", "f(A,B):-copy1(A,C),f(C,B).")
AFTER_SPACE_PROGRAM = make_program(
    "f(A,B):-is_text(A,' '),g(A,B).",
    "f(A,B):-not_text(A,' '),skip1(A,C),f(C,B).",
    "g(A,B):-skip1(A,C),rest(C,B).",
    "rest(A,A):-at_end(A).",
    "rest(A,B):-copy1(A,C),rest(C,B).",
)
"""Copies all that follows the first space, and fails if there is none."""
SAVED_COLUMN_PROGRAM = replace(AFTER_SPACE_PROGRAM, task="last", columns=("name",))
"""The same program, as if `fill` had learned it from the column `name` for the column `last`."""
