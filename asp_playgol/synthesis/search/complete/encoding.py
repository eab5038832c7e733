"""One depth bound of the complete search as an ASP program: the metarules, the examples and their transitions."""

import math
from collections.abc import Iterator, Sequence
from enum import Enum
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from asp_playgol.domain import Example
from asp_playgol.solver.asp_program import AspProgram, quote_asp_name
from asp_playgol.solver.budget import ProblemTooLargeError
from asp_playgol.solver.metarule_facts import encode_hypothesis_space
from asp_playgol.synthesis.search.complete import reductions
from asp_playgol.synthesis.search.context import SearchContext
from asp_playgol.synthesis.transitions.arrays import Array, make_mask
from asp_playgol.synthesis.transitions.exploration import (
    NON_TERMINATION,
    UNREACHABLE,
    Edges,
    ExampleGraph,
    Exploration,
)


class ProgramClass(Enum):
    """Nested classes of programs, each dearer to ground than the last. A value is the name of the class's encoding."""

    SEQUENCES = "sequences"
    TAIL_CALLS = "tail_calls"
    INNER_CALLS = "inner_calls"
    INNER_RECURSION = "inner_recursion"


class Subproblem(NamedTuple):
    """The programs of `program_class` with a clause count in `clause_counts`, over the first library predicates."""

    program_class: ProgramClass
    library_size: float
    clause_counts: range


class EncodedSubproblem(NamedTuple):
    asp_program: AspProgram
    is_exact: bool
    """False if an example's states were truncated, so that unsatisfiability proves nothing."""
    ground_rule_count: float
    """An estimate."""


class SubproblemEncoder:
    """Encodes the subproblems of one task. Explored transitions are reused from one depth bound to the next."""

    def __init__(self, context: SearchContext) -> None:
        self._context = context
        self._metarules = context.background.metarules
        self._explorations: dict[tuple[Example, int, bool], Exploration] = {}

    @property
    def complete_class(self) -> ProgramClass:
        """The class of all programs that the metarules allow."""
        if any(metarule.has_inner_recursion for metarule in self._metarules):
            return ProgramClass.INNER_RECURSION
        return ProgramClass.INNER_CALLS

    def encode_subproblem(
        self, subproblem: Subproblem, examples: Sequence[Example], max_ground_rules: float, *, is_editable: bool = False
    ) -> EncodedSubproblem:
        """Return `subproblem` for `examples`. Raise ProblemTooLargeError if it would exceed `max_ground_rules`.

        If `is_editable`, equivalent predicates and symmetric programs stay, since a new constraint may separate them.
        """
        context = self._context
        graphs = self._get_reduced_graphs(subproblem, examples)
        candidate_ids = graphs[0].nodes.candidate_ids
        offsets = list(accumulate((len(graph.goal_distances) for graph in graphs[:-1]), initial=0))
        shifted_edges = [
            Edges(graph.edges.candidate_index, graph.edges.source + offset, graph.edges.target + offset)
            for graph, offset in zip(graphs, offsets, strict=True)
        ]
        edges = Edges.concatenate(shifted_edges)
        has_symmetries = not is_editable and not context.settings.constraints
        is_offered = np.ones(len(candidate_ids), bool)
        if has_symmetries and context.uses_pruning_rule("equivalence"):
            is_test = context.candidate_set.is_test[candidate_ids]
            is_offered = reductions.find_distinct_candidates(edges, is_test, self._find_fixed_candidates(candidate_ids))
            edges = edges.select(is_offered[edges.candidate_index])
        ground_rule_count = self._estimate_ground_rules(subproblem, edges)
        if ground_rule_count > max_ground_rules:
            raise ProblemTooLargeError

        asp_program = AspProgram("hypothesis", "forward", subproblem.program_class.value, "examples", "program_cost")
        self._encode_bias(asp_program, subproblem, candidate_ids[is_offered].tolist())
        if has_symmetries:
            asp_program.encodings.append("redundant")
            asp_program.add_fact("break_symmetries")
        for example_id, (graph, offset) in enumerate(zip(graphs, offsets, strict=True)):
            _encode_example(asp_program, example_id, graph, offset)
        asp_program.add_heading("The transitions.")
        facts = np.column_stack([candidate_ids[edges.candidate_index], edges.source, edges.target])
        asp_program.add_flat_facts("edge", 3, facts.ravel().tolist())
        return EncodedSubproblem(
            asp_program, not any(len(graph.unexplored_nodes) for graph in graphs), ground_rule_count
        )

    def _get_reduced_graphs(self, subproblem: Subproblem, examples: Sequence[Example]) -> list[ExampleGraph]:
        """Return the graph of each example, with only the edges that can matter to `subproblem`."""
        context = self._context
        max_calls = self._get_max_calls(subproblem)
        is_sequence = subproblem.program_class is ProgramClass.SEQUENCES and context.uses_pruning_rule("reach")
        explorations = [self._get_exploration(example, subproblem.library_size, is_sequence) for example in examples]
        graphs = [exploration.explore_to_depth(max_calls) for exploration in explorations]
        if not is_sequence:
            return [reductions.limit_depth(reductions.merge_dead_nodes(graph), max_calls) for graph in graphs]
        is_required = [not example.negative and not context.settings.noise for example in examples]
        is_test = context.candidate_set.is_test[graphs[0].nodes.candidate_ids]
        return reductions.select_sequence_edges(graphs, is_required, is_test, int(max_calls) - 1)

    def _get_exploration(self, example: Example, library_size: float, skips_dead_nodes: bool) -> Exploration:
        key = example, len(self._context.select_steps(library_size)), skips_dead_nodes
        if key not in self._explorations:
            graph = self._context.create_state_graph([example], library_size, include_tests=True)
            self._explorations[key] = Exploration(graph, skips_dead_nodes=skips_dead_nodes)
        return self._explorations[key]

    def _get_max_calls(self, subproblem: Subproblem) -> float:
        """Return an upper bound on the steps of one run, plus one for the tests that follow the last step."""
        clause_count = subproblem.clause_counts[-1]
        max_steps_per_clause = max((metarule.step_count for metarule in self._metarules), default=0)
        if not self._context.uses_pruning_rule("reach"):
            return math.inf
        is_recursive = clause_count > 1 and any(metarule.is_recursive for metarule in self._metarules)
        if is_recursive and subproblem.program_class is not ProgramClass.SEQUENCES:
            return math.inf
        if subproblem.program_class in (ProgramClass.SEQUENCES, ProgramClass.TAIL_CALLS):
            return max(1 + clause_count * (max_steps_per_clause - 1), 1) + 1
        return float(max_steps_per_clause**clause_count + 1)

    def _find_fixed_candidates(self, candidate_ids: Array) -> Array:
        """Return a mask of the candidates that a metarule names."""
        fixed_names = {literal.predicate for _, clause in self._metarules for literal in clause.body}
        calls = map(self._context.candidate_set.get_call, candidate_ids.tolist())
        return np.array([call.name in fixed_names for call in calls], bool)

    def _estimate_ground_rules(self, subproblem: Subproblem, edges: Edges) -> int:
        """Estimate the size of the ground program in advance, because grounding cannot be interrupted.

        Each body literal has a rule for each edge, and a rule for each connected pair of states in each context.
        """
        clause_count = subproblem.clause_counts[-1]
        literal_count = clause_count * max((len(clause.body) for _, clause in self._metarules), default=0)
        context_counts = {
            ProgramClass.INNER_CALLS: 2**clause_count // clause_count,
            ProgramClass.INNER_RECURSION: clause_count * len(np.unique(edges.source)),
        }
        context_count: int = context_counts.get(subproblem.program_class, 1)
        return literal_count * (len(edges.candidate_index) + context_count * reductions.count_node_pairs(edges))

    def _encode_bias(self, asp_program: AspProgram, subproblem: Subproblem, candidate_ids: Sequence[int]) -> None:
        """Add the metarules, the background predicates `candidate_ids`, and the user's constraints."""
        context = self._context
        calls = {candidate_id: context.candidate_set.get_call(candidate_id) for candidate_id in candidate_ids}
        metarules = self._metarules
        if subproblem.program_class is ProgramClass.SEQUENCES:
            metarules = tuple(metarule for metarule in metarules if not metarule.is_recursive)
        ids_by_name = {str(call): candidate_id for candidate_id, call in calls.items()}
        encode_hypothesis_space(asp_program, metarules, subproblem.clause_counts, ids_by_name)
        if context.settings.constraints:
            asp_program.add_heading("Your constraints.")
            asp_program.add_statement(context.settings.constraints)
        asp_program.add_heading("The background predicates.")
        for candidate_id, call in calls.items():
            asp_program.add_fact("background", candidate_id, 1 if call.is_test else 2)
            asp_program.add_fact("name", candidate_id, quote_asp_name(str(call)))
            asp_program.add_fact("cost", candidate_id, context.candidate_set.costs.item(candidate_id))
        asp_program.add_heading("The number of examples that a program may get wrong, and the cost of each.")
        asp_program.add_fact("noise", context.settings.noise)
        asp_program.add_fact("outlier_cost", context.outlier_cost)


