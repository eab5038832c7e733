"""Simulating many loop bodies at once with NumPy, to prune the loops of a task whose goals are states.

No output refutes a wrong step there, so symbolic execution would follow every body to its end, one at a time.
"""

import numpy as np

from asp_playgol.synthesis.transitions.arrays import Array, group_equal_values, index_distinct_values
from asp_playgol.synthesis.transitions.state_graph import FAILED_NODE, StateGraph

_MAX_ITERATIONS = 256
_STEPS_PER_WORK_UNIT = 60
_WORK_PER_BATCH = 15


def find_viable_loops(graph: StateGraph, prefix_nodes: Array, steps: Array, tests: Array, step_count: int) -> Array:
    """Return each prefix and body of `step_count` steps for which some test could end the loop at every goal.

    `prefix_nodes` is indexed by prefix and positive example. `steps` and `tests` are candidate indices. A row of the
    result has the candidate index of each step, and then the index of the prefix.
    """
    rows = np.indices((len(steps),) * step_count + (len(prefix_nodes),)).reshape(step_count + 1, -1).T
    rows[:, :step_count] = steps[rows[:, :step_count]]
    refuted_tests = np.zeros((step_count + 1, len(rows), -(-len(tests) // 8)), np.uint8)
    for example_nodes in [*prefix_nodes.T, *prefix_nodes.T[:-1]]:  # a later example may refute an earlier one's exit
        if not len(rows):
            break
        can_exit = _run_to_exits(graph, example_nodes[rows[:, -1]], rows[:, :step_count], tests, refuted_tests)
        rows, refuted_tests = rows[can_exit], refuted_tests[:, can_exit]
    return rows


def _run_to_exits(graph: StateGraph, nodes: Array, bodies: Array, tests: Array, refuted_tests: Array) -> Array:
    """Return for each of `bodies` whether repeating it from its entry in `nodes` reaches a goal at which it can exit.

    An exit needs a test that holds there. `refuted_tests` has the packed bits, by position and body, of the tests that
    have held where the loop had to continue. This run adds to them. The last position is the start of the first
    iteration, where a loop need not test.
    """
    body_count, step_count = bodies.shape
    can_exit = np.zeros(body_count, bool)
    running = np.arange(body_count)
    checkpoints = nodes
    for step_index in range(_MAX_ITERATIONS * step_count):
        iteration, position = divmod(step_index, step_count)
        refuted = refuted_tests[position if step_index else step_count]
        holding_tests = _pack_holding_tests(graph, nodes, tests)
        at_goal = np.flatnonzero(graph.is_goal.take(nodes))
        has_new_test = (holding_tests[at_goal] & ~refuted[running[at_goal]]).any(axis=1)
        can_exit[running[at_goal[has_new_test]]] = True
        is_running = ~can_exit[running] & ~graph.is_dead.take(nodes)
        refuted[running[is_running]] |= holding_tests[is_running]
        if iteration and not position:  # Brent's cycle detection
            is_running &= nodes != checkpoints
            if iteration.bit_count() == 1:
                checkpoints = nodes
        running, nodes, checkpoints = running[is_running], nodes[is_running], checkpoints[is_running]
        if not len(running):
            break
        graph.budget.consume_work(_WORK_PER_BATCH + len(running) // _STEPS_PER_WORK_UNIT)
        nodes = _follow_edges(graph, nodes, bodies[running, position])
    return can_exit


def _pack_holding_tests(graph: StateGraph, nodes: Array, tests: Array) -> Array:
    """Return for each of `nodes` the packed bits of the `tests` that hold there."""
    distinct_nodes, indices = index_distinct_values(nodes, len(graph))
    holds = graph.follow_edges(distinct_nodes[:, None], tests) != FAILED_NODE
    return np.packbits(holds, axis=1).take(indices, axis=0)


def _follow_edges(graph: StateGraph, nodes: Array, candidate_indices: Array) -> Array:
    """Return `graph.follow_edges`. A sparse transition is expensive, so each distinct one is requested once."""
    if graph.is_dense:
        return graph.follow_edges(nodes, candidate_indices)
    representatives, groups = group_equal_values(nodes * len(graph.candidate_ids) + candidate_indices)
    return graph.follow_edges(nodes[representatives], candidate_indices[representatives]).take(groups)
