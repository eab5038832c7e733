"""The steps on a list of integers.

A step returns its state unchanged if the element that it needs is missing, so short lists need no extra clauses.
"""

from asp_playgol.domain import Emit
from asp_playgol.primitives.lists.definition import define_step
from asp_playgol.primitives.lists.inverses.conditions import invert_condition
from asp_playgol.primitives.lists.inverses.operands import invert_written_operand
from asp_playgol.primitives.lists.inverses.operations import invert_change1, invert_copy_as, invert_write_as
from asp_playgol.primitives.lists.operands import Operand, apply_operation, evaluate_condition, evaluate_operand
from asp_playgol.primitives.lists.phrases import (
    STACK_PHRASES,
    build_phrase,
    describe_condition,
    describe_operand,
    describe_operation,
)
from asp_playgol.primitives.lists.state import ListState
from asp_playgol.primitives.operators import OPERATORS


def skip1(state: ListState) -> ListState:
    items, index, register, stack = state
    return (items, index + 1, register, stack) if index < len(items) else state


SKIP1 = define_step(
    "skip1",
    skip1,
    phrase="skip an element",
    prolog="skip1(A,B) :- ( A = s(L,[X|R],H,O) -> B = s([X|L],R,H,O) ; B = A ).",
)


def back1(state: ListState) -> ListState:
    items, index, register, stack = state
    return (items, index - 1, register, stack) if index else state


BACK1 = define_step(
    "back1",
    back1,
    phrase="go back an element",
    prolog="back1(A,B) :- ( A = s([X|L],R,H,O) -> B = s(L,[X|R],H,O) ; B = A ).",
)


def go_past(state: ListState, count: Operand) -> ListState:
    """Move the cursor to the index `count`, clamped to the list."""
    items, _, register, stack = state
    index = evaluate_operand(state, count)
    return state if index is None else (items, max(0, min(index, len(items))), register, stack)


GO_PAST = define_step(
    "go_past",
    go_past,
    constant_kind="destination",
    cost=5,  # low, since `go_past(0)` separates two passes over the list
    phrase=lambda count: (
        f"go to where the elements behind you number {describe_operand(count)}" if count else "go to the start"
    ),
    prolog="""
        go_past(A,B,Operand) :-
            (   operand(Operand,A,Count)
            ->  A = s(_,_,H,O), whole_list(A,All), length(All,Length), Passed is max(0,min(Count,Length)),
                length(Front,Passed), append(Front,R,All), reverse(Front,L), B = s(L,R,H,O)
            ;   B = A
            ).
    """,
)


def from_end(state: ListState) -> ListState:
    """Reverse the list, and move the cursor to its start."""
    items, _, register, stack = state
    return items[::-1], 0, register, stack


FROM_END = define_step(
    "from_end",
    from_end,
    phrase="go to the end and face back, so that it becomes the start",
    prolog="from_end(s(L,R,H,O),s([],Reversed,H,O)) :- reverse(R,Front), append(Front,L,Reversed).",
)


def sort_list(state: ListState) -> ListState:
    items, _, register, stack = state
    return tuple(sorted(items)), 0, register, stack


SORT_LIST = define_step(
    "sort_list",
    sort_list,
    phrase="sort the list upwards and go to its start",
    prolog="sort_list(A,s([],Sorted,H,O)) :- A = s(_,_,H,O), whole_list(A,All), msort(All,Sorted).",
)


def copy1(state: ListState) -> Emit | ListState:
    items, index, register, stack = state
    return Emit((items, index + 1, register, stack), items[index]) if index < len(items) else state


COPY1 = define_step(
    "copy1",
    copy1,
    phrase="copy an element",
    prolog="copy1(A,B) :- write_number(A,C,next), skip1(C,B).",
)


def copy_if(state: ListState, condition: str) -> Emit | ListState:
    return copy1(state) if evaluate_condition(state, condition) else skip1(state)


