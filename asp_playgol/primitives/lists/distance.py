"""The distance heuristic for lists. See `Domain.distance`."""

from functools import lru_cache
from itertools import pairwise

from asp_playgol.primitives.lists.state import Integers, ListState


def estimate_edit_distance(state: ListState, remaining_output: Integers) -> int:
    """Return an estimate of the edits to the list that are needed before `remaining_output` can be copied from it.

    A missing number that is in the register needs no edit.
    """
    items, _, register, _ = state
    edit_count, missing_numbers = _count_mismatches(items, remaining_output)
    return edit_count - 1 if register in missing_numbers else edit_count


@lru_cache(1 << 16)
def _count_mismatches(items: Integers, output: Integers) -> tuple[int, set[int]]:
    """Return how many numbers and adjacent pairs of `output` are absent from `items`, and the absent numbers."""
    missing_numbers = set(output).difference(items)
    adjacent_pairs = {*pairwise(items), *pairwise(items[::-1])}
    return len(missing_numbers) + len(set(pairwise(output)) - adjacent_pairs), missing_numbers
