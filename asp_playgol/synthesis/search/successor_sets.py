"""The effect of every candidate predicate at each node of a state graph, as bitsets of candidate indices."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from asp_playgol.synthesis.search.bitsets import list_bits
from asp_playgol.synthesis.transitions.arrays import Array, grow_array
from asp_playgol.synthesis.transitions.state_graph import FAILED_NODE, StateGraph

_BATCH_OVERHEAD_WORK = 30
_TRANSITIONS_PER_BATCH = 10_000


class SuccessorSets:
    """The candidates of one node, classified by their effect. No other bitset contains an `unevaluated` candidate."""

    __slots__ = ("by_successor", "failing", "min_calls_to_goal", "successors", "unevaluated", "viable", "writing")

    def __init__(self, unevaluated: int, successors: Array) -> None:
        self.unevaluated = unevaluated
        self.successors = successors
        """The successor node for each candidate index."""
        self.viable = 0
        """The candidates whose successor may still reach the goal."""
        self.failing = 0
        """The candidates whose call fails."""
        self.writing = 0
        """The viable candidates that write output."""
        self.by_successor: dict[int, int] = {}
        """The candidates that lead to each successor. It is filled on demand."""
        self.min_calls_to_goal = 0
        """A lower bound on the calls from this node to the goal. It is 0 where none is computed."""


class _BatchRow(NamedTuple):
    """One node's row in the arrays of a batch of evaluated nodes."""

    row: int
    successors: Array
    packed_masks: list[Array]
    """The bits of the candidates that are self-loops, that are viable, that fail, and that write."""
    min_calls_to_goal: Array


class SuccessorTable(dict[int, SuccessorSets]):
    """A lazy map from a node of `graph` to its `SuccessorSets`.

    At a dense state, one whose id is below the table's `dense_state_count`, all candidates are evaluated on first
    access. At a sparse state, a transition is expensive, so the caller requests each with `evaluate_candidates`.
    """

    def __init__(self, graph: StateGraph, max_steps_without_output: float, start_nodes: Iterable[int]) -> None:
        """A sparse state space may be infinite, so there an edge is not viable after `max_steps_without_output`
        consecutive state changes without output.
        """
        self.graph = graph
        self._candidate_count = len(graph.candidate_ids)
        self._batches: dict[int, _BatchRow] = {}  # by node
        self._is_batched = np.zeros(len(graph), bool)
        is_limited = not graph.is_dense and graph.domain.writes_output
        self._max_steps_without_output = max_steps_without_output if is_limited else math.inf
        self._steps_without_output = dict.fromkeys(start_nodes, 0)  # the minimum over the paths to each node

    def __missing__(self, node: int) -> SuccessorSets:
        if self.graph.state_ids[node] >= self.graph.table.dense_state_count:
            all_candidates = (1 << self._candidate_count) - 1
            self[node] = SuccessorSets(all_candidates, np.full(self._candidate_count, FAILED_NODE, np.int32))
            return self[node]
        if node not in self._batches:
            self._evaluate_neighborhood(node)
        row, successors, packed_masks, min_calls = self._batches[node]
        sets = self[node] = SuccessorSets(0, successors[row])
        sets.by_successor[node], sets.viable, sets.failing, sets.writing = (
            int.from_bytes(packed_mask[row], "little") for packed_mask in packed_masks
        )
        sets.min_calls_to_goal = min_calls.item(row)
        return sets

    def evaluate_candidates(self, candidates_by_node: Mapping[int, int]) -> None:
        """Evaluate, in one batch, a bitset of unevaluated candidates at each node."""
        pairs = [(node, index) for node, bitset in candidates_by_node.items() for index in list_bits(bitset)]
        nodes, candidate_indices = np.array(pairs).T
        successors = self.graph.follow_edges(nodes, candidate_indices)
        arrays = nodes, candidate_indices, successors, *self._classify_edges(nodes, successors)
        step_counts = self._steps_without_output
        for node, index, successor, is_viable, fails, writes in zip(*(array.tolist() for array in arrays), strict=True):
            step_count = 0 if writes else step_counts.get(node, 0) + (successor != node)
            step_counts[successor] = min(step_count, step_counts.get(successor, step_count))
            is_viable &= step_count <= self._max_steps_without_output
            sets, bit = self[node], 1 << index
            sets.unevaluated ^= bit
            sets.successors[index] = successor
            sets.by_successor[successor] = sets.by_successor.get(successor, 0) | bit
            sets.viable |= is_viable << index
            sets.failing |= fails << index
            sets.writing |= writes << index
        self.graph.budget.consume_work(_BATCH_OVERHEAD_WORK + len(nodes) // 2)

    def _evaluate_neighborhood(self, node: int) -> None:
        """Evaluate all candidates at `node` and at nearby nodes, which amortizes the overhead of the NumPy calls."""
        graph = self.graph
        self._is_batched = grow_array(self._is_batched, len(graph))
        self._is_batched[node] = True
        is_dense = graph.state_ids < graph.table.dense_state_count
        neighbors = np.flatnonzero(~graph.is_dead & is_dense & ~self._is_batched[: len(graph)])
        neighbor_count = _TRANSITIONS_PER_BATCH // self._candidate_count
        if len(neighbors) > neighbor_count:
            output_distances = abs(graph.output_positions[neighbors] - graph.output_positions[node])
            state_distances = abs(graph.state_ids[neighbors] - graph.state_ids[node])
            keys = (output_distances + state_distances) * len(graph) + neighbors  # distinct, so ties cannot vary
            neighbors = np.sort(np.partition(keys, neighbor_count)[:neighbor_count]) % len(graph)
        self._is_batched[neighbors] = True
        nodes = np.append(node, neighbors)
        successors = graph.get_successors(nodes)
        min_calls = graph.get_min_calls_to_goal(nodes)
        masks = successors == nodes[:, None], *self._classify_edges(nodes[:, None], successors)
        packed_masks = [np.packbits(mask, axis=1, bitorder="little") for mask in masks]
        self._batches.update(
            (member, _BatchRow(row, successors, packed_masks, min_calls)) for row, member in enumerate(nodes.tolist())
        )
        graph.budget.consume_work(_BATCH_OVERHEAD_WORK + len(nodes))

    def _classify_edges(self, nodes: Array, successors: Array) -> tuple[Array, Array, Array]:
        """Return the masks of the edges from `nodes` to `successors` that are viable, that fail, and that write."""
        remaining = self.graph.remaining_symbols
        is_viable = ~self.graph.is_dead.take(successors)
        return is_viable, successors == FAILED_NODE, is_viable & (remaining.take(successors) < remaining.take(nodes))
