"""Sketches of sequences, from the paths of a product graph."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate, repeat
from typing import NamedTuple

import numpy as np

from asp_playgol.synthesis.search.product_graph import LayerEdges, ProductGraph, ProductLayer, prune_edges
from asp_playgol.synthesis.search.skeletons import Skeleton
from asp_playgol.synthesis.search.sketch import Sketch
from asp_playgol.synthesis.transitions.arrays import Array
from asp_playgol.synthesis.transitions.state_graph import StateGraph

EDGES_PER_MARGIN_UNIT = 3
"""A sketch's limit on the edges of a layer, as a multiple of its cost margin."""


class SequenceSolution(NamedTuple):
    """The minimum cost, outliers included, of the consistent sequences of one length."""

    cost: int
    length: int


def search_sequences(
    graph: ProductGraph, max_length: int, max_cost: int, cost_margin: int, *, is_greedy: bool = False
) -> list[SequenceSolution]:
    """Extend `graph` up to `max_length`, and return the solutions within `cost_margin` of the cheapest, by cost.

    If `is_greedy`, the first layer with a solution is the last.
    """
    solutions = []
    while len(graph.layers) <= max_length and graph.add_layer(max_cost):
        length = len(graph.layers) - 1
        _, goal_costs = graph.get_goal_nodes(length)
        if len(goal_costs):
            solutions.append(SequenceSolution(int(goal_costs.min()), length))
            max_cost = min(max_cost, solutions[-1].cost + cost_margin)
            if is_greedy:
                break
    return sorted(solution for solution in solutions if solution.cost <= max_cost)


def build_sequence_sketch(graph: ProductGraph, length: int, max_cost: int, max_edges: int) -> Sketch:
    """Return the sketch of the consistent sequences of `length` calls that cost at most `max_cost`."""
    sketch = Sketch(Skeleton.from_length(length))
    add_sequences(sketch, graph, length, max_cost, max_edges)
    return sketch


def add_sequences(
    sketch: Sketch, graph: ProductGraph, length: int, max_cost: int, max_edges: int, first_hole: int = 0
) -> None:
    """Add to `sketch` the consistent sequences of `length` calls that cost at most `max_cost`.

    They fill the holes from `first_hole` on. The examples of `graph` become one example of the sketch.
    """
    goal_nodes, goal_costs = graph.get_goal_nodes(length)
    selected = np.argsort(goal_costs, kind="stable")[:max_edges]
    selected = selected[goal_costs[selected] <= max_cost]
    goal_nodes, goal_costs = goal_nodes[selected], goal_costs[selected]
    layers = graph.layers[: length + 1]
    edges_by_layer = prune_edges(layers, graph.state_graph.costs, goal_nodes, max_cost - goal_costs, max_edges)
    sketch.min_cost += int(goal_costs.min(initial=max_cost))
    example_id = len(sketch.starts)
    start_state = 1 + max((edge[3] for edge in sketch.edges), default=-1)
    goal_states = add_paths(sketch, graph, edges_by_layer, first_hole, start_state)[goal_nodes].tolist()
    sketch.starts.append((example_id, start_state))
    sketch.goals += [(example_id, state) for state in goal_states]
    outlier_costs = (goal_costs - layers[-1].costs[goal_nodes]).tolist()
    sketch.end_costs += [(state, cost) for state, cost in zip(goal_states, outlier_costs, strict=True) if cost]


def add_paths(
    sketch: Sketch, graph: ProductGraph, edges_by_layer: Sequence[LayerEdges], first_hole: int, first_state: int
) -> Array:
    """Add edges of `graph` to `sketch`, with a legend. Return the sketch's state id for each node of the last layer."""
    offsets = add_edges(sketch, graph.state_graph, graph.layers, edges_by_layer, first_hole, first_state)
    sketch.state_legends.append(partial(_describe_states, graph, edges_by_layer, offsets))
    return offsets[-1] + np.arange(len(graph.layers[len(edges_by_layer)].costs))


def add_edges(
    sketch: Sketch,
    state_graph: StateGraph,
    layers: Sequence[ProductLayer],
    edges_by_layer: Sequence[LayerEdges],
    first_hole: int,
    first_state: int,
) -> list[int]:
    """Add `edges_by_layer` to `sketch`, one hole for each layer. Return the state id of each layer's first node."""
    offsets = list(accumulate((len(layer.costs) for layer in layers[: len(edges_by_layer)]), initial=first_state))
    for index, edges in enumerate(edges_by_layer):
        candidate_ids = state_graph.candidate_ids[edges.candidate_indices].tolist()
        sources = (edges.sources + offsets[index]).tolist()
        targets = (edges.targets + offsets[index + 1]).tolist()
        sketch.edges += zip(repeat(first_hole + index), candidate_ids, sources, targets, strict=False)
    return offsets


def _describe_states(
    graph: ProductGraph, edges_by_layer: Sequence[LayerEdges], offsets: Sequence[int]
) -> Iterator[str]:
    nodes_by_layer = [np.zeros(1, np.intp), *(np.unique(edges.targets) for edges in edges_by_layer)]
    for index, nodes in enumerate(nodes_by_layer):
        for node in nodes.tolist():
            components = graph.layers[index].nodes[node].tolist()
            yield f"{offsets[index] + node}: {'; '.join(map(graph.state_graph.describe_node, components))}"
