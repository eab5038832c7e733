"""Heuristic distances from a state to a goal state. The beam search prefers small ones."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from asp_playgol.domain import Example, GoalWildcard
from asp_playgol.synthesis.transitions.arrays import Array, make_mask
from asp_playgol.synthesis.transitions.candidates import CandidateSet
from asp_playgol.synthesis.transitions.packing import FAIL_STATE
from asp_playgol.synthesis.transitions.table import TransitionTable

type DistanceFunction = Callable[[Array, Array], Array]
"""Maps example indices and state ids, of one shape, to the distances from those states to the examples' goals."""


def has_exact_distances(table: TransitionTable) -> bool:
    """Return whether goals are states, and `table` enumerates every state that can be reached."""
    domain = table.states.domain
    return table.is_dense and not (domain.writes_output or domain.curried)


def create_distance_function(
    table: TransitionTable, candidate_set: CandidateSet, examples: Sequence[Example]
) -> DistanceFunction:
    """Return `Domain.distance`; or else the exact number of primitive steps; or else `measure_difference`."""
    domain_distance = None if examples[0].exact else table.states.domain.distance

    @cache
    def get_exact_distances() -> Array:
        return count_calls_to_goals(table, candidate_set.get_expression_ids(candidate_set.select_steps(0)), examples)

    @cache
    def estimate_distance(example_index: int, state_id: int) -> float:
        goal = examples[example_index].goal
        if goal is GoalWildcard.ANY or state_id == FAIL_STATE:
            return 0
        return (domain_distance or measure_difference)(table.states.values[state_id], goal)

    def estimate_distances(example_indices: Array, state_ids: Array) -> Array:
        distances = map(estimate_distance, example_indices.ravel().tolist(), state_ids.ravel().tolist())
        return np.reshape(list(distances), state_ids.shape)

    if has_exact_distances(table) and not domain_distance:
        return lambda example_indices, state_ids: get_exact_distances()[example_indices, state_ids]
    return estimate_distances


def measure_difference(state: Any, goal: Any) -> float:
    """Return the sum of the differences between corresponding parts of `state` and `goal`, as in goal counting."""
    if goal is None or state == goal:
        return 0
    if isinstance(state, int | float) and isinstance(goal, int | float):
        return abs(state - goal)
    if isinstance(state, frozenset) and isinstance(goal, frozenset):
        return len(state ^ goal)
    if isinstance(state, tuple) and isinstance(goal, tuple):
        return sum(map(measure_difference, state, goal)) + abs(len(state) - len(goal))
    if isinstance(state, str) and isinstance(goal, str):
        return sum(map(str.__ne__, state, goal)) + abs(len(state) - len(goal))
    return 1


def count_calls_to_goals(table: TransitionTable, expression_ids: Array, examples: Sequence[Example]) -> Array:
    """Return, by example and state id, the minimum number of calls to `expression_ids` that reaches the goal.

    The search is breadth first, backward from the goals. A state that cannot reach them gets a count above all others.
    """
    states = table.states
    successors = table.get_transitions(expression_ids[:, None], np.arange(len(states)))
    goal_ids = (np.array(states.find_goal_ids(example), np.intp) for example in examples)
    is_reached = np.array([make_mask(len(states), ids) for ids in goal_ids])
    call_counts = np.zeros(is_reached.shape, np.intp)
    reached_count = 0
    while reached_count < np.count_nonzero(is_reached):
        reached_count = int(np.count_nonzero(is_reached))
        call_counts += ~is_reached
        for example_is_reached in is_reached:
            example_is_reached |= example_is_reached.take(successors).any(axis=0)
    return call_counts
