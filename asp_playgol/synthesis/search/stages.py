"""The stage types. Each `SketchStage` searches one class of programs in Python, and passes sketches to clingo."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, product

from asp_playgol.domain import STEP_COST, Example
from asp_playgol.solver.cegis import RankedHypothesis, Stage
from asp_playgol.synthesis.search.alternatives import MAX_ANSWER_VARIANTS, QueryProductGraph
from asp_playgol.synthesis.search.context import SearchContext
from asp_playgol.synthesis.search.control_flow import ControlFlowSketcher
from asp_playgol.synthesis.search.product_graph import UNBOUNDED, BeamSettings, ProductGraph
from asp_playgol.synthesis.search.sequences import EDGES_PER_MARGIN_UNIT, build_sequence_sketch, search_sequences
from asp_playgol.synthesis.search.shortest_paths import build_shortest_path_sketch, can_find_shortest_paths
from asp_playgol.synthesis.search.skeletons import (
    Skeleton,
    SkeletonBound,
    enumerate_skeletons,
    has_predicate_restrictions,
    instantiate_skeleton,
)
from asp_playgol.synthesis.search.sketch import Hypothesis, Sketch, SketchSolver
from asp_playgol.synthesis.search.successor_sets import SuccessorTable

_COST_MARGINS = (4, 16, 64, 256)
"""A sketch keeps the programs within this margin of the cheapest. The next margin is tried if none is accepted."""
_MAX_PROGRAMS_PER_SKETCH = 8
ALTERNATIVE_TOLERANCE = 12
"""A program is an alternative to the best one if it costs at most this much more."""

type RankedProgram = RankedHypothesis[Hypothesis, Example]


@dataclass(frozen=True, kw_only=True)
class SketchStage(Stage):
    """A heuristic stage: it generates sketches, and clingo assigns their holes."""

    library_size: float = math.inf
    """The number of library predicates that are candidates, in the order of the guidance."""
    beam_width: int = 0
    """This and the next two fields are the `BeamSettings` of the stage's product graph."""
    lookahead_factor: int = 20
    lazy_evaluation: bool = False
    tolerance: int = -1
    """A program is proposed if its cost exceeds the best description length by at most this. -1 requires a gain."""

    def propose_hypotheses(self, context: SearchContext, ranking: Sequence[RankedProgram]) -> Iterator[Hypothesis]:
        """Yield the programs of each sketch in order of cost, until one of that sketch is added to `ranking`."""
        get_cost_upper_bound = partial(_get_cost_upper_bound, context, ranking, self.tolerance)
        cost_margins = _COST_MARGINS if context.uses_pruning_rule("slack") else [UNBOUNDED]
        for cost_margin in cost_margins:
            accepted_before_margin = len(ranking)
            needs_wider_margin = False
            for sketch in self.generate_sketches(context, get_cost_upper_bound, cost_margin):
                accepted_before_sketch = len(ranking)
                for hypothesis in islice(SketchSolver(sketch, context).iter_hypotheses(), _MAX_PROGRAMS_PER_SKETCH):
                    if hypothesis.cost > get_cost_upper_bound():
                        break
                    yield hypothesis
                    if len(ranking) > accepted_before_sketch:
                        break
                else:  # every program of the sketch was rejected
                    needs_wider_margin = True
            if not needs_wider_margin or len(ranking) > accepted_before_margin:
                return

    @abstractmethod
    def generate_sketches(
        self, context: SearchContext, get_cost_upper_bound: Callable[[], int], cost_margin: int
    ) -> Iterator[Sketch]:
        """Yield sketches of the programs that cost at most `cost_margin` more than the cheapest one found."""

    def _create_product_graph(
        self, context: SearchContext, cost_margin: int, *, include_tests: bool, follow_tests: bool
    ) -> ProductGraph:
        """Return a product graph of the active examples, with only its start layer.

        With `include_tests`, the tests are candidates of its state graph. With `follow_tests`, they label edges too.
        """
        state_graph = context.get_state_graph(self.library_size, include_tests=include_tests)
        candidate_count = len(state_graph.candidate_ids if follow_tests else context.select_steps(self.library_size))
        noise = context.settings.noise
        beam_width = self.beam_width if context.uses_pruning_rule("beam") else UNBOUNDED
        beam = BeamSettings(beam_width, self.lookahead_factor, self.lazy_evaluation and not noise)
        positive_count = len(context.active_positives)
        return ProductGraph(
            state_graph,
            candidate_count,
            positive_count,
            noise=noise,
            beam=beam,
            cost_margin=cost_margin,
            outlier_cost=context.outlier_cost,
            guided_costs=context.guided_costs,
        )