COPY_IF = define_step(
    "copy_if",
    copy_if,
    constant_kind="condition",
    inverse=invert_condition,
    cost=11,
    phrase=build_phrase("copy an element if {}, and else skip it", describe_condition),
    prolog="copy_if(A,B,Condition) :- ( next_is(A,Condition) -> copy1(A,B) ; skip1(A,B) ).",
)


def copy_as(state: ListState, operation: str) -> Emit | ListState | None:
    """Write the result of `operation` on the next element, and advance."""
    items, index, register, stack = state
    if index == len(items):
        return state
    number = apply_operation(items[index], state, operation)
    return None if number is None else Emit((items, index + 1, register, stack), number)


COPY_AS = define_step(
    "copy_as",
    copy_as,
    constant_kind="operation",
    inverse=invert_copy_as,
    cost=11,
    phrase=build_phrase("write {}, and skip an element", describe_operation),
    prolog="""
        copy_as(A,B,Operation) :-
            ( operand(next,A,X) -> apply_operation(X,A,Operation,Y), emit_number(A,Y,C), skip1(C,B) ; B = A ).
    """,
)


def write_number(state: ListState, operand: Operand) -> Emit | ListState:
    number = evaluate_operand(state, operand)
    return state if number is None else Emit(state, number)


WRITE_NUMBER = define_step(
    "write_number",
    write_number,
    constant_kind="written_operand",
    inverse=invert_written_operand,
    cost=11,
    phrase=build_phrase("write {}"),
    prolog="write_number(A,B,Operand) :- ( operand(Operand,A,X) -> emit_number(A,X,B) ; B = A ).",
)


def take1(state: ListState) -> ListState:
    """Move the next element from the list to the register."""
    items, index, _, stack = state
    return (items[:index] + items[index + 1 :], index, items[index], stack) if index < len(items) else state


TAKE1 = define_step(
    "take1",
    take1,
    cost=11,
    phrase="move the next element from the list to the register",
    prolog="take1(A,B) :- ( A = s(L,[X|R],_-S,O) -> B = s(L,R,X-S,O) ; B = A ).",
)


def keep_if(state: ListState, condition: str) -> ListState:
    """Advance if `condition` holds, and otherwise delete the next element."""
    items, index, register, stack = state
    return (
        skip1(state)
        if evaluate_condition(state, condition)
        else (items[:index] + items[index + 1 :], index, register, stack)
    )


KEEP_IF = define_step(
    "keep_if",
    keep_if,
    constant_kind="condition",
    inverse=invert_condition,
    cost=11,
    phrase=build_phrase("skip an element if {}, and else delete it", describe_condition),
    prolog="""
        keep_if(A,B,Condition) :-
            ( next_is(A,Condition) -> skip1(A,B) ; A = s(L,[_|R],H,O) -> B = s(L,R,H,O) ; B = A ).
    """,
)


def change1(state: ListState, operation: str) -> ListState | None:
    """Replace the next element by the result of `operation`, and advance."""
    items, index, register, stack = state
    if index == len(items):
        return state
    number = apply_operation(items[index], state, operation)
    return None if number is None else ((*items[:index], number, *items[index + 1 :]), index + 1, register, stack)


CHANGE1 = define_step(
    "change1",
    change1,
    constant_kind="operation",
    inverse=invert_change1,
    cost=11,
    phrase=build_phrase("put {} in place of the next element, and skip it", describe_operation),
    prolog="""
        change1(A,B,Operation) :-
            ( A = s(L,[X|R],H,O) -> apply_operation(X,A,Operation,Y), B = s([Y|L],R,H,O) ; B = A ).
    """,
)


def hold(state: ListState, operand: Operand) -> ListState:
    """Load `operand` into the register."""
    number = evaluate_operand(state, operand)
    return state if number is None else (state[0], state[1], number, state[3])


