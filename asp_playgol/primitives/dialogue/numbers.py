"""Dialogue primitives on the integer accumulator."""

import re
from collections.abc import Callable

from asp_playgol.domain import Emit
from asp_playgol.primitives.definition import Primitive
from asp_playgol.primitives.dialogue.characters import after_alnum, is_consonant, is_same, is_vowel
from asp_playgol.primitives.dialogue.definitions import COMMON_STEP_COST, RARE_STEP_COST, append_negations, define_test
from asp_playgol.primitives.dialogue.state import MAX_EXAMPLE_LENGTH, DialogueState
from asp_playgol.primitives.dialogue.words import is_repeated, is_shared
from asp_playgol.primitives.operators import OPERATORS
from asp_playgol.primitives.text.characters import is_alnum, is_digit, is_letter, is_lower, is_upper

NUMBER_PATTERN = re.compile(r"(?:(?<!\S)-)?[0-9]{1,30}")
_ACCUMULATOR_LIMIT = 10**60

COUNTABLE_CLASSES: dict[str, Callable[[DialogueState], bool]] = {
    "any": lambda state: True,
    "letter": is_letter,
    "digit": is_digit,
    "vowel": is_vowel,
    "consonant": is_consonant,
    "capital": is_upper,
    "small": is_lower,
    "initial": lambda state: is_alnum(state) and not after_alnum(state),
    "marked": is_same,
    "shared": is_shared,
    "new": lambda state: not is_repeated(state),
}
"""The character classes that `count1` accepts as its constant. Any other constant is a literal character."""


def _update_state(state: DialogueState, position: int, accumulator: int | None) -> DialogueState | None:
    """Return `state` with `position` and `accumulator`, or None if `accumulator` is undefined or overflows."""
    text, _, (mark_position, _) = state
    if accumulator is None or abs(accumulator) >= _ACCUMULATOR_LIMIT:
        return None
    return text, position, (mark_position, accumulator)


def _define_reading_step(name: str, operator_name: str, cost: int | None = None) -> Primitive:
    """Return a step that applies an operator to the accumulator and the next number in the question."""
    operation = OPERATORS[operator_name]

    def run_step(state: DialogueState) -> DialogueState | None:
        text, position, (_, accumulator) = state
        match = NUMBER_PATTERN.search(text, position)
        return _update_state(state, match.end(), operation(accumulator, int(match[0]))) if match else None

    return Primitive(name, run_step, cost=cost, traits=["reads_number"])


def _define_constant_step(name: str, operator_name: str) -> Primitive:
    """Return a step that applies an operator to the accumulator and its constant."""
    operation = OPERATORS[operator_name]

    def run_step(state: DialogueState, operand: str) -> DialogueState | None:
        _, position, (_, accumulator) = state
        if not NUMBER_PATTERN.fullmatch(operand):
            return None
        return _update_state(state, position, operation(accumulator, int(operand)))

    return Primitive(name, run_step, constant_kind="operand")


def count1(state: DialogueState, character_class: str) -> DialogueState | None:
    """Skip a character, and increment the accumulator if the character is in `character_class`."""
    text, position, (mark_position, accumulator) = state
    if position == len(text):
        return None
    is_in_class = COUNTABLE_CLASSES.get(character_class)
    is_counted = is_in_class(state) if is_in_class else text[position] == character_class
    return text, position + 1, (mark_position, accumulator + 1 if is_counted else accumulator)


def tally(state: DialogueState) -> DialogueState | None:
    """Increment the accumulator."""
    _, position, (_, accumulator) = state
    return _update_state(state, position, accumulator + 1)


def add_digit(state: DialogueState) -> DialogueState | None:
    """Skip a digit, and add its value to the accumulator."""
    text, position, (_, accumulator) = state
    return _update_state(state, position + 1, accumulator + int(text[position])) if is_digit(state) else None


def count_down(state: DialogueState) -> DialogueState | None:
    """Decrement a positive accumulator. It fails above `MAX_EXAMPLE_LENGTH`, which bounds the length of a loop."""
    _, position, (_, accumulator) = state
    return _update_state(state, position, accumulator - 1) if 0 < accumulator <= MAX_EXAMPLE_LENGTH else None


def magnitude(state: DialogueState) -> DialogueState | None:
    """Replace the accumulator by its absolute value."""
    _, position, (_, accumulator) = state
    return _update_state(state, position, abs(accumulator))


def put_number(state: DialogueState) -> Emit:
    """Write the accumulator, and reset it to 0."""
    _, position, (_, accumulator) = state
    return Emit(_update_state(state, position, 0), str(accumulator))


def number_ahead(state: DialogueState) -> bool:
    text, position, _ = state
    return bool(NUMBER_PATTERN.search(text, position))


def is_zero(state: DialogueState) -> bool:
    _, _, (_, accumulator) = state
    return accumulator == 0


def is_even(state: DialogueState) -> bool:
    _, _, (_, accumulator) = state
    return accumulator % 2 == 0


def is_over(state: DialogueState, threshold: str) -> bool:
    _, _, (_, accumulator) = state
    return bool(NUMBER_PATTERN.fullmatch(threshold)) and accumulator > int(threshold)


DIALOGUE_NUMBER_PRIMITIVES = (
    _define_reading_step("take_number", "to", cost=COMMON_STEP_COST),
    _define_reading_step("add_next", "plus"),
    _define_reading_step("subtract_next", "minus"),
    _define_reading_step("multiply_next", "times"),
    _define_reading_step("divide_next", "div"),
    _define_reading_step("remainder_next", "mod"),
    _define_reading_step("max_next", "max"),
    _define_reading_step("min_next", "min"),
    _define_constant_step("add_constant", "plus"),
    _define_constant_step("subtract_constant", "minus"),
    _define_constant_step("multiply_constant", "times"),
    _define_constant_step("divide_constant", "div"),
    _define_constant_step("remainder_constant", "mod"),
    Primitive("count1", count1, constant_kind="character_class"),
    Primitive("tally", tally),
    Primitive("add_digit", add_digit, cost=RARE_STEP_COST),
    Primitive("count_down", count_down),
    Primitive("magnitude", magnitude),
    Primitive("put_number", put_number),
    *append_negations(
        define_test("number_ahead", number_ahead, traits=["tests_number"]),
        define_test("is_zero", is_zero, traits=["tests_number"]),
        define_test("is_even", is_even, traits=["tests_number"]),
        define_test("is_over", is_over, constant_kind="threshold", traits=["tests_number"]),
    ),
)
