"""The evaluation of the constants of list primitives: operands, operations and conditions.

An operation or condition is one constant, such as 'plus first', so a loop that play learns for one serves all.
"""

import operator
from collections.abc import Callable
from functools import lru_cache

from asp_playgol.primitives.lists.state import ListState
from asp_playgol.primitives.operators import OPERATORS

type Operand = int | str
"""An integer, or the name of an element, a digit, a position or the register."""

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
ELEMENT_INDICES = {
    **{name: index for index, name in enumerate(_ORDINALS)},
    "last": -1,
    "second_last": -2,
    "third_last": -3,
}
CURSOR_OFFSETS = {"previous": -1, "next": 0, "following": 1}
DIGIT_WEIGHTS = {"units": 1, "tens": 10}
STACK_OPERANDS = ("other", "other_first", "other_length")

LIST_OPERATORS = OPERATORS | {"quot": lambda a, b: (a // b if a * b > 0 else -(-a // b)) if b else None}
"""`quot` rounds toward zero, as integer division does in C and Java."""

RELATIONS: dict[str, Callable[[int, int], bool]] = {
    "equal": operator.eq,
    "above": operator.gt,
    "below": operator.lt,
    "multiple": lambda a, b: b != 0 and a % b == 0,
}


def evaluate_operand(state: ListState, operand: Operand) -> int | None:
    """Return the value of `operand` in `state`, or None if it names a missing element or the empty register."""
    if isinstance(operand, int):
        return operand
    items, index, register, stack = state
    if operand in ELEMENT_INDICES:
        return items[ELEMENT_INDICES[operand]] if -len(items) <= ELEMENT_INDICES[operand] < len(items) else None
    if operand == "hand":
        return register
    if operand in DIGIT_WEIGHTS:
        return abs(items[index]) // DIGIT_WEIGHTS[operand] % 10 if index < len(items) else None
    if operand in CURSOR_OFFSETS or operand == "mirror":
        target_index = index + CURSOR_OFFSETS[operand] if operand in CURSOR_OFFSETS else len(items) - 1 - index
        return items[target_index] if 0 <= target_index < len(items) else None
    if operand in STACK_OPERANDS:
        other_items = stack[0][0] if stack else ()
        if operand == "other_length":
            return len(other_items)
        target_index = index if operand == "other" else 0
        return other_items[target_index] if target_index < len(other_items) else None
    return {"length": len(items), "half": len(items) // 2, "place": index + 1, "index": index}[operand]


@lru_cache(4096)
def parse_expression(constant: str) -> tuple[bool, str | None, str, Operand]:
    """Return whether `constant` is negated, its subject (left operand) if any, its operator, and its operand."""
    words = constant.removeprefix("not ").split()
    subject = words.pop(0) if len(words) == 3 else None
    name, operand = words[0], words[-1]
    return constant.startswith("not "), subject, name, int(operand) if operand[-1].isdigit() else operand


def apply_operation(number: int, state: ListState, operation: str) -> int | None:
    """Return the result of `operation`, whose default subject is `number`, or None if the operator fails.

    If the subject or the operand is missing in `state`, the result is `number`.
    """
    _, subject, name, operand = parse_expression(operation)
    left = number if subject is None else evaluate_operand(state, subject)
    right = evaluate_operand(state, operand)
    result: int | None = number if left is None or right is None else LIST_OPERATORS[name](left, right)
    return result


def evaluate_condition(state: ListState, condition: str) -> bool:
    """Return whether `condition` holds in `state`. Its default subject is the next element.

    If the subject is missing, the result is False, also for a negated condition.
    """
    is_negated, subject, name, operand = parse_expression(condition)
    left = evaluate_operand(state, subject or "next")
    if left is None:
        return False
    if name == "repeat":
        items, index, _, _ = state
        return (left in items[:index]) != is_negated
    right = evaluate_operand(state, operand)
    return (right is not None and RELATIONS[name](left, right)) != is_negated
