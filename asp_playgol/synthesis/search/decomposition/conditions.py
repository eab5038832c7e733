"""The pool of conditions: the ways in which a test, after a few steps that write nothing, partitions some states."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from asp_playgol.domain import Example, State, merge_constants
from asp_playgol.synthesis.search.context import SearchContext
from asp_playgol.synthesis.search.decomposition.assembly import Part, join_parts
from asp_playgol.synthesis.transitions.arrays import Array
from asp_playgol.synthesis.transitions.state_graph import FAILED_NODE, StateGraph

_VARIANTS_PER_PARTITION = 3
"""Conditions that agree on the examples are kept up to this number, if they differ on the queries."""


class Condition(NamedTuple):
    """`probe` leads to the state in which `test` or `negation` holds, and `reset` returns to the initial state."""

    probe: Part
    test: Part
    negation: Part
    reset: Part
    outcomes: tuple[bool, ...]
    """Whether `test` holds, for each state and then for each query."""

    @property
    def cost(self) -> int:
        """The cost without that of `reset`, which not every use needs."""
        return join_parts((self.probe, self.test, self.negation)).cost

    def negate(self) -> Condition:
        outcomes = tuple(not outcome for outcome in self.outcomes)
        return self._replace(test=self.negation, negation=self.test, outcomes=outcomes)


class ProbeBounds(NamedTuple):
    """The probes are the `beam_width` cheapest of each length, over the `library_size` cheapest predicates."""

    max_length: int
    library_size: int
    beam_width: int


NO_PROBES = ProbeBounds(0, 0, 0)


def find_conditions(
    context: SearchContext, states: Sequence[State], queries: Sequence[State], bounds: ProbeBounds
) -> list[Condition]:
    """Return conditions that hold in some but not all of `states`, cheapest first. No two have the same outcomes."""
    domain = context.background.domain
    context.add_query_constants()
    constants = context.candidate_set.constants
    if domain.test_constants:
        constants = merge_constants(constants, domain.test_constants(states))
    examples = [Example(state, text=domain.empty_output) for state in (*states, *queries)]
    context = SearchContext(replace(context.problem, examples=examples, constants=constants), context.budget)
    graph = context.create_state_graph(examples, bounds.library_size, include_tests=True)
    finder = _ConditionFinder(graph, len(context.select_steps(bounds.library_size)))
    variants_by_partition: dict[tuple[bool, ...], dict[tuple[bool, ...], Condition]] = {}
    for condition in sorted(finder.iter_conditions(bounds), key=lambda condition: condition.cost):
        canonical = condition if condition.outcomes[0] else condition.negate()
        variants = variants_by_partition.setdefault(canonical.outcomes[: len(states)], {})
        if len(variants) < _VARIANTS_PER_PARTITION:
            variants.setdefault(canonical.outcomes, condition)
    variants_by_partition.pop((True,) * len(states), None)
    conditions = (condition for variants in variants_by_partition.values() for condition in variants.values())
    return sorted(conditions, key=lambda condition: condition.cost)


class _ConditionFinder:
    """Evaluates probes and tests on `graph`, whose first `step_count` candidates are steps, and the others tests."""

    def __init__(self, graph: StateGraph, step_count: int) -> None:
        self._graph = graph
        calls = map(graph.candidate_set.get_call, graph.candidate_ids.tolist())
        self._parts = [Part((call,), cost) for call, cost in zip(calls, graph.costs.tolist(), strict=True)]
        self._steps = np.arange(step_count)
        self._tests = np.arange(step_count, len(self._parts))
        test_indices = {self._parts[index].calls[0]: index - step_count for index in self._tests.tolist()}
        contraries = dict(graph.domain.contraries)
        opposites = contraries | {second: first for first, second in contraries.items()} | graph.domain.negations
        self._opposites = [test_indices.get(test._replace(name=opposites.get(test.name, ""))) for test in test_indices]

    def iter_conditions(self, bounds: ProbeBounds) -> Iterator[Condition]:
        """Yield a condition for each distinct tuple of outcomes, with the first probe that has it."""
        seen_outcomes: set[bytes] = set()
        for probe, reset, nodes in self._iter_probes(bounds):
            outcomes = self._graph.follow_edges(nodes, self._tests[:, None]) != FAILED_NODE
            keys = [row.tobytes() for row in outcomes]
            for index, key in enumerate(keys):
                if key in seen_outcomes:
                    continue
                negated_key = (~outcomes[index]).tobytes()
                negation = self._opposites[index]
                if negation is None and negated_key in keys:
                    negation = keys.index(negated_key)
                if negation is not None and keys[negation] == negated_key:
                    seen_outcomes |= {key, negated_key}
                    tests = self._parts[self._tests[index]], self._parts[self._tests[negation]]
                    yield Condition(probe, *tests, reset, tuple(outcomes[index].tolist()))

    def _iter_probes(self, bounds: ProbeBounds) -> Iterator[tuple[Part, Part, Array]]:
        """Yield each probe that succeeds in all states, the step that undoes it, and the nodes that it reaches."""
        graph = self._graph
        yield Part(), Part(), graph.start_nodes
        visited = {graph.start_nodes.tobytes()}
        layer = [(Part(), graph.start_nodes)]
        for _ in range(bounds.max_length):
            extensions = [extension for probe, nodes in layer for extension in self._extend_probe(probe, nodes)]
            layer = []
            for probe, nodes in sorted(extensions, key=lambda extension: extension[0].cost):
                if len(layer) < bounds.beam_width and nodes.tobytes() not in visited:
                    visited.add(nodes.tobytes())
                    layer.append((probe, nodes))
                    returns = (graph.follow_edges(nodes, self._steps[:, None]) == graph.start_nodes).all(axis=1)
                    if returns.any():
                        yield probe, self._parts[int(returns.argmax())], nodes

    def _extend_probe(self, probe: Part, nodes: Array) -> Iterator[tuple[Part, Array]]:
        successors = self._graph.follow_edges(nodes, self._steps[:, None]).astype(nodes.dtype)
        for index in np.flatnonzero(~self._graph.is_dead[successors].any(axis=1)).tolist():
            yield join_parts((probe, self._parts[index])), successors[index]
