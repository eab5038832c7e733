"""Proofs that a task has no program: contradictory examples, and outputs that no primitives can produce."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from asp_playgol.domain import Domain, Example
from asp_playgol.solver.budget import ProblemTooLargeError
from asp_playgol.synthesis.search.context import SearchContext
from asp_playgol.synthesis.transitions.exploration import UNREACHABLE, Exploration
from asp_playgol.synthesis.transitions.state_graph import StateGraph

_MAX_EXPLORED_EXAMPLES = 20
_MAX_WORK_PER_EXAMPLE = 100_000


def find_contradictions(domain: Domain, examples: Sequence[Example]) -> Iterator[tuple[Example, Example]]:
    """Yield disjoint pairs of `examples` such that no program fits both."""
    unpaired_by_start: dict[object, list[Example]] = {}
    for example in examples:
        unpaired = unpaired_by_start.setdefault(example.start, [])
        if conflicting := next((other for other in unpaired if _are_contradictory(domain, other, example)), None):
            unpaired.remove(conflicting)
            yield conflicting, example
        else:
            unpaired.append(example)


def _are_contradictory(domain: Domain, first: Example, second: Example) -> bool:
    """Return whether two examples with the same input contradict each other."""
    has_same_output = (first.goal, first.text) == (second.goal, second.text)
    if first.negative or second.negative:
        return has_same_output and first.negative != second.negative
    # With a custom `reached`, one state can satisfy two different goals.
    compares_by_equality = domain.writes_output or domain.reached is Domain(steps={}).reached
    return not has_same_output and compares_by_equality


def find_unreachable_examples(context: SearchContext) -> Iterator[tuple[Example, int]]:
    """Yield each positive example that no sequence of primitives fits, and the length of its longest writable prefix.

    Only the first `_MAX_EXPLORED_EXAMPLES` are tried, up to the first that has too many states or edges.
    """
    step_ids = context.candidate_set.select_steps(0)
    for example in context.examples[:_MAX_EXPLORED_EXAMPLES]:
        if example.negative:
            continue
        graph = None
        with suppress(ProblemTooLargeError), context.budget.limit_work(_MAX_WORK_PER_EXAMPLE):
            nodes = StateGraph(context.candidate_set, step_ids, [example], context.budget)
            graph = Exploration(nodes, skips_dead_nodes=False).explore_to_depth()
        if graph is None or len(graph.unexplored_nodes):
            return
        if graph.goal_distances[graph.start] == UNREACHABLE:
            remaining_counts = graph.nodes.remaining_symbols[graph.start_distances < UNREACHABLE]
            yield example, len(example.text or "") - int(remaining_counts[remaining_counts >= 0].min())
