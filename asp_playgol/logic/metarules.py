"""Metarules: second-order clauses, whose predicate symbols are variables."""

from collections.abc import Iterable
from typing import NamedTuple

from asp_playgol.errors import InputError, quote_value
from asp_playgol.logic.clauses import Clause, Variable
from asp_playgol.logic.parser import parse_clause
from asp_playgol.logic.program import to_body

NAMED_METARULES = {
    "ident": "P(A,B) :- Q(A,B)",
    "precon": "P(A,B) :- Q(A), R(A,B)",
    "postcon": "P(A,B) :- Q(A,B), R(B)",
    "chain": "P(A,B) :- Q(A,C), R(C,B)",
    "tailrec": "P(A,B) :- Q(A,C), P(C,B)",
    "guard": "P(A,A) :- Q(A)",
    "inverse": "P(A,B) :- Q(B,A)",
    "same": "P(A) :- Q(A)",
    "both": "P(A) :- Q(A), R(A)",
    "some": "P(A) :- Q(A,B)",
    "has": "P(A) :- Q(A,B), R(B)",
}


class Metarule(NamedTuple):
    name: str
    """A key of `NAMED_METARULES`, or else the text of `clause`."""
    clause: Clause

    @property
    def is_recursive(self) -> bool:
        return any(literal.predicate == self.clause.head.predicate for literal in self.clause.body)

    @property
    def step_count(self) -> int:
        """The number of dyadic body literals."""
        return sum(len(literal.args) == 2 for literal in self.clause.body)

    @property
    def has_inner_recursion(self) -> bool:
        """Whether a body literal other than the last calls the head predicate."""
        return any(literal.predicate == self.clause.head.predicate for literal in self.clause.body[:-1])


def parse_metarules(texts: Iterable[str]) -> tuple[Metarule, ...]:
    """Return the distinct metarules of `texts`, each of which is a key of `NAMED_METARULES` or a clause."""
    return tuple(_parse_metarule(text) for text in dict.fromkeys(texts))


def _parse_metarule(text: str) -> Metarule:
    if text not in NAMED_METARULES and "(" not in text:
        raise InputError(
            f"unknown metarule {quote_value(text)}: expected a clause or one of {', '.join(NAMED_METARULES)}"
        )
    clause = parse_clause(NAMED_METARULES.get(text, text))
    if not isinstance(clause.head.predicate, Variable):
        raise InputError(f"the metarule {quote_value(text)} must have a variable, such as P, as its head predicate")
    return Metarule(text, clause)


def find_matching_metarule(clause: Clause, metarules: Iterable[Metarule]) -> str | None:
    """Return the name of the first of `metarules` of which the forward-chained `clause` is an instance, or None."""
    calls = to_body(clause)

    def matches_metarule(metarule: Clause) -> bool:
        if [call.is_test for call in to_body(metarule)] != [call.is_test for call in calls]:
            return False
        substitution: dict[object, object] = {}
        for literal, call in zip(metarule.body, calls, strict=True):
            is_recursive_call = call.name == clause.head.predicate
            if (literal.predicate == metarule.head.predicate) != is_recursive_call:
                return False
            if isinstance(literal.predicate, str) and literal.predicate != call.name:
                return False
            if substitution.setdefault(literal.predicate, call) != call:
                return False
        return True

    return next((name for name, metarule in metarules if matches_metarule(metarule)), None)
