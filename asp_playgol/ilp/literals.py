"""The clause search's representation of clause bodies. Variables are integers, and the head has 0 to arity - 1."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from asp_playgol.ilp.database import Constant, Signature
from asp_playgol.ilp.language import ANONYMOUS, normalize_variables
from asp_playgol.logic.clauses import COMPARISONS, Clause, Literal, Negated, Term, Variable, get_callee

ANONYMOUS_VARIABLE = -1
"""The `_` of a negated literal such as `\\+child(A,_)`."""
_COLOR_REFINEMENT_ROUNDS = 2


class BodyLiteral(NamedTuple):
    """A call of a predicate, its negation, or a comparison. `args` are variable numbers."""

    predicate: str
    args: tuple[int, ...]
    negated: bool = False
    value: Constant | None = None
    """The right operand of a comparison between one variable and a constant."""

    @property
    def signature(self) -> Signature:
        return self.predicate, len(self.args)

    @property
    def is_comparison(self) -> bool:
        return self.predicate in COMPARISONS

    def get_restricted_variables(self, head_arity: int) -> tuple[int, ...]:
        """Return the variables that this literal makes range-restricted.

        A negation or disequality counts only if `head_arity` is 1. It excludes too few tuples of a higher arity.
        """
        if head_arity > 1 and (self.negated or self.predicate == "\\="):
            return ()
        return self.args


type Body = tuple[BodyLiteral, ...]


def count_variables(body: Body, arity: int) -> int:
    """Return the number of named variables of the clause with `body`, whose head has `arity` arguments."""
    return arity + len({arg for literal in body for arg in literal.args if arg >= arity})


def renumber_variables(body: Body, arity: int) -> Body:
    """Return `body` with its non-head variables numbered from `arity` in order of first occurrence."""
    numbers = {ANONYMOUS_VARIABLE: ANONYMOUS_VARIABLE} | {variable: variable for variable in range(arity)}
    return tuple(
        literal._replace(args=tuple([numbers.setdefault(arg, len(numbers) - 1) for arg in literal.args]))
        for literal in body
    )


def compute_variant_key(body: Sequence[BodyLiteral], arity: int) -> frozenset[object]:
    """Return a key that is equal for bodies that differ only in literal order and the names of non-head variables.

    The key comes from color refinement, so it can also be equal for some bodies that are not variants.
    """
    colors: dict[int, object] = {arg: arg if arg < arity else None for literal in body for arg in literal.args}

    def color_literals() -> list[object]:
        return [(literal[0], tuple([colors[arg] for arg in literal.args]), *literal[2:]) for literal in body]

    for _ in range(_COLOR_REFINEMENT_ROUNDS):
        occurrences: dict[int, list[object]] = {arg: [] for arg in colors if arg >= arity}
        for literal, literal_color in zip(body, color_literals(), strict=True):
            for index, arg in enumerate(literal.args):
                if arg >= arity:
                    occurrences[arg].append((literal_color, index))
        colors |= {arg: frozenset(contexts) for arg, contexts in occurrences.items()}
    return frozenset([len(body), *color_literals()])


def to_clause(target: Signature, body: Body) -> Clause:
    """Return the clause for `target` with `body`. Each `=` literal is removed by applying it as a substitution."""
    name, arity = target
    variables = {*range(arity), *(arg for literal in body for arg in literal.args)}
    terms: dict[int, Term] = {arg: ANONYMOUS if arg == ANONYMOUS_VARIABLE else Variable(f"V{arg}") for arg in variables}
    for literal in body:
        if literal.predicate == "=":
            replaced = terms[literal.args[-1]]
            replacement = terms[literal.args[0]] if literal.value is None else literal.value
            if not isinstance(replaced, Variable):
                replaced, replacement = replacement, replaced
            terms = {arg: replacement if term == replaced else term for arg, term in terms.items()}

    def to_literal(literal: BodyLiteral) -> Literal:
        args = [terms[arg] for arg in literal.args]
        if literal.value is not None:
            args.append(literal.value)
        return Literal(Negated(literal.predicate) if literal.negated else literal.predicate, tuple(args))

    head = Literal(name, tuple(terms[variable] for variable in range(arity)))
    literals = tuple(to_literal(literal) for literal in body if literal.predicate != "=")
    return normalize_variables(Clause(head, literals))


def to_body(clause: Clause) -> Body:
    """Return the body of `clause`, with an `=` literal for each constant and each repeated argument of its head."""
    numbers: dict[Term, int] = {ANONYMOUS: ANONYMOUS_VARIABLE}
    equalities = []
    for index, term in enumerate(clause.head.args):
        if numbers.setdefault(term, index) != index:
            equalities.append(BodyLiteral("=", (numbers[term], index)))
    new_numbers = count(len(clause.head.args))

    def get_number(term: Term) -> int:
        if term not in numbers:
            numbers[term] = next(new_numbers)
        return numbers[term]

    literals = []
    for literal in clause.body:
        args, value = literal.args, None
        if literal.predicate in COMPARISONS and not isinstance(operand := args[-1], Variable):
            args, value = args[:-1], operand
        is_negated = isinstance(literal.predicate, Negated)
        literals.append(BodyLiteral(str(get_callee(literal)), tuple(map(get_number, args)), is_negated, value))
    for term, number in numbers.items():
        if not isinstance(term, Variable):
            equalities.append(BodyLiteral("=", (number,), value=term))
    return *literals, *equalities
