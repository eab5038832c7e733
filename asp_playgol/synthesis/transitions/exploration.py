"""The exact transition relation of one example: every answer of every candidate, wrong ones included."""

import math
from typing import NamedTuple

import numpy as np

from asp_playgol import limits
from asp_playgol.synthesis.transitions.arrays import Array, grow_array, make_mask
from asp_playgol.synthesis.transitions.state_graph import FAILED_NODE, StateGraph

UNREACHABLE = 2**30
"""The distance between nodes that no path connects."""
NON_TERMINATION = FAILED_NODE
"""The target of a call that does not terminate. A call that fails has no edge, so this node is free."""
_WORK_PER_INTERPRETED_CALL = 3
_WORK_PER_LAYER = 50


class Edges(NamedTuple):
    """Parallel arrays. `candidate_index` is an index into the state graph's `candidate_ids`."""

    candidate_index: Array
    source: Array
    target: Array

    def select(self, selector: Array) -> Edges:
        """Return the edges that `selector`, a mask or an array of indexes, selects."""
        return Edges(self.candidate_index[selector], self.source[selector], self.target[selector])

    @staticmethod
    def concatenate(parts: list[Edges]) -> Edges:
        return Edges(*map(np.concatenate, zip(*parts, strict=True))) if parts else Edges(*np.zeros((3, 0), np.intp))


class ExampleGraph(NamedTuple):
    """The explored part of one example's state graph. Distances count calls, and are indexed by node."""

    nodes: StateGraph
    edges: Edges
    start_distances: Array
    goal_distances: Array
    unexplored_nodes: Array
    """The nodes whose edges are missing because the exploration reached a limit."""

    @property
    def start(self) -> int:
        return int(self.nodes.start_nodes[0])


class Exploration:
    """A resumable breadth-first search of `graph`, which has one example.

    With `skips_dead_nodes`, it has no edges into nodes that are known to be unable to reach the goal.
    """

    def __init__(self, graph: StateGraph, *, skips_dead_nodes: bool) -> None:
        self._graph = graph
        self._skips_dead_nodes = skips_dead_nodes
        self._answer_table = graph.candidate_set.get_answer_table(graph.table)
        self._is_tabulated = self._answer_table.find_deterministic(graph.expression_ids)
        self._calls = list(map(graph.candidate_set.get_call, graph.candidate_ids.tolist()))
        self._layers = [graph.start_nodes]
        self._layer_edges: list[Edges] = []
        self._is_visited = make_mask(len(graph), np.concatenate([graph.start_nodes, [NON_TERMINATION]]))
        self._snapshot: ExampleGraph | None = None

    def explore_to_depth(self, max_depth: float = math.inf) -> ExampleGraph:
        """Return a graph that has at least the edges of all paths of `max_depth` calls from the start."""
        while len(self._layers[-1]) and len(self._layer_edges) < max_depth and not self._has_reached_limit():
            self._graph.budget.consume_work(_WORK_PER_LAYER)
            edges = self._expand_nodes(self._layers[-1])
            is_new = make_mask(len(self._graph), edges.target)
            self._is_visited = grow_array(self._is_visited, len(is_new))
            next_layer = np.flatnonzero(is_new & ~self._is_visited[: len(is_new)])
            self._is_visited[next_layer] = True
            self._layer_edges.append(edges)
            self._layers.append(next_layer)
            self._snapshot = None
        if self._snapshot is None:
            self._snapshot = self._create_snapshot()
        if len(self._layer_edges) < max_depth:
            return self._snapshot._replace(unexplored_nodes=self._layers[-1])
        return self._snapshot

    def _has_reached_limit(self) -> bool:
        has_too_many_nodes = int(np.count_nonzero(self._is_visited)) > limits.MAX_COMPLETE_SEARCH_STATES
        return has_too_many_nodes or len(self._layers) > limits.MAX_COMPLETE_SEARCH_DISTANCE

    def _expand_nodes(self, nodes: Array) -> Edges:
        """Return the edges from `nodes`: from the transition table where it is exact, else from the interpreter."""
        graph = self._graph
        is_enumerated = graph.state_ids[nodes] < graph.table.dense_state_count
        parts = [
            self._look_up_edges(nodes[is_enumerated], np.flatnonzero(self._is_tabulated)),
            self._interpret_edges(nodes[is_enumerated], np.flatnonzero(~self._is_tabulated).tolist()),
            self._interpret_edges(nodes[~is_enumerated], list(range(len(self._calls)))),
        ]
        edges = Edges.concatenate(parts)
        return edges.select(~graph.is_dead[edges.target]) if self._skips_dead_nodes else edges

    def _look_up_edges(self, nodes: Array, candidate_indices: Array) -> Edges:
        if not len(nodes) or not len(candidate_indices):
            return Edges.concatenate([])
        targets = self._graph.follow_edges(nodes[:, None], candidate_indices)
        table_rows, table_columns = np.nonzero(targets != FAILED_NODE)
        return Edges(candidate_indices[table_columns], nodes[table_rows], targets[table_rows, table_columns])

    def _interpret_edges(self, nodes: Array, candidate_indices: list[int]) -> Edges:
        graph = self._graph
        rows = []
        for node, state_id in (
            zip(nodes.tolist(), graph.state_ids[nodes].tolist(), strict=True) if candidate_indices else ()
        ):
            graph.budget.consume_work(_WORK_PER_INTERPRETED_CALL * len(candidate_indices))
            for candidate_index in candidate_indices:
                transitions = self._answer_table.get_answers(self._calls[candidate_index], state_id)
                rows += [(candidate_index, node, transition) for transition in transitions]
        if not rows:
            return Edges.concatenate([])
        edge_candidates, sources, packed_transitions = np.array(rows, np.int64).T
        return Edges(edge_candidates, sources, graph.apply_transitions(sources, packed_transitions))

    def _create_snapshot(self) -> ExampleGraph:
        edges = Edges.concatenate(self._layer_edges)
        start_distances = np.full(len(self._graph), UNREACHABLE)
        for depth, layer in enumerate(self._layers):
            start_distances[layer] = depth
        goal_distances = _measure_goal_distances(edges, self._graph.is_goal)
        return ExampleGraph(self._graph, edges, start_distances, goal_distances, np.zeros(0, np.intp))


def _measure_goal_distances(edges: Edges, is_goal: Array) -> Array:
    """Return the fewest `edges` from each node to a goal, by breadth-first search backwards."""
    distances = np.where(is_goal, 0, UNREACHABLE)
    sources, targets = edges.source, edges.target
    distance = 0
    while len(predecessors := sources[distances[targets] == distance]):
        distance += 1
        distances[predecessors] = np.minimum(distances[predecessors], distance)
        is_pending = distances[sources] == UNREACHABLE
        sources, targets = sources[is_pending], targets[is_pending]
    return distances
