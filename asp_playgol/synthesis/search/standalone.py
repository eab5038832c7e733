"""Self-contained ASP programs for the `encode` command."""

import math

from asp_playgol import limits
from asp_playgol.solver.asp_program import AspProgram
from asp_playgol.solver.budget import ProblemTooLargeError
from asp_playgol.synthesis.search.complete.encoding import Subproblem, SubproblemEncoder
from asp_playgol.synthesis.search.context import SearchContext
from asp_playgol.synthesis.search.product_graph import UNBOUNDED, BeamSettings, ProductGraph
from asp_playgol.synthesis.search.sequences import build_sequence_sketch
from asp_playgol.synthesis.search.sketch import SketchSolver

_MAX_NODES_PER_LAYER = 20_000
_MAX_EDGES_PER_LAYER = 1_000_000


def encode_complete_search(context: SearchContext, max_clauses: int) -> AspProgram:
    """Return the encoding of all programs of at most `max_clauses` clauses, or raise ProblemTooLargeError."""
    encoder = SubproblemEncoder(context)
    subproblem = Subproblem(encoder.complete_class, math.inf, range(1, max_clauses + 1))
    max_ground_rules = limits.MAX_COMPLETE_SEARCH_RULES * len(context.examples)
    with context.budget.limit_work(max_ground_rules):
        asp_program, is_exact, _ = encoder.encode_subproblem(
            subproblem, context.examples, max_ground_rules, is_editable=True
        )
        if is_exact:
            return asp_program
    raise ProblemTooLargeError


def encode_composition(context: SearchContext, length: int) -> AspProgram:
    """Return the encoding of all sequences of exactly `length` steps, or raise ProblemTooLargeError."""
    state_graph = context.get_state_graph(math.inf)
    graph = ProductGraph(
        state_graph,
        len(state_graph.candidate_ids),
        len(context.active_positives),
        noise=context.settings.noise,
        beam=BeamSettings(_MAX_NODES_PER_LAYER),
        cost_margin=UNBOUNDED,
        outlier_cost=context.outlier_cost,
    )
    while len(graph.layers) <= length and graph.add_layer(UNBOUNDED, stop_at_goal=False):
        is_inner_layer = len(graph.layers) <= length
        if is_inner_layer and len(graph.layers[-1].costs) >= _MAX_NODES_PER_LAYER:
            raise ProblemTooLargeError
    if len(graph.layers) <= length or not len(graph.get_goal_nodes(length)[0]):
        asp_program = AspProgram()
        asp_program.add_heading("Pruning leaves no composition.")
        asp_program.add_statement("#false.")
        return asp_program
    sketch = build_sequence_sketch(graph, length, UNBOUNDED, _MAX_EDGES_PER_LAYER)
    return SketchSolver(sketch, context).encode_problem()
