"""Symbolic execution of a skeleton on the positive examples, to prune the candidates for its holes.

Each hole has a domain: a bitset of candidate indices. A path forks wherever the candidates in a domain lead to
different nodes, and ends where none can reach the goal. The examples run in turn, each with the domains that the
previous one left. Candidates are sorted by cost, so the lowest bit of a domain is its cheapest.
"""

import math
from collections.abc import Sequence
from functools import cache, reduce
from operator import or_
from typing import NamedTuple

from asp_playgol.synthesis.search.bitsets import get_lowest_bit_index, group_indices_by_value
from asp_playgol.synthesis.search.skeletons import Skeleton
from asp_playgol.synthesis.search.successor_sets import SuccessorSets, SuccessorTable
from asp_playgol.synthesis.transitions.arrays import Array

_STEPS_PER_WORK_UNIT = 2
_STEPS_PER_BUDGET_CHECK = 500


class FlowArc(NamedTuple):
    """An arc that executes `hole` and leads to the program point `target`."""

    hole: int
    target: int
    exclusive_holes: tuple[int, ...]
    """The holes that must fail where this arc is taken. Otherwise the program would have a second answer."""
    coverage_bits: int
    """The bit of `hole` and, if the arc starts another iteration, the bit after those of all holes."""


class ProgramPoint(NamedTuple):
    arcs: tuple[FlowArc, ...]
    is_final: bool
    max_remaining_calls: float = math.inf
    """The length of the longest path from this point."""


class ConsistentAssignments(NamedTuple):
    """A Cartesian product of domains. Each of its elements takes every example, outliers aside, to its goal."""

    cost: int
    """The cost of the cheapest element."""
    domains: tuple[int, ...]
    """The bitset of candidates for each hole, followed by the bitset of prefixes."""


class StartNodes(NamedTuple):
    """The nodes in which execution starts after each prefix. Prefixes are numbered by cost."""

    prefixes_by_node: list[dict[int, int]]
    """For each positive example, the bitset of the prefixes that end in each node."""
    prefix_costs: list[int]

    @staticmethod
    def from_prefixes(nodes: Array, prefix_costs: Array) -> StartNodes:
        """`nodes` is indexed by prefix and example."""
        return StartNodes(
            [group_indices_by_value(example_nodes) for example_nodes in nodes.T.tolist()], prefix_costs.tolist()
        )

    @property
    def all_prefixes(self) -> int:
        return (1 << len(self.prefix_costs)) - 1


class ExecutionOptions(NamedTuple):
    noise: int
    """The maximum number of outliers."""
    outlier_cost: int
    requires_all_arcs: bool
    """Reject an assignment under which no example takes some arc. A smaller skeleton has an equivalent program."""
    prunes_by_distance: bool
    """End a path that needs more calls to reach the goal than remain in the flowchart."""
    first_step_must_write: bool = False


@cache
def build_program_points(skeleton: Skeleton) -> tuple[ProgramPoint, ...]:
    """Return the flowchart of `skeleton` by program point, with each jump replaced by the arcs of its target."""
    flowchart, tests = skeleton.flowchart, skeleton.tests
    iteration_bit = 1 << len(skeleton.holes)
    # For each point: the hole and the target of each arc, and whether it starts another iteration.
    outgoing: list[list[tuple[int, int, bool]]] = [[] for _ in range(len(flowchart.arcs) + 1)]
    for source, hole, target in flowchart.arcs:
        outgoing[source].append((hole, target, False))
    for source, entry_point in flowchart.jumps:
        outgoing[source] += [(hole, target, True) for hole, target, _ in outgoing[entry_point]]

    # Branches are mutually exclusive only if every test is at a fork. Otherwise a wrong branch may fail at a later
    # test, which only clingo checks.
    arcs_at_tests = [arcs for arcs in outgoing if any(hole in tests for hole, _, _ in arcs)]
    has_exclusive_branches = bool(tests) and all(len(arcs) > 1 for arcs in arcs_at_tests)
    points: dict[int, ProgramPoint] = {}
    for point in reversed(range(len(outgoing))):
        flow_arcs = []
        max_remaining_calls: float = 0
        for hole, target, iterates in outgoing[point]:
            # The guard of another iteration may hold where the loop exits, provided that the step after it fails.
            exclusive_holes = {
                other_hole
                for other_hole, _, other_iterates in outgoing[point]
                if has_exclusive_branches and (iterates or not other_iterates or other_hole not in tests)
            }
            coverage_bits = 1 << hole | (iteration_bit if iterates else 0)
            flow_arcs.append(FlowArc(hole, target, tuple(exclusive_holes - {hole}), coverage_bits))
            path_length = math.inf if iterates else 1 + points[target].max_remaining_calls
            max_remaining_calls = max(max_remaining_calls, path_length)
        points[point] = ProgramPoint(tuple(flow_arcs), point in flowchart.final_points, max_remaining_calls)
    return tuple(reversed(points.values()))


