"""The rounds of play. The solutions of each round become background knowledge for the next."""

import math
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from random import Random
from statistics import median
from typing import Any

from asp_playgol.domain import STEP_COST, Example, State
from asp_playgol.domain.callbacks import watch_callbacks
from asp_playgol.domain.loading import DomainSpec
from asp_playgol.logic.library import Library
from asp_playgol.logic.program import Body
from asp_playgol.settings import PlaySettings
from asp_playgol.solver.budget import BudgetExhaustedError, ProblemTooLargeError
from asp_playgol.synthesis.guidance.training import train_guidance
from asp_playgol.synthesis.play import priors
from asp_playgol.synthesis.play.cache import LibraryCacheEntry
from asp_playgol.synthesis.play.library_builder import LibraryBuilder
from asp_playgol.synthesis.play.metering import StepMeter
from asp_playgol.synthesis.play.outcomes import OutcomeLog, PlayOutcome
from asp_playgol.synthesis.play.probes import ProbeSet, run_random_walk, sample_probes, select_play_constants
from asp_playgol.synthesis.play.refactoring import refactor_library
from asp_playgol.synthesis.play.schedules import enumerate_play_skeletons
from asp_playgol.synthesis.play.statistics import PlayStatistics
from asp_playgol.synthesis.play.task_sampler import NoveltyTaskSampler
from asp_playgol.synthesis.play.task_solver import PlayTask, PlayTaskSolver
from asp_playgol.synthesis.transitions.candidates import CandidateSet, SynthesisBackground
from asp_playgol.synthesis.transitions.expressions import ExpressionDag
from asp_playgol.synthesis.transitions.table import TransitionTable
from asp_playgol.workers.executor import Executor, ProgressCallback, WorkerFailure

_SAMPLED_INPUT_COUNT = 40
_MAX_COST_IN_STEPS = 5  # reached only in a domain that has no novel programs left
_MAX_TASK_WALK_LENGTH = 10
_SAMPLING_WORK_PER_TASK = 5_000
_SOLVING_WORK_PER_TASK = 2_000
"""The work limits of curious play, for each of `play.tasks`."""
_FINAL_TIME_FRACTION = 0.1
"""The part of `play.timeout` that is reserved for adding the solutions of the last round, and for the guidance."""


def play_library(
    spec: DomainSpec,
    settings: PlaySettings,
    inputs: Sequence[Any],
    executor: Executor,
    progress: ProgressCallback,
    cache_entry: LibraryCacheEntry | None,
) -> tuple[Library, PlayStatistics]:
    """Play in the domain `spec`, and return the library and the statistics.

    `inputs` are training inputs, which replace the instance space if the domain has no sampler. `cache_entry` gets the
    library or, if play ends early, a checkpoint from which the next call resumes.
    """
    domain = spec.load()
    # Solutions hold play's constants, which may come from the user's `inputs`.
    checkpoint_entry = None if inputs and domain.curried else cache_entry
    outcomes = checkpoint_entry.read_checkpoint() if checkpoint_entry else {}
    try:
        library, statistics = _run_rounds(spec, settings, inputs, executor, progress, outcomes)
        if settings.higher_order:
            library = refactor_library(library, domain)
    except KeyboardInterrupt:
        if checkpoint_entry:
            checkpoint_entry.write_checkpoint(outcomes)
        raise
    if cache_entry and not statistics.cut_short:
        cache_entry.write_library(library)
    elif checkpoint_entry:
        checkpoint_entry.write_checkpoint(outcomes)
    return library, statistics


