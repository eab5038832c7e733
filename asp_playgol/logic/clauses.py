"""Clauses whose arguments are variables and constants, and their formatting as Prolog text."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from asp_playgol.logic.graphs import find_reachable


class Variable(NamedTuple):
    name: str


class _TaggedString(str):
    """A string that equals only strings of its own type, and so never the atom with the same spelling."""

    __slots__ = ()
    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and str.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other


class Verbatim(_TaggedString):
    """A constant that is stored as its Prolog text: a decimal, a string, a list or a compound term."""

    __slots__ = ()


class Negated(_TaggedString):
    """The predicate name of a literal under negation as failure."""

    __slots__ = ()


type Term = Variable | str | int
COMPARISONS = frozenset(("=", "\\=", "<", "=<", ">", ">="))


class Literal(NamedTuple):
    predicate: str | Variable  # a variable only in a metarule
    args: tuple[Term, ...]

    def __str__(self) -> str:
        return format_literal(self)


class Clause(NamedTuple):
    head: Literal
    body: tuple[Literal, ...]

    def __str__(self) -> str:
        return format_clause(self)


def select_reachable_clauses(roots: Iterable[str | Variable], clauses: Iterable[Clause]) -> list[Clause]:
    """Return the `clauses` of the predicates `roots` and of their transitive callees, in breadth-first order."""
    definitions: dict[str | Variable, list[Clause]] = {}
    for clause in clauses:
        definitions.setdefault(clause.head.predicate, []).append(clause)

    def list_callees(predicate: str | Variable) -> list[str | Variable]:
        return [get_callee(literal) for clause in definitions.get(predicate, ()) for literal in clause.body]

    return [clause for predicate in find_reachable(roots, list_callees) for clause in definitions.get(predicate, ())]


def get_callee(literal: Literal) -> str | Variable:
    """Return the predicate that `literal` calls, without any negation."""
    return str(literal.predicate) if isinstance(literal.predicate, Negated) else literal.predicate


PLAIN_ATOM = re.compile(r"[a-z][A-Za-z0-9_]*")
"""Matches an atom that needs no quotes."""
_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\t": "\\t"})


def format_term(term: Term) -> str:
    """Return the Prolog text of `term`, in quotes only if it needs them."""
    if isinstance(term, Variable):
        return term.name
    return str(term) if isinstance(term, int | Verbatim) or PLAIN_ATOM.fullmatch(term) else quote_atom(term)


def quote_atom(atom: str) -> str:
    """Return `atom` in single quotes, with escape sequences for unprintable characters."""
    text = atom.translate(_ESCAPES)
    if not text.isprintable():
        text = "".join([char if char.isprintable() else f"\\x{ord(char):x}\\" for char in text])
    return f"'{text}'"


def format_literal(literal: Literal) -> str:
    """Return the Prolog text of `literal`. A comparison is written with its infix operator."""
    if literal.predicate in COMPARISONS and len(literal.args) == 2:
        return f" {literal.predicate} ".join(map(format_term, literal.args))
    name = format_term(literal.predicate)
    if isinstance(literal.predicate, Negated):
        name = f"\\+{name}"
    return f"{name}({','.join(map(format_term, literal.args))})" if literal.args else name


def format_clause(clause: Clause) -> str:
    """Return the Prolog text of `clause`, as the papers print it: `f(A,B):-skip1(A,C),f(C,B).`"""
    body = ",".join(map(format_literal, clause.body))
    neck = ":- " if body.startswith(("\\", "-")) else ":-"  # adjacent symbol characters would form one token
    return format_literal(clause.head) + (f"{neck}{body}." if body else ".")