HOLD = define_step(
    "hold",
    hold,
    constant_kind="loaded_operand",
    cost=11,
    phrase=build_phrase("set the register to {}"),
    prolog="hold(A,B,Operand) :- ( operand(Operand,A,X) -> set_register(A,X,B) ; B = A ).",
)


def add1(state: ListState) -> ListState:
    """Add the next element to the register, and advance."""
    items, index, register, stack = state
    return (items, index + 1, (register or 0) + items[index], stack) if index < len(items) else state


ADD1 = define_step(
    "add1",
    add1,
    cost=11,
    phrase="add the next element to the register (0 at first), and skip it",
    prolog="""
        add1(A,B) :-
            ( operand(next,A,X) -> register_or_zero(A,H), Y is H+X, set_register(A,Y,C), skip1(C,B) ; B = A ).
    """,
)


def count1(state: ListState) -> ListState:
    """Increment the register, and advance."""
    items, index, register, stack = state
    return (items, index + 1, (register or 0) + 1, stack) if index < len(items) else state


COUNT1 = define_step(
    "count1",
    count1,
    cost=11,
    phrase="add 1 to the register (0 at first), and skip an element",
    prolog="""
        count1(A,B) :-
            ( not_at_end(A) -> register_or_zero(A,H), Y is H+1, set_register(A,Y,C), skip1(C,B) ; B = A ).
    """,
)


def gather1(state: ListState, operator: str) -> ListState | None:
    """Fold the next element into the register with `operator`, and advance. An empty register takes the element."""
    items, index, register, stack = state
    if index == len(items):
        return state
    number = items[index] if register is None else OPERATORS[operator](register, items[index])
    return None if number is None else (items, index + 1, number, stack)


GATHER1 = define_step(
    "gather1",
    gather1,
    constant_kind="operator",
    cost=11,
    phrase=lambda name: (
        f"set the register to {describe_operation(f'{name} next', 'the register')} "
        "(at first, to that element), and skip an element"
    ),
    prolog="""
        gather1(A,B,Operator) :-
            (   operand(next,A,X)
            ->  ( operand(hand,A,H) -> operator(Operator,H,X,Y) ; Y = X ), set_register(A,Y,C), skip1(C,B)
            ;   B = A
            ).
    """,
)


def count_out(state: ListState, operand: Operand) -> Emit | ListState:
    """If the register is positive, write `operand` and decrement the register."""
    items, index, register, stack = state
    number = evaluate_operand(state, operand)
    if register is None or register <= 0:
        return state
    return (items, index, register - 1, stack) if number is None else Emit((items, index, register - 1, stack), number)


COUNT_OUT = define_step(
    "count_out",
    count_out,
    constant_kind="repeated_operand",
    cost=12,
    phrase=build_phrase("if the register is above 0, write {} and subtract 1 from the register"),
    prolog="""
        count_out(A,B,Operand) :-
            ( is_spent(A) -> B = A ; write_number(A,C,Operand), register_or_zero(A,H), Y is H-1, set_register(C,Y,B) ).
    """,
)


def put_down(state: ListState) -> Emit:
    """Write the register, or 0 if it is empty, and clear it."""
    items, index, register, stack = state
    return Emit((items, index, None, stack), register or 0)


PUT_DOWN = define_step(
    "put_down",
    put_down,
    cost=11,
    phrase="write the register (0 if it is empty), and clear it",
    prolog="put_down(A,B) :- register_or_zero(A,H), emit_number(A,H,C), set_register(C,none,B).",
)


def write_as(state: ListState, operation: str) -> Emit | None:
    """Apply `operation` to the register, or to 0 if it is empty, and both write and load the result."""
    items, index, register, stack = state
    number = apply_operation(register or 0, state, operation)
    return None if number is None else Emit((items, index, number, stack), number)


