"""Lists of integers: a cursor, one register, and an output that is written element by element."""

from random import Random

from asp_playgol import Domain
from asp_playgol.primitives import build_domain_arguments
from asp_playgol.primitives.lists import (
    LIST_PRIMITIVES,
    LIST_SEQUENCE_PHRASES,
    estimate_edit_distance,
    parse_list_state,
    propose_list_constants,
    propose_list_passes,
    propose_secondary_list_constants,
    serialize_list_state,
)
from asp_playgol.primitives.lists.runs import RUN_PRIMITIVES, tabulate_runs


def sample_list(random: Random) -> list[int]:
    """Return 4 to 9 random digits, so that elements repeat and can be used as indexes."""
    return [random.randrange(10) for _ in range(random.randint(4, 9))]


def domain() -> Domain:
    return Domain(
        **build_domain_arguments((*LIST_PRIMITIVES, *RUN_PRIMITIVES), phrases=LIST_SEQUENCE_PHRASES),
        constants=propose_list_constants,
        query_constants=propose_secondary_list_constants,
        tabulate=tabulate_runs,
        passes=propose_list_passes,
        distance=estimate_edit_distance,
        writes_list=True,
        read=parse_list_state,
        show=serialize_list_state,
        sample_input=sample_list,
        shape=lambda state: min(len(state[0]) // 3, 3),
        names={"repeat_copy_if_until_at_end": "filter", "gather_until_at_end": "fold"},
    )
