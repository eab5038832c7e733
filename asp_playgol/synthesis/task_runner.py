"""Learning one task of a state domain: from its examples, through the search, to its result."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import islice

from asp_playgol.domain import Example
from asp_playgol.domain.callbacks import CALLBACK_TIMEOUT_SECONDS, watch_callbacks
from asp_playgol.domain.examples import read_training_examples
from asp_playgol.errors import DomainError, InputError, quote_value
from asp_playgol.learner import LearningRequest
from asp_playgol.logic.metarules import find_matching_metarule
from asp_playgol.logic.names import name_invented_predicates
from asp_playgol.logic.program import Program, count_clauses, iter_calls, rename_predicates
from asp_playgol.solver import messages
from asp_playgol.solver.asp_program import AspProgram, quote_asp_name
from asp_playgol.solver.budget import Budget, BudgetExhaustedError, ProblemTooLargeError
from asp_playgol.solver.cegis import StopReason
from asp_playgol.synthesis.scoring import ProgramScorer
from asp_playgol.synthesis.search.context import SearchContext
from asp_playgol.synthesis.search.diagnosis import find_contradictions, find_unreachable_examples
from asp_playgol.synthesis.search.engine import SearchResult, search_programs, select_distinct_programs
from asp_playgol.synthesis.search.hints import collect_hints
from asp_playgol.synthesis.search.problem import SynthesisProblem, interleave_by_shape
from asp_playgol.synthesis.search.schedules import COMPLETE_STAGE, generate_schedule, uses_complete_search
from asp_playgol.synthesis.search.scorer import ExampleScorer
from asp_playgol.synthesis.search.sketch import Hypothesis
from asp_playgol.synthesis.search.stages import RankedProgram
from asp_playgol.synthesis.search.standalone import encode_complete_search, encode_composition
from asp_playgol.synthesis.transitions.candidates import SynthesisBackground
from asp_playgol.tasks import Alternative, Result, Status

_MAX_EXAMPLES_FOR_CONSTANTS = 30
_MAX_QUERIES_FOR_RANKING = 40
_MAX_APPROXIMATION_WORK = 60_000


class SynthesisTaskRunner:
    """Serves one `LearningRequest`. Its timeout starts at construction."""

    def __init__(
        self, background: SynthesisBackground, request: LearningRequest, reserved_names: Collection[str]
    ) -> None:
        """No invented predicate gets one of `reserved_names`."""
        self._background = background
        self._request = request
        self._reserved_names = reserved_names
        self._domain = background.domain
        self._task = request.task
        self._settings = request.settings
        self._budget = Budget(self._settings.timeout)
        self._pairs_by_example = read_training_examples(self._domain, self._task)

    def learn_task(self) -> Result:
        """Return the result of the task. An exception in the domain's code gives the status "error"."""
        try:
            with watch_callbacks(min(CALLBACK_TIMEOUT_SECONDS, self._settings.timeout / 2)):
                return self._run_search()
        except DomainError as error:
            self._background.discard_tables()
            return self._request.make_unsolved_result("error", f"In the domain, {error}.")

    def encode_task(self, *, composition: bool) -> str:
        """Return the encoding of all programs within `max_clauses` or, with `composition`, of chains of that size."""
        max_clauses = self._settings.max_clauses
        problem = replace(self.create_problem(), initial_example_count=len(self._pairs_by_example))
        context = SearchContext(problem, self._budget, ExampleScorer(problem, self._budget).outlier_bits)
        context.add_query_constants()
        try:
            if composition:
                return self._format_encoding(encode_composition(context, max_clauses + 1))
            return self._format_encoding(encode_complete_search(context, max_clauses))
        except ProblemTooLargeError:
            remedies = []
            if max_clauses > 1:
                remedies.append(f"lower --clauses from {max_clauses}")
            if self._background.library.costs:
                remedies.append("use fewer play tasks")
            if not composition:
                remedies.append("use --encoding composition")
            remedies.append("make the domain's steps fail beyond the states that the task needs")
            raise InputError(f"the encoding has too many states or transitions: {', or '.join(remedies)}") from None

    def _run_search(self) -> Result:
        """Run the heuristic stages and then the complete search, unless the task is provably infeasible."""
        settings = self._settings
        examples = list(self._pairs_by_example)
        contradictions = list(islice(find_contradictions(self._domain, examples), settings.noise + 1))
        if len(contradictions) > settings.noise:
            reason = messages.describe_contradiction(*map(self._format_example, contradictions[0]))
            return self._request.make_unsolved_result("no_program", reason)

        problem = self.create_problem()
        scorer = ExampleScorer(problem, self._budget)
        result = SearchResult([], StopReason.FINISHED)
        if settings.search == "auto":
            result = search_programs(problem, scorer, self._budget)
        infeasibility_reason = approximation = None
        if not result.best:
            # Diagnose now, because the complete search may use all the remaining time.
            with suppress(BudgetExhaustedError):
                infeasibility_reason = self._explain_infeasibility(problem)
                if settings.search == "auto" or infeasibility_reason:
                    approximation = self._describe_approximation(problem)
        needs_complete_search = not infeasibility_reason and (not result.best or settings.prove_minimal)
        if needs_complete_search and uses_complete_search(settings):
            result = search_programs(problem, scorer, self._budget, [COMPLETE_STAGE], result.ranking)
        if result.best:
            return self._make_solved_result(result)

        status: Status
        if infeasibility_reason:
            status, reason = "no_program", infeasibility_reason
        else:
            status, reason = self._explain_failed_search(result)
            outputs = [expected_output for _, expected_output in self._pairs_by_example.values()]
            for hint in collect_hints(SearchContext(problem, Budget()), outputs, timed_out=status == "timeout"):
                reason += f"\nHint: {hint}"
        return self._request.make_unsolved_result(status, f"{approximation} {reason}" if approximation else reason)

    def create_problem(self) -> SynthesisProblem:
        """Return the task as a problem, with the constants that the domain proposes for a sample of its examples."""
        domain = self._domain
        examples = sorted(self._pairs_by_example, key=lambda example: (example.negative, len(example.text or "")))
        positives = interleave_by_shape(domain, (example for example in examples if not example.negative))
        sample = positives[:_MAX_EXAMPLES_FOR_CONSTANTS]
        start_states = [example.start for example in sample]
        outputs = [self._pairs_by_example[example][1] for example in sample]
        training_states = {example.start for example in examples}
        query_states = dict.fromkeys(map(domain.read_initial_state, self._task.query))
        unlabeled = interleave_by_shape(
            domain, (Example(state) for state in query_states if state not in training_states)
        )
        queries = [example.start for example in unlabeled[:_MAX_QUERIES_FOR_RANKING]]
        constants = domain.constants(start_states, outputs) if domain.constants else {}
        negatives = [example for example in examples if example.negative]
        deduce_constants = cache(partial(domain.deduce_constants, start_states, outputs, queries))
        return SynthesisProblem(
            self._background, positives + negatives, self._settings, constants, queries, deduce_constants
        )

    def _explain_infeasibility(self, problem: SynthesisProblem) -> str | None:
        """Return a reason if more than `noise` examples have an output that no sequence of primitives produces."""
        noise = self._settings.noise
        if not (uses_complete_search(self._settings) or self._domain.writes_output):
            return None
        context = SearchContext(problem, self._budget)
        context.add_query_constants()
        unreachable = list(islice(find_unreachable_examples(context), noise + 1))
        if len(unreachable) <= noise:
            return None
        example, prefix_length = unreachable[0]
        output_part = "the output"
        if example.text is not None:
            unit = "character" if self._domain.writes_text else "element"
            output_part = f"{quote_value(example.text[prefix_length:])} (from {unit} {prefix_length + 1})"
        return messages.describe_unreachable_output(self._format_example(example), output_part)

    def _describe_approximation(self, problem: SynthesisProblem) -> str | None:
        """Describe a program with one more outlier than `noise` allows, if a short search finds one."""
        noise = self._settings.noise
        if len(problem.examples) <= noise + 2:
            return None
        problem = replace(problem, settings=replace(self._settings, noise=noise + 1), queries=())
        schedule = generate_schedule(problem, rounds=[0], names=["lines", "query-constants"])
        best = None
        with self._budget.limit_work(_MAX_APPROXIMATION_WORK):
            best = search_programs(problem, ExampleScorer(problem, self._budget), self._budget, schedule).best
        if not best or not best.evaluation.counterexamples:
            return None
        outliers = " and ".join(map(self._format_example, best.evaluation.counterexamples))
        task_clauses = self._link_program(best.hypothesis).clauses[: best.hypothesis.clause_count]
        return messages.describe_approximate_program(outliers, task_clauses, noise)

    def _explain_failed_search(self, result: SearchResult) -> tuple[Status, str]:
        """Return the status and the reason for a `result` without a program."""
        max_clauses = self._settings.max_clauses
        depth = result.refuted_clause_count + 1
        if result.timed_out:
            return "timeout", messages.describe_timeout(depth, self._request.configured_timeout)
        if not uses_complete_search(self._settings):
            return "no_program", messages.describe_failed_heuristic_search(max_clauses)
        if depth <= max_clauses:
            return "timeout", messages.describe_oversized_grounding(depth)
        reason = messages.describe_exhausted_depth(max_clauses)
        if not result.is_exact:
            reason += messages.STATE_LIMIT
        recursive_metarules = [metarule for metarule in self._background.metarules if metarule.is_recursive]
        if recursive_metarules and not any(metarule.has_inner_recursion for metarule in recursive_metarules):
            reason += messages.TAIL_RECURSION_ONLY
        return "no_program", reason

    def _format_example(self, example: Example) -> str:
        input_value, expected_output = self._pairs_by_example[example]
        text = f"{quote_value(input_value)} → {quote_value(expected_output)}"
        return f"negative {text}" if example.negative else text

    def _format_encoding(self, asp_program: AspProgram) -> str:
        """Return `asp_program` as a commented file, whose answer sets `decode` can print."""
        asp_program.add_heading("The name of the target predicate.")
        asp_program.add_fact("target", quote_asp_name(self._request.predicate))
        asp_program.encodings.append("display")
        return asp_program.to_text(commented=True)

    def _link_program(self, hypothesis: Hypothesis) -> Program:
        """Return `hypothesis` with its predicates named, and the library definitions that it calls."""
        domain, library, target = self._domain, self._background.library, self._request.predicate
        definitions = hypothesis.task_definitions
        invented_names = name_invented_predicates(
            target,
            len(definitions) - 1,
            [target],
            self._reserved_names,
            library.definitions,
            domain.steps,
            domain.tests,
        )
        new_names = dict(zip(definitions, [target, *invented_names], strict=True))
        return library.link_program(target, rename_predicates(definitions, new_names))

    def _make_solved_result(self, result: SearchResult) -> Result:
        """Return the best program of `result`, after running it on the task's queries and tests."""
        ranking = result.ranking
        if self._settings.prove_minimal or self._settings.search == "asp":
            ranking = [min(ranking, key=lambda ranked: ranked.hypothesis.clause_count), *ranking]
        best, *others = select_distinct_programs(ranking)
        hypothesis = best.hypothesis
        program = self._link_program(hypothesis)
        timeout_seconds = self._request.configured_timeout
        scorer = ProgramScorer(self._domain, timeout_seconds)
        answers, unknown_query_count = scorer.answer_queries(program, self._task.query)
        accuracy, unknown_test_count = scorer.score_tests(program, self._task.test)
        alternatives = [self._make_alternative(other, scorer) for other in others[: self._settings.alternatives]]
        search_timed_out = result.timed_out
        warnings = [messages.COMPARISON_TIMED_OUT] if search_timed_out else []
        if unknown_test_count or unknown_query_count:
            reached_timeout = timeout_seconds if scorer.timed_out else None
            warnings.append(messages.describe_unknown_answers(unknown_test_count, unknown_query_count, reached_timeout))
        called_names = dict.fromkeys(
            call.name for bodies in program.task_definitions.values() for call in iter_calls(bodies)
        )
        clauses = program.clauses
        return Result(
            self._task.name,
            "solved",
            predicate=program.target,
            program=clauses,
            clauses=hypothesis.clause_count,
            minimal=hypothesis.clause_count <= (result.refuted_clause_count if result.is_exact else 0) + 1,
            cost=round(best.bits, 1),
            penalty=round(best.evaluation.query_bits, 1),
            answers=answers,
            accuracy=accuracy,
            outliers=[self._pairs_by_example[example] for example in best.evaluation.counterexamples],
            library_used=[name for name in called_names if name in program.library_definitions],
            clauses_saved=count_clauses(program.library_definitions),
            warnings=warnings,
            alternatives=alternatives,
            encoding=self._format_encoding(hypothesis.get_asp_program()) if self._request.keep_encoding else None,
            metarules=[find_matching_metarule(clause, self._background.metarules) for clause in clauses],
            stage=best.stage,
            choices=hypothesis.choice_count,
            overruled=hypothesis.overrules_pruning,
            abstractions=self._background.library.select_abstractions(program),
            timed_out=search_timed_out or scorer.timed_out,
            unknown_test_count=unknown_test_count,
            unknown_query_count=unknown_query_count,
            scoring_seconds=scorer.elapsed_seconds,
        )

    def _make_alternative(self, ranked: RankedProgram, scorer: ProgramScorer) -> Alternative:
        hypothesis = ranked.hypothesis
        program = self._link_program(hypothesis)
        penalty = round(ranked.evaluation.query_bits, 1)
        answers = scorer.answer_queries(program, self._task.query).answers
        return Alternative(
            program.target, program.clauses, hypothesis.clause_count, round(ranked.bits, 1), penalty, answers
        )
