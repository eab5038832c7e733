"""A cursor in a string: its state, the character primitives, and hints for the search. See docs/primitives.md."""

from asp_playgol.io.tables.fields import FIELD_SEPARATOR
from asp_playgol.io.token_patterns import classify_characters, get_token_pattern
from asp_playgol.primitives.text.characters import CHARACTER_PRIMITIVES, is_alphanumeric
from asp_playgol.primitives.text.operands import TEXT_OPERANDS
from asp_playgol.primitives.text.phrases import CHARACTER_SEQUENCE_PHRASES
from asp_playgol.primitives.text.sampling import sample_text
from asp_playgol.primitives.text.shortcuts import CHARACTER_SHORTCUTS
from asp_playgol.primitives.text.similarity import (
    compute_output_anomaly_cost,
    get_coarse_pattern,
    get_common_prefix,
    get_common_prefix_length,
)
from asp_playgol.primitives.text.splitting import split_text_examples
from asp_playgol.primitives.text.state import (
    TextCursor,
    TextState,
    format_text_cursor,
    format_text_state,
    is_same_position,
    parse_text_cursor,
    parse_text_state,
)

__all__ = [
    "CHARACTER_PRIMITIVES",
    "CHARACTER_SEQUENCE_PHRASES",
    "CHARACTER_SHORTCUTS",
    "FIELD_SEPARATOR",
    "TEXT_OPERANDS",
    "TextCursor",
    "TextState",
    "classify_characters",
    "compute_output_anomaly_cost",
    "format_text_cursor",
    "format_text_state",
    "get_coarse_pattern",
    "get_common_prefix",
    "get_common_prefix_length",
    "get_token_pattern",
    "is_alphanumeric",
    "is_same_position",
    "parse_text_cursor",
    "parse_text_state",
    "sample_text",
    "split_text_examples",
]
