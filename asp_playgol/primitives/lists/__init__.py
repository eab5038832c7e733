"""A cursor in a list of integers, with one register: the state and primitives of `lists`. See docs/lists.md."""

from asp_playgol.primitives.lists.catalog import LIST_PRIMITIVES
from asp_playgol.primitives.lists.constants import propose_list_constants, propose_secondary_list_constants
from asp_playgol.primitives.lists.distance import estimate_edit_distance
from asp_playgol.primitives.lists.passes import propose_list_passes
from asp_playgol.primitives.lists.phrases import LIST_SEQUENCE_PHRASES
from asp_playgol.primitives.lists.state import ListState, parse_list_state, serialize_list_state

__all__ = [
    "LIST_PRIMITIVES",
    "LIST_SEQUENCE_PHRASES",
    "ListState",
    "estimate_edit_distance",
    "parse_list_state",
    "propose_list_constants",
    "propose_list_passes",
    "propose_secondary_list_constants",
    "serialize_list_state",
]
