"""Runs one relational task: schedules the search, builds the result or the reason for failure, and scores it."""

import math
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace

from asp_playgol.errors import InputError, quote_value
from asp_playgol.ilp.evaluation.interpreter import DatalogProgram
from asp_playgol.ilp.evaluation.scoring import count_confusion, evaluate_atoms
from asp_playgol.ilp.examples import RelationExample, parse_training_examples
from asp_playgol.ilp.progress import report_progress
from asp_playgol.ilp.search import diagnosis
from asp_playgol.ilp.search.abstraction import create_exact_abstraction
from asp_playgol.ilp.search.hypothesis import IlpHypothesis, RankedIlpHypothesis, count_errors
from asp_playgol.ilp.search.metarule_encoding import MetaruleEncoding
from asp_playgol.ilp.search.metarule_search import MAX_CANDIDATE_CONSTANTS
from asp_playgol.ilp.search.problem import IlpProblem, PreparedProblem
from asp_playgol.ilp.search.proposer import IlpProposer
from asp_playgol.ilp.search.schedule import (
    BASE_WORK,
    GenerationSchedule,
    IlpStage,
    MetaruleStage,
    UnionStage,
    schedule_metarule_stages,
    schedule_noisy_metarule_stages,
)
from asp_playgol.ilp.search.scorer import IlpScorer
from asp_playgol.ilp.unlabeled import UnlabeledSample, draw_unlabeled_sample
from asp_playgol.learner import LearningRequest
from asp_playgol.logic.clauses import Clause, format_clause, get_callee, select_reachable_clauses
from asp_playgol.logic.names import name_invented_predicates
from asp_playgol.solver import messages
from asp_playgol.solver.budget import Budget
from asp_playgol.solver.cegis import CegisLoop, StopReason
from asp_playgol.tasks import Alternative, ConfusionMatrix, Result
lazy from asp_playgol.ilp.background.swipl import PrologSession

_FOLLOW_UP_TIME_FRACTION = 0.1
"""The part of the timeout that is reserved for finding alternatives, or an approximation after a failure."""
_MIN_CLAUSES_BEFORE_DIAGNOSIS = 3
"""Searching programs up to this size is cheaper than showing that an example is unprovable."""
_MAX_FACTS_FOR_INVENTION = 100_000


