"""The stage that solves a sampled play task. It knows the skeleton, so it can prune before it builds a state graph."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from asp_playgol.synthesis.search.context import SearchContext
from asp_playgol.synthesis.search.control_flow import ControlFlowSketcher
from asp_playgol.synthesis.search.product_graph import BeamSettings, ProductGraph
from asp_playgol.synthesis.search.skeletons import Skeleton
from asp_playgol.synthesis.search.sketch import Sketch
from asp_playgol.synthesis.search.stages import SketchStage
from asp_playgol.synthesis.search.successor_sets import SuccessorTable
from asp_playgol.synthesis.transitions.arrays import Array
from asp_playgol.synthesis.transitions.packing import STATE_MASK, compose_transitions, get_output_lengths, pack_output
from asp_playgol.synthesis.transitions.state_graph import StateGraph

_MAX_STEPS_WITHOUT_OUTPUT = 30
_MAX_ITERATIONS = 1000
_MAX_ITERATIONS_AFTER_SUCCESS = 64
"""The limit once the repetition of some step has solved every example."""


class _Repetitions(NamedTuple):
    """The steps that solve every example when they are repeated, and the points that those runs pass."""

    step_ids: Array
    example_indexes: Array
    transitions: Array
    """The packed transition to each point, from the start of its example in `example_indexes`."""


@dataclass(frozen=True, kw_only=True)
class FixedSkeletonStage(SketchStage):
    """Searches the assignments of `skeleton` whose literals cost at most `max_cost`, for examples with exact goals."""

    skeleton: Skeleton
    max_cost: int

    def generate_sketches(
        self, context: SearchContext, get_cost_upper_bound: Callable[[], int], cost_margin: int
    ) -> Iterator[Sketch]:
        examples, step_ids = context.active_positives, context.select_steps(self.library_size)
        repetitions = self._repeat_steps(context, step_ids) if len(self.skeleton.steps) == 1 else None
        if repetitions:
            step_ids = repetitions.step_ids
        if not len(step_ids):
            return
        candidate_ids = np.concatenate([step_ids, context.tests]) if self.skeleton.tests else step_ids
        state_graph = StateGraph(context.candidate_set, candidate_ids, examples, context.budget)
        graph = ProductGraph(
            state_graph, len(step_ids), len(examples), noise=0, beam=BeamSettings(0), cost_margin=cost_margin
        )
        nodes = state_graph.start_nodes
        successor_table = SuccessorTable(state_graph, _MAX_STEPS_WITHOUT_OUTPUT, nodes.tolist())
        if repetitions:
            nodes = state_graph.apply_transitions(nodes[repetitions.example_indexes], repetitions.transitions)
        # One batch for all known nodes takes less time than one for each iteration of a loop.
        if unevaluated := {node: bits for node in nodes.tolist() if (bits := successor_table[node].unevaluated)}:
            successor_table.evaluate_candidates(unevaluated)
        sketcher = ControlFlowSketcher(graph, 0, successor_table, context, len(step_ids))
        if sketch := sketcher.build_sketch(self.skeleton, self.max_cost, cost_margin):
            yield sketch

    def _repeat_steps(self, context: SearchContext, step_ids: Array) -> _Repetitions:
        """Run each of `step_ids` repeatedly on all examples at once. No other step can fill the only step hole."""
        examples = context.active_positives
        table = context.candidate_set.get_table([example.start for example in examples])
        expression_ids = context.candidate_set.get_expression_ids(step_ids)
        intern_state = table.states.intern_state
        starts = np.array([intern_state(example.start) for example in examples])
        goals = np.array([intern_state(example.goal) | pack_output(example.text or "") for example in examples])
        max_iterations = _MAX_ITERATIONS if self.skeleton.loop_bodies else max(map(len, self.skeleton.bodies))
        # These arrays are indexed by step and example.
        transitions = checkpoints = np.tile(starts, (len(step_ids), 1))
        is_running = transitions != goals
        is_viable = np.ones(len(step_ids), bool)
        history = [transitions]
        for iteration in range(1, max_iterations + 1):
            rows, columns = np.nonzero(is_running & is_viable[:, None])
            has_solution = (is_viable & ~is_running.any(axis=1)).any()
            if not len(rows) or (has_solution and iteration > _MAX_ITERATIONS_AFTER_SUCCESS):
                break
            previous = transitions[rows, columns]
            current = compose_transitions(previous, table.get_transitions(expression_ids[rows], previous & STATE_MASK))
            context.budget.consume_work(len(rows))
            is_cyclic = (current == previous) | (current == checkpoints[rows, columns])
            is_too_long = get_output_lengths(current) > get_output_lengths(goals[columns])
            is_viable[rows[is_cyclic | is_too_long | (current & STATE_MASK == 0)]] = False
            is_running[rows, columns] = current != goals[columns]
            transitions = transitions.copy()
            transitions[rows, columns] = current
            history.append(transitions)
            if iteration.bit_count() == 1:  # Brent's cycle detection
                checkpoints = transitions
        is_viable &= ~is_running.any(axis=1)
        points = np.array(history)[:, is_viable]
        example_indexes = np.broadcast_to(np.arange(len(examples)), points.shape)
        return _Repetitions(step_ids[is_viable], example_indexes.ravel(), points.ravel())
