"""Accessors for a `TextState`, whose register is None or a value with the style in which it was parsed."""

from fractions import Fraction

from asp_playgol.domain import Emit
from asp_playgol.primitives.dates import PartialDateTime
from asp_playgol.primitives.text import FIELD_SEPARATOR, TextState


def get_register_number(state: TextState) -> Fraction | None:
    register = state[2]
    return register[0] if register and type(register[0]) is Fraction else None


def get_register_date(state: TextState) -> PartialDateTime | None:
    register = state[2]
    return register[0] if register and type(register[0]) is not Fraction else None


def replace_value(state: TextState, value: Fraction | PartialDateTime | None) -> TextState | None:
    """Return `state` with `value` in its register and the same style, or None if `value` is None."""
    text, position, register = state
    return None if value is None else (text, position, (value, register[1]))


def emit_output(state: TextState, output: str | None) -> Emit | None:
    """Return the result of a step that writes `output` and continues in `state`, or None if `output` is None."""
    return None if output is None else Emit(state, output)


def get_remaining_cell(state: TextState) -> str:
    """Return the text from the cursor to the next `FIELD_SEPARATOR` or the end."""
    text, position, _ = state
    return text[position:].partition(FIELD_SEPARATOR)[0]