def _run_rounds(
    spec: DomainSpec,
    settings: PlaySettings,
    inputs: Sequence[Any],
    executor: Executor,
    progress: ProgressCallback,
    outcomes: OutcomeLog,
) -> tuple[Library, PlayStatistics]:
    """Return the first-order library and the statistics. Tasks in `outcomes` are skipped, and the others added."""
    meter = StepMeter(spec.load(), settings.timeout * (1 - _FINAL_TIME_FRACTION))
    with watch_callbacks():
        try:
            session = _PlaySession(spec, settings, inputs, executor, progress, outcomes, meter)
        except BudgetExhaustedError:
            return Library(), PlayStatistics(cut_short=True, timed_out=True)
        try:
            with suppress(ProblemTooLargeError):  # the probes reach too many states for another round
                if settings.sampler == "uniform":
                    session.play_uniform_tasks()
                else:
                    session.play_novel_tasks()
        except BudgetExhaustedError:
            session.statistics.cut_short = session.statistics.timed_out = True
        # Examples would leak `inputs`, which are the user's data, into the library.
        library = session.library_builder.finalize_library(session.max_loop_free_cost, with_examples=not inputs)
        try:
            with meter.extend_deadline(settings.timeout * _FINAL_TIME_FRACTION), suppress(ProblemTooLargeError):
                library = replace(library, guidance=train_guidance(meter.domain, library, session.initial_states))
        except BudgetExhaustedError:
            session.statistics.cut_short = session.statistics.timed_out = True
        return library, session.statistics


