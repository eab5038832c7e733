"""The state of the dialogue primitives: a question, a cursor, a saved cursor position and an accumulator."""

from random import Random
from typing import Any

from asp_playgol.primitives.text import format_text_cursor, get_token_pattern, parse_text_cursor

type DialogueState = tuple[str, int, tuple[int, int]]
"""The question, the cursor position, and two registers: the mark (a saved cursor position) and the accumulator."""

MAX_EXAMPLE_LENGTH = 200
"""The longest input from which the agent learns a program, and the most iterations of a counted loop."""


def parse_dialogue_state(value: Any) -> DialogueState:
    """Return the initial state for the question `value`, with the cursor and both registers at 0."""
    text, position = parse_text_cursor(value)
    return text, position, (0, 0)


def format_dialogue_state(state: DialogueState) -> str:
    text, position, (mark_position, accumulator) = state
    return f"{format_text_cursor((text, position))} mark={mark_position} accumulator={accumulator}"


def get_question_pattern(state: DialogueState) -> str:
    """Return the character classes of the question of `state`, such as "Aa 00 a a." for "Add 12 to x.".

    This is the `Domain.shape`, which groups inputs by format so that a search starts from examples of several formats.
    """
    return get_token_pattern(state[0])


def sample_dialogue_state(random: Random) -> DialogueState:
    """Return a random state of two to five words. Their alphabet is small, so that prefixes and words often repeat."""
    alphabet = random.choice(["ab", "abe", "aabB", "ab1", "bEG", "12", "1209", "a"])
    vocabulary = ["".join(random.choices(alphabet, k=random.randint(1, 5))) for _ in range(4)]
    first_word, *other_words = random.choices(vocabulary, k=random.randint(2, 5))
    text = first_word + "".join(random.choice("    ,") + word for word in other_words)
    word_starts = [index for index in range(len(text)) if not text[index - 1 : index].isalnum()]
    position = random.choice(word_starts if random.random() < 0.5 else range(len(text) + 1))
    return text, position, (random.choice(word_starts), random.randint(0, 3))
