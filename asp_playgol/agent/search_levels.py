"""The agent's search levels: rounds whose bounds grow geometrically.

A search runs one level, which bounds its latency, and a failure selects the next. The work of a search is shared by
many primitive groups, so the bounds are lower than those of `schedules.generate_schedule`.
"""

import math
from collections.abc import Collection
from itertools import takewhile

from asp_playgol.agent.condition_scorer import measure_errors
from asp_playgol.solver.cegis import Stage
from asp_playgol.solver.description_length import measure_labels
from asp_playgol.synthesis.search.schedules import LONG_LOOP, SHORT_LOOP
from asp_playgol.synthesis.search.stages import SequenceStage, SkeletonStage

# The bounds of round 0.
_BEAM_WIDTH = 20
_MAX_LENGTH = 4
_LIBRARY_SIZE = 120
_LOOP_LIBRARY_SIZE = 10
_MAX_WORK = 25_000
_TARGET_BITS = 18

_GROWTH = 5
"""The factor by which the work limit and the beam width of sequences grow in each round. Other bounds double."""
_CONDITION_GROWTH = 3
"""The factor by which the beam width and the allowed label errors of a condition change with each level."""

_NESTED_TESTS = SHORT_LOOP._replace(single_loop_body=False)
_SIMPLE_LOOP = _NESTED_TESTS._replace(max_length=_MAX_LENGTH, max_bodies=2)
_LOOP_BOUNDS_BY_ROUND = ((_SIMPLE_LOOP,), (LONG_LOOP,), (_SIMPLE_LOOP, _NESTED_TESTS))
_ROUND_COUNT = len(_LOOP_BOUNDS_BY_ROUND)

TRANSFORMATION_LEVEL_COUNT = _ROUND_COUNT + 1
"""The last round takes two levels, since either its loops or its sequences may use all the work of one search."""
CONDITION_LEVEL_COUNT = _ROUND_COUNT + 2
"""Two levels that allow label errors follow the rounds."""


def compute_target_bits(level_index: int) -> float:
    """Return the description length that ends a search of level `level_index`. Each level adds half of the first."""
    return _TARGET_BITS * (1 + level_index / 2)


def generate_transformation_stages(level_index: int) -> list[Stage]:
    """Return the stages of level `level_index` for a program that writes an answer."""
    if level_index < _ROUND_COUNT - 1:
        return _generate_round(level_index)
    sequence_stage, *loop_stages = _generate_round(_ROUND_COUNT - 1)
    return loop_stages if level_index < _ROUND_COUNT else [sequence_stage]


def _generate_round(round_index: int) -> list[Stage]:
    """Return the stages of round `round_index`: one for sequences, and then one for each class of loops."""
    target_bits = compute_target_bits(round_index)
    size_factor, work_factor = 2**round_index, _GROWTH**round_index
    sequence_stage = SequenceStage(
        name="lines",
        library_size=_LIBRARY_SIZE * size_factor,
        beam_width=_BEAM_WIDTH * work_factor,
        max_length=(_MAX_LENGTH + 1) * size_factor - 1,
        target_bits=target_bits,
        max_work=_MAX_WORK * work_factor,
    )
    loop_stages = (
        SkeletonStage(
            name="loops",
            bound=bound,
            max_prefix_length=1 + round_index,
            library_size=_LOOP_LIBRARY_SIZE * size_factor,
            beam_width=_BEAM_WIDTH * size_factor,
            target_bits=target_bits,
            max_work=sequence_stage.max_work / 2,
        )
        for bound in _LOOP_BOUNDS_BY_ROUND[round_index]
    )
    return [sequence_stage, *loop_stages]


def allows_label_errors(level_index: int) -> bool:
    return level_index >= _ROUND_COUNT


def generate_condition_stages(level_index: int) -> list[Stage]:
    """Return the stages of level `level_index` for a condition.

    No output prunes this search, so its beam starts wider than that of a transformation. Label errors weaken the
    pruning further, so the levels that allow them halve the first beam. They start with a stage of half that size,
    whose result remains if the work runs out.
    """
    beam_width, max_length = _BEAM_WIDTH * _GROWTH, _MAX_LENGTH + 1
    if allows_label_errors(level_index):
        bounds = [(beam_width // 4, math.ceil(max_length / 2)), (beam_width // 2, max_length)]
    else:
        bounds = [(beam_width * _CONDITION_GROWTH**level_index, max_length + level_index)]
    target_bits = compute_target_bits(level_index)
    return [
        SequenceStage(name="conditions", beam_width=width, max_length=length, target_bits=target_bits)
        for width, length in bounds
    ]


def can_compress_labels(level_index: int, class_sizes: Collection[int]) -> bool:
    """Return whether a condition that just meets the target of `level_index` compresses labels with `class_sizes`."""
    return measure_labels(class_sizes) > compute_target_bits(level_index)


def compute_max_errors(level_index: int, example_count: int, label_bits: float) -> int:
    """Return how many of `example_count` labels a condition of level `level_index` may get wrong.

    The last level allows the most errors that can be marked in fewer than `label_bits`, if they are split evenly
    between the examples on which the condition succeeds and fails.
    """
    if not allows_label_errors(level_index):
        return 0
    half_count = example_count // 2
    counts_per_half = takewhile(
        lambda count: 2 * measure_errors(half_count, count) < label_bits, range(half_count // 2)
    )
    divisor: int = _CONDITION_GROWTH ** (CONDITION_LEVEL_COUNT - 1 - level_index)
    return 2 * max(counts_per_half, default=0) // divisor


def create_pretraining_stages(step_count: int) -> list[Stage]:
    """Return the stages that search for one loop or conditional with `step_count` steps."""
    bound = _SIMPLE_LOOP._replace(step_counts=range(step_count, step_count + 1), max_tests=2)
    return [SkeletonStage(name="play", bound=bound, max_steps_without_output=60)]