@cache
def build_abstract_loop(step_count: int) -> tuple[ProgramPoint, ...]:
    """Return the over-approximation of every loop of `step_count` steps: it has no tests, and may stop anywhere."""
    arcs = [FlowArc(hole, hole + 1, (), 1 << hole) for hole in range(step_count)]
    back_arc = FlowArc(0, 1, (), 1 | 1 << step_count)
    return tuple(ProgramPoint((arc,), is_final=True) for arc in [*arcs, back_arc])


type _PathState = tuple[int, int, int, tuple[int, ...], int, int, int]
"""Example index, program point, node, domains, minimum cost, coverage bits and outlier count. A tuple, for speed."""


class SymbolicExecutor:
    """Branch and bound over the paths through `points`."""

    def __init__(
        self,
        successor_table: SuccessorTable,
        points: Sequence[ProgramPoint],
        start_nodes: StartNodes,
        options: ExecutionOptions,
        max_cost: int,
        cost_margin: int,
    ) -> None:
        self._successor_table = successor_table
        self._graph = successor_table.graph
        self._points = points
        self._start_nodes = start_nodes
        self._options = options
        self._max_cost = max_cost
        self._cost_margin = cost_margin
        self._candidate_costs = self._graph.costs.tolist()
        self._full_coverage = reduce(or_, (arc.coverage_bits for point in points for arc in point.arcs))
        self._stack: list[_PathState] = []
        self._visited_iterations: set[tuple[int, int, tuple[int, ...]]] = set()
        self._assignments: list[ConsistentAssignments] = []

    def find_assignments(self, domains: Sequence[int]) -> list[ConsistentAssignments]:
        """Return the consistent subsets of `domains`, by cost, within `max_cost` and `cost_margin` of the cheapest."""
        *hole_domains, prefixes = domains
        min_cost = sum(self._candidate_costs[get_lowest_bit_index(domain)] for domain in hole_domains)
        min_cost += self._start_nodes.prefix_costs[get_lowest_bit_index(prefixes)]
        self._start_example(0, tuple(domains), min_cost, 0, 0)
        while blocked_paths := self._run_paths():
            candidates_by_node: dict[int, int] = {}
            for path, candidates in blocked_paths:
                node = path[2]
                candidates_by_node[node] = candidates_by_node.get(node, 0) | candidates
            self._successor_table.evaluate_candidates(candidates_by_node)
            self._stack = [path for path, _ in reversed(blocked_paths)]
        return sorted(assignments for assignments in self._assignments if assignments.cost <= self._max_cost)

    def _start_example(
        self, example_index: int, domains: tuple[int, ...], cost: int, coverage: int, outlier_count: int
    ) -> None:
        """Push a path for each start node of the example. After the last example, record `domains` as consistent."""
        prefixes_by_node, prefix_costs = self._start_nodes
        if example_index == len(prefixes_by_node):
            if coverage == self._full_coverage or not self._options.requires_all_arcs:
                self._assignments.append(ConsistentAssignments(cost, domains))
                self._max_cost = min(self._max_cost, cost + self._cost_margin)
            return
        if outlier_count < self._options.noise:
            self._start_example(
                example_index + 1, domains, cost + self._options.outlier_cost, coverage, outlier_count + 1
            )
        cost_without_prefix = cost - prefix_costs[get_lowest_bit_index(domains[-1])]
        for node, node_prefixes in reversed(prefixes_by_node[example_index].items()):
            prefixes = node_prefixes & domains[-1]
            if prefixes and not self._graph.is_dead[node]:
                path_cost = cost_without_prefix + prefix_costs[get_lowest_bit_index(prefixes)]
                self._stack.append(
                    (example_index, 0, node, (*domains[:-1], prefixes), path_cost, coverage, outlier_count)
                )

    def _run_paths(self) -> list[tuple[_PathState, int]]:
        """Empty the stack, depth first and cheapest first. Return the paths blocked on unevaluated candidates."""
        stack, points, graph, options = self._stack, self._points, self._graph, self._options
        blocked_paths = []
        step_count = 0
        while stack:
            path = stack.pop()
            example_index, point, node, domains, cost, coverage, outlier_count = path
            if cost > self._max_cost:
                continue
            step_count += 1
            if step_count % _STEPS_PER_BUDGET_CHECK == 0:
                graph.budget.consume_work(_STEPS_PER_BUDGET_CHECK // _STEPS_PER_WORK_UNIT)
            arcs, is_final, max_remaining_calls = points[point]
            if is_final and graph.is_goal[node]:
                self._start_example(example_index + 1, domains, cost, coverage, outlier_count)
            elif arcs:
                sets = self._successor_table[node]
                if sets.min_calls_to_goal > max_remaining_calls and options.prunes_by_distance:
                    continue
                if sets.unevaluated:
                    required = sets.unevaluated & reduce(or_, (domains[arc.hole] for arc in arcs))
                    if required:
                        blocked_paths.append((path, required))
                        continue
                eligible = sets.writing if options.first_step_must_write and not coverage else sets.viable
                for arc in arcs:
                    if eligible & domains[arc.hole]:
                        self._follow_arc(arc, path, sets, eligible)
        return blocked_paths

    def _follow_arc(self, arc: FlowArc, path: _PathState, sets: SuccessorSets, eligible: int) -> None:
        """Push one path for each successor of the `eligible` candidates in the domain of the arc's hole."""
        hole, target, exclusive_holes, coverage_bits = arc
        example_index, _, _, domains, cost, coverage, outlier_count = path
        candidate_costs = self._candidate_costs
        for other_hole in exclusive_holes:
            other_domain = domains[other_hole]
            if other_domain & ~sets.failing:
                failing = other_domain & sets.failing
                if not failing:
                    return
                cost += (
                    candidate_costs[get_lowest_bit_index(failing)] - candidate_costs[get_lowest_bit_index(other_domain)]
                )
                domains = (*domains[:other_hole], failing, *domains[other_hole + 1 :])

        # This is the innermost loop of the search, so `get_lowest_bit_index` is inlined.
        domain, by_successor = domains[hole], sets.by_successor
        cost -= candidate_costs[(domain & -domain).bit_length() - 1]
        coverage |= coverage_bits
        starts_iteration = coverage_bits != 1 << hole
        remaining = domain & eligible
        new_paths = []
        while remaining:
            candidate_index = (remaining & -remaining).bit_length() - 1
            new_cost = cost + candidate_costs[candidate_index]
            if new_cost > self._max_cost:
                break
            successor = sets.successors.item(candidate_index)
            if successor not in by_successor and remaining != 1 << candidate_index:
                by_successor.update(group_indices_by_value(sets.successors.tolist()))
            equivalent = remaining & by_successor.get(successor, remaining)
            remaining ^= equivalent
            new_domains = domains if equivalent == domain else (*domains[:hole], equivalent, *domains[hole + 1 :])
            if starts_iteration:
                if (target, successor, new_domains) in self._visited_iterations:
                    continue
                self._visited_iterations.add((target, successor, new_domains))
            new_paths.append((example_index, target, successor, new_domains, new_cost, coverage, outlier_count))
        self._stack += reversed(new_paths)
