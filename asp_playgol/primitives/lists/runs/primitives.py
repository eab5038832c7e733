"""The steps and the test whose constants have operands that measure spans."""

from functools import partial
from pathlib import Path

from asp_playgol.domain import Emit
from asp_playgol.primitives.definition import Primitive, PrologHelpers
from asp_playgol.primitives.lists.operands import RELATIONS, parse_expression
from asp_playgol.primitives.lists.phrases import build_phrase
from asp_playgol.primitives.lists.runs.phrases import describe_comparison, describe_index, describe_span_operand
from asp_playgol.primitives.lists.runs.spans import evaluate_span_operand
from asp_playgol.primitives.lists.state import ListState
from asp_playgol.primitives.lists.steps import copy1, skip1
from asp_playgol.primitives.operators import OPERATORS

_PROLOG_HELPERS = PrologHelpers(partial(Path(__file__).with_name("helpers.pl").read_text, "utf-8"), is_optional=True)


def copy_attribute(state: ListState, operand: str) -> Emit | ListState:
    """Write `operand`, or the next element if `operand` is missing, and advance."""
    number = evaluate_span_operand(state, operand)
    return copy1(state) if number is None or state[1] == len(state[0]) else Emit(skip1(state), number)


COPY_ATTRIBUTE = Primitive(
    "copy_attribute",
    copy_attribute,
    constant_kind="span_operand",
    cost=11,
    phrase=build_phrase("write {} (or else the next element), and skip an element", describe_span_operand),
    prolog="""
        copy_attribute(A,B,Operand) :-
            ( not_at_end(A), span_operand(Operand,A,X) -> emit_number(A,X,C), skip1(C,B) ; copy1(A,B) ).
    """,
    prolog_helpers=_PROLOG_HELPERS,
)


def evaluate_index(state: ListState, expression: str) -> int | None:
    """Return the value of `expression`, an operand or an operation on two. None if it is missing or undefined."""
    if " " not in expression:
        return evaluate_span_operand(state, expression)
    _, subject, name, operand = parse_expression(expression)
    left, right = evaluate_span_operand(state, subject or "index"), evaluate_span_operand(state, operand)
    return None if left is None or right is None else OPERATORS[name](left, right)


def copy_at(state: ListState, expression: str) -> Emit | ListState:
    """Write the element at the index `expression`, and advance.

    An index outside the list has the element 0. If `expression` has no value, the next element is written.
    """
    items, index = state[0], evaluate_index(state, expression)
    if index is None or state[1] == len(items):
        return copy1(state)
    return Emit(skip1(state), items[index] if 0 <= index < len(items) else 0)


COPY_AT = Primitive(
    "copy_at",
    copy_at,
    constant_kind="span_index",
    cost=11,
    phrase=build_phrase(
        "write the element whose index is {} (0 outside the list; the next element if there is no such index), "
        "and skip an element",
        describe_index,
    ),
    prolog="""
        copy_at(A,B,Expression) :-
            (   not_at_end(A), span_index(Expression,A,I)
            ->  whole_list(A,All), ( I >= 0, nth0(I,All,X) -> true ; X = 0 ), emit_number(A,X,C), skip1(C,B)
            ;   copy1(A,B)
            ).
    """,
    prolog_helpers=_PROLOG_HELPERS,
)


def span_is(state: ListState, comparison: str) -> bool:
    """Return whether both operands of `comparison` exist, and its relation holds between them."""
    _, subject, name, operand = parse_expression(comparison)
    left, right = evaluate_span_operand(state, subject or "next"), evaluate_span_operand(state, operand)
    return left is not None and right is not None and RELATIONS[name](left, right)


SPAN_IS = Primitive(
    "span_is",
    span_is,
    is_test=True,
    constant_kind="span_comparison",
    cost=4,
    phrase=describe_comparison,
    negation="not_span_is",
    negation_phrase=build_phrase("it is not so that {}", describe_comparison),
    prolog="""
        span_is(A,Comparison) :-
            atomic_list_concat([Left,Relation,Right],' ',Comparison),
            span_operand(Left,A,X), span_operand(Right,A,Y), relation(Relation,X,Y).
    """,
    prolog_helpers=_PROLOG_HELPERS,
)

RUN_PRIMITIVES = (COPY_ATTRIBUTE, COPY_AT, SPAN_IS, SPAN_IS.derive_negation())
