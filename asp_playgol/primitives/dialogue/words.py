"""Dialogue primitives that treat a word as one value.

A token is a word or one punctuation character. The marked token, which primitive names call "held", starts at the mark.
"""

import re
from functools import lru_cache

from asp_playgol.domain import Emit
from asp_playgol.primitives.definition import Primitive
from asp_playgol.primitives.dialogue.definitions import (
    COMMON_STEP_COST,
    RARE_STEP_COST,
    UNCOMMON_STEP_COST,
    append_negations,
    define_test,
)
from asp_playgol.primitives.dialogue.state import DialogueState

WORD_PATTERN = re.compile(r"[^\W_]+")
TOKEN_PATTERN = re.compile(r"[^\W_]+|\S")
_TRAILING_WORD_PATTERN = re.compile(r"[^\W_]+\Z")


@lru_cache(256)
def _find_word_starts(text: str) -> list[int]:
    return [word.start() for word in WORD_PATTERN.finditer(text)]


def _get_marked_token(state: DialogueState) -> str:
    text, _, (mark_position, _) = state
    return token[0] if (token := TOKEN_PATTERN.match(text, mark_position)) else ""


def _get_current_word(state: DialogueState) -> str:
    """Return the rest of the word at the cursor, or else the next word, or "" if there is none."""
    text, position, _ = state
    return word[0] if (word := WORD_PATTERN.search(text, position)) else ""


def to_start(state: DialogueState) -> DialogueState:
    text, _, registers = state
    return text, 0, registers


def to_end(state: DialogueState) -> DialogueState:
    text, _, registers = state
    return text, len(text), registers


def next_word(state: DialogueState) -> DialogueState | None:
    """Move to the first start of a word after the cursor."""
    text, position, registers = state
    return next(((text, start, registers) for start in _find_word_starts(text) if start > position), None)


def previous_word(state: DialogueState) -> DialogueState | None:
    """Move to the last start of a word before the cursor."""
    text, position, registers = state
    return next(((text, start, registers) for start in reversed(_find_word_starts(text)) if start < position), None)


def skip_word(state: DialogueState) -> DialogueState | None:
    text, position, registers = state
    return (text, word.end(), registers) if (word := WORD_PATTERN.match(text, position)) else None


def skip_past(state: DialogueState, anchor: str) -> DialogueState | None:
    """Move past the next token that equals `anchor`, and past the whitespace after it."""
    text, position, registers = state
    end = next((token.end() for token in TOKEN_PATTERN.finditer(text, position) if token[0] == anchor), None)
    return None if end is None else (text, len(text) - len(text[end:].lstrip()), registers)


def hold(state: DialogueState) -> DialogueState | None:
    """Mark the token that starts at the cursor, and skip it."""
    text, position, (_, accumulator) = state
    token = TOKEN_PATTERN.match(text, position)
    is_inside_word = position and text[position - 1 : position + 1].isalnum()
    return (text, token.end(), (position, accumulator)) if token and not is_inside_word else None


def recall(state: DialogueState) -> DialogueState | None:
    """Mark the longest other word of the question that is a prefix of the text at the cursor."""
    text, position, (_, accumulator) = state
    matches = (
        word for word in WORD_PATTERN.finditer(text) if word.start() != position and text.startswith(word[0], position)
    )
    longest_match = max(matches, key=lambda word: len(word[0]), default=None)
    return longest_match and (text, position, (longest_match.start(), accumulator))


def skip_held(state: DialogueState) -> DialogueState | None:
    """Skip the marked token, if it is a prefix of the text at the cursor."""
    text, position, registers = state
    token = _get_marked_token(state)
    return (text, position + len(token), registers) if token and text.startswith(token, position) else None


def put(state: DialogueState) -> Emit | None:
    """Write the marked token."""
    return Emit(state, token) if (token := _get_marked_token(state)) else None


def copy_word(state: DialogueState) -> Emit | None:
    text, position, registers = state
    return Emit((text, word.end(), registers), word[0]) if (word := WORD_PATTERN.match(text, position)) else None


