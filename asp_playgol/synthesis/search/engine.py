"""The entry point of every search over states: `search_programs`."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from asp_playgol.domain import Example
from asp_playgol.solver.budget import Budget
from asp_playgol.solver.cegis import CegisLoop, Stage, StopReason
from asp_playgol.synthesis.search.allocation import interleave_schedules, remove_library
from asp_playgol.synthesis.search.complete.deepening import CompleteSearch
from asp_playgol.synthesis.search.context import SearchContext
from asp_playgol.synthesis.search.decomposition.stage import DecompositionStage
from asp_playgol.synthesis.search.decomposition.subproblems import SubproblemSolver
from asp_playgol.synthesis.search.pipelines.stage import PipelineStage
from asp_playgol.synthesis.search.problem import SynthesisProblem
from asp_playgol.synthesis.search.scorer import ExampleScorer, SynthesisScorer
from asp_playgol.synthesis.search.sketch import Hypothesis
from asp_playgol.synthesis.search.stages import CompleteStage, RankedProgram, SketchStage


class SearchResult(NamedTuple):
    ranking: Sequence[RankedProgram]
    """The acceptable programs, shortest description first."""
    stop_reason: StopReason
    refuted_clause_count: int = 0
    """The largest N for which the complete search found no program of at most N clauses."""
    is_exact: bool = True
    """False if the complete search truncated a state space, so that `refuted_clause_count` is no proof."""

    @property
    def best(self) -> RankedProgram | None:
        return self.ranking[0] if self.ranking else None

    @property
    def timed_out(self) -> bool:
        return self.stop_reason is StopReason.BUDGET_EXHAUSTED


def search_programs(
    problem: SynthesisProblem,
    scorer: SynthesisScorer,
    budget: Budget,
    schedule: Iterable[Stage] | None = None,
    incumbents: Iterable[RankedProgram] = (),
) -> SearchResult:
    """Search for the programs of `problem` that `scorer` accepts, within `budget`.

    `schedule` defaults to the heuristic stages, with and without the library. `incumbents` are programs from earlier
    searches, which bound this one and are part of its result.
    """
    proposer = _StageProposer(problem, scorer, budget)
    loop = CegisLoop(proposer, scorer, budget, incumbents)
    if schedule is None:
        _run_interleaved_schedules(loop, problem, scorer, budget)
    else:
        loop.run_schedule(schedule, problem.settings.without)
    if complete_search := proposer.complete_search:
        refuted_clause_count, is_exact = complete_search.refuted_clause_count, complete_search.is_exact
        return SearchResult(loop.ranking, loop.stop_reason, refuted_clause_count, is_exact)
    return SearchResult(loop.ranking, loop.stop_reason)


def _run_interleaved_schedules(
    loop: CegisLoop[Stage, Hypothesis, Example], problem: SynthesisProblem, scorer: SynthesisScorer, budget: Budget
) -> None:
    """Run the default schedule in `loop`. The search without the library shares only the ranking and the budget."""

    @cache
    def get_primitive_loop() -> CegisLoop[Stage, Hypothesis, Example]:
        primitive_loop = CegisLoop(_StageProposer(remove_library(problem), scorer, budget), scorer, budget)
        primitive_loop.ranking = loop.ranking
        return primitive_loop

    for stage, uses_library in interleave_schedules(problem, budget, loop.ranking):
        stage_loop = loop if uses_library else get_primitive_loop()
        stage_loop.run_schedule([stage], problem.settings.without)
        loop.stop_reason = stage_loop.stop_reason
        if loop.stop_reason is StopReason.BUDGET_EXHAUSTED:
            return


def select_distinct_programs(ranking: Iterable[RankedProgram]) -> list[RankedProgram]:
    """Return the first program of `ranking` for each tuple of query answers or, without queries, each definition."""
    first_by_answers: dict[str, RankedProgram] = {}
    for ranked in ranking:
        first_by_answers.setdefault(repr(ranked.evaluation.answers or ranked.hypothesis.task_definitions), ranked)
    return list(first_by_answers.values())


class _StageProposer:
    """Runs each stage on one `SearchContext`."""

    def __init__(self, problem: SynthesisProblem, scorer: SynthesisScorer, budget: Budget) -> None:
        self._context = SearchContext(problem, budget, scorer.outlier_bits, scorer.failure_bits)
        self.complete_search: CompleteSearch | None = None

    @cached_property
    def _solver(self) -> SubproblemSolver:
        def search_subproblem(problem: SynthesisProblem, schedule: Iterable[Stage]) -> Hypothesis | None:
            budget = self._context.budget
            best = search_programs(problem, ExampleScorer(problem, budget), budget, schedule).best
            return best.hypothesis if best else None

        return SubproblemSolver(self._context, search_subproblem)

    def propose_hypotheses(self, stage: Stage, ranking: Sequence[RankedProgram]) -> Iterator[Hypothesis]:
        if isinstance(stage, SketchStage | PipelineStage):
            return stage.propose_hypotheses(self._context, ranking)
        if isinstance(stage, DecompositionStage):
            return filter(self._solver.assembler.is_permitted, stage.propose_hypotheses(self._solver))
        assert isinstance(stage, CompleteStage)
        if self.complete_search is None:
            self._context.add_query_constants()
            self.complete_search = CompleteSearch(self._context, stage.library_size)
        max_clauses = self._context.settings.max_clauses
        return self.complete_search.iter_hypotheses(
            lambda: min((ranked.hypothesis.clause_count - 1 for ranked in ranking), default=max_clauses)
        )

    def add_counterexamples(self, counterexamples: Sequence[Example]) -> bool:
        """Activate `counterexamples` if there are more than `settings.noise`. Return whether any was inactive."""
        if len(counterexamples) <= self._context.settings.noise:
            return False
        if self.complete_search:
            return self.complete_search.add_counterexamples(counterexamples)
        new_examples = [example for example in counterexamples if example not in self._context.active_examples]
        self._context.active_examples += new_examples
        return bool(new_examples)