def _get_cost_upper_bound(context: SearchContext, ranking: Sequence[RankedProgram], tolerance: int) -> int:
    """Return the best description length of `ranking` in cost units, plus `tolerance`."""
    return context.background.grammar.convert_to_cost(ranking[0].bits) + tolerance if ranking else UNBOUNDED


@dataclass(frozen=True, kw_only=True)
class SequenceStage(SketchStage):
    """Searches for straight-line programs: sequences of calls."""

    max_length: int = UNBOUNDED
    stops_at_first_goal: bool = False
    """Whether to accept the fewest calls, without looking for a longer sequence that costs less."""

    def generate_sketches(
        self, context: SearchContext, get_cost_upper_bound: Callable[[], int], cost_margin: int
    ) -> Iterator[Sketch]:
        max_length = min(self.max_length, context.max_sequence_length)
        is_greedy = self.stops_at_first_goal and cost_margin == _COST_MARGINS[0]
        if (
            is_greedy
            and can_find_shortest_paths(context)
            and (sketch := build_shortest_path_sketch(context, max_length))
        ):
            yield sketch
            return
        # A test in a sequence can only reject negative examples, unless the metarules or constraints require one.
        # In that case no program is accepted at the first margin.
        needs_tests = cost_margin > _COST_MARGINS[0] or bool(context.active_negatives)
        graph = self._create_product_graph(context, cost_margin, include_tests=needs_tests, follow_tests=needs_tests)
        solutions = search_sequences(graph, max_length, get_cost_upper_bound(), cost_margin, is_greedy=is_greedy)
        for cost, length in solutions:
            if cost <= get_cost_upper_bound():
                max_cost = min(get_cost_upper_bound(), solutions[0].cost + cost_margin)
                yield build_sequence_sketch(graph, length, max_cost, EDGES_PER_MARGIN_UNIT * cost_margin)


@dataclass(frozen=True, kw_only=True)
class QueryConstantsStage(SequenceStage):
    """Searches for sequences after adding the domain's `query_constants`. Later stages keep those constants."""

    def propose_hypotheses(self, context: SearchContext, ranking: Sequence[RankedProgram]) -> Iterator[Hypothesis]:
        return super().propose_hypotheses(context, ranking) if context.add_query_constants() else iter(())


@dataclass(frozen=True, kw_only=True)
class AlternativesStage(SketchStage):
    """Searches for alternative hypotheses: consistent sequences that differ in their answers to the queries."""

    cost_margin: int = 5 * STEP_COST // 2

    def propose_hypotheses(self, context: SearchContext, ranking: Sequence[RankedProgram]) -> Iterator[Hypothesis]:
        """Yield the cheapest program for each tuple of query answers, whether or not an earlier one is accepted.

        It yields nothing unless `settings.alternatives` is set, or the best program pays for its query answers.
        """
        if not ranking or not (context.settings.alternatives or ranking[0].evaluation.query_bits):
            return
        tolerance = ALTERNATIVE_TOLERANCE if context.settings.alternatives else self.tolerance
        get_cost_upper_bound = partial(_get_cost_upper_bound, context, ranking, tolerance)
        for sketch in self.generate_sketches(context, get_cost_upper_bound, self.cost_margin):
            hypotheses = SketchSolver(sketch, context).iter_hypotheses(one_per_end_state=bool(context.queries))
            for hypothesis in islice(hypotheses, MAX_ANSWER_VARIANTS):
                if hypothesis.cost <= get_cost_upper_bound():
                    yield hypothesis

    def generate_sketches(
        self, context: SearchContext, get_cost_upper_bound: Callable[[], int], cost_margin: int
    ) -> Iterator[Sketch]:
        needs_tests = bool(context.active_negatives)
        graph = self._create_product_graph(context, cost_margin, include_tests=needs_tests, follow_tests=needs_tests)
        solutions = search_sequences(graph, context.max_sequence_length, get_cost_upper_bound(), cost_margin)
        if not solutions:
            return
        query_graph = None
        if context.queries:
            query_graph = QueryProductGraph(graph, context.queries, get_cost_upper_bound(), context.failure_cost)
        for cost, length in solutions:
            max_cost = min(get_cost_upper_bound(), solutions[0].cost + cost_margin)
            if cost > max_cost:
                continue
            if query_graph:
                yield query_graph.build_sketch(length, max_cost, self.beam_width)
            else:
                yield build_sequence_sketch(graph, length, max_cost, self.beam_width)