def copy_without(state: DialogueState, excluded_chars: str) -> Emit | None:
    """Copy the word at the cursor, omitting `excluded_chars`."""
    copied = copy_word(state)
    return copied and Emit(copied.state, "".join(char for char in copied.text if char not in excluded_chars))


def copy_until(state: DialogueState, anchor: str) -> Emit | None:
    """Copy the non-empty text before the next occurrence of `anchor`."""
    text, position, registers = state
    end = text.find(anchor, position)
    return Emit((text, end, registers), text[position:end]) if end > position else None


def copy_rest(state: DialogueState) -> Emit | None:
    text, position, registers = state
    return Emit((text, len(text), registers), text[position:]) if position < len(text) else None


def word_ahead(state: DialogueState) -> bool:
    return next_word(state) is not None


def after_landmark(state: DialogueState, anchor: str) -> bool:
    """Return whether `anchor` is the last token before the cursor."""
    text, position, _ = state
    return TOKEN_PATTERN.findall(text, 0, position)[-1:] == [anchor]


def is_shared(state: DialogueState) -> bool:
    """Return whether the character at the cursor occurs in the marked token."""
    text, position, _ = state
    return position < len(text) and text[position] in _get_marked_token(state)


def is_repeated(state: DialogueState) -> bool:
    """Return whether the character at the cursor occurs earlier in its word."""
    text, position, _ = state
    word_prefix = _TRAILING_WORD_PATTERN.search(text, 0, position)
    return position < len(text) and word_prefix is not None and text[position] in word_prefix[0]


def is_familiar(state: DialogueState) -> bool:
    """Return whether `recall` succeeds."""
    return recall(state) is not None


def is_held(state: DialogueState) -> bool:
    return _get_current_word(state) == _get_marked_token(state)


def has_held(state: DialogueState) -> bool:
    return _get_marked_token(state) in _get_current_word(state)


def is_longer(state: DialogueState) -> bool:
    return len(_get_current_word(state)) > len(_get_marked_token(state))


def is_as_long(state: DialogueState) -> bool:
    return len(_get_current_word(state)) == len(_get_marked_token(state))


def is_greater(state: DialogueState) -> bool:
    """Return whether the current word exceeds the marked token: numerically for digits, else lexicographically."""
    word, token = _get_current_word(state), _get_marked_token(state)
    width = max(len(word), len(token)) if (word + token).isdecimal() else 0
    return word.zfill(width) > token.zfill(width)


DIALOGUE_WORD_PRIMITIVES = (
    Primitive("to_start", to_start, cost=RARE_STEP_COST),
    Primitive("to_end", to_end),
    Primitive("next_word", next_word),
    Primitive("previous_word", previous_word),
    Primitive("skip_word", skip_word, cost=UNCOMMON_STEP_COST),
    Primitive("skip_past", skip_past, cost=COMMON_STEP_COST, constant_kind="anchor"),
    Primitive("hold", hold),
    Primitive("recall", recall),
    Primitive("skip_held", skip_held),
    Primitive("put", put, cost=UNCOMMON_STEP_COST),
    Primitive("copy_word", copy_word, cost=COMMON_STEP_COST),
    Primitive("copy_without", copy_without, cost=16, constant_kind="excluded_characters"),
    Primitive("copy_until", copy_until, cost=8, constant_kind="terminator"),
    Primitive("copy_rest", copy_rest, cost=7),
    *append_negations(
        define_test("is_held", is_held, traits=["compares_words"]),
        define_test("has_held", has_held, traits=["compares_words"]),
        define_test("is_longer", is_longer, traits=["compares_words"]),
        define_test("is_as_long", is_as_long, traits=["compares_words"]),
        define_test("is_greater", is_greater, traits=["compares_words"]),
    ),
    *append_negations(
        define_test("word_ahead", word_ahead),
        define_test("after_landmark", after_landmark, constant_kind="anchor"),
        define_test("is_shared", is_shared),
        define_test("is_repeated", is_repeated),
        define_test("is_familiar", is_familiar),
    ),
)
