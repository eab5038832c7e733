"""The states of text domains: their types, how an input becomes one, and how one is displayed."""

from typing import Any

from asp_playgol import limits
from asp_playgol.io.tables.fields import FIELD_SEPARATOR

type TextCursor = tuple[str, int]
"""The input text, and the index of the next character in it."""
type TextState = tuple[str, int, Any]
"""A cursor and a register, which is None or a value with the style in which it was parsed.

A step that moves by one character clears the register.
"""

_MAX_CONTEXT_LENGTH = 40


def parse_input_text(value: Any) -> str:
    """Return `value` as one string, with `FIELD_SEPARATOR` between the items of a list. Raise ValueError if invalid."""
    if not isinstance(value, str):
        if not isinstance(value, list | tuple) or not all(isinstance(field, str) for field in value):
            raise ValueError("expected a string or a list of strings")
        return parse_input_text(FIELD_SEPARATOR.join(value))
    if len(value) > limits.MAX_TEXT_LENGTH:
        raise ValueError(f"it has {len(value):,} characters, and the limit is {limits.MAX_TEXT_LENGTH:,}")
    return value


def parse_text_cursor(value: Any) -> TextCursor:
    """Return a cursor at the start of the input `value`."""
    return parse_input_text(value), 0


def parse_text_state(value: Any) -> TextState:
    """Return the initial state for the input `value`."""
    return parse_input_text(value), 0, None


def is_same_position(state: TextState, goal: TextState) -> bool:
    """Return whether the cursors of `state` and `goal` are equal, whatever their registers hold."""
    return state[1] == goal[1]


def format_text_cursor(cursor: TextCursor) -> str:
    """Return the text around `cursor`, with a caret at its position."""
    text, position = cursor
    before, after = text[:position], text[position:]
    if len(before) > _MAX_CONTEXT_LENGTH:
        before = f"…{before[-_MAX_CONTEXT_LENGTH:]}"
    if len(after) > _MAX_CONTEXT_LENGTH:
        after = f"{after[:_MAX_CONTEXT_LENGTH]}…"
    return f"{before}‸{after}"


def format_text_state(state: TextState) -> str:
    """Return the formatted cursor of `state`, followed by the value in its register, if any."""
    text, position, register = state
    cursor_text = format_text_cursor((text, position))
    return cursor_text if register is None else f"{cursor_text} holding {register[0]}"
