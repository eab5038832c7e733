"""Solves one play task in a worker process."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from asp_playgol.domain import Constants, Example, State
from asp_playgol.domain.callbacks import watch_callbacks
from asp_playgol.domain.interpreter import Interpreter
from asp_playgol.domain.loading import DomainSpec
from asp_playgol.logic.library import Library
from asp_playgol.logic.program import Call, Definitions
from asp_playgol.settings import BuildSettings, SearchMode
from asp_playgol.solver.budget import Budget, BudgetExhaustedError, ProblemTooLargeError
from asp_playgol.solver.cegis import Evaluation
from asp_playgol.synthesis.play.metering import StepMeter
from asp_playgol.synthesis.play.outcomes import PlayOutcome, PlaySolution
from asp_playgol.synthesis.play.probes import ProbeSet
from asp_playgol.synthesis.play.schedules import get_sampled_schedule, get_uniform_schedule
from asp_playgol.synthesis.play.task_sampler import SampledTask
from asp_playgol.synthesis.search.engine import search_programs
from asp_playgol.synthesis.search.problem import SynthesisProblem
from asp_playgol.synthesis.search.scorer import ExampleScorer
from asp_playgol.synthesis.search.skeletons import TARGET
from asp_playgol.synthesis.search.sketch import Hypothesis
from asp_playgol.synthesis.transitions.candidates import SynthesisBackground

_MAX_WORK_PER_TASK = 50_000
_MAX_COUNTEREXAMPLES = 3

type PlayTask = SampledTask | Example
"""A task of the `curious` sampler, or the single example of a task of the `uniform` sampler."""


@dataclass(frozen=True)
class PlayTaskSolver:
    """Solves the tasks of one round. The search is bounded by work units, not time, so it is deterministic."""

    domain: DomainSpec
    library: Library
    constants: Constants
    probe_states: Sequence[State]
    is_sparse: bool
    """Whether the probes reach too many states to enumerate."""
    max_clauses: int
    search: SearchMode
    timeout_seconds: float
    """The time that play has left, for all tasks together."""

    def solve_task(self, task: PlayTask) -> PlayOutcome:
        """Return the outcome of `task`, which has no solution if there is none within the bounds."""
        budget = Budget(self._meter.remaining_seconds, _MAX_WORK_PER_TASK)
        solution = None
        with watch_callbacks(), suppress(BudgetExhaustedError, ProblemTooLargeError):
            solution = self._find_solution(task, budget)
        return PlayOutcome(solution, budget.work)

    def _find_solution(self, task: PlayTask, budget: Budget) -> PlaySolution | None:
        if isinstance(task, Example):
            cost = None
            problem = self._create_problem([task])
            scorer, schedule = ExampleScorer(problem, budget), get_uniform_schedule(self.search)
        else:
            cost = task.program.cost
            oracle = _EquivalenceOracle(self._background, self._probes, task.program.to_definitions())
            problem = self._create_problem(oracle.create_examples(task.probe_indexes))
            scorer = _OracleScorer(problem, budget, oracle)
            schedule = get_sampled_schedule(self.search, task.program.skeleton, task.max_cost, task.library_size)
        best = search_programs(problem, scorer, budget, schedule).best if problem.examples else None
        if best is None:
            return None
        skeleton = best.hypothesis.skeleton
        return PlaySolution(best.hypothesis.task_definitions, cost, str(skeleton) if skeleton else None)

    @cached_property
    def _meter(self) -> StepMeter:
        return StepMeter(self.domain.load(), self.timeout_seconds)

    @cached_property
    def _background(self) -> SynthesisBackground:
        background = SynthesisBackground(self._meter.domain, self.library)
        background.is_sparse = self.is_sparse  # to find that out again, every round would enumerate states
        return background

    @cached_property
    def _probes(self) -> ProbeSet:
        """The probes, with one transition table that all tasks of the round share."""
        table = self._background.get_candidate_set(self.constants).get_table(self.probe_states)
        return ProbeSet(table, self.probe_states)

    def _create_problem(self, examples: list[Example]) -> SynthesisProblem:
        # The initial examples may not cover every branch. Counterexamples then determine the others.
        # With one skeleton, no abstraction of it is reused.
        settings = BuildSettings(self.max_clauses, without=("unused", "abstraction"))
        return SynthesisProblem(
            self._background, examples, settings, self.constants, initial_example_count=len(examples)
        )


class _EquivalenceOracle:
    """Gives examples of `target_program` on the probes, without revealing its clauses."""

    def __init__(self, background: SynthesisBackground, probes: ProbeSet, target_program: Definitions) -> None:
        self._domain = background.domain
        self._probes = probes
        self._target_program = target_program
        linked_program = background.library.link_program(TARGET, target_program)
        self._interpreter = Interpreter(self._domain, linked_program.definitions)

    def create_examples(self, probe_indexes: Sequence[int]) -> list[Example]:
        """Return an example for each of `probe_indexes` on which the target program succeeds."""
        examples = []
        for index in probe_indexes:
            initial_state = self._probes.states[index]
            if answer := self._interpreter.find_first_answer(Call(TARGET), initial_state):
                final_state, output = answer
                expected_output = output if self._domain.writes_output else None
                examples.append(Example(initial_state, final_state, expected_output, exact=True))
        return examples

    def find_counterexamples(self, program: Definitions) -> list[Example]:
        """Return evenly spaced examples on which the target program succeeds and `program` differs from it."""
        expected, actual = self._probes.compute_program_signatures([self._target_program, program])
        mismatches = np.flatnonzero((expected != 0) & (expected != actual))
        return self.create_examples(mismatches[:: 1 + len(mismatches) // _MAX_COUNTEREXAMPLES].tolist())


class _OracleScorer(ExampleScorer):
    """Also checks each hypothesis against `oracle`, on every probe."""

    def __init__(self, problem: SynthesisProblem, budget: Budget, oracle: _EquivalenceOracle) -> None:
        super().__init__(problem, budget)
        self._oracle = oracle

    def evaluate_hypothesis(self, hypothesis: Hypothesis) -> Evaluation[Example]:
        if counterexamples := self._oracle.find_counterexamples(hypothesis.task_definitions):
            return Evaluation(None, counterexamples)
        return super().evaluate_hypothesis(hypothesis)
