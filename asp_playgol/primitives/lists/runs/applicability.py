"""Decides whether some examples are sequences of runs, before anything is tabulated."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from asp_playgol.domain.case_table import CaseTable
from asp_playgol.primitives.lists.runs.spans import MIN_COLOR_COUNT
from asp_playgol.primitives.lists.state import Integers, ListState
from asp_playgol.solver.description_length import measure_choice, measure_labels
lazy from asp_playgol.primitives.lists.runs.tabulation import tabulate_elements

_MAX_EXACT_FLOAT = 2**53
"""The table holds floats, in which larger integers are not distinct."""


def tabulate_runs(starts: Sequence[ListState], outputs: Sequence[Integers]) -> CaseTable | None:
    """Return the table of the examples, or None unless they are sequences of runs. See `Domain.tabulate`.

    They are if each output has the length of its input, and a run-length code compresses the inputs.
    """
    inputs = [start[0] for start in starts]
    if list(map(len, inputs)) != list(map(len, outputs)):
        return None
    if any(abs(item) > _MAX_EXACT_FLOAT for items in (*inputs, *outputs) for item in items):
        return None
    if _measure_run_length_code(inputs) >= sum(map(len, inputs)) * measure_choice(_count_colors(inputs)):
        return None
    return tabulate_elements(starts, outputs, _measure_run_length_code(outputs))


def _count_colors(lists: Sequence[Integers]) -> int:
    return max(len(set().union(*lists)), MIN_COLOR_COUNT)


def _measure_run_length_code(lists: Sequence[Integers]) -> float:
    """Return the bits that say where each run of `lists` starts, and what its element is."""
    boundary_counts = Counter(first != second for items in lists for first, second in pairwise(items))
    color_count = _count_colors(lists)
    color_bits = len(lists) * measure_choice(color_count) + boundary_counts[True] * measure_choice(color_count - 1)
    return measure_labels([boundary_counts[True], boundary_counts[False]]) + color_bits