class _PlaySession:
    """The state that the rounds of one run of play share. Its methods raise BudgetExhaustedError at the timeout."""

    def __init__(
        self,
        spec: DomainSpec,
        settings: PlaySettings,
        inputs: Sequence[Any],
        executor: Executor,
        progress: ProgressCallback,
        outcomes: OutcomeLog,
        meter: StepMeter,
    ) -> None:
        self._spec = spec
        self._settings = settings
        self._inputs = inputs
        self._executor = executor
        self._report_progress = progress
        self._outcomes = outcomes
        self._meter = meter
        self._domain = meter.domain
        self._random = Random(settings.seed)
        progress("play", 0, settings.tasks)
        self.initial_states = list(dict.fromkeys(self._sample_initial_state() for _ in range(_SAMPLED_INPUT_COUNT)))
        self.constants = select_play_constants(self._domain, self.initial_states)
        # The library only grows, so one transition table over these definitions stays valid in all rounds.
        self._definitions: dict[str, tuple[Body, ...]] = {}
        self._table = TransitionTable(ExpressionDag(self._domain, self._definitions), self.initial_states, {})
        self._probes = ProbeSet(self._table, sample_probes(self._table, self.initial_states, self._random))
        self.library_builder = LibraryBuilder(spec.load(), self._probes, settings)
        self.statistics = PlayStatistics()
        self.max_loop_free_cost = math.inf
        self._solving_work = 0

    def play_uniform_tasks(self) -> None:
        """Run dependent learning as in the Playgol paper: try every unsolved task at each clause bound in turn."""
        tasks: list[PlayTask] = [self._sample_uniform_task() for _ in range(self._settings.tasks)]
        self.statistics.tasks = len(tasks)
        for max_clauses in range(1, self._settings.max_clauses + 1):
            outcomes = self._run_round(tasks, max_clauses)
            tasks = [task for task, outcome in zip(tasks, outcomes, strict=True) if not outcome.solution]

    def play_novel_tasks(self) -> None:
        """Raise the cost bound by 1 in each round, until the tasks or the work are used up."""
        max_task_count = self._settings.tasks
        skeletons = enumerate_play_skeletons(self._domain, self._settings.max_clauses)

        def has_sampling_work() -> bool:
            self._meter.check_deadline()
            return sampler.work + self._table.work + self._meter.call_count < max_sampling_work

        max_sampling_work = self._meter.call_count + max_task_count * _SAMPLING_WORK_PER_TASK
        max_solving_work = max_task_count * _SOLVING_WORK_PER_TASK
        # The tasks of `sample_task` have one example each, so sequences solve them.
        if not self._domain.sample_task and any(skeleton.loop_bodies for skeleton in skeletons):
            step_cost = median(self._domain.costs.get(name, STEP_COST) for name in self._domain.steps)
            self.max_loop_free_cost = max(step_cost, STEP_COST) + priors.MAX_LOOP_FREE_SURCHARGE
        sampler = NoveltyTaskSampler(
            self._probes, skeletons, max_task_count, self.max_loop_free_cost, self._random, has_sampling_work
        )
        is_search_lazy = self._domain.writes_output and not self._table.is_dense
        candidates = self._create_candidate_set()
        min_step_cost = int(candidates.costs[candidates.select_steps(0)].min(initial=STEP_COST))
        for max_cost in range(min_step_cost + 3, max(min_step_cost, STEP_COST) * _MAX_COST_IN_STEPS):
            if tasks := sampler.sample_tasks(candidates, self.library_builder.signatures, max_cost):
                self._run_round(tasks, self._settings.max_clauses, max_solving_work)
                candidates = self._create_candidate_set()
            has_work = self._solving_work <= max_solving_work and has_sampling_work()
            # A lazy search can afford few library predicates, so it would never offer those of further rounds.
            has_enough_predicates = is_search_lazy and not sampler.remaining_loop_free_count
            if self.statistics.tasks == max_task_count or has_enough_predicates or not has_work:
                break

    def _create_candidate_set(self) -> CandidateSet:
        return SynthesisBackground(self._domain, self.library_builder.library).get_candidate_set(self.constants)

    def _run_round(self, tasks: Sequence[PlayTask], max_clauses: int, max_work: float = math.inf) -> list[PlayOutcome]:
        """Extend the library, and return the outcomes of `tasks` up to the one at which play exceeds `max_work`."""
        statistics, outcomes = self.statistics, list[PlayOutcome]()
        if not tasks:
            return outcomes
        self._meter.check_deadline()
        with closing(self._iter_outcomes(tasks, max_clauses)) as iterator:
            for task, outcome in zip(tasks, iterator, strict=False):
                outcomes.append(outcome)
                statistics.tasks += not isinstance(task, Example)  # uniform tasks are counted once, not in each round
                statistics.solved += outcome.solution is not None
                self._solving_work += outcome.work
                self._report_progress("play", statistics.solved, self._settings.tasks)
                if self._solving_work > max_work:
                    break
        statistics.rounds += 1
        has_timed_out = self._meter.remaining_seconds <= 0
        with self._meter.extend_deadline(self._settings.timeout * _FINAL_TIME_FRACTION):
            self.library_builder.add_solutions([outcome.solution for outcome in outcomes if outcome.solution])
        self._definitions |= self.library_builder.library.definitions
        if has_timed_out:
            raise BudgetExhaustedError
        return outcomes

    def _iter_outcomes(self, tasks: Sequence[PlayTask], max_clauses: int) -> Generator[PlayOutcome]:
        """Yield the outcomes of `tasks` in their order, until the timeout. Logged ones are not computed again."""
        logged_outcomes = self._outcomes.setdefault(self.statistics.rounds, [])
        yield from list(logged_outcomes)
        tasks = tasks[len(logged_outcomes) :]
        timeout = self._meter.remaining_seconds
        solver = PlayTaskSolver(
            self._spec,
            self.library_builder.library,
            self.constants,
            self._probes.states,
            is_sparse=not self._table.is_dense,
            max_clauses=max_clauses,
            search=self._settings.search,
            timeout_seconds=timeout,
        )
        results: dict[int, PlayOutcome | WorkerFailure] = {}
        next_index = 0
        for index, result in self._executor.map(PlayTaskSolver.solve_task, solver, tasks, [timeout] * len(tasks)):
            if self._meter.remaining_seconds <= 0:
                return
            results[index] = result
            while next_index in results:
                outcome = results.pop(next_index)
                next_index += 1
                if isinstance(outcome, WorkerFailure):
                    self.statistics.cut_short = True
                    outcome = PlayOutcome(None, 0)
                if not self.statistics.cut_short:  # after a failure, a repeated run would have other tasks
                    logged_outcomes.append(outcome)
                yield outcome

    def _sample_initial_state(self) -> State:
        domain = self._domain
        if domain.sample_input:
            input_value = domain.sample_input(self._random)
        elif domain.sample_task:
            input_value = domain.sample_task(self._random)[0]
        else:
            input_value = self._random.choice(self._inputs)
        return domain.read_initial_state(input_value)

    def _sample_uniform_task(self) -> Example:
        """Return an example from the domain's task sampler or, if it has none, from a random walk."""
        domain = self._domain
        if domain.sample_task:
            return domain.read_example(*domain.sample_task(self._random))
        initial_state = self._sample_initial_state()
        final_state, output = run_random_walk(domain, initial_state, self._random, _MAX_TASK_WALK_LENGTH)
        if domain.writes_output:
            return Example(initial_state, text=output)
        return Example(initial_state, final_state, exact=True)
