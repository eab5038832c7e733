"""Sketches of skeletons with control flow, such as loops and branches, after a prefix of steps."""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from operator import or_

import numpy as np

from asp_playgol.synthesis.search.bitsets import list_bits
from asp_playgol.synthesis.search.context import SearchContext
from asp_playgol.synthesis.search.loop_simulation import find_viable_loops
from asp_playgol.synthesis.search.product_graph import UNBOUNDED, ProductGraph, prune_edges
from asp_playgol.synthesis.search.sequences import add_paths
from asp_playgol.synthesis.search.skeletons import Skeleton
from asp_playgol.synthesis.search.sketch import Sketch
from asp_playgol.synthesis.search.successor_sets import SuccessorTable
from asp_playgol.synthesis.search.symbolic_execution import (
    ConsistentAssignments,
    ExecutionOptions,
    StartNodes,
    SymbolicExecutor,
    build_abstract_loop,
    build_program_points,
)
from asp_playgol.synthesis.transitions.arrays import Array
from asp_playgol.synthesis.transitions.state_graph import FAILED_NODE, StateGraph

_CANDIDATES_PER_MARGIN_UNIT = 2
"""A sketch's limit on the candidates of a hole, as a multiple of its cost margin."""
_LIBRARY_LOOP_SHARE = 0.25
"""Library steps join the simulated loop bodies only while those stay within this share of their limit."""
_PREFIX_DOMAIN = -1
"""The index of the prefixes among the domains of `ConsistentAssignments`."""


