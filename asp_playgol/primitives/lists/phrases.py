"""English for the constants of list primitives, and for their loops."""

from collections.abc import Callable
from typing import Any

from asp_playgol.domain import Phrase
from asp_playgol.primitives.lists.operands import DIGIT_WEIGHTS, ELEMENT_INDICES, Operand, parse_expression

_OPERAND_PHRASES = {
    **{name: f"the {name.replace('_', '-')} element" for name in ELEMENT_INDICES},
    **{name: f"the {name} digit of the next element" for name in DIGIT_WEIGHTS},
    "previous": "the element behind you",
    "next": "the next element",
    "following": "the element after the next",
    "mirror": "the element as far from the end as the next is from the start",
    "hand": "the register",
    "length": "the length of the list",
    "half": "half the length of the list, rounded down",
    "index": "the number of elements behind you",
    "place": "the place of the next element (counted from 1)",
    "other": "the other list's element at the same place",
    "other_first": "the first element of the other list",
    "other_length": "the length of the other list",
}
_OPERATOR_PHRASES = {
    "plus": "{a} plus {b}",
    "minus": "{a} minus {b}",
    "from": "{b} minus {a}",
    "apart": "the distance between {a} and {b}",
    "times": "{a} times {b}",
    "div": "{a} divided by {b}, rounded down",
    "quot": "{a} divided by {b}, rounded toward zero",
    "mod": "{a} modulo {b}",
    "min": "the lesser of {a} and {b}",
    "max": "the greater of {a} and {b}",
    "to": "{b}",
}
_RELATION_PHRASES = {
    "equal": "equal to {}",
    "above": "greater than {}",
    "below": "less than {}",
    "multiple": "a multiple of {}",
    "repeat": "equal to an earlier one",
}
STACK_PHRASES = {
    "push": "push a copy of the list on the stack, as the other list",
    "swap": "exchange the list with the other list",
    "pop": "pop the other list from the stack, and replace the list with it",
    "drop": "pop the other list from the stack, and discard it",
    "pull": "move the first element of the other list to the register",
}
LIST_SEQUENCE_PHRASES: dict[str, Phrase] = {
    "skip1 until at_end": "go to the end",
    "copy1 until at_end": "copy the rest",
}


def describe_operand(operand: Operand) -> str:
    return _OPERAND_PHRASES.get(str(operand), str(operand))


def describe_operation(
    operation: str, default_subject: str = "the next element", describe: Callable[[Operand], str] = describe_operand
) -> str:
    """Return a noun phrase for the result of `operation`."""
    _, subject, name, operand = parse_expression(operation)
    left = describe(subject) if subject else default_subject
    return _OPERATOR_PHRASES[name].format(a=left, b=describe(operand))


def describe_condition(condition: str, describe: Callable[[Operand], str] = describe_operand) -> str:
    """Return the statement that `condition` holds."""
    is_negated, subject, name, operand = parse_expression(condition)
    predicate = _RELATION_PHRASES[name].format(describe(operand))
    return f"{describe(subject or 'next')} is {'not ' if is_negated else ''}{predicate}"


def build_phrase(template: str, describe_constant: Callable[[Any], str] = describe_operand) -> Phrase:
    """Return a phrase that puts `describe_constant(constant)` for `{}` in `template`."""
    return lambda constant: template.format(describe_constant(constant))
