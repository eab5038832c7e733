"""The steps that write the entry of a look-up table, which their constant holds as a JSON object."""

import re
from functools import partial

from asp_playgol.domain import Emit
from asp_playgol.errors import quote_value
from asp_playgol.primitives.text import TextState
from asp_playgol.primitives.values.definition import ConstantKind, define_step
from asp_playgol.primitives.values.inverses.text import invert_look_up_cell, invert_look_up_word
from asp_playgol.primitives.values.lookup_tables import normalize_lookup_key, parse_lookup_table
from asp_playgol.primitives.values.state import emit_output, get_remaining_cell
from asp_playgol.primitives.values.tokens import WORD_REGEX

_MAX_DESCRIBED_ENTRIES = 6


def _describe_lookup(key_phrase: str, table: str) -> str:
    entries = [f"{quote_value(key)} gives {quote_value(value)}" for key, value in parse_lookup_table(table).items()]
    listing = ", ".join(entries[:_MAX_DESCRIBED_ENTRIES])
    if len(entries) > _MAX_DESCRIBED_ENTRIES:
        listing += f", and {len(entries) - _MAX_DESCRIBED_ENTRIES:,} more"
    return f"look up {key_phrase} and write what it gives ({listing})"


def look_up_cell(state: TextState, table: str) -> Emit | None:
    """Move to the end of the cell, and write the entry of `table` for the text passed."""
    cell = get_remaining_cell(state)
    entry = parse_lookup_table(table).get(normalize_lookup_key(cell))
    return emit_output((state[0], state[1] + len(cell), None), entry)


LOOK_UP_CELL = define_step(
    "look_up_cell",
    look_up_cell,
    constant_kind=ConstantKind.LOOKUP_TABLE,
    cost=10,
    inverse=invert_look_up_cell,
    phrase=partial(_describe_lookup, "the rest of the cell"),
    prolog="""
        look_up_cell(A,B,Table) :-
            value_remaining_cell(A,Cell,End), normalize_space(atom(Key),Cell), value_look_up(A,B,Table,Key,End).
    """,
)


def look_up_word(state: TextState, table: str) -> Emit | None:
    """Move past the word at the cursor, and write its entry in `table`."""
    word = re.compile(WORD_REGEX).match(state[0], state[1])
    return emit_output((state[0], word.end(), None), parse_lookup_table(table).get(word[0].lower())) if word else None


LOOK_UP_WORD = define_step(
    "look_up_word",
    look_up_word,
    constant_kind=ConstantKind.LOOKUP_TABLE,
    cost=10,
    inverse=invert_look_up_word,
    phrase=partial(_describe_lookup, "the word that comes next"),
    prolog="""
        look_up_word(A,B,Table) :-
            value_text_position(A,Text,Start), value_pattern(word,Pattern),
            value_match(Pattern,Text,Start,[anchored(true)],m(_,End,Key,_)), value_look_up(A,B,Table,Key,End).
    """,
)
