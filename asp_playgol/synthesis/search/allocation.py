"""How a build divides its work among stages, and between the searches with and without the library."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from asp_playgol.solver.budget import Budget
from asp_playgol.solver.cegis import Stage
from asp_playgol.synthesis.search.pipelines.cases import PipelineCaseStage
from asp_playgol.synthesis.search.pipelines.stage import PipelineStage
from asp_playgol.synthesis.search.problem import SynthesisProblem
from asp_playgol.synthesis.search.schedules import generate_schedule, get_profile, uses_complete_search
from asp_playgol.synthesis.search.stages import CompleteStage, RankedProgram, SequenceStage, SketchStage

_EFFORT_PER_EXCESS = 0.25
"""The share of its limit that a stage gets, for each target length by which the best description is too long."""
_MIN_EFFORT = 0.05
_MAX_SKETCH_EFFORT = 0.4
_MAX_DOUBLINGS = 8  # together these exceed the work of all heuristic stages


def scale_effort(stage: Stage, ranking: Sequence[RankedProgram]) -> Stage:
    """Return `stage` with less work the closer the best of `ranking` is to the stage's target.

    A stage that improves a program mostly does so early, and an improvement of a short one rarely changes an answer.
    """
    if not ranking or not 0 < stage.target_bits < ranking[0].bits:
        return stage
    if isinstance(stage, PipelineStage):  # it starts again from the cheapest pipeline, and the best program bounds it
        return stage
    effort = _EFFORT_PER_EXCESS * (ranking[0].bits / stage.target_bits - 1)
    if effort < _MIN_EFFORT and type(stage) is SequenceStage:  # it would only repeat an earlier round
        return replace(stage, target_bits=math.inf)
    effort = min(max(effort, _MIN_EFFORT), _MAX_SKETCH_EFFORT if isinstance(stage, SketchStage) else 1)
    if isinstance(stage, SequenceStage):  # an interrupted beam search finds nothing, so it is narrowed instead
        return replace(stage, beam_width=math.ceil(stage.beam_width * effort))
    return replace(stage, max_work=stage.max_work * effort)


def remove_library(problem: SynthesisProblem) -> SynthesisProblem:
    """Return `problem` as a build without play would search it."""
    settings = problem.settings
    return replace(problem, settings=replace(settings, without=(*settings.without, "library", "guidance")))


def interleave_schedules(
    problem: SynthesisProblem, budget: Budget, ranking: Sequence[RankedProgram]
) -> Iterator[tuple[Stage, bool]]:
    """Yield each stage for `problem`, and whether it uses the library. The caller runs it before the next is chosen.

    While `ranking` is empty, the search without the library gets a fixed share of the work. So a library slows the
    solution of any task by a constant factor at most.
    """
    profile = get_profile(problem)
    has_library = problem.background.library.costs and "library" not in problem.settings.without
    primitive_stages = _generate_primitive_schedule(problem) if has_library else iter(())
    owed_work = -float(profile.max_work)  # most tasks end within this head start
    for stage in generate_schedule(problem):
        work_before = budget.work
        yield scale_effort(stage, ranking), True
        if _depends_on_library(stage):
            owed_work += (budget.work - work_before) * profile.primitive_share
        while not ranking and owed_work > 0 and (primitive_stage := next(primitive_stages, None)):
            work_before = budget.work
            yield primitive_stage, False
            owed_work -= budget.work - work_before
    yield from ((stage, False) for stage in _take_heuristic_stages(primitive_stages, ranking))


def _depends_on_library(stage: Stage) -> bool:
    """Return whether the library changes what `stage` searches, and not only how its programs are written."""
    return not isinstance(stage, PipelineStage | PipelineCaseStage)


def _generate_primitive_schedule(problem: SynthesisProblem) -> Iterator[Stage]:
    """Yield the heuristic stages, and then the complete search with a work limit that doubles each time."""
    yield from filter(_depends_on_library, generate_schedule(problem))
    if uses_complete_search(problem.settings):
        for doubling_count in range(_MAX_DOUBLINGS):
            yield CompleteStage(name="complete", max_work=get_profile(problem).max_work * 2**doubling_count)


def _take_heuristic_stages(stages: Iterable[Stage], ranking: Sequence[RankedProgram]) -> Iterator[Stage]:
    """Yield `stages` until there is a program, or up to the complete search, which the caller runs without a limit."""
    for stage in stages:
        if ranking or isinstance(stage, CompleteStage):
            return
        yield stage
