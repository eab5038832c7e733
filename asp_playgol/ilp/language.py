"""The hypothesis language of meta-interpretive learning, and operations on the terms of function-free clauses."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from string import ascii_uppercase

from asp_playgol.ilp.database import Constant, Database, Signature
from asp_playgol.logic.clauses import Clause, Literal, Term, Variable
from asp_playgol.logic.metarules import Metarule, parse_metarules

ANONYMOUS = Variable("_")
_DYADIC_METARULES = ("ident", "inverse", "chain")
_MONADIC_METARULES = ("same", "both", "has", "some", "precon", "postcon", "P(A) :- Q(A,A)")


def get_default_metarules(arities: Iterable[int]) -> tuple[Metarule, ...]:
    """Return the dyadic metarules and, if `arities` contains 1, those with a monadic literal."""
    if 1 in arities:
        return parse_metarules(_DYADIC_METARULES + _MONADIC_METARULES)
    return parse_metarules(_DYADIC_METARULES)


def is_constant_placeholder(term: Term) -> bool:
    """Return whether `term` is a metarule argument, such as #X, that stands for a learned constant."""
    return isinstance(term, Variable) and term.name.startswith("#")


def list_terms(clause: Clause) -> list[Term]:
    """Return the distinct arguments of `clause`, in order of first occurrence."""
    return list(dict.fromkeys(arg for literal in (clause.head, *clause.body) for arg in literal.args))


def substitute_terms(clause: Clause, substitution: Mapping[Term, Term]) -> Clause:
    """Return `clause` with `substitution` applied to the arguments of its literals."""
    head, *body = (
        Literal(literal.predicate, tuple(substitution.get(arg, arg) for arg in literal.args))
        for literal in (clause.head, *clause.body)
    )
    return Clause(head, tuple(body))


def normalize_variables(clause: Clause) -> Clause:
    """Return `clause` with its variables renamed to A, B, ..., Z, A1, B1, ... in order of first occurrence."""
    names = (f"{letter}{suffix or ''}" for suffix in count() for letter in ascii_uppercase)
    variables = [term for term in list_terms(clause) if isinstance(term, Variable) and term != ANONYMOUS]
    return substitute_terms(clause, {variable: Variable(next(names)) for variable in variables})


def get_signature(literal: Literal) -> Signature:
    return str(literal.predicate), len(literal.args)


def format_asp_tuple(items: Iterable[object]) -> str:
    """Return `items` as an ASP tuple term. A tuple of one item needs a trailing comma."""
    texts = [str(item) for item in items]
    return f"({texts[0]},)" if len(texts) == 1 else f"({','.join(texts)})"


@dataclass(frozen=True)
class MetaruleLanguage:
    """The metarules of a task, and the predicates with which they may be instantiated."""

    metarules: Sequence[Metarule]
    database: Database
    library: Sequence[Clause] = ()
    """The clauses of predicates that were learned before this task."""
    prunes_redundant: bool = True
    """Whether to exclude programs that are equivalent to another program of the language."""

    @cached_property
    def predicates(self) -> list[Signature]:
        """The predicates of the database's tables, followed by those of `library`."""
        library_predicates = (get_signature(clause.head) for clause in self.library)
        return list(dict.fromkeys([*self.database.tables, *library_predicates]))

    @cached_property
    def learns_constants(self) -> bool:
        """Whether any metarule has a constant placeholder."""
        return any(is_constant_placeholder(term) for _, clause in self.metarules for term in list_terms(clause))

    def iterate_fixed_constants(self) -> Iterator[Constant]:
        """Yield the constants that occur in the metarules and in `library`."""
        for clause in (*(clause for _, clause in self.metarules), *self.library):
            yield from (term for term in list_terms(clause) if not isinstance(term, Variable))
