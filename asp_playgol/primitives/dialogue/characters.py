"""Dialogue primitives on the character at the cursor, at the mark, or at both."""

from asp_playgol.domain import Emit
from asp_playgol.primitives.definition import Primitive
from asp_playgol.primitives.dialogue.definitions import (
    DIALOGUE_TEST_COST,
    RARE_STEP_COST,
    UNCOMMON_STEP_COST,
    append_negations,
    define_test,
)
from asp_playgol.primitives.dialogue.state import DialogueState

_VOWELS = frozenset("aeiouAEIOU")


def mark(state: DialogueState) -> DialogueState:
    """Move the mark to the cursor."""
    text, position, (_, accumulator) = state
    return text, position, (position, accumulator)


def swap(state: DialogueState) -> DialogueState:
    """Exchange the cursor and the mark."""
    text, position, (mark_position, accumulator) = state
    return text, mark_position, (position, accumulator)


def skip_both(state: DialogueState) -> DialogueState | None:
    """Advance the cursor and the mark by one character."""
    text, position, (mark_position, accumulator) = state
    return (text, position + 1, (mark_position + 1, accumulator)) if max(position, mark_position) < len(text) else None


def match1(state: DialogueState) -> DialogueState | None:
    """Advance the cursor and the mark by one character, if their characters are equal."""
    return skip_both(state) if is_same(state) else None


def match_back(state: DialogueState) -> DialogueState | None:
    """Move the cursor back and the mark forward by one character, if the characters that they pass are equal."""
    text, position, (mark_position, accumulator) = state
    is_match = position > 0 and text[position - 1] == text[mark_position : mark_position + 1]
    return (text, position - 1, (mark_position + 1, accumulator)) if is_match else None


def copy_back(state: DialogueState) -> Emit | None:
    """Move back by one character, and write it."""
    text, position, registers = state
    return Emit((text, position - 1, registers), text[position - 1]) if position else None


def upper_back(state: DialogueState) -> Emit | None:
    """Move back by one character, and write it in upper case."""
    text, position, registers = state
    return Emit((text, position - 1, registers), text[position - 1].upper()) if position else None


def peek1(state: DialogueState) -> Emit | None:
    """Write the character at the cursor without advancing."""
    text, position, _ = state
    return Emit(state, text[position]) if position < len(text) else None


def squeeze1(state: DialogueState) -> Emit | None:
    """Copy one character. A run of whitespace counts as its first character."""
    text, position, registers = state
    remainder = text[position:]
    if not remainder:
        return None
    return Emit((text, max(position + 1, len(text) - len(remainder.lstrip())), registers), remainder[0])


def successor1(state: DialogueState) -> Emit | None:
    """Skip a letter or digit, and write the one with the next code point."""
    text, position, registers = state
    if text[position : position + 1].isalnum() and (successor := chr(ord(text[position]) + 1)).isalnum():
        return Emit((text, position + 1, registers), successor)
    return None


def is_same(state: DialogueState) -> bool:
    """Return whether the characters at the cursor and at the mark are equal."""
    text, position, (mark_position, _) = state
    return position < len(text) and text[position] == text[mark_position : mark_position + 1]


def is_later(state: DialogueState) -> bool:
    """Return whether the character at the cursor sorts after the one at the mark."""
    text, position, (mark_position, _) = state
    return text[position : position + 1] > text[mark_position : mark_position + 1]


def after_alnum(state: DialogueState) -> bool:
    text, position, _ = state
    return text[position - 1 : position].isalnum()


def is_final(state: DialogueState) -> bool:
    """Return whether the cursor is on the last character of a word."""
    text, position, _ = state
    return text[position : position + 1].isalnum() and not text[position + 1 : position + 2].isalnum()


def not_final(state: DialogueState) -> bool:
    """Return whether the cursor is in a word, before its last character. Outside a word, `is_final` fails too."""
    text, position, _ = state
    return position + 1 < len(text) and text[position : position + 2].isalnum()


def is_vowel(state: DialogueState) -> bool:
    text, position, _ = state
    return text[position : position + 1] in _VOWELS


def is_consonant(state: DialogueState) -> bool:
    text, position, _ = state
    return text[position : position + 1].isalpha() and text[position] not in _VOWELS


DIALOGUE_CHARACTER_PRIMITIVES = (
    Primitive("mark", mark, cost=UNCOMMON_STEP_COST),
    Primitive("swap", swap),
    Primitive("skip_both", skip_both),
    Primitive("match1", match1),
    Primitive("match_back", match_back),
    Primitive("copy_back", copy_back, cost=UNCOMMON_STEP_COST),
    Primitive("upper_back", upper_back, cost=RARE_STEP_COST),
    Primitive("peek1", peek1, cost=UNCOMMON_STEP_COST),
    Primitive("squeeze1", squeeze1, cost=UNCOMMON_STEP_COST),
    Primitive("successor1", successor1, cost=RARE_STEP_COST),
    *append_negations(
        define_test("is_same", is_same),
        define_test("is_later", is_later),
        define_test("after_alnum", after_alnum),
        define_test("is_vowel", is_vowel),
    ),
    Primitive("is_final", is_final, is_test=True, cost=DIALOGUE_TEST_COST),
    Primitive("not_final", not_final, is_test=True, cost=DIALOGUE_TEST_COST),
    Primitive("is_consonant", is_consonant, is_test=True, cost=DIALOGUE_TEST_COST),
)
