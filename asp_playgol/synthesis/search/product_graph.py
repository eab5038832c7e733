"""Beam search over the product of the examples' state graphs.

A node is a tuple with one state graph node for each example, and an edge applies one candidate to all of them. Layer N
holds the nodes that N calls reach. Sequences that reach the same node are observationally equivalent, and remain as
parallel paths. The paths to the goal nodes are a version space of the consistent sequences that the beam retained.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from asp_playgol.synthesis.transitions.arrays import (
    Array,
    group_equal_values,
    hash_elements,
    index_distinct_values,
    make_mask,
    minimize_by_group,
)
from asp_playgol.synthesis.transitions.state_graph import FAILED_NODE, StateGraph

UNBOUNDED = 2**40
"""An integer above any cost, length or width."""

# A node's key has the sum of its components' hashes in the low bits, and its count of dead examples in the high bits.
_DEAD_COUNT_SHIFT = 52
_HASH_MASK = (1 << 44) - 1
_TRANSITIONS_PER_WORK_UNIT = 400
_WORK_PER_LAYER = 100
_MAX_TRANSITIONS_PER_BATCH = 4_000_000
_MAX_STALLED_LAYERS = 4  # a lazy search ends after this many layers without more output
_RANKED_EXAMPLE_COUNT = 2  # in a lazy search, each transition and each `Domain.distance` is a Python call

type _LazyEdges = tuple[Array, Array, Array]
"""The sources, the candidate indices, and the targets by edge and example."""


class LayerEdges(NamedTuple):
    """The edges from one layer to the next, as parallel arrays. Nodes are indices within their layers."""

    sources: Array
    candidate_indices: Array
    targets: Array

    def select_edges(self, selector: Array) -> LayerEdges:
        """Return the edges at `selector`, a Boolean mask or an array of indices."""
        return LayerEdges(self.sources[selector], self.candidate_indices[selector], self.targets[selector])

    def select_targets(self, targets: Array) -> LayerEdges:
        """Return the edges into `targets`, with each target renumbered to its index in `targets`."""
        renumbering = np.full(self.targets.max(initial=0) + 1, -1)
        renumbering[targets] = np.arange(len(targets))
        new_targets = renumbering[self.targets]
        return self._replace(targets=new_targets).select_edges(new_targets >= 0)


class ProductLayer(NamedTuple):
    """The nodes that sequences of one length reach."""

    nodes: Array
    """The state graph nodes, indexed by product node and example."""
    costs: Array
    """The cost of the cheapest path to each node."""
    edges: LayerEdges
    """The edges from the previous layer."""


class BeamSettings(NamedTuple):
    """How a `ProductGraph` limits its layers."""

    width: int
    """The maximum number of goal nodes in a layer, and of other nodes."""
    lookahead_factor: int = 1
    """The beam is chosen by a one-step lookahead from a shortlist of `lookahead_factor * width` nodes."""
    lazy_evaluation: bool = False
    """Evaluate a candidate one example at a time, and drop it at the first failure beyond the noise limit.

    This is for output in a sparse, possibly infinite state space. The first example cannot be an outlier.
    """


class ProductGraph:
    """The layered product of the examples in `state_graph`.

    In a goal node, the first `positive_count` examples are at their goals. Each later example is either negative and
    not at its goal, or positive and at its goal or failed. Up to `noise` examples may violate this.
    """

    def __init__(
        self,
        state_graph: StateGraph,
        candidate_count: int,
        positive_count: int,
        *,
        noise: int,
        beam: BeamSettings,
        cost_margin: int,
        outlier_cost: int = 0,
        guided_costs: Array | None = None,
    ) -> None:
        """Create the start layer. Edges use the first `candidate_count` candidates of `state_graph`.

        A path is kept if it costs at most `cost_margin` more than the cheapest path to the same node. The beam
        prefers the paths with low `guided_costs`, which are indexed by candidate id, and default to the true costs.
        """
        self.state_graph = state_graph
        self._candidate_count = candidate_count
        self._positive_count = positive_count
        self._noise = noise
        self._outlier_cost = outlier_cost
        self._beam = beam
        self._cost_margin = cost_margin
        self._candidate_costs = state_graph.costs[:candidate_count]
        self._guided_costs = self._candidate_costs if guided_costs is None else guided_costs[state_graph.candidate_ids]
        self._guided_node_costs = np.zeros(1)  # of the last layer
        self._is_primitive = ~state_graph.candidate_set.is_learned[state_graph.candidate_ids[:candidate_count]]
        self._has_written = np.zeros(candidate_count, bool)  # whether each candidate has been seen to write output
        self._is_negative = np.array([example.negative for example in state_graph.examples[positive_count:]], bool)
        start_nodes = state_graph.start_nodes[None]
        self.layers = [ProductLayer(start_nodes, np.zeros(1, np.intp), LayerEdges(*np.zeros((3, 0), np.intp)))]
        self._error_counts = [self._count_errors(start_nodes)]  # by layer and node
        self._earlier_keys = self._compute_keys(start_nodes)  # of the nodes of all layers, in order

    def get_goal_nodes(self, length: int) -> tuple[Array, Array]:
        """Return the goal nodes of layer `length`, and the minimum cost of each, outliers included."""
        error_counts = self._error_counts[length]
        goal_nodes = np.flatnonzero(error_counts <= self._noise)
        return goal_nodes, self.layers[length].costs[goal_nodes] + self._outlier_cost * error_counts[goal_nodes]

    def extend_to_length(self, length: int, max_cost: int) -> None:
        """Add layers up to `length`, or until one is empty. Goal nodes do not lower `max_cost`."""
        while len(self.layers) <= length and self.add_layer(max_cost, stop_at_goal=False):
            pass

    def add_layer(self, max_cost: int, *, stop_at_goal: bool = True) -> bool:
        """Add the layer of sequences that are one call longer and cost at most `max_cost`. Return False if it is empty.

        With `stop_at_goal`, a goal node in the new layer lowers `max_cost` to its cost plus the margin.
        """
        last_layer = self.layers[-1]
        min_candidate_cost = self._candidate_costs.min(initial=UNBOUNDED + 1)
        frontier = np.flatnonzero(last_layer.costs + min_candidate_cost <= max_cost)
        if not len(frontier) or (self._beam.lazy_evaluation and self._has_stalled()):
            return False

        self.state_graph.budget.consume_work(_WORK_PER_LAYER)

        # Expand the frontier, and merge the edges whose targets are observationally equivalent.
        batches = list(self._expand_nodes(last_layer, frontier, max_cost))
        edge_arrays = batches[0] if len(batches) == 1 else map(np.concatenate, zip(*batches, strict=True))
        sources, candidate_indices, path_costs, target_keys = edge_arrays
        if not len(sources):
            return False
        representatives, targets = group_equal_values(target_keys)
        keys = target_keys[representatives]
        node_costs = minimize_by_group(targets, path_costs, len(keys), UNBOUNDED)
        guided_path_costs = self._guided_node_costs[sources] + self._guided_costs[candidate_indices]
        guided_costs = minimize_by_group(targets, guided_path_costs, len(keys), math.inf)
        nodes = self.state_graph.follow_edges(
            last_layer.nodes[sources[representatives]], candidate_indices[representatives, None]
        )
        error_counts = self._count_errors(nodes)

        # Drop the nodes that an earlier layer reached much more cheaply, and apply the beam.
        earlier_costs = self._look_up_earlier_costs(keys)
        is_within_margin = node_costs <= earlier_costs + self._cost_margin
        is_goal = is_within_margin & (error_counts <= self._noise)
        goal_costs = node_costs + self._outlier_cost * error_counts
        if stop_at_goal and is_goal.any():
            max_cost = min(max_cost, goal_costs[is_goal].min() + self._cost_margin)
        goal_nodes = np.flatnonzero(is_goal & (goal_costs <= max_cost))
        is_extensible = is_within_margin & (node_costs + min_candidate_cost <= max_cost)
        open_nodes = np.flatnonzero(is_extensible & ~make_mask(len(keys), goal_nodes))
        if len(open_nodes) > self._beam.width:
            outlier_costs = self._outlier_cost * (keys[open_nodes] >> _DEAD_COUNT_SHIFT)
            open_nodes = open_nodes[self._select_beam(nodes[open_nodes], guided_costs[open_nodes] + outlier_costs)]
        goal_nodes = goal_nodes[np.argsort(node_costs[goal_nodes], kind="stable")[: self._beam.width]]
        selected = np.concatenate([goal_nodes, open_nodes])
        if not len(selected):
            return False

        edges = LayerEdges(sources, candidate_indices, targets)
        edges = edges.select_edges(path_costs <= node_costs[targets] + self._cost_margin).select_targets(selected)
        self.layers.append(ProductLayer(nodes[selected], node_costs[selected], edges))
        self._guided_node_costs = guided_costs[selected]
        self._error_counts.append(error_counts[selected])
        self._earlier_keys = np.concatenate([self._earlier_keys, keys[selected]])
        return True

    def _look_up_earlier_costs(self, sorted_keys: Array) -> Array:
        """Return the minimum cost of each of `sorted_keys` in the existing layers, or `UNBOUNDED`."""
        indices = sorted_keys.searchsorted(self._earlier_keys).clip(max=len(sorted_keys) - 1)
        is_found = sorted_keys[indices] == self._earlier_keys
        costs = np.concatenate([layer.costs for layer in self.layers])
        return minimize_by_group(indices[is_found], costs[is_found], len(sorted_keys), UNBOUNDED)

    def _has_stalled(self) -> bool:
        """Return whether the last `_MAX_STALLED_LAYERS` layers have written no more than the earlier ones."""
        remaining = [self._count_remaining_symbols(layer.nodes).min() for layer in self.layers]
        if len(remaining) <= _MAX_STALLED_LAYERS:
            return False
        return bool(min(remaining[-_MAX_STALLED_LAYERS:]) >= min(remaining[:-_MAX_STALLED_LAYERS]))

    def _count_remaining_symbols(self, nodes: Array) -> Array:
        """Return the number of output symbols that each of `nodes` has yet to write. A dead example counts them all."""
        graph = self.state_graph
        components = nodes[:, : self._positive_count]
        components = np.where(graph.is_dead.take(components), graph.start_nodes[: components.shape[1]], components)
        counts: Array = graph.remaining_symbols.take(components).sum(axis=1)
        return counts

    def _expand_nodes(
        self, layer: ProductLayer, frontier: Array, max_cost: int
    ) -> Iterator[tuple[Array, Array, Array, Array]]:
        """Yield batches of the edges from `frontier`, as sources, candidate indices, path costs and target keys.

        An edge is omitted if its path costs more than `max_cost`, or its target has more than `noise` dead examples.
        """
        transitions_per_node = len(self.state_graph.examples) * self._candidate_count
        batch_size = 1 + _MAX_TRANSITIONS_PER_BATCH // transitions_per_node
        for start in range(0, len(frontier), batch_size):
            batch = frontier[start : start + batch_size]
            path_costs = layer.costs[batch, None] + self._candidate_costs
            is_affordable = path_costs <= max_cost
            if self._beam.lazy_evaluation:
                sources, candidate_indices, targets = self._expand_lazily(layer, batch, is_affordable)
                keys = self._compute_keys(targets)
            else:
                all_keys = self._compute_successor_keys(layer.nodes[batch])
                selected = np.flatnonzero((all_keys < (self._noise + 1) << _DEAD_COUNT_SHIFT) & is_affordable)
                sources, candidate_indices = np.divmod(selected, self._candidate_count)
                keys = all_keys.take(selected)
            weighted_count = len(batch) * transitions_per_node + 20 * len(keys)
            self.state_graph.budget.consume_work(weighted_count // _TRANSITIONS_PER_WORK_UNIT)
            yield batch[sources], candidate_indices, path_costs[sources, candidate_indices], keys

    def _expand_lazily(self, layer: ProductLayer, frontier: Array, is_requested: Array) -> _LazyEdges:
        """Return the requested edges from the nodes `frontier` of `layer` that may lead into the beam.

        Most candidates write nothing, and so fail on no example. So the edges are ranked on the first examples, and
        only those to a shortlist of nodes are evaluated on the others.
        """
        nodes = layer.nodes[frontier]
        ranked_count = _RANKED_EXAMPLE_COUNT
        if self._noise or self._positive_count <= ranked_count:
            return self._evaluate_lazily(nodes, *np.nonzero(is_requested))
        sources, candidate_indices, targets = self._evaluate_lazily(nodes[:, :ranked_count], *np.nonzero(is_requested))
        representatives, groups = group_equal_values(targets @ len(self.state_graph) ** np.arange(ranked_count))
        path_costs = self._guided_node_costs[frontier[sources]] + self._guided_costs[candidate_indices]
        shortlist = _select_by_stack_decoding(
            self._estimate_lazy_distances(targets[representatives]),
            minimize_by_group(groups, path_costs, len(representatives), math.inf),
            self._beam.lookahead_factor * self._beam.width,
        )
        has_effect = (targets != nodes[sources, :ranked_count]).any(axis=1)
        is_selected = make_mask(len(representatives), shortlist)[groups] & has_effect
        is_selected |= self.state_graph.is_goal.take(targets).all(axis=1)
        return self._evaluate_lazily(nodes, sources[is_selected], candidate_indices[is_selected], targets[is_selected])

    def _evaluate_lazily(
        self, nodes: Array, sources: Array, candidate_indices: Array, first_targets: Array | None = None
    ) -> _LazyEdges:
        """Return those of the given edges from `nodes` that have at most `noise` dead examples.

        An edge that exceeds the limit skips the remaining examples. `first_targets` are known for the first examples.
        """
        graph = self.state_graph
        targets = np.zeros((len(sources), nodes.shape[1]), np.int32)
        known_count = 0
        if first_targets is not None:
            known_count = first_targets.shape[1]
            targets[:, :known_count] = first_targets
        for example_index in range(known_count, nodes.shape[1]):
            if not len(sources):
                break
            before = nodes[sources, example_index]
            representatives, groups = group_equal_values(before * self._candidate_count + candidate_indices)
            after = graph.follow_edges(before[representatives], candidate_indices[representatives])[groups]
            targets[:, example_index] = after
            if example_index < self._positive_count:
                has_advanced = graph.remaining_symbols.take(after) != graph.remaining_symbols.take(before)
                self._has_written[candidate_indices[(after != FAILED_NODE) & has_advanced]] = True
                targets[graph.is_dead.take(after), example_index] = FAILED_NODE
                max_dead_count = self._noise if example_index else 0
                is_viable = (targets[:, : example_index + 1] == FAILED_NODE).sum(axis=1) <= max_dead_count
                sources, candidate_indices = sources[is_viable], candidate_indices[is_viable]
                targets = targets[is_viable]
        return sources, candidate_indices, targets

    def _estimate_lazy_distances(self, nodes: Array) -> Array:
        """Return the symbols that each of `nodes` has yet to write, plus `Domain.distance` for its first examples."""
        extra_steps = self.state_graph.estimate_extra_steps(
            nodes[:, : min(_RANKED_EXAMPLE_COUNT, self._positive_count)]
        )
        distances: Array = self._count_remaining_symbols(nodes) + np.sum(extra_steps, axis=-1)
        return distances

    def _compute_keys(self, nodes: Array) -> Array:
        """Return the key of each of the product `nodes`."""
        keys: Array = self._get_key_terms(nodes[:, : self._positive_count]).sum(axis=1)
        if len(self._is_negative):
            keys += self._get_key_terms(nodes[:, self._positive_count :], counts_dead=False).sum(axis=1)
        return keys

    def _compute_successor_keys(self, nodes: Array) -> Array:
        """Return the key of the successor of each of the product `nodes` under each candidate."""

        def sum_terms(columns: Array, *, counts_dead: bool) -> Array:
            components, component_indices = index_distinct_values(columns, len(self.state_graph))
            successors = self.state_graph.get_successors(components)[:, : self._candidate_count]
            return _reduce_rows(np.add, self._get_key_terms(successors, counts_dead=counts_dead), component_indices)

        keys = sum_terms(nodes[:, : self._positive_count], counts_dead=True)
        if len(self._is_negative):
            keys += sum_terms(nodes[:, self._positive_count :], counts_dead=False)
        return keys

    def _get_key_terms(self, components: Array, *, counts_dead: bool = True) -> Array:
        """Return what each of `components` adds to a key: its hash or, if it is dead and `counts_dead`, a count."""
        terms = hash_elements(np.arange(len(self.state_graph))) & _HASH_MASK
        if counts_dead:
            terms[self.state_graph.is_dead] = 1 << _DEAD_COUNT_SHIFT
        return terms.take(components)

    def _count_errors(self, nodes: Array) -> Array:
        """Return the number of examples that a sequence ending in each of `nodes` gets wrong.

        It exceeds `noise` if no positive example is at its goal or, with lazy evaluation, if the first one is not.
        """
        is_at_goal = self.state_graph.is_goal.take(nodes)
        correct_counts = is_at_goal[:, : self._positive_count].sum(axis=1)
        is_eligible = is_at_goal[:, 0] if self._beam.lazy_evaluation else correct_counts
        error_counts: Array = np.where(is_eligible, self._positive_count - correct_counts, self._noise + 1)
        return error_counts + self._count_false_positives(nodes)

    def _count_false_positives(self, nodes: Array) -> Array | int:
        """Return for each of `nodes` how many examples after the first `positive_count` have a forbidden answer."""
        if not len(self._is_negative):
            return 0
        components = nodes[:, self._positive_count :]
        is_at_goal = self.state_graph.is_goal.take(components)
        has_wrong_answer = ~is_at_goal & (components != FAILED_NODE)
        counts: Array = np.where(self._is_negative, is_at_goal, has_wrong_answer).sum(axis=1)
        return counts

    def _select_beam(self, nodes: Array, node_costs: Array) -> Array:
        """Return the indices of the `beam.width` most promising of `nodes`, by estimated distance and cost."""
        graph, beam = self.state_graph, self._beam
        components = nodes[:, : self._positive_count]
        if beam.lazy_evaluation:
            distances = self._estimate_lazy_distances(nodes)
        else:
            distances = np.where(graph.is_dead.take(components), 0, graph.estimate_distances(components)).sum(axis=1)
        distances = distances + self._count_false_positives(nodes)
        uses_lookahead = beam.lazy_evaluation or (graph.is_dense and graph.domain.writes_output)
        if not uses_lookahead:
            return _select_by_stack_decoding(distances, node_costs, beam.width)
        shortlist = _select_by_stack_decoding(distances, node_costs, beam.lookahead_factor * beam.width)
        look_ahead = self._look_ahead_lazily if beam.lazy_evaluation else self._look_ahead
        gains, call_costs = look_ahead(components[shortlist])
        selected = _select_by_stack_decoding(
            distances[shortlist] - gains, node_costs[shortlist] + call_costs, beam.width
        )
        return shortlist[selected]

    def _look_ahead(self, nodes: Array) -> tuple[Array, Array]:
        """Return for each of `nodes` the most symbols that one call writes, and the cost of the cheapest such call."""
        graph = self.state_graph
        components, component_indices = index_distinct_values(nodes, len(graph))
        successors = graph.get_successors(components)[:, : self._candidate_count]
        is_viable = ~graph.is_dead.take(successors)
        remaining = graph.remaining_symbols
        symbol_counts = (remaining[components, None] - remaining.take(successors)) * is_viable

        # Few calls write on some example and are viable on all, so bitsets find those before any sum is computed.
        packed_calls = _reduce_rows(np.bitwise_or, np.packbits(symbol_counts > 0, axis=1), component_indices)
        if not self._noise:
            packed_calls &= _reduce_rows(np.bitwise_and, np.packbits(is_viable, axis=1), component_indices)
        writing_nodes = np.flatnonzero(packed_calls.any(axis=1))
        rows, writers = np.nonzero(np.unpackbits(packed_calls[writing_nodes], axis=1).view(bool))
        sources = writing_nodes[rows]
        gains = symbol_counts.take(component_indices[sources].T * self._candidate_count + writers).sum(axis=0)
        graph.budget.consume_work((successors.size + len(gains) * nodes.shape[1]) // _TRANSITIONS_PER_WORK_UNIT)
        return self._select_max_gains(len(nodes), sources, writers, gains)

    def _select_max_gains(
        self, node_count: int, sources: Array, candidate_indices: Array, gains: Array
    ) -> tuple[Array, Array]:
        """Return for each node the maximum of the `gains` of its edges, and the least cost of such an edge, or 0."""
        keys = self._candidate_costs[candidate_indices] - gains * UNBOUNDED
        negated_gains, call_costs = np.divmod(minimize_by_group(sources, keys, node_count, 0), UNBOUNDED)
        return -negated_gains, call_costs

    def _look_ahead_lazily(self, nodes: Array) -> tuple[Array, Array]:
        """Return the estimate of `_look_ahead` from only the candidates that have been seen to write.

        A library predicate writes by calling a primitive, so it is tried only at nodes where a primitive has a gain.
        """
        gains, call_costs = self._find_max_gains(nodes, self._has_written & self._is_primitive)
        with_gain = np.flatnonzero(gains)
        gains[with_gain], call_costs[with_gain] = self._find_max_gains(nodes[with_gain], self._has_written)
        return gains, call_costs

    def _find_max_gains(self, nodes: Array, candidate_mask: Array) -> tuple[Array, Array]:
        """Return for each of `nodes` the most symbols that a candidate in `candidate_mask` writes, and its cost."""
        is_requested = np.broadcast_to(candidate_mask, (len(nodes), self._candidate_count))
        sources, candidate_indices, targets = self._evaluate_lazily(nodes, *np.nonzero(is_requested))
        gains = self._count_remaining_symbols(nodes)[sources] - self._count_remaining_symbols(targets)
        return self._select_max_gains(len(nodes), sources, candidate_indices, gains)


def _reduce_rows(operation: np.ufunc, rows: Array, row_indices: Array) -> Array:
    """Return `operation.reduce(rows[row_indices], axis=1)`, without the three-dimensional intermediate array."""
    result: Array = rows.take(row_indices[:, 0], axis=0)
    for column in row_indices.T[1:]:
        operation(result, rows.take(column, axis=0), out=result)
    return result


def prune_edges(
    layers: Sequence[ProductLayer], candidate_costs: Array, end_nodes: Array, cost_margins: Array, max_edges: int
) -> list[LayerEdges]:
    """Return, for each layer after the first, the edges on near-optimal paths to `end_nodes` of the last layer.

    A path may exceed the minimum cost of its end node by that node's entry in `cost_margins`. Each layer keeps the
    cheapest edge into each node, and at most `max_edges` others.
    """
    node_margins = np.full(len(layers[-1].costs), -1)  # negative for a node on no such path
    node_margins[end_nodes] = cost_margins
    edges_by_layer = []
    for previous_layer, layer in zip(layers[-2::-1], layers[:0:-1], strict=True):
        edges = layer.edges.select_edges(node_margins[layer.edges.targets] >= 0)
        path_costs = previous_layer.costs[edges.sources] + candidate_costs[edges.candidate_indices]
        edge_margins = node_margins[edges.targets] - (path_costs - layer.costs[edges.targets])
        selected = np.flatnonzero(edge_margins >= 0)
        if len(selected) > max_edges:
            ranked = selected[np.argsort(-edge_margins[selected], kind="stable")]
            cheapest_by_target = ranked[np.unique(edges.targets[ranked], return_index=True)[1]]
            is_selected = make_mask(len(edge_margins), np.concatenate([cheapest_by_target, ranked[:max_edges]]))
            selected = np.flatnonzero(is_selected)
        edges = edges.select_edges(selected)
        edges_by_layer.append(edges)
        node_margins = -minimize_by_group(edges.sources, -edge_margins[selected], len(previous_layer.costs), 1)
    return edges_by_layer[::-1]


def _select_by_stack_decoding(distances: Array, node_costs: Array, count: int) -> Array:
    """Return the indices of `count` nodes: the cheapest of each distance, with larger shares for smaller distances.

    The nodes of one distance form a stack, and the k-th nearest stack has a share proportional to 1/k. Early progress
    is often coincidental, so distant nodes keep a share.
    """
    if len(node_costs) <= count:
        return np.arange(len(node_costs))
    order = np.lexsort((node_costs, distances))
    starts_stack = np.ones(len(order), bool)
    starts_stack[1:] = distances[order[1:]] != distances[order[:-1]]
    stack_ranks = starts_stack.cumsum()
    ranks_in_stack = np.arange(len(order)) - np.flatnonzero(starts_stack)[stack_ranks - 1]
    return order[np.argsort((ranks_in_stack + 1) * stack_ranks, kind="stable")[:count]]