class ControlFlowSketcher:
    """Builds sketches that start from the nodes of layer `prefix_length` of `graph`. Each such node is a prefix."""

    def __init__(
        self,
        graph: ProductGraph,
        prefix_length: int,
        successor_table: SuccessorTable,
        context: SearchContext,
        step_count: int,
        max_simulated_loops: int = 0,
    ) -> None:
        """The first `step_count` candidates of the state graph are steps, and the rest are tests.

        If `max_simulated_loops` is positive, that many loops of each length are simulated, and no others are tried.
        """
        self._step_count = step_count
        self._max_simulated_loops = 0 if context.settings.noise else max_simulated_loops
        self._graph = graph
        self._state_graph = graph.state_graph
        self._prefix_length = prefix_length
        self._successor_table = successor_table
        self._context = context
        self._options = ExecutionOptions(
            context.settings.noise,
            context.outlier_cost,
            requires_all_arcs=context.uses_pruning_rule("unused"),
            prunes_by_distance=context.uses_pruning_rule("reach"),
        )
        layer = graph.layers[prefix_length]
        self._layer_indices = np.argsort(layer.costs, kind="stable")  # prefixes are numbered by cost
        self._prefix_costs = layer.costs[self._layer_indices]
        self._prefix_nodes = layer.nodes[self._layer_indices]
        self._positive_nodes = self._prefix_nodes[:, : len(context.active_positives)]
        self._start_nodes = StartNodes.from_prefixes(self._positive_nodes, self._prefix_costs)
        self._all_steps = (1 << step_count) - 1
        self._all_tests = (1 << len(self._state_graph.candidate_ids)) - 1 - self._all_steps
        self._loop_domain_cache: dict[int, list[int]] = {}

    def build_sketch(self, skeleton: Skeleton, max_cost: int, cost_margin: int) -> Sketch | None:
        """Return the sketch of `skeleton` after a prefix, or None if pruning leaves no program within `max_cost`."""
        domains = self._get_initial_domains(skeleton, max_cost)
        if not all(domains):
            return None
        assignments = [ConsistentAssignments(0, tuple(domains))]
        if self._context.uses_pruning_rule("execution"):
            points = build_program_points(skeleton)
            executor = SymbolicExecutor(
                self._successor_table, points, self._start_nodes, self._options, max_cost, cost_margin
            )
            assignments = executor.find_assignments(domains)
        if not assignments:
            return None
        max_candidates = _CANDIDATES_PER_MARGIN_UNIT * cost_margin
        max_cost = min(max_cost, assignments[0].cost + cost_margin)
        return self._assemble_sketch(skeleton, assignments[:max_candidates], max_cost, max_candidates)

    def _get_initial_domains(self, skeleton: Skeleton, max_cost: int) -> list[int]:
        """Return the bitset of candidates for each hole of `skeleton`, followed by the bitset of prefixes."""
        domains = [self._all_tests if hole in skeleton.tests else self._all_steps for hole in skeleton.holes]
        domains.append(self._start_nodes.all_prefixes)
        if len(skeleton.loop_bodies) == 1 and self._context.uses_pruning_rule("abstraction"):
            loop_steps = [hole for hole in skeleton.loop_bodies[0] if hole in skeleton.steps]
            if loop_steps == skeleton.steps:
                loop_domains = self._get_loop_domains(len(loop_steps), max_cost)
                for index, domain in zip([*loop_steps, _PREFIX_DOMAIN], loop_domains, strict=True):
                    domains[index] = domain
        return domains

    def _get_loop_domains(self, step_count: int, max_cost: int) -> list[int]:
        """Return the domains of the steps and the prefix in any consistent loop body of `step_count` steps.

        The tests are abstracted away, so one cached execution prunes many skeletons.
        """
        if step_count not in self._loop_domain_cache and self._max_simulated_loops:
            self._loop_domain_cache[step_count] = self._simulate_loops(step_count)
        if step_count not in self._loop_domain_cache:
            # A loop body can be rotated to start with a step that writes, if a prefix can take the steps before it.
            graph = self._state_graph
            has_output = bool(graph.remaining_symbols[graph.start_nodes[0]])
            can_rotate = has_output and len(self._graph.layers) > 1 and self._context.uses_pruning_rule("rotation")
            options = self._options._replace(first_step_must_write=can_rotate)
            executor = SymbolicExecutor(
                self._successor_table, build_abstract_loop(step_count), self._start_nodes, options, max_cost, UNBOUNDED
            )
            assignments = executor.find_assignments([self._all_steps] * step_count + [self._start_nodes.all_prefixes])
            self._loop_domain_cache[step_count] = [
                reduce(or_, (domains[index] for _, domains in assignments), 0) for index in range(step_count + 1)
            ]
        return self._loop_domain_cache[step_count]

    def _simulate_loops(self, step_count: int) -> list[int]:
        """Return `_get_loop_domains` for the primitives, and as many of the likeliest library steps as fit the limit.

        If the bodies of primitives alone exceed `max_simulated_loops`, only the cheapest prefixes are tried.
        """
        graph = self._state_graph
        step_ids = graph.candidate_ids[: self._step_count]
        is_learned = graph.candidate_set.is_learned[step_ids]
        max_library_bodies = _LIBRARY_LOOP_SHARE * self._max_simulated_loops / len(self._positive_nodes)
        affordable_count = int(max_library_bodies ** (1 / step_count))
        max_count = int(self._max_simulated_loops ** (1 / step_count))
        selected_count = min(max(affordable_count, np.count_nonzero(~is_learned)), max_count)
        steps = np.lexsort((self._context.guided_costs[step_ids], is_learned))[:selected_count]
        prefix_nodes = self._positive_nodes[: self._max_simulated_loops // max(len(steps), 1) ** step_count]
        tests = np.arange(self._step_count, len(graph.candidate_ids))
        loops = find_viable_loops(graph, prefix_nodes, steps, tests, step_count)
        return [sum(1 << value for value in set(values)) for values in loops.T.tolist()]

    def _assemble_sketch(
        self, skeleton: Skeleton, assignments: Sequence[ConsistentAssignments], max_cost: int, max_candidates: int
    ) -> Sketch:
        """Return a sketch with the `max_candidates` best values in `assignments` for each hole, and for the prefix."""
        graph = self._state_graph
        candidates_by_hole = [
            _rank_values(assignments, hole, graph.costs, max_cost)[:max_candidates] for hole in skeleton.holes
        ]
        prefixes = _rank_values(assignments, _PREFIX_DOMAIN, self._prefix_costs, max_cost)[:max_candidates]
        sketch = Sketch(skeleton.with_prefix(self._prefix_length), noise=self._context.settings.noise)
        sketch.min_cost = assignments[0].cost
        sketch.negative_ids = {example_id for example_id, example in enumerate(graph.examples) if example.negative}
        _add_reachable_edges(sketch, graph, skeleton, candidates_by_hole, np.unique(self._prefix_nodes[prefixes]))
        if self._prefix_length:
            self._add_prefixes(sketch, len(skeleton.holes), prefixes, max_cost - assignments[0].cost, max_candidates)
        else:
            sketch.starts = list(enumerate(graph.start_nodes.tolist()))
        return sketch

    def _add_prefixes(self, sketch: Sketch, first_hole: int, prefixes: Array, cost_margin: int, max_edges: int) -> None:
        """Add the product graph's paths to `prefixes`. The last edge of each fans out to one state for each example."""
        end_nodes = self._layer_indices[prefixes]
        prefix_costs = self._prefix_costs[prefixes]
        cost_margins = (cost_margin - (prefix_costs - prefix_costs.min())).clip(0)
        layers = self._graph.layers[: self._prefix_length + 1]
        edges_by_layer = prune_edges(layers, self._state_graph.costs, end_nodes, cost_margins, max_edges)
        first_edge = len(sketch.edges)
        start_state = len(self._state_graph)  # the lower state ids are nodes of the state graph
        end_states = add_paths(sketch, self._graph, edges_by_layer, first_hole, start_state)[end_nodes]
        components = dict(zip(end_states.tolist(), self._prefix_nodes[prefixes].tolist(), strict=True))
        sketch.edges[first_edge:] = [
            (hole, candidate_id, source, component)
            for hole, candidate_id, source, target in sketch.edges[first_edge:]
            for component in components.get(target, [target])
            if component != FAILED_NODE
        ]
        sketch.starts = [(example_id, start_state) for example_id in range(len(self._state_graph.examples))]


def _rank_values(
    assignments: Sequence[ConsistentAssignments], domain_index: int, value_costs: Array, max_cost: int
) -> Array:
    """Return the values of one domain in `assignments`, by the cost of their cheapest program, up to `max_cost`."""
    min_costs: dict[int, int] = {}
    for cost, domains in assignments:
        values = list_bits(domains[domain_index])
        program_costs = value_costs[values] - value_costs[values[0]] + cost
        for value, program_cost in zip(values, program_costs.tolist(), strict=True):
            min_costs[value] = min(program_cost, min_costs.get(value, program_cost))
    return np.array([value for value in sorted(min_costs, key=min_costs.__getitem__) if min_costs[value] <= max_cost])


def _add_reachable_edges(
    sketch: Sketch, graph: StateGraph, skeleton: Skeleton, candidates_by_hole: Sequence[Array], start_nodes: Array
) -> None:
    """Add every transition and end state that the candidates of `skeleton` reach from `start_nodes`.

    Those with wrong outputs are included, so that clingo derives every answer of a program.
    """
    points = build_program_points(skeleton)
    ids_by_hole = [graph.candidate_ids[candidate_indices].tolist() for candidate_indices in candidates_by_hole]
    reached_nodes: list[set[int]] = [set() for _ in points]
    pending_nodes = {0: set(start_nodes.tolist()) - {FAILED_NODE}}  # by program point
    edges = set()
    while pending_nodes:
        point = next(iter(pending_nodes))
        nodes = sorted(pending_nodes.pop(point) - reached_nodes[point])
        if not nodes:
            continue
        reached_nodes[point].update(nodes)
        for arc in points[point].arcs:
            successor_rows = graph.follow_edges(np.array(nodes)[:, None], candidates_by_hole[arc.hole]).tolist()
            new_edges = {
                (arc.hole, candidate_id, node, successor)
                for node, successors in zip(nodes, successor_rows, strict=True)
                for candidate_id, successor in zip(ids_by_hole[arc.hole], successors, strict=True)
                if successor != FAILED_NODE
            }
            graph.budget.consume_work(1 + len(new_edges) // 4)
            edges |= new_edges
            pending_nodes.setdefault(arc.target, set()).update(edge[3] for edge in new_edges)
    sketch.edges += sorted(edges)
    sketch.extra_candidates += [(hole, candidate_id) for hole, ids in enumerate(ids_by_hole) for candidate_id in ids]
    final_nodes = {node for point, nodes in zip(points, reached_nodes, strict=True) if point.is_final for node in nodes}
    end_nodes = np.array(sorted(final_nodes), np.intp)
    for example_id, node in zip(graph.get_example_indices(end_nodes).tolist(), end_nodes.tolist(), strict=True):
        (sketch.goals if graph.is_goal[node] else sketch.non_goals).append((example_id, node))
    sketch.state_legends.append(partial(_describe_states, graph, sorted(set().union(*reached_nodes))))


def _describe_states(graph: StateGraph, nodes: Sequence[int]) -> Iterator[str]:
    return (f"{node}: {graph.describe_node(node)}" for node in nodes)
