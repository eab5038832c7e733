"""The search for one column: from a `ColumnProblem` to its best program and the alternatives to it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from asp_playgol.domain import merge_constants
from asp_playgol.fill.features.program import ROUNDING_PRIMITIVES
from asp_playgol.fill.search.problem import ColumnProblem, ColumnResult
from asp_playgol.fill.search.schedule import run_column_schedule
from asp_playgol.fill.search.scorer import ColumnScorer, get_input_text
from asp_playgol.fill.search.variants import list_program_variants
from asp_playgol.logic.clauses import Clause
from asp_playgol.logic.names import name_invented_predicates, sanitize_name
from asp_playgol.logic.program import Definitions, iter_calls, rename_predicates
from asp_playgol.programs.storage.abstention_evidence import AlternativeProgram
from asp_playgol.settings import BuildSettings
from asp_playgol.solver.budget import Budget, BudgetExhaustedError
from asp_playgol.solver.cegis import StopReason
from asp_playgol.synthesis.search.context import SearchContext
from asp_playgol.synthesis.search.diagnosis import find_unreachable_examples
from asp_playgol.synthesis.search.engine import SearchResult, search_programs, select_distinct_programs
from asp_playgol.synthesis.search.problem import SynthesisProblem, interleave_by_shape
from asp_playgol.synthesis.search.schedules import ROUND_COUNT, generate_schedule
from asp_playgol.synthesis.search.skeletons import TARGET
from asp_playgol.synthesis.search.sketch import Hypothesis
from asp_playgol.synthesis.search.stages import ALTERNATIVE_TOLERANCE, RankedProgram
from asp_playgol.synthesis.transitions.candidates import SynthesisBackground
from asp_playgol.synthesis.transitions.grammar import Grammar

_MAX_EXAMPLES_FOR_CONSTANTS = 30
_MAX_CLAUSES = 40
_MAX_ALTERNATIVES = 12
_MAX_VARIANTS = 36
_SCHEDULE_TIME_SHARE = 0.85
"""The rest of the timeout is reserved for finding alternatives to the best program so far."""


def search_column(background: SynthesisBackground, column_problem: ColumnProblem) -> ColumnResult:
    """Return the best program for `column_problem` over `background`, with its alternatives."""
    budget = Budget(column_problem.timeout_seconds)
    problem = _create_synthesis_problem(background, column_problem)
    scorer = ColumnScorer(problem)
    result = run_column_schedule(problem, scorer, Budget(_SCHEDULE_TIME_SHARE * column_problem.timeout_seconds))
    is_truncated = result.timed_out
    if is_truncated and result.best:
        result = _compare_sequences(problem, scorer, budget, result.ranking)
    if not result.ranking:
        return ColumnResult(timed_out=result.timed_out, unreachable_output=_find_unreachable_output(problem, budget))
    best, *next_best = select_distinct_programs(result.ranking)
    definitions = best.hypothesis.task_definitions
    target_name = sanitize_name(column_problem.name)
    return ColumnResult(
        clauses=_link_clauses(background, definitions, target_name),
        cost=best.hypothesis.cost,
        alternative_programs=tuple(_iter_alternative_programs(problem, scorer, best, next_best, target_name)),
        timed_out=result.timed_out,
        is_truncated=is_truncated,
        is_overfitted=scorer.is_character_classifier(definitions)
        or bool(scorer.list_failed_perturbations(definitions)),
    )


def _compare_sequences(
    problem: SynthesisProblem, scorer: ColumnScorer, budget: Budget, ranking: Sequence[RankedProgram]
) -> SearchResult:
    """Return the `ranking` of a schedule that timed out, with the alternatives to its best program if it is a sequence.

    Any other program comes from a later stage, which runs only if no sequence is short enough.
    """
    if ranking[0].stage not in ("lines", "rivals"):
        return SearchResult(ranking, StopReason.FINISHED)
    return search_programs(problem, scorer, budget, generate_schedule(problem, range(ROUND_COUNT), ["rivals"]), ranking)


def _create_synthesis_problem(background: SynthesisBackground, column_problem: ColumnProblem) -> SynthesisProblem:
    """Read the examples and queries of `column_problem` as states, and propose constants for them."""
    domain = background.domain
    examples = [domain.read_example(*pair) for pair in column_problem.examples]
    queries = list(map(domain.read_initial_state, column_problem.queries))
    column_sample = list(map(domain.read_initial_state, column_problem.column_sample))
    first_examples = examples[:_MAX_EXAMPLES_FOR_CONSTANTS]
    proposed_constants = domain.propose_constants(
        [example.start for example in first_examples], [example.text for example in first_examples], column_sample
    )
    constants = merge_constants(column_problem.lookup_constants, proposed_constants)
    settings = BuildSettings(max_clauses=_MAX_CLAUSES, alternatives=_MAX_ALTERNATIVES)
    return SynthesisProblem(background, interleave_by_shape(domain, examples), settings, constants, queries)


def _find_unreachable_output(problem: SynthesisProblem, budget: Budget) -> tuple[str, str] | None:
    """Return the value of `ColumnResult.unreachable_output`, or None if `budget` is exhausted first."""
    with suppress(BudgetExhaustedError):
        for example, reachable_length in find_unreachable_examples(SearchContext(problem, budget)):
            return get_input_text(example.start), str(example.text)[reachable_length:]
    return None


def _count_roundings(hypothesis: Hypothesis) -> int:
    calls = (call for bodies in hypothesis.task_definitions.values() for call in iter_calls(bodies))
    return sum(call.name in ROUNDING_PRIMITIVES for call in calls)


def _compute_stored_cost(grammar: Grammar, ranked: RankedProgram) -> int:
    """Return the cost of the literals and the errors of `ranked`. Saved costs, and their margins, omit its branches."""
    hypothesis = ranked.hypothesis
    error_bits = ranked.bits - grammar.measure_program(hypothesis.task_definitions, hypothesis.cost)
    return hypothesis.cost + grammar.convert_to_cost(error_bits)


def _iter_alternative_programs(
    problem: SynthesisProblem,
    scorer: ColumnScorer,
    best: RankedProgram,
    next_best: Sequence[RankedProgram],
    target_name: str,
) -> Iterator[AlternativeProgram]:
    """Yield the close programs in `next_best`, then the variants of `best`, that cover all that `best` covers."""
    background = problem.background
    outliers = scorer.find_mismatches(best.hypothesis.task_definitions).keys()
    rounding_count = _count_roundings(best.hypothesis)
    close_programs = []
    for ranked in next_best:
        hypothesis = ranked.hypothesis
        cost_delta = max(
            _compute_stored_cost(background.grammar, ranked) - _compute_stored_cost(background.grammar, best), 0
        )
        base_cost_delta = hypothesis.cost - best.hypothesis.cost
        is_close = min(cost_delta, base_cost_delta) <= ALTERNATIVE_TOLERANCE
        rounds_again = 0 < rounding_count < _count_roundings(hypothesis)  # implausible if one rounding fits
        if is_close and not rounds_again and scorer.find_mismatches(hypothesis.task_definitions).keys() <= outliers:
            clauses = _link_clauses(background, hypothesis.task_definitions, target_name)
            close_programs.append(AlternativeProgram(clauses, cost_delta, base_cost_delta))
    yield from close_programs[:_MAX_ALTERNATIVES]

    consistent_variants = (
        variant
        for variant in list_program_variants(best.hypothesis.task_definitions, problem.constants)
        if scorer.find_mismatches(variant.definitions).keys() <= outliers
    )
    for variant in islice(consistent_variants, _MAX_VARIANTS):
        clauses = _link_clauses(background, variant.definitions, target_name)
        yield AlternativeProgram(clauses, variant.cost_delta, variant.cost_delta, variant.changes_condition)


def _link_clauses(background: SynthesisBackground, definitions: Definitions, target_name: str) -> tuple[Clause, ...]:
    """Return `definitions` as clauses that are named after `target_name`, with the library clauses they call."""
    domain, library = background.domain, background.library
    names = name_invented_predicates(target_name, len(definitions), library.definitions, domain.steps, domain.tests)
    new_names = dict(zip(definitions, names, strict=True))
    return library.link_program(new_names[TARGET], rename_predicates(definitions, new_names)).clauses
