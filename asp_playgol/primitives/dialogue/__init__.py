"""The agent's primitives, and the types with which a domain file groups them. See docs/agent-primitives.md."""

from asp_playgol.primitives.dialogue.characters import DIALOGUE_CHARACTER_PRIMITIVES
from asp_playgol.primitives.dialogue.groups import DialogueDomain, PrimitiveGroup, TaskTemplate
from asp_playgol.primitives.dialogue.numbers import COUNTABLE_CLASSES, DIALOGUE_NUMBER_PRIMITIVES, NUMBER_PATTERN
from asp_playgol.primitives.dialogue.shared import SHARED_CHARACTER_PRIMITIVES
from asp_playgol.primitives.dialogue.state import (
    MAX_EXAMPLE_LENGTH,
    DialogueState,
    format_dialogue_state,
    get_question_pattern,
    parse_dialogue_state,
    sample_dialogue_state,
)
from asp_playgol.primitives.dialogue.words import DIALOGUE_WORD_PRIMITIVES, TOKEN_PATTERN, WORD_PATTERN

DIALOGUE_PRIMITIVES = (
    *SHARED_CHARACTER_PRIMITIVES,
    *DIALOGUE_CHARACTER_PRIMITIVES,
    *DIALOGUE_WORD_PRIMITIVES,
    *DIALOGUE_NUMBER_PRIMITIVES,
)
"""All steps and tests, negations included, in the order that breaks ties in the search."""

__all__ = [
    "COUNTABLE_CLASSES",
    "DIALOGUE_PRIMITIVES",
    "MAX_EXAMPLE_LENGTH",
    "NUMBER_PATTERN",
    "TOKEN_PATTERN",
    "WORD_PATTERN",
    "DialogueDomain",
    "DialogueState",
    "PrimitiveGroup",
    "TaskTemplate",
    "format_dialogue_state",
    "get_question_pattern",
    "parse_dialogue_state",
    "sample_dialogue_state",
]