WRITE_AS = define_step(
    "write_as",
    write_as,
    constant_kind="register_operation",
    inverse=invert_write_as,
    cost=12,
    phrase=lambda operation: (
        f"write, and set the register to, {describe_operation(operation, 'the register (0 at first)')}"
    ),
    prolog="""
        write_as(A,B,Operation) :-
            register_or_zero(A,H), apply_operation(H,A,Operation,Y), emit_number(A,Y,C), set_register(C,Y,B).
    """,
)


def insert1(state: ListState, operand: Operand) -> ListState:
    """Insert `operand` before the next element, and advance past the new element."""
    items, index, register, stack = state
    number = evaluate_operand(state, operand)
    return state if number is None else ((*items[:index], number, *items[index:]), index + 1, register, stack)


INSERT1 = define_step(
    "insert1",
    insert1,
    constant_kind="inserted_operand",
    cost=11,
    phrase=build_phrase("insert {} behind you"),
    prolog="insert1(A,B,Operand) :- ( operand(Operand,A,X) -> A = s(L,R,H,O), B = s([X|L],R,H,O) ; B = A ).",
)


def update_register(state: ListState, operation: str) -> ListState | None:
    """Apply `operation` to the register, or to 0 if it is empty."""
    items, index, register, stack = state
    number = apply_operation(register or 0, state, operation)
    return None if number is None else (items, index, number, stack)


UPDATE_REGISTER = define_step(
    "update_register",
    update_register,
    constant_kind="update_operation",
    cost=12,
    phrase=lambda operation: f"set the register to {describe_operation(operation, 'the register (0 at first)')}",
    prolog="""
        update_register(A,B,Operation) :- register_or_zero(A,H), apply_operation(H,A,Operation,Y), set_register(A,Y,B).
    """,
)


def use_stack(state: ListState, action: str) -> ListState:
    """Apply `action`, a key of `STACK_PHRASES`, to the stack. A list keeps its cursor while it is on the stack."""
    items, index, register, stack = state
    if action == "push":
        return items, index, register, ((items, index), *stack)
    if not stack:
        return state
    top_items, top_index = stack[0]
    if action == "swap":
        return top_items, top_index, register, ((items, index), *stack[1:])
    if action == "pop":
        return top_items, top_index, register, stack[1:]
    if action == "drop":
        return items, index, register, stack[1:]
    return items, index, top_items[0] if top_items else None, ((top_items[1:], 0), *stack[1:])


USE_STACK = define_step(
    "use_stack",
    use_stack,
    constant_kind="stack_action",
    cost=11,
    phrase=STACK_PHRASES.__getitem__,
    prolog="""
        use_stack(A,B,Action) :- ( stack_action(Action,A,C) -> B = C ; B = A ).
        stack_action(push,s(L,R,H-S,O),s(L,R,H-[L-R|S],O)).
        stack_action(swap,s(L,R,H-[L2-R2|S],O),s(L2,R2,H-[L-R|S],O)).
        stack_action(pop,s(_,_,H-[L-R|S],O),s(L,R,H-S,O)).
        stack_action(drop,s(L,R,H-[_|S],O),s(L,R,H-S,O)).
        stack_action(pull,A,s(L,R,H-[[]-Rest|S],O)) :-
            A = s(L,R,_-[_|S],O), other_list(A,Other), ( Other = [H|Rest] -> true ; H = none, Rest = [] ).
    """,
)

# The order breaks ties in the search.
LIST_STEPS = (
    SKIP1,
    BACK1,
    GO_PAST,
    FROM_END,
    SORT_LIST,
    COPY1,
    COPY_IF,
    COPY_AS,
    WRITE_NUMBER,
    TAKE1,
    KEEP_IF,
    CHANGE1,
    HOLD,
    ADD1,
    COUNT1,
    GATHER1,
    COUNT_OUT,
    PUT_DOWN,
    WRITE_AS,
    INSERT1,
    UPDATE_REGISTER,
    USE_STACK,
)
