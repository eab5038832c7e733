"""The tests on a list of integers."""

from asp_playgol.primitives.lists.definition import define_test
from asp_playgol.primitives.lists.inverses.conditions import invert_comparison, invert_condition
from asp_playgol.primitives.lists.operands import Operand, evaluate_condition, evaluate_operand
from asp_playgol.primitives.lists.phrases import build_phrase, describe_condition
from asp_playgol.primitives.lists.state import ListState


def at_end(state: ListState) -> bool:
    items, index, _, _ = state
    return index == len(items)


AT_END = define_test(
    "at_end",
    at_end,
    cost=1,
    phrase="you are at the end",
    negation="not_at_end",
    negation_phrase="an element comes next",
    prolog="at_end(s(_,[],_,_)).",
)


def is_past(state: ListState, count: Operand) -> bool:
    """Return whether the cursor has passed `count` elements or is at the end."""
    items, index, _, _ = state
    return index >= (evaluate_operand(state, count) or 0) or index == len(items)


IS_PAST = define_test(
    "is_past",
    is_past,
    constant_kind="position",
    phrase=build_phrase("you are at the end, or the elements behind you number at least {}"),
    negation="not_past",
    negation_phrase=build_phrase("an element comes next, and those behind you number less than {}"),
    prolog="""
        is_past(A,Operand) :-
            ( not_at_end(A), operand(Operand,A,Count) -> operand(index,A,Passed), Passed >= Count ; true ).
    """,
)


def is_within(state: ListState, count: Operand) -> bool:
    """Return whether at most `count` elements follow the cursor."""
    items, index, _, _ = state
    return len(items) - index <= max(evaluate_operand(state, count) or 0, 0)


IS_WITHIN = define_test(
    "is_within",
    is_within,
    constant_kind="remaining_count",
    phrase=build_phrase("the elements ahead number at most {}"),
    negation="not_within",
    negation_phrase=build_phrase("the elements ahead number more than {}"),
    prolog="""
        is_within(A,Operand) :-
            A = s(_,R,_,_), length(R,Remaining),
            ( operand(Operand,A,Count) -> Remaining =< max(Count,0) ; Remaining = 0 ).
    """,
)


def is_spent(state: ListState) -> bool:
    """Return whether the register is empty or not positive."""
    return (state[2] or 0) <= 0


IS_SPENT = define_test(
    "is_spent",
    is_spent,
    cost=3,
    phrase="the register has no number above 0",
    negation="not_spent",
    negation_phrase="the register has a number above 0",
    prolog="is_spent(A) :- register_or_zero(A,H), H =< 0.",
)


# One function with two kinds of constant, since only a condition on the next element can end a loop.
NEXT_IS = define_test(
    "next_is",
    evaluate_condition,
    constant_kind="condition",
    inverse=invert_condition,
    negation_inverse=invert_condition,
    cost=3,
    phrase=describe_condition,
    negation="not_next_is",
    negation_phrase=build_phrase("it is not so that {}", describe_condition),
    prolog=r"""
        next_is(A,Condition) :-
            atomic_list_concat(Words,' ',Condition),
            ( Words = [not|Positive] -> true ; Positive = Words ),
            ( Positive = [Subject|Relation], Relation = [_,_] -> true ; Subject = next, Relation = Positive ),
            operand(Subject,A,X),
            ( Positive == Words -> satisfies_relation(Relation,X,A) ; \+ satisfies_relation(Relation,X,A) ).
    """,
)


IS_SO = define_test(
    "is_so",
    evaluate_condition,
    constant_kind="comparison",
    inverse=invert_comparison,
    negation_inverse=invert_comparison,
    cost=4,
    phrase=describe_condition,
    negation="not_so",
    negation_phrase=build_phrase("it is not so that {}", describe_condition),
    prolog="is_so(A,Comparison) :- next_is(A,Comparison).",
)

# The order breaks ties in the search.
LIST_TESTS = (AT_END, IS_PAST, IS_WITHIN, IS_SPENT, NEXT_IS, IS_SO)
