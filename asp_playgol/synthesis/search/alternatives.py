"""Alternative hypotheses: the consistent sequences of a product graph, distinguished by their query answers."""

from collections.abc import Sequence

import numpy as np

from asp_playgol.domain import State
from asp_playgol.synthesis.search.product_graph import UNBOUNDED, LayerEdges, ProductGraph, ProductLayer, prune_edges
from asp_playgol.synthesis.search.sequences import add_edges
from asp_playgol.synthesis.search.skeletons import Skeleton
from asp_playgol.synthesis.search.sketch import Sketch
from asp_playgol.synthesis.transitions.arrays import Array, group_equal_values, hash_elements, minimize_by_group
from asp_playgol.synthesis.transitions.packing import FAIL_STATE, STATE_MASK, compose_transitions

MAX_ANSWER_VARIANTS = 16
"""The maximum number of distinct tuples of query answers in one sketch."""
_MAX_INNER_LAYER_NODES = 300
_TRANSITIONS_PER_WORK_UNIT = 10


class QueryProductGraph:
    """A refinement of `graph` that also executes the queries.

    A node is a row: the index of a node of `graph`, followed by the packed transition so far of each query.
    """

    def __init__(self, graph: ProductGraph, queries: Sequence[State], max_total_cost: int, failure_cost: int) -> None:
        """`max_total_cost` bounds the cost of a sequence plus that of its outliers and failed queries."""
        self._graph = graph
        self._state_graph = graph.state_graph
        self._max_total_cost = max_total_cost
        self._failure_cost = failure_cost
        self._table = graph.state_graph.candidate_set.create_table(queries)
        self._start_nodes = np.array([[0, *map(self._table.states.intern_state, queries)]])

    def build_sketch(self, length: int, max_cost: int, max_edges: int) -> Sketch:
        """Return a sketch of the cheapest sequence of `length` calls, within `max_cost`, for each tuple of answers."""
        candidate_costs = self._state_graph.costs
        example_layers = self._graph.layers[: length + 1]
        goal_nodes, goal_costs = self._graph.get_goal_nodes(length)
        example_edges = prune_edges(example_layers, candidate_costs, goal_nodes, max_cost - goal_costs, max_edges)

        # Backward pass: the minimum cost from each node to a goal, for each layer after the first.
        final_costs = example_layers[-1].costs
        costs_to_go = [minimize_by_group(goal_nodes, goal_costs, len(final_costs), UNBOUNDED) - final_costs]
        for layer, edges in zip(example_layers[length - 1 : 0 : -1], reversed(example_edges), strict=False):
            path_costs = candidate_costs[edges.candidate_indices] + costs_to_go[0][edges.targets]
            costs_to_go.insert(0, minimize_by_group(edges.sources, path_costs, len(layer.costs), UNBOUNDED))

        # Forward pass: split the nodes by their query answers.
        layers = [ProductLayer(self._start_nodes, np.zeros(1, np.intp), example_layers[0].edges)]
        for edges, layer_costs_to_go in zip(example_edges, costs_to_go, strict=True):
            layer, end_costs = self._build_layer(layers[-1], edges, layer_costs_to_go, is_last=len(layers) == length)
            layers.append(layer)

        sketch = Sketch(Skeleton.from_length(length), starts=[(0, 0)])
        end_nodes = np.arange(len(end_costs))
        cheapest_edges = prune_edges(layers, candidate_costs, end_nodes, np.zeros_like(end_nodes), MAX_ANSWER_VARIANTS)
        offsets = add_edges(sketch, self._state_graph, layers, cheapest_edges, first_hole=0, first_state=0)
        end_states = (end_nodes + offsets[-1]).tolist()
        sketch.goals = [(0, state) for state in end_states]
        sketch.end_costs = list(zip(end_states, end_costs.tolist(), strict=True))
        return sketch

    def _build_layer(
        self, previous_layer: ProductLayer, example_edges: LayerEdges, costs_to_go: Array, *, is_last: bool
    ) -> tuple[ProductLayer, Array]:
        """Return the layer that `example_edges` lead to, and a lower bound on the remaining cost of each node."""
        graph = self._state_graph
        sources, edge_indices = np.nonzero(previous_layer.nodes[:, :1] == example_edges.sources)
        candidate_indices = example_edges.candidate_indices[edge_indices]
        prefixes = previous_layer.nodes[sources, 1:]
        graph.budget.consume_work(prefixes.size // _TRANSITIONS_PER_WORK_UNIT)
        expression_ids = graph.candidate_set.get_expression_ids(graph.candidate_ids[candidate_indices])
        steps = self._table.get_transitions(expression_ids[:, None], prefixes & STATE_MASK)
        transitions = compose_transitions(prefixes, steps)
        has_failed = transitions & STATE_MASK == FAIL_STATE
        nodes = np.column_stack([example_edges.targets[edge_indices], np.where(has_failed, FAIL_STATE, transitions)])
        failure_costs = self._failure_cost * has_failed.sum(axis=1) // has_failed.shape[1]
        remaining_costs = costs_to_go[nodes[:, 0]] + failure_costs

        signatures = nodes
        if is_last:  # the final state is observable only if the domain writes no output
            answers = transitions | STATE_MASK if graph.domain.writes_output else transitions
            signatures = np.column_stack([remaining_costs, np.where(has_failed, FAIL_STATE, answers)])
        keys = hash_elements(hash_elements(signatures) + np.arange(signatures.shape[1])).sum(axis=1)
        representatives, targets = group_equal_values(keys)
        path_costs = previous_layer.costs[sources] + graph.costs[candidate_indices]
        node_costs = minimize_by_group(targets, path_costs, len(representatives), UNBOUNDED)
        lower_bounds = node_costs + remaining_costs[representatives]
        selected = np.argsort(lower_bounds, kind="stable")[: MAX_ANSWER_VARIANTS if is_last else _MAX_INNER_LAYER_NODES]
        selected = selected[lower_bounds[selected] <= self._max_total_cost]
        edges = LayerEdges(sources, candidate_indices, targets).select_targets(selected)
        representatives = representatives[selected]
        return ProductLayer(nodes[representatives], node_costs[selected], edges), remaining_costs[representatives]