def _encode_example(asp_program: AspProgram, example_id: int, graph: ExampleGraph, offset: int) -> None:
    """Add the facts of forward.lp for one example, whose nodes are numbered from `offset`."""
    node_count = len(graph.goal_distances)
    is_used = make_mask(node_count, np.concatenate([graph.edges.source, graph.edges.target, [graph.start]]))
    nodes = np.flatnonzero(is_used)
    asp_program.add_heading(f"Example {example_id} and its states.")
    asp_program.add_comments(partial(_describe_nodes, graph, nodes.tolist(), offset))
    asp_program.add_fact("negative" if graph.nodes.examples[0].negative else "positive", example_id)
    asp_program.add_fact("start", example_id, offset + graph.start)
    asp_program.add_facts("state", [(example_id, offset + node) for node in nodes.tolist()])
    asp_program.add_flat_facts("goal", 1, (offset + nodes[graph.goal_distances[nodes] == 0]).tolist())
    asp_program.add_flat_facts(
        "unexplored", 1, (offset + np.concatenate([graph.unexplored_nodes, [NON_TERMINATION]])).tolist()
    )


def _describe_nodes(graph: ExampleGraph, nodes: Sequence[int], offset: int) -> Iterator[str]:
    for node in nodes:
        if node == NON_TERMINATION:
            yield f"{offset + node}: a call that does not terminate"
        elif graph.goal_distances[node] == UNREACHABLE:
            yield f"{offset + node}: {graph.nodes.describe_node(node)}; the goal is unreachable"
        else:
            yield f"{offset + node}: {graph.nodes.describe_node(node)}"
