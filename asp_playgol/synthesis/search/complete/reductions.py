"""Reductions of the transition relation. None removes a program from the class for which it is applied."""

from collections.abc import Sequence

import numpy as np

from asp_playgol.synthesis.transitions.arrays import Array, group_equal_values, make_mask, minimize_by_group
from asp_playgol.synthesis.transitions.exploration import NON_TERMINATION, UNREACHABLE, Edges, ExampleGraph


def limit_depth(graph: ExampleGraph, max_calls: float) -> ExampleGraph:
    """Return `graph` without the edges that no run of at most `max_calls` calls can take."""
    return graph._replace(edges=graph.edges.select(graph.start_distances[graph.edges.source] < max_calls))


def merge_dead_nodes(graph: ExampleGraph) -> ExampleGraph:
    """Return `graph` with one node for all that share a state and cannot reach the goal.

    Such nodes differ only in the output so far, which affects neither success nor termination.
    """
    node_count = len(graph.goal_distances)
    is_dead = (graph.goal_distances == UNREACHABLE) & (graph.start_distances < UNREACHABLE)
    is_dead[NON_TERMINATION] = False
    dead_nodes = np.flatnonzero(is_dead)
    state_ids = graph.nodes.state_ids[dead_nodes]
    # The node that is nearest to the start represents its state, since it is explored if any of them is.
    keys = graph.start_distances[dead_nodes] * node_count + dead_nodes
    min_keys = minimize_by_group(state_ids, keys, int(state_ids.max(initial=0)) + 1, UNREACHABLE * node_count)
    representatives = np.arange(node_count)
    representatives[dead_nodes] = min_keys[state_ids] % node_count
    edges = graph.edges.select(representatives[graph.edges.source] == graph.edges.source)
    unexplored_nodes = graph.unexplored_nodes[representatives[graph.unexplored_nodes] == graph.unexplored_nodes]
    return graph._replace(edges=edges._replace(target=representatives[edges.target]), unexplored_nodes=unexplored_nodes)


def select_sequence_edges(
    graphs: Sequence[ExampleGraph], is_required: Sequence[bool], is_test: Array, max_steps: int
) -> list[ExampleGraph]:
    """Return `graphs` with only the edges on which a sequence of at most `max_steps` steps can reach a goal.

    Every such sequence reaches the goal of each graph that `is_required`. `is_test` is by candidate index.
    """
    step_graphs = [_select_short_paths(graph, ~is_test, max_steps) for graph in graphs]
    required_graphs = [graph for graph, required in zip(step_graphs, is_required, strict=True) if required]
    masks = [np.zeros(len(graph.edges.candidate_index), bool) for graph in step_graphs]
    for length in range(1, max_steps + 1):
        domains = _enforce_arc_consistency(required_graphs, np.ones((length, len(is_test)), bool))
        if domains.any(axis=1).all():
            for graph, mask in zip(step_graphs, masks, strict=True):
                mask[np.concatenate(_find_supports(graph, domains))] = True
    reduced_graphs = []
    for graph, step_graph, mask in zip(graphs, step_graphs, masks, strict=True):
        steps = step_graph.edges.select(mask)
        is_on_path = make_mask(len(graph.goal_distances), np.concatenate([steps.target, [graph.start]]))
        tests = graph.edges.select(is_test[graph.edges.candidate_index] & is_on_path[graph.edges.source])
        reduced_graphs.append(graph._replace(edges=Edges.concatenate([steps, tests])))
    return reduced_graphs


def find_distinct_candidates(edges: Edges, is_test: Array, is_protected: Array) -> Array:
    """Return a mask of the candidates that are `is_protected`, or the first of their arity with their `edges`."""
    edges = edges.select(np.lexsort((edges.target, edges.source, edges.candidate_index)))
    boundaries = np.searchsorted(edges.candidate_index, np.arange(len(is_test) + 1)).tolist()
    node_pairs = np.column_stack([edges.source, edges.target])
    first_indices: dict[tuple[bool, bytes], int] = {}
    for candidate_index, candidate_is_test in enumerate(is_test.tolist()):
        first_indices.setdefault(
            (candidate_is_test, node_pairs[boundaries[candidate_index] : boundaries[candidate_index + 1]].tobytes()),
            candidate_index,
        )
    is_distinct: Array = make_mask(len(is_test), np.array(list(first_indices.values()), np.intp)) | is_protected
    return is_distinct


def count_node_pairs(edges: Edges) -> int:
    """Return the number of distinct pairs of source and target."""
    return len(group_equal_values(edges.source * (edges.target.max(initial=0) + 1) + edges.target)[0])


def _select_short_paths(graph: ExampleGraph, is_selected: Array, max_steps: int) -> ExampleGraph:
    """Return `graph` with the edges of the selected candidates that are on a path of `max_steps` or fewer."""
    edges = graph.edges
    is_short = graph.start_distances[edges.source] + graph.goal_distances[edges.target] < max_steps
    return graph._replace(edges=edges.select(is_short & is_selected[edges.candidate_index]))


def _enforce_arc_consistency(graphs: Sequence[ExampleGraph], domains: Array) -> Array:
    """Return `domains`, a mask of candidates for each position, with those that have a support in every graph."""
    domain_size = None
    while domain_size != (domain_size := np.count_nonzero(domains)) and domain_size:
        for graph in graphs:
            supports = _find_supports(graph, domains)
            domains = np.array(
                [make_mask(domains.shape[1], graph.edges.candidate_index[indexes]) for indexes in supports]
            )
    return domains


def _find_supports(graph: ExampleGraph, domains: Array) -> list[Array]:
    """Return for each position the indexes of the edges that a path within `domains` from start to goal takes there."""
    candidate_index, source, target = graph.edges
    node_count = len(graph.goal_distances)
    remaining_distances = graph.goal_distances[target]
    is_reached = make_mask(node_count, np.array([graph.start]))
    supports = []
    for position, domain in enumerate(domains, 1):
        is_usable = is_reached[source] & domain[candidate_index] & (remaining_distances <= len(domains) - position)
        supports.append(np.flatnonzero(is_usable))
        is_reached = make_mask(node_count, target[supports[-1]])
    for position in reversed(range(len(domains) - 1)):
        leads_to_goal = make_mask(node_count, source[supports[position + 1]])
        supports[position] = supports[position][leads_to_goal[target[supports[position]]]]
    return supports