@dataclass(frozen=True, kw_only=True)
class SkeletonStage(SketchStage):
    """Searches every skeleton within `bound`, such as loops and branches, after a prefix: a short sequence of steps."""

    bound: SkeletonBound
    inner_bound: SkeletonBound | None = None
    """If set, the only step of each skeleton is replaced by each non-recursive skeleton within this bound."""
    max_prefix_length: int = 0
    max_steps_without_output: float = math.inf
    """The limit on consecutive steps that write nothing. It applies only to a sparse state space."""
    max_clauses: int = UNBOUNDED
    max_simulated_loops: int = 0
    """If positive, the rule `abstraction` simulates this many loops of each length, instead of executing all."""

    def generate_sketches(
        self, context: SearchContext, get_cost_upper_bound: Callable[[], int], cost_margin: int
    ) -> Iterator[Sketch]:
        skeletons = self._enumerate_skeletons(context)
        if not skeletons:
            return
        graph = self._create_product_graph(context, cost_margin, include_tests=self.bound.branching, follow_tests=False)
        graph.extend_to_length(self.max_prefix_length, get_cost_upper_bound())
        start_nodes = (node for layer in graph.layers for node in layer.nodes.ravel().tolist())
        successor_table = SuccessorTable(graph.state_graph, self.max_steps_without_output, start_nodes)
        step_count = len(context.select_steps(self.library_size))
        prefix_lengths = range(len(graph.layers))
        sketchers = [
            ControlFlowSketcher(graph, prefix_length, successor_table, context, step_count, self.max_simulated_loops)
            for prefix_length in prefix_lengths
        ]
        skeleton_counts = context.background.library.skeleton_counts

        def get_priority(pair: tuple[int, Skeleton]) -> tuple[int, int]:
            """Order by step count, so that the upper bound falls early, and then by frequency in play."""
            prefix_length, skeleton = pair
            return prefix_length + len(skeleton.steps), -skeleton_counts.get(str(skeleton), 0)

        for prefix_length, skeleton in sorted(product(prefix_lengths, skeletons), key=get_priority):
            sketch = sketchers[prefix_length].build_sketch(skeleton, get_cost_upper_bound(), cost_margin)
            if sketch and _can_instantiate(sketch.skeleton, context):
                yield sketch

    def _enumerate_skeletons(self, context: SearchContext) -> list[Skeleton]:
        """Return the stage's skeletons, without prefixes."""
        if self.bound.branching and not len(context.tests):
            return []
        metarules = context.background.metarules
        max_clauses = min(self.max_clauses, context.settings.max_clauses)
        skeletons = enumerate_skeletons(metarules, self.bound, max_clauses, context.budget.remaining_seconds)
        if not self.inner_bound:
            return skeletons
        inner_skeletons = enumerate_skeletons(
            metarules, self.inner_bound, max_clauses, context.budget.remaining_seconds
        )
        branches = [inner for inner in inner_skeletons if not inner.loop_bodies]
        return [outer.substitute_step(branch) for branch in branches for outer in skeletons]


def _can_instantiate(skeleton: Skeleton, context: SearchContext) -> bool:
    """Return False if `skeleton`, with its prefix, exceeds `max_clauses` under every assignment of its holes."""
    metarules = context.background.metarules
    if has_predicate_restrictions(metarules):
        return True
    max_clauses, timeout_seconds = context.settings.max_clauses, context.budget.remaining_seconds
    return instantiate_skeleton(metarules, skeleton, max_clauses, timeout_seconds) is not None


@dataclass(frozen=True, kw_only=True)
class CompleteStage(Stage):
    """Searches every program that the metarules allow, by iterative deepening on the number of clauses."""

    library_size: float = math.inf
