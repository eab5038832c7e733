"""The sequences with the fewest calls from one state to a goal, by bidirectional search of a dense transition table."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from asp_playgol.synthesis.search.context import SearchContext
from asp_playgol.synthesis.search.product_graph import UNBOUNDED
from asp_playgol.synthesis.search.skeletons import Skeleton
from asp_playgol.synthesis.search.sketch import Sketch
from asp_playgol.synthesis.transitions.arrays import Array, make_mask, minimize_by_group
from asp_playgol.synthesis.transitions.distance import has_exact_distances
from asp_playgol.synthesis.transitions.exploration import Edges
from asp_playgol.synthesis.transitions.state_index import StateIndex
from asp_playgol.synthesis.transitions.table import TransitionTable

_MAX_TRANSITIONS = 2_000_000
_EDGES_PER_WORK_UNIT = 400

_graphs: WeakKeyDictionary[TransitionTable, dict[bytes, tuple[_Adjacency, _Adjacency]]] = WeakKeyDictionary()
"""The forward and backward edges of each table, by candidate ids. The tasks of one state space share them."""


class _Adjacency:
    """`edges` in compressed sparse row format."""

    def __init__(self, edges: Edges, state_count: int) -> None:
        self._edges = edges.select(edges.source.argsort(kind="stable"))
        self._offsets = self._edges.source.searchsorted(np.arange(state_count + 1))

    def get_edges(self, states: Array) -> Edges:
        """Return the edges from `states`."""
        starts, ends = self._offsets[states], self._offsets[states + 1]
        counts = ends - starts
        return self._edges.select(np.repeat(ends - counts.cumsum(), counts) + np.arange(counts.sum()))


class _Layer(NamedTuple):
    """The states that a breadth-first search first reaches at one depth."""

    states: Array
    costs: Array
    """By state id: the cost of the cheapest path of that length, or `UNBOUNDED` for a state of another layer."""
    edges: Edges | None = None
    """The edges from the previous layer."""


def can_find_shortest_paths(context: SearchContext) -> bool:
    """Return whether `context` has one positive example, whose states are enumerated and few enough."""
    if len(context.active_examples) != 1 or context.active_negatives or context.settings.noise:
        return False
    table = context.candidate_set.get_table([context.active_examples[0].start])
    return has_exact_distances(table) and len(table.states) * len(context.candidate_set) <= _MAX_TRANSITIONS


def build_shortest_path_sketch(context: SearchContext, max_length: int) -> Sketch | None:
    """Return the sketch of the cheapest sequences among those with the fewest calls, over the whole library.

    Return None if they have no call or more than `max_length`, or if the goal is unreachable.
    """
    [example] = context.active_examples
    table = context.candidate_set.get_table([example.start])
    candidate_ids = context.select_steps(len(context.candidate_set))
    costs = context.candidate_set.costs[candidate_ids]
    adjacencies = _get_adjacencies(context, table, candidate_ids)
    start_id = table.states.ids[example.start]
    roots = np.array([start_id]), np.array(table.states.find_goal_ids(example), np.intp)
    forward, backward = sides = [
        [_Layer(states, np.where(make_mask(len(table.states), states), 0, UNBOUNDED))] for states in roots
    ]
    while (min_cost := (total_costs := forward[-1].costs + backward[-1].costs).min()) >= UNBOUNDED:
        side_index = int(len(backward[-1].states) < len(forward[-1].states))
        layers = sides[side_index]
        if not len(layers[-1].states) or len(forward) + len(backward) - 2 == max_length:
            return None
        edges = adjacencies[side_index].get_edges(layers[-1].states)
        context.budget.consume_work(1 + len(edges.source) // _EDGES_PER_WORK_UNIT)
        layers.append(_create_layer(layers, edges, costs))

    meeting_states = np.flatnonzero(total_costs == min_cost)
    path_edges = _trace_cheapest_edges(forward, meeting_states, costs)[::-1]
    path_edges += map(_reverse_edges, _trace_cheapest_edges(backward, meeting_states, costs))
    if not path_edges:
        return None
    sketch = _create_sketch(path_edges, start_id, candidate_ids, table.states)
    sketch.min_cost = int(min_cost)
    return sketch


def _get_adjacencies(
    context: SearchContext, table: TransitionTable, candidate_ids: Array
) -> tuple[_Adjacency, _Adjacency]:
    """Return the edges of `candidate_ids` in `table`, forward and backward."""
    graphs = _graphs.setdefault(table, {})
    key = candidate_ids.tobytes()
    if key not in graphs:
        expression_ids = context.candidate_set.get_expression_ids(candidate_ids)
        successors = table.get_transitions(expression_ids[:, None], np.arange(len(table.states)))
        candidate_indices, sources = np.nonzero(successors)
        edges = Edges(candidate_indices, sources, successors[candidate_indices, sources])
        graphs[key] = _Adjacency(edges, len(table.states)), _Adjacency(_reverse_edges(edges), len(table.states))
    return graphs[key]


def _reverse_edges(edges: Edges) -> Edges:
    return Edges(edges.candidate_index, edges.target, edges.source)


def _create_layer(layers: list[_Layer], edges: Edges, candidate_costs: Array) -> _Layer:
    """Return the layer of the targets of `edges` that are in none of `layers`."""
    source_costs = layers[-1].costs
    path_costs = source_costs[edges.source] + candidate_costs[edges.candidate_index]
    costs = minimize_by_group(edges.target, path_costs, len(source_costs), UNBOUNDED)
    for layer in layers:
        costs[layer.states] = UNBOUNDED
    return _Layer(np.flatnonzero(costs < UNBOUNDED), costs, edges)


def _trace_cheapest_edges(layers: list[_Layer], end_states: Array, candidate_costs: Array) -> list[Edges]:
    """Return the edges of each of `layers`, last first, that are on a cheapest path to one of `end_states`."""
    edges_by_layer = []
    for previous_layer, layer in zip(layers[-2::-1], layers[:0:-1], strict=True):
        assert layer.edges is not None
        edges = layer.edges.select(np.flatnonzero(make_mask(len(layer.costs), end_states)[layer.edges.target]))
        path_costs = previous_layer.costs[edges.source] + candidate_costs[edges.candidate_index]
        edges_by_layer.append(edges.select(path_costs == layer.costs[edges.target]))
        end_states = edges_by_layer[-1].source
    return edges_by_layer


def _create_sketch(path_edges: list[Edges], start_id: int, candidate_ids: Array, states: StateIndex) -> Sketch:
    """Return the sketch with one hole for each of `path_edges`.

    States are renumbered in order of discovery, since their ids depend on the tasks that used the table earlier.
    """
    sketch = Sketch(Skeleton.from_length(len(path_edges)), starts=[(0, 0)])
    numbers = {start_id: 0}
    for hole, edges in enumerate(path_edges):
        sources = map(numbers.__getitem__, edges.source.tolist())
        rows = zip(sources, candidate_ids[edges.candidate_index].tolist(), edges.target.tolist(), strict=True)
        for source, candidate_id, target in sorted(rows):
            sketch.edges.append((hole, candidate_id, source, numbers.setdefault(target, len(numbers))))
    sketch.goals = sorted({(0, numbers[state_id]) for state_id in path_edges[-1].target.tolist()})
    sketch.state_legends.append(
        lambda: (f"{number}: {states.domain.show(states.values[state_id])!r}" for state_id, number in numbers.items())
    )
    return sketch
