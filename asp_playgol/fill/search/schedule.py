"""The schedule of the search for a column: the generated stages, each on a variant of the column's problem."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from asp_playgol.domain import Example
from asp_playgol.fill.features.program import VALUE_CONDITIONS, VALUE_FORMATTERS, ProgramFeatures
from asp_playgol.fill.search.label_noise import compute_search_noise
from asp_playgol.fill.search.scorer import ColumnScorer
from asp_playgol.logic.program import Definitions
from asp_playgol.solver.budget import Budget
from asp_playgol.solver.cegis import Stage, StopReason
from asp_playgol.synthesis.search.engine import SearchResult, search_programs
from asp_playgol.synthesis.search.problem import SynthesisProblem
from asp_playgol.synthesis.search.schedules import BRANCH, ONE_STEP_LOOP, ROUND_COUNT, generate_schedule
from asp_playgol.synthesis.search.stages import ALTERNATIVE_TOLERANCE, SkeletonStage, SketchStage

_ROUNDS = range(ROUND_COUNT)
_MAX_STAGE_WORK = 100_000
"""The work limit of every stage. It is lower than in a build, so that the later stages run within the timeout."""
_VALUE_LIBRARY_SIZE = 25
"""A small library leaves room in the beam for the value primitives."""

type _Search = tuple[SynthesisProblem, Stage]


def run_column_schedule(problem: SynthesisProblem, scorer: ColumnScorer, budget: Budget) -> SearchResult:
    """Search for the best program of `problem`, and then for alternatives to it, within `budget`.

    Each stage is a search of its own, with the programs of the earlier stages as incumbents.
    """
    result = SearchResult((), StopReason.FINISHED)

    def run_stage(variant: SynthesisProblem, stage: Stage) -> SearchResult:
        if isinstance(stage, SketchStage):
            stage = replace(stage, max_work=min(stage.max_work, _MAX_STAGE_WORK))
        return result if result.timed_out else search_programs(variant, scorer, budget, [stage], result.ranking)

    for variant, stage in _iter_program_searches(problem):
        best = result.best
        failed_perturbations = scorer.list_failed_perturbations(best.hypothesis.task_definitions) if best else []
        result = run_stage(_add_perturbed_examples(variant, failed_perturbations), stage)
    if result.best:
        for variant, stage in _iter_alternative_searches(problem, scorer, result.best.hypothesis.task_definitions):
            result = run_stage(variant, stage)
    return result


def _iter_program_searches(problem: SynthesisProblem) -> Iterator[_Search]:
    """Yield the generated stages on `problem` in order of their bounds, with those on its variants in between.

    Large loops are slow and often fit a few rows by chance, so they follow the case split.
    """
    sequence_stages = _generate_stages(problem, _ROUNDS, "lines")
    medium_stage, (large_stage, last_stage) = sequence_stages[1], sequence_stages[-2:]
    [loop_stage] = _generate_stages(problem, [1], "loops")
    nested_loop_stage, case_stage, loop_with_cases_stage = generate_schedule(
        problem, _ROUNDS, ["nested-loops", "cases"]
    )
    if any(map(problem.constants.get, VALUE_FORMATTERS)):
        for library_size in (0, _VALUE_LIBRARY_SIZE):
            yield problem, replace(medium_stage, library_size=library_size, target_bits=math.inf)
    yield from ((problem, stage) for stage in _generate_stages(problem, [0], "lines", "loops"))
    yield from _iter_condition_searches(problem, replace(case_stage, target_bits=medium_stage.target_bits))
    yield problem, medium_stage
    yield problem, loop_stage
    yield problem, nested_loop_stage
    yield from _iter_noisy_searches(problem, replace(medium_stage, target_bits=last_stage.target_bits))
    yield problem, replace(case_stage, target_bits=large_stage.target_bits)
    yield problem, loop_with_cases_stage
    for stage in _generate_stages(problem, _ROUNDS, "look-ahead", "long-loops"):
        yield problem, replace(stage, target_bits=large_stage.target_bits, library_size=medium_stage.library_size)
    yield problem, last_stage
    yield from _iter_noisy_searches(problem, replace(loop_stage, target_bits=last_stage.target_bits))


def _iter_condition_searches(problem: SynthesisProblem, stage: Stage) -> Iterator[_Search]:
    """Yield the case split `stage` with only tests on words and numbers, since others often fit by chance."""
    if any(map(problem.constants.get, VALUE_CONDITIONS)):
        yield replace(problem, allowed_tests=VALUE_CONDITIONS), stage


def _iter_noisy_searches(problem: SynthesisProblem, stage: SketchStage) -> Iterator[_Search]:
    """Yield `stage` with outliers allowed, if there are enough examples for any. Its work units take longer."""
    if noise := compute_search_noise(len(problem.examples)):
        noisy_problem = replace(problem, settings=replace(problem.settings, noise=noise))
        yield noisy_problem, replace(stage, max_work=min(stage.max_work, _MAX_STAGE_WORK / 2))


def _iter_alternative_searches(problem: SynthesisProblem, scorer: ColumnScorer, best: Definitions) -> Iterator[_Search]:
    """Yield searches for programs that are slightly worse than `best`, and fit the examples that it fits.

    A sequence may be an unrolled loop, which matters only if a query has a new pattern. If `best` copies words of any
    length, so must the sequences.
    """
    outliers = scorer.find_mismatches(best)
    problem = replace(problem, examples=[example for example in problem.examples if example not in outliers])
    if scorer.has_new_query_pattern:
        [loop_stage] = _generate_stages(problem, [0], "loops")
        assert isinstance(loop_stage, SkeletonStage)
        loop_stage = replace(loop_stage, target_bits=0, tolerance=ALTERNATIVE_TOLERANCE)
        yield problem, loop_stage
        yield (
            problem,
            replace(
                loop_stage, bound=ONE_STEP_LOOP, inner_bound=BRANCH, library_size=0, max_work=loop_stage.max_work / 2
            ),
        )
    features = ProgramFeatures.from_definitions(best)
    if not (features.reads_values or features.has_operands or scorer.list_failed_perturbations(best)):
        problem = _add_perturbed_examples(problem, scorer.perturbed_examples)
    yield from ((problem, stage) for stage in _generate_stages(problem, _ROUNDS, "rivals"))


def _generate_stages(problem: SynthesisProblem, rounds: Sequence[int], *names: str) -> list[SketchStage]:
    """Return the stages in `rounds` of the strategies in `names`."""
    return [stage for stage in generate_schedule(problem, rounds, names) if isinstance(stage, SketchStage)]


def _add_perturbed_examples(problem: SynthesisProblem, perturbed_examples: Sequence[Example]) -> SynthesisProblem:
    """Return `problem` with the first two of `perturbed_examples` as further initial examples."""
    added_examples = perturbed_examples[:2]
    example_count = problem.initial_example_count + len(added_examples)
    return replace(problem, examples=[*added_examples, *problem.examples], initial_example_count=example_count)
