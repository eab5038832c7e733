"""The tests that compare the rest of the current cell with a text, which is normally an operand for another cell."""

from functools import partial

from asp_playgol.primitives.text import TextState
from asp_playgol.primitives.values.definition import ConstantKind, define_test
from asp_playgol.primitives.values.state import get_remaining_cell

_define_comparison = partial(define_test, constant_kind=ConstantKind.COMPARED_TEXT, takes_operands=True)


def cell_equals(state: TextState, text: str) -> bool:
    return get_remaining_cell(state) == text


def cell_equals_folded(state: TextState, text: str) -> bool:
    return get_remaining_cell(state).lower() == text.lower()


def cell_contains(state: TextState, text: str) -> bool:
    return text in get_remaining_cell(state)


def cell_contains_folded(state: TextState, text: str) -> bool:
    return text.lower() in get_remaining_cell(state).lower()


def cell_precedes(state: TextState, text: str) -> bool:
    return get_remaining_cell(state) < text


def cell_is_longer(state: TextState, text: str) -> bool:
    return len(get_remaining_cell(state)) > len(text)


_LOWER_CASE = "downcase_atom(Cell,X), downcase_atom(Text,Y)"
CELL_COMPARISONS = tuple(
    _define_comparison(
        function.__name__,
        function,
        phrase=f"the rest of the cell {statement}",
        negation=f"not_{function.__name__}",
        negation_phrase=f"it is not so that the rest of the cell {statement}",
        prolog=f"{function.__name__}(A,Text) :- value_remaining_cell(A,Cell,_), {goal}.",
    )
    for function, statement, goal in (
        (cell_equals, "equals a {}", "Cell == Text"),
        (cell_contains, "contains a {}", "once(sub_atom(Cell,_,_,_,Text))"),
        (cell_equals_folded, "equals a {}, ignoring case", f"{_LOWER_CASE}, X == Y"),
        (cell_contains_folded, "contains a {}, ignoring case", f"{_LOWER_CASE}, once(sub_atom(X,_,_,_,Y))"),
        (cell_precedes, "sorts before a {}", "Cell @< Text"),
        (cell_is_longer, "is longer than a {}", "atom_length(Cell,M), atom_length(Text,N), M > N"),
    )
)
