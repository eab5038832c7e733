"""Functions that compute the final state of a one-step loop with a single string method. See `Domain.shortcuts`.

Only compiled programs use them; the search does not. As in the loop, the register is cleared if the cursor moves.
"""

import re
from collections.abc import Callable

from asp_playgol.domain import Shortcut
from asp_playgol.primitives.text.state import TextState

_NON_SPACE_RUN = re.compile(r"\S*")
_DIGIT = re.compile(r"\d")


def skip_to_end(state: TextState) -> TextState:
    text, position, register = state
    return text, len(text), register if position == len(text) else None


def skip_to_break(state: TextState) -> TextState:
    text, position, register = state
    end = _NON_SPACE_RUN.match(text, position).end()  # type: ignore[union-attr]
    return text, end, register if end == position else None


def skip_to_digit(state: TextState) -> TextState | None:
    text, position, register = state
    match = _DIGIT.search(text, position)
    end = match.start() if match else -1
    return None if end < 0 else (text, end, register if end == position else None)


def skip_to_last_character(state: TextState) -> TextState:
    text, position, register = state
    end = max(position, len(text) - 1)
    return text, end, register if end == position else None


def skip_to_trailing(state: TextState) -> TextState:
    text, position, register = state
    end = max(position, len(text.rstrip()))
    return text, end, register if end == position else None


def skip_to_text(state: TextState, delimiter: str) -> TextState | None:
    text, position, register = state
    end = text.find(delimiter, position)
    return None if end < 0 else (text, end, register if end == position else None)


def skip_to_text_or_end(state: TextState, delimiter: str) -> TextState:
    text, position, register = state
    end = text.find(delimiter, position)
    if end < 0:
        end = len(text)
    return text, end, register if end == position else None


def skip_to_last_text(state: TextState, delimiter: str) -> TextState | None:
    text, position, register = state
    end = text.rfind(delimiter, position)
    return None if end < 0 else (text, end, register if end == position else None)


def skip_past_text(state: TextState, delimiter: str) -> TextState | None:
    text, position, register = state
    end = text.find(delimiter, position - len(delimiter) if position > len(delimiter) else 0)
    if end < 0:
        return None
    end += len(delimiter)
    return text, end, register if end == position else None


def skip_past_text_or_to_end(state: TextState, delimiter: str) -> TextState:
    text, position, register = state
    end = text.find(delimiter, position - len(delimiter) if position > len(delimiter) else 0)
    end = len(text) if end < 0 else end + len(delimiter)
    return text, end, register if end == position else None


def rewind_to_start(state: TextState) -> TextState:
    text, position, register = state
    return text, 0, register if position == 0 else None


def rewind_to_text(state: TextState, delimiter: str) -> TextState | None:
    text, position, register = state
    end = text.rfind(delimiter, 0, position + len(delimiter))
    return None if end < 0 else (text, end, register if end == position else None)


def rewind_to_after_text(state: TextState, delimiter: str) -> TextState | None:
    text, position, register = state
    end = text.rfind(delimiter, 0, position)
    if end < 0:
        return None
    end += len(delimiter)
    return text, end, register if end == position else None


def rewind_to_after_text_or_start(state: TextState, delimiter: str) -> TextState:
    text, position, register = state
    end = text.rfind(delimiter, 0, position)
    end = 0 if end < 0 else end + len(delimiter)
    return text, end, register if end == position else None


def get_passed_text(first_state: TextState, last_state: TextState) -> str:
    text, start, _ = first_state
    _, end, _ = last_state
    return text[start:end]


def get_passed_text_in_upper_case(first_state: TextState, last_state: TextState) -> str:
    text, start, _ = first_state
    _, end, _ = last_state
    return text[start:end].upper()


def get_passed_text_in_lower_case(first_state: TextState, last_state: TextState) -> str:
    """Return the text between the two cursors as `lower1` writes it: by character, so with no final sigma."""
    text, start, _ = first_state
    _, end, _ = last_state
    return text[start:end].replace("Σ", "\N{GREEK SMALL LETTER SIGMA}").lower()


_FORWARD_MOVES: dict[str, Callable[..., TextState | None]] = {
    "at_end": skip_to_end,
    "is_break": skip_to_break,
    "is_digit": skip_to_digit,
    "before_end": skip_to_last_character,
    "is_trailing": skip_to_trailing,
    "is_text": skip_to_text,
    "at_end or is_text": skip_to_text_or_end,
    "is_last_text": skip_to_last_text,
    "after_text": skip_past_text,
    "after_text or at_end": skip_past_text_or_to_end,
}
_OUTPUT_FUNCTIONS = {
    "copy1": get_passed_text,
    "upper1": get_passed_text_in_upper_case,
    "lower1": get_passed_text_in_lower_case,
}

CHARACTER_SHORTCUTS: dict[str, Shortcut] = {
    **{f"skip1 until {test}": move for test, move in _FORWARD_MOVES.items()},
    **{
        f"{step} until {test}": (move, get_output)
        for test, move in _FORWARD_MOVES.items()
        for step, get_output in _OUTPUT_FUNCTIONS.items()
    },
    "back1 until at_start": rewind_to_start,
    "back1 until is_text": rewind_to_text,
    "back1 until after_text": rewind_to_after_text,
    "back1 until after_text or at_start": rewind_to_after_text_or_start,
}