class IlpTaskRunner:
    """Learns the task of `request` from `problem`. No invented predicate gets one of `reserved_names`.

    `prolog_session` answers the procedures of `problem.database`, if it has any.
    """

    def __init__(
        self,
        problem: IlpProblem,
        request: LearningRequest,
        reserved_names: Collection[str],
        prolog_session: PrologSession | None = None,
    ) -> None:
        self._problem = problem
        self._request = request
        self._prolog_session = prolog_session
        self._task = request.task
        self._settings = settings = request.settings
        self._start_time = time.monotonic()
        self._total_budget = Budget(settings.timeout)
        search_budget = Budget(settings.timeout * (1 - _FOLLOW_UP_TIME_FRACTION))
        if prolog_session:
            prolog_session.reset_state(self._total_budget)
        self._examples = parse_training_examples(self._task)
        self._arity = len(self._examples[0].row)
        self._target_name = request.predicate
        defined_names = {name for name, _ in (*problem.database.tables, *problem.database.procedures)}
        defined_names |= {self._target_name, *(str(clause.head.predicate) for clause in problem.library)}
        invented_names = name_invented_predicates(
            self._target_name, settings.max_clauses - 1, reserved_names, defined_names
        )
        predicate_names = [self._target_name, *invented_names]
        unlabeled = UnlabeledSample((), 0)
        if not (self._task.negative or problem.metarules):
            unlabeled = draw_unlabeled_sample([example.row for example in self._examples], problem.database.tables)
        examples = [*self._examples, *(RelationExample(row, is_negative=True) for row in unlabeled.rows)]
        self._prepared = PreparedProblem(
            problem, examples, predicate_names, settings, search_budget, unlabeled.population_size
        )
        self._objective = self._prepared.objective
        self._proposer = IlpProposer(self._prepared)
        self._loop = CegisLoop(self._proposer, IlpScorer(self._prepared, search_budget), search_budget)
        self._exhausted_clause_count = 0
        """With metarules: no program with this many clauses or fewer fits."""
        self._infeasibility_reason: str | None = None
        self._seconds_until_best = 0.0
        self._follow_up_timed_out = False

    def learn_program(self, *, show_progress: bool) -> Result:
        """Return the result of the task. With `show_progress`, each better program is printed to stderr."""
        result = self._search_program(show_progress)
        if self._prolog_session and (calls := list(self._prolog_session.calls_over_limit.values())):
            warnings = [*result.warnings, messages.describe_calls_over_limit(calls)]
            result = replace(result, unknown_call_count=len(calls), warnings=warnings)
        return self._score_result(result) if result.solved or self._request.score_unsolved else result

    def encode_problem(self) -> str:
        """Return a self-contained ASP program for the metarule search, with all examples and the whole background."""
        language, settings = self._prepared.language, self._settings
        if not self._has_metarule_for_target():
            raise InputError(
                f"the complete encoding needs metarules of the target's arity ({self._arity}). Or use build --emit-lp."
            )
        if self._problem.database.procedures and not self._problem.metarules:
            raise InputError(
                "the complete encoding needs `metarules` where Prolog runs the background. Or use build --emit-lp."
            )
        if settings.auto_noise:
            raise InputError(
                "the complete encoding needs a number for build.noise, the maximum number of misclassified examples; "
                "found auto"
            )
        abstraction = create_exact_abstraction(language.database, self._examples, language.iterate_fixed_constants())
        encoding = MetaruleEncoding(
            language,
            [abstraction],
            abstraction.concrete_constants if language.learns_constants else (),
            arity=self._arity,
            clause_counts=range(1, settings.max_clauses + 1),
            noise=settings.noise,
            allows_recursion=True,
            constraints=settings.constraints,
        )
        return encoding.asp_program.to_text(commented=True)

    def _search_program(self, show_progress: bool) -> Result:
        if reason := self._check_feasibility():
            return self._request.make_unsolved_result("no_program", reason)
        schedule = self._select_schedule()
        with report_progress(self._describe_progress) if show_progress else nullcontext():
            for ranked in self._loop.iter_hypotheses(schedule, self._settings.without):
                if ranked is self._loop.best:
                    self._seconds_until_best = time.monotonic() - self._start_time
        solution = self._get_solution()
        if not solution:
            return self._make_unsolved_result()
        return (
            self._make_memorized_result(solution)
            if _memorizes_examples(solution.hypothesis)
            else self._make_solved_result(solution)
        )

    def _has_metarule_for_target(self) -> bool:
        return any(len(clause.head.args) == self._arity for _, clause in self._prepared.language.metarules)

    def _check_feasibility(self) -> str | None:
        """Return why no program can fit, if the arities or the examples alone show that."""
        max_errors = self._objective.max_errors
        metarule_arities = sorted({len(clause.head.args) for _, clause in self._problem.metarules})
        if metarule_arities and self._arity not in metarule_arities:
            return messages.describe_missing_metarule(self._arity, metarule_arities, str(self._examples[0]))
        if len(reasons := list(diagnosis.describe_contradictions(self._examples))) > max_errors:
            return reasons[0]
        # Without negative examples, any negated literal would cover a misspelled constant.
        can_overgeneralize = not self._problem.metarules and not self._task.negative
        if can_overgeneralize and len(reasons := self._describe_unknown_constants()) > max_errors:
            return reasons[0]
        return None

    def _describe_unknown_constants(self) -> list[str]:
        if self._problem.database.procedures or not self._problem.bias.requires_datalog:
            return []
        return list(diagnosis.describe_unknown_constants(self._problem.database, self._examples))

    def _select_schedule(self) -> Iterator[IlpStage]:
        if not self._problem.metarules:
            return self._schedule_without_metarules()
        if self._objective.limits_errors:
            return self._schedule_with_metarules()
        return schedule_noisy_metarule_stages(self._settings.max_clauses, self._objective)

    def _schedule_without_metarules(self) -> Iterator[IlpStage]:
        """Yield the stages for generated clauses. Those that invent predicates need a small, ground background."""
        database = self._problem.database
        fact_count = sum(map(len, database.tables.values()))
        supports_invention = fact_count <= _MAX_FACTS_FOR_INVENTION and not database.procedures
        bias = self._problem.bias
        expects_recursion = bias.allows_recursion and bool(bias.head_predicates or database.procedures)
        schedule = GenerationSchedule(
            bias, self._objective, self._settings.max_clauses, lambda: self._loop.ranking, expects_recursion
        )
        for stage in schedule.generate_stages():
            if isinstance(stage, MetaruleStage | UnionStage) and not supports_invention:
                continue
            if not isinstance(stage, MetaruleStage) or self._has_metarule_for_target():
                yield stage

    def _schedule_with_metarules(self) -> Iterator[IlpStage]:
        """Yield stages by iterative deepening on the number of clauses, then stages that reduce the errors."""
        settings = self._settings
        for clause_count in range(1, settings.max_clauses + 1):
            yield from schedule_metarule_stages([clause_count], settings.noise)
            if self._get_solution():
                break
            self._exhausted_clause_count = clause_count
            if clause_count >= min(_MIN_CLAUSES_BEFORE_DIAGNOSIS, settings.max_clauses):
                self._infeasibility_reason = self._explain_unprovable_examples()
                if self._infeasibility_reason:
                    return
        while (solution := self._get_solution()) and count_errors(solution):
            clause_count = len(solution.hypothesis.clauses)
            max_errors = count_errors(solution) - 1
            target_bits = math.nextafter(solution.bits, 0)
            yield from schedule_metarule_stages([clause_count], max_errors, target_bits, 2 * BASE_WORK)
            if self._get_solution() is solution:
                break

    def _explain_unprovable_examples(self) -> str | None:
        """Return a reason if more than `build.noise` positive examples are shown to be unprovable."""
        if self._problem.database.procedures:  # their materialized tables are incomplete
            return None
        reasons = self._proposer.metarule_search.explain_unprovable_examples()
        return reasons[0] if len(reasons) > self._settings.noise else None

    def _get_solution(self) -> RankedIlpHypothesis | None:
        """Return the solution with the shortest description. Of several, it is the least general."""
        solutions = filter(self._is_solution, self._loop.ranking)
        return min(solutions, key=lambda ranked: (_round_bits(ranked.bits), ranked.hypothesis.generality), default=None)

    def _is_solution(self, ranked: RankedIlpHypothesis) -> bool:
        """Return whether `ranked` has at most `build.noise` errors.

        Under `noise: auto` it may have any number, if it compresses the labels.
        """
        if self._objective.limits_errors:
            return count_errors(ranked) <= self._objective.max_errors
        return not count_errors(ranked) or ranked.bits < self._objective.label_bits

    def _select_best(self, ranking: Sequence[RankedIlpHypothesis]) -> RankedIlpHypothesis | None:
        """Return the shortest description in `ranking`. If all have too many errors, the fewest errors decide."""

        def compute_rank(ranked: RankedIlpHypothesis) -> tuple[float, ...]:
            return ranked.bits, count_errors(ranked), self._objective.grammar.measure_program(ranked.hypothesis.clauses)

        return min(ranking, key=compute_rank, default=None)

    def _describe_progress(self) -> str:
        if not (best := self._select_best(self._loop.ranking.copy())):  # the search thread inserts into the ranking
            return ""
        title = f"% Best so far for {quote_value(self._task.name)}, with {self._count_training_confusion(best)}:"
        return "\n".join([title, *(f"%   {format_clause(clause)}" for clause in best.hypothesis.clauses)])

    def _run_follow_up(self, schedule: Iterator[MetaruleStage]) -> Iterator[RankedIlpHypothesis]:
        """Yield the hypotheses of a metarule `schedule`, within half the remaining time and twice the reserve."""
        budget = Budget(
            min(self._total_budget.remaining_seconds / 2, 2 * _FOLLOW_UP_TIME_FRACTION * self._settings.timeout)
        )
        loop = CegisLoop(self._proposer.metarule_search.with_budget(budget), IlpScorer(self._prepared, budget), budget)
        yield from loop.iter_hypotheses(schedule, self._settings.without)
        self._follow_up_timed_out = loop.stop_reason is StopReason.BUDGET_EXHAUSTED

    def _make_unsolved_result(self) -> Result:
        """Return the reason for failure, with the best approximate program if it covers a positive example."""
        bias, settings = self._problem.bias, self._settings
        best = self._select_best(self._loop.ranking)
        timed_out = self._loop.stop_reason is StopReason.BUDGET_EXHAUSTED
        warnings = []
        if self._problem.metarules:
            reason = self._infeasibility_reason or self._explain_metarule_failure(timed_out)
            best = self._find_approximate_program()
            if unusable_predicates := diagnosis.find_unusable_predicates(self._prepared.language):
                warnings.append(messages.describe_unusable_predicates(unusable_predicates))
        else:
            reason = self._explain_generation_failure(timed_out)
            if not settings.auto_noise and len(constant_reasons := self._describe_unknown_constants()) > settings.noise:
                reason = f"{constant_reasons[0]} {reason}"
        if bias.head_predicates and (bias.inputs or bias.rules):
            reason += messages.RESTRICTIVE_BIAS
        if settings.without and not timed_out:
            reason += messages.describe_skipped_stages(settings.without)
        result = self._request.make_unsolved_result("timeout" if timed_out else "no_program", reason)
        if not best or not (training := self._count_training_confusion(best)).true_positives:
            return replace(result, warnings=warnings)
        if self._reports_approximation() and count_errors(best) == settings.noise + 1:
            examples_text = " and ".join(str(entry.example) for entry in best.evaluation.counterexamples)
            approximation = messages.describe_approximate_program(
                examples_text, best.hypothesis.clauses, settings.noise
            )
            reason = f"{approximation} {reason}"
        program = self._link_library(best.hypothesis)
        return replace(result, reason=reason, program=program, training=training, warnings=warnings)

    def _make_memorized_result(self, best: RankedIlpHypothesis) -> Result:
        hypothesis = best.hypothesis
        timed_out = self._loop.stop_reason is StopReason.BUDGET_EXHAUSTED
        reason = messages.describe_memorized_examples(hypothesis.memorizing_clause_count, len(hypothesis.clauses))
        result = self._request.make_unsolved_result("timeout" if timed_out else "no_program", reason)
        return replace(result, program=self._link_library(hypothesis), training=self._count_training_confusion(best))

    def _reports_approximation(self) -> bool:
        """Return whether a program with `build.noise` + 1 errors is informative: it would fit two examples or more."""
        return not self._settings.auto_noise and len(self._examples) > self._settings.noise + 2

    def _find_approximate_program(self) -> RankedIlpHypothesis | None:
        """Return the best hypothesis, after a follow-up search for one with `build.noise` + 1 errors if it has more."""
        best = self._select_best(self._loop.ranking)
        max_errors = self._settings.noise + 1
        if not self._reports_approximation() or (best and count_errors(best) <= max_errors):
            return best
        candidates = [best] if best else []
        for ranked in self._run_follow_up(
            schedule_metarule_stages(range(1, self._settings.max_clauses + 1), max_errors)
        ):
            candidates.append(ranked)
            if count_errors(ranked) <= max_errors:
                break
        return self._select_best(candidates)

    def _explain_generation_failure(self, timed_out: bool) -> str:
        if timed_out:
            return messages.describe_timeout(None, self._request.configured_timeout)
        return messages.describe_failed_clause_search(self._settings)

    def _explain_metarule_failure(self, timed_out: bool) -> str:
        settings = self._settings
        if timed_out:
            depth = None if settings.auto_noise else self._exhausted_clause_count + 1
            return messages.describe_timeout(depth, self._request.configured_timeout)
        if settings.auto_noise:  # its stages have work limits, so none is exhaustive
            return messages.describe_failed_clause_search(settings)
        reason = messages.describe_exhausted_depth(settings.max_clauses, "background predicates or metarules")
        if not self._proposer.metarule_search.tries_all_constants:
            reason += messages.describe_constant_limit(MAX_CANDIDATE_CONSTANTS)
        if self._problem.database.procedures:
            reason += messages.PARTIAL_TABLES
        return reason

    def _make_solved_result(self, solution: RankedIlpHypothesis) -> Result:
        task_clauses = solution.hypothesis.clauses
        program = self._link_library(solution.hypothesis)
        library_predicates = {clause.head.predicate for clause in program[len(task_clauses) :]}
        callees = dict.fromkeys(get_callee(literal) for clause in task_clauses for literal in clause.body)
        alternatives = [
            Alternative(
                self._target_name,
                self._link_library(other.hypothesis),
                len(other.hypothesis.clauses),
                _round_bits(other.bits),
                0,
                (),
            )
            for other in self._find_alternatives(solution)
        ]
        training = self._count_training_confusion(solution)
        timed_out = self._loop.stop_reason is StopReason.BUDGET_EXHAUSTED or self._follow_up_timed_out
        warnings = []
        if not training.true_negatives:
            warnings.append(messages.POSITIVES_ONLY)
        if solution.stage == "extensions":
            warnings.append(messages.BIAS_EXTENDED)
        if timed_out:
            warnings.append(messages.describe_search_timeout(self._request.configured_timeout))
        return Result(
            self._task.name,
            "solved",
            predicate=self._target_name,
            program=program,
            clauses=len(task_clauses),
            minimal=self._is_search_complete(),
            cost=_round_bits(solution.bits),
            training=training,
            timed_out=timed_out,
            stage=solution.stage,
            found_after=round(self._seconds_until_best, 4),
            outliers=[list(entry.example.row) for entry in solution.evaluation.counterexamples],
            library_used=[str(callee) for callee in callees if callee in library_predicates],
            clauses_saved=len(program) - len(task_clauses),
            alternatives=alternatives,
            warnings=warnings,
            encoding=solution.hypothesis.asp_program.to_text(commented=True) if self._request.keep_encoding else None,
        )

    def _is_search_complete(self) -> bool:
        """Return whether the search excluded every program with fewer clauses than its solution."""
        if not self._problem.metarules or self._settings.auto_noise or self._problem.database.procedures:
            return False
        return self._proposer.metarule_search.tries_all_constants

    def _find_alternatives(self, solution: RankedIlpHypothesis) -> list[RankedIlpHypothesis]:
        """Return up to `build.alternatives` other programs with no more errors than `solution`.

        Metarule programs with the same number of clauses come first, then the next best of the main search.
        """
        max_count = self._settings.alternatives
        error_count = count_errors(solution)
        hypotheses = {frozenset(solution.hypothesis.clauses): solution}
        same_size_programs: Iterator[RankedIlpHypothesis] = iter(())
        if max_count and (self._problem.metarules or self._has_metarule_for_target()):
            schedule = schedule_metarule_stages([len(solution.hypothesis.clauses)], error_count, target_bits=0)
            same_size_programs = self._run_follow_up(schedule)
        for source in (same_size_programs, iter(self._loop.ranking)):
            while len(hypotheses) <= max_count and (ranked := next(source, None)):
                if count_errors(ranked) <= error_count:
                    hypotheses.setdefault(frozenset(ranked.hypothesis.clauses), ranked)
        return list(hypotheses.values())[1:]

    def _link_library(self, hypothesis: IlpHypothesis) -> tuple[Clause, ...]:
        """Return the clauses of `hypothesis`, followed by the library clauses that they depend on."""
        predicates = dict.fromkeys(clause.head.predicate for clause in hypothesis.clauses)
        return tuple(select_reachable_clauses(predicates, [*hypothesis.clauses, *self._problem.library]))

    def _count_training_confusion(self, ranked: RankedIlpHypothesis) -> ConfusionMatrix:
        false_positives = sum(entry.example.is_negative for entry in ranked.evaluation.counterexamples)
        false_negatives = count_errors(ranked) - false_positives
        true_positives = self._objective.positive_count - false_negatives
        true_negatives = len(self._examples) - self._objective.positive_count - false_positives
        return ConfusionMatrix(true_positives, false_negatives, false_positives, true_negatives)

    def _score_result(self, result: Result) -> Result:
        """Return `result` with its test scores and, if it is solved, its query answers. Scoring has its own timeout."""
        task = self._task
        start_time = time.monotonic()
        timeout = self._request.configured_timeout
        budget = Budget(timeout)
        if self._prolog_session:
            self._prolog_session.budget = budget

        def evaluate_program(program: Sequence[Clause], *groups: Sequence[object]) -> list[list[bool | None]]:
            return evaluate_atoms(DatalogProgram(program, self._problem.database), self._target_name, groups, budget)

        queries = task.query if result.solved else ()
        answers, positives, negatives = evaluate_program(result.program, queries, task.test, task.test_negative)
        alternatives = [
            replace(alternative, answers=evaluate_program(alternative.program, queries)[0])
            for alternative in result.alternatives
        ]
        test = count_confusion(positives, negatives)
        unknown_test_count = positives.count(None) + negatives.count(None)
        unknown_query_count = answers.count(None)
        has_unknown = bool(unknown_test_count or unknown_query_count)
        is_incomplete = has_unknown or any(None in alternative.answers for alternative in alternatives)
        timed_out = is_incomplete and budget.remaining_seconds <= 0
        warnings = list(result.warnings)
        if has_unknown:
            reached_timeout = timeout if timed_out else None
            warnings.append(messages.describe_unknown_answers(unknown_test_count, unknown_query_count, reached_timeout))
        return replace(
            result,
            answers=answers if result.solved else result.answers,
            alternatives=alternatives,
            test=test,
            accuracy=test.accuracy if test else None,
            unknown_test_count=unknown_test_count,
            unknown_query_count=unknown_query_count,
            timed_out=result.timed_out or timed_out,
            scoring_seconds=time.monotonic() - start_time,
            warnings=warnings,
        )


def _memorizes_examples(hypothesis: IlpHypothesis) -> bool:
    """Return whether several clauses, and at least half of all, each cover one example by naming a constant."""
    return hypothesis.memorizing_clause_count >= max(2, len(hypothesis.clauses) / 2)


def _round_bits(bits: float) -> float:
    return round(bits, 1)
