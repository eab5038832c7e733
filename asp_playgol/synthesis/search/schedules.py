"""The schedule of the heuristic search: a few strategies, repeated in rounds whose bounds grow geometrically."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from asp_playgol.domain import STEP_COST
from asp_playgol.settings import BuildSettings
from asp_playgol.solver.cegis import Stage
from asp_playgol.synthesis.search.decomposition.case_trees import CaseTreeStage
from asp_playgol.synthesis.search.decomposition.conditions import ProbeBounds
from asp_playgol.synthesis.search.decomposition.nested_loops import NestedLoopStage
from asp_playgol.synthesis.search.decomposition.stage import DecompositionStage
from asp_playgol.synthesis.search.decomposition.symbol_loops import SymbolLoopStage
from asp_playgol.synthesis.search.pipelines.cases import PipelineCaseStage
from asp_playgol.synthesis.search.pipelines.stage import PipelineStage
from asp_playgol.synthesis.search.problem import SynthesisProblem
from asp_playgol.synthesis.search.skeletons import SkeletonBound
from asp_playgol.synthesis.search.stages import (
    AlternativesStage,
    CompleteStage,
    QueryConstantsStage,
    SequenceStage,
    SkeletonStage,
    SketchStage,
)

SHORT_LOOP = SkeletonBound(step_counts=range(1, 3), max_length=5, max_bodies=3, branching=True, single_loop_body=True)
LONG_LOOP = SHORT_LOOP._replace(step_counts=range(3, 5), max_length=6, max_bodies=5)
ONE_STEP_LOOP = SHORT_LOOP._replace(step_counts=range(1, 2), max_length=3, max_bodies=2)
BRANCH = SkeletonBound(step_counts=range(2, 3), max_length=2, max_bodies=2, branching=True, max_guard_variants=1)
LOOK_AHEAD = SkeletonBound(step_counts=range(2, 4), max_length=4, max_bodies=2, branching=True, max_postconditions=1)
REUSE = SkeletonBound(step_counts=range(1, 6), max_length=5, max_bodies=4)
SHARED_BRANCHES = SkeletonBound(step_counts=range(2, 7), max_length=4, max_bodies=5, max_callee_branches=2)

ROUND_COUNT = 4
_GROWTH = 3
"""The factor by which the beam width and the work limit grow in each round."""
_FIRST_TARGET_STEPS = 3.5
_TARGET_GROWTH = 1.4
"""A round runs only while the best description is longer than its target, which is given in primitive steps."""
_SKELETON_LIBRARY_SIZE = 60
_MAX_PART_LENGTH = 12
_MAX_CLAUSES_FOR_SHARING = 10
"""Calling an invented predicate twice saves clauses but not bits, so it is tried only under a low `max_clauses`."""


class Profile(NamedTuple):
    """The bounds of sequences in the first round, for one kind of state space."""

    library_size: int
    library_growth: float
    beam_width: int
    lookahead_factor: int
    max_work: int
    primitive_share: float
    """The work of the search without the library, for each unit of the search with it."""


_TABULATED = Profile(
    library_size=100, library_growth=_GROWTH, beam_width=40, lookahead_factor=20, max_work=16_000, primitive_share=0.25
)
_LAZY = _TABULATED._replace(library_size=60, library_growth=1.7, beam_width=4, lookahead_factor=8)
"""For programs that write output in a sparse state space, where every transition is a call of a primitive."""
_GOAL = _TABULATED._replace(primitive_share=1)
"""For goal states. No output refutes a wrong call, so each library predicate multiplies the work."""
_SINGLE_GOAL = _GOAL._replace(library_size=200, beam_width=6)
"""For one goal state, whose distance is a far better guide than the sum of several."""


class _Strategy(NamedTuple):
    """A class of programs, and its rounds under each profile. `stage` has the bounds that do not grow."""

    stage: Stage
    tabulated_rounds: Sequence[int]
    lazy_rounds: Sequence[int]
    goal_rounds: Sequence[int]

    def get_rounds(self, profile: Profile) -> Sequence[int]:
        if profile is _TABULATED:
            return self.tabulated_rounds
        return self.lazy_rounds if profile is _LAZY else self.goal_rounds


_LAST_ROUND = ROUND_COUNT - 1
_ALL_ROUNDS = range(ROUND_COUNT)
_BRANCHING_LOOPS = SkeletonStage(
    name="branching-loops", bound=ONE_STEP_LOOP, inner_bound=BRANCH, max_steps_without_output=0
)
_STRATEGIES = (
    _Strategy(SymbolLoopStage(name="symbol-loops"), [0], [0], []),
    _Strategy(SequenceStage(name="lines"), _ALL_ROUNDS, _ALL_ROUNDS, _ALL_ROUNDS),
    _Strategy(PipelineStage(name="pipelines"), [], [0, 1], []),
    _Strategy(PipelineCaseStage(name="pipeline-cases"), [], [0], []),
    _Strategy(QueryConstantsStage(name="query-constants"), [0], [0], [0]),
    _Strategy(SkeletonStage(name="loops", bound=SHORT_LOOP), [0, 1], [0, 1], [0, 1]),
    _Strategy(AlternativesStage(name="rivals"), [1], [0], [1]),
    _Strategy(NestedLoopStage(name="nested-loops"), [1, 2], [1], [1, 2]),
    _Strategy(SkeletonStage(name="long-loops", bound=LONG_LOOP), [2], [2], [0, 1, 2]),
    _Strategy(CaseTreeStage(name="cases"), [1], [2], [1]),
    _Strategy(SkeletonStage(name="look-ahead", bound=LOOK_AHEAD), [1], [], [1]),
    _Strategy(_BRANCHING_LOOPS, [1], [0], [1]),
)
SHARING_STAGES = tuple(
    SkeletonStage(name=name, bound=bound, max_clauses=5, library_size=30, max_work=100_000)
    for name, bound in (("reuse", REUSE), ("shared-branches", SHARED_BRANCHES))
)
COMPLETE_STAGE = CompleteStage(name="complete", target_bits=-math.inf)

PRUNING_RULES = ("beam", "slack", "execution", "abstraction", "rotation", "unused", "reach", "equivalence")
STAGE_AND_RULE_NAMES = (
    *(stage.name for stage in (*(strategy.stage for strategy in _STRATEGIES), *SHARING_STAGES, COMPLETE_STAGE)),
    *PRUNING_RULES,
    "library",
    "guidance",
)
"""The names that `build.without` can disable."""


def generate_schedule(
    problem: SynthesisProblem, rounds: Iterable[int] = range(ROUND_COUNT), names: Collection[str] | None = None
) -> Iterator[Stage]:
    """Yield the heuristic stages for `problem` in `rounds`: of every strategy, or of those in `names`."""
    profile = get_profile(problem)
    step_bits = problem.background.grammar.convert_to_bits(STEP_COST)
    if len(problem.examples) == 1:  # one example is no evidence that a shorter program generalizes better
        step_bits = math.inf
    for round_index in rounds:
        yield from _create_round(profile, round_index, step_bits, None if names is None else tuple(names))
    if problem.settings.max_clauses <= _MAX_CLAUSES_FOR_SHARING:
        yield from (stage for stage in SHARING_STAGES if names is None or stage.name in names)


def get_profile(problem: SynthesisProblem) -> Profile:
    """Return the profile for the state space of `problem`."""
    if problem.background.domain.writes_output:
        return _LAZY if problem.is_sparse else _TABULATED
    return _SINGLE_GOAL if len(problem.examples) == 1 else _GOAL


def uses_complete_search(settings: BuildSettings) -> bool:
    """Return whether a build with `settings` runs the complete search when it has no program, or no minimal one."""
    if settings.search == "asp":
        return True
    return (settings.complete or settings.prove_minimal) and COMPLETE_STAGE.name not in settings.without


@lru_cache
def _create_round(profile: Profile, round_index: int, step_bits: float, names: tuple[str, ...] | None) -> list[Stage]:
    """Return the stages of round `round_index`, for a grammar in which a primitive step takes `step_bits`."""
    target_bits = _FIRST_TARGET_STEPS * _TARGET_GROWTH**round_index * step_bits
    stages: list[Stage] = []
    for strategy in _STRATEGIES:
        if round_index in strategy.get_rounds(profile) and (names is None or strategy.stage.name in names):
            stage = replace(strategy.stage, target_bits=target_bits)
            if isinstance(stage, PipelineCaseStage):
                stages.append(replace(stage, target_bits=target_bits * _TARGET_GROWTH))
            elif isinstance(stage, DecompositionStage):
                stages.append(_add_inner_schedules(stage, round_index, step_bits, profile))
            elif isinstance(stage, PipelineStage):
                stages.append(stage.scale_to_round(round_index))
            elif isinstance(stage, SketchStage):
                stages.append(_scale_stage(replace(stage, lazy_evaluation=profile is _LAZY), round_index, profile))
    return stages


def _add_inner_schedules(
    stage: DecompositionStage, round_index: int, step_bits: float, profile: Profile
) -> DecompositionStage:
    """Return `stage` with short sequences as the programs of its subproblems. From round 2, a body may have cases."""
    first, *others = (
        replace(inner, max_length=_MAX_PART_LENGTH, max_work=min(inner.max_work, profile.max_work * _GROWTH))
        for inner_round in (0, 1)
        for inner in _create_round(profile, inner_round, step_bits, ("lines", "query-constants"))
        if isinstance(inner, SequenceStage)
    )
    stage = replace(
        stage,
        target_bits=stage.target_bits * _TARGET_GROWTH,  # a program of several parts is never short
        max_work=profile.max_work * _GROWTH**_LAST_ROUND,
        inner_schedule=(first,),
        fallback_schedule=tuple(replace(inner, target_bits=math.inf) for inner in others),
        probe_bounds=ProbeBounds(0 if profile is _LAZY else 2, profile.library_size, profile.beam_width),
    )
    if isinstance(stage, NestedLoopStage) and round_index > 1:
        cases = CaseTreeStage(name="cases", inner_schedule=stage.inner_schedule, probe_bounds=stage.probe_bounds)
        return replace(stage, fallback_schedule=(cases,))
    return stage


def _scale_stage(stage: SketchStage, round_index: int, profile: Profile) -> SketchStage:
    """Return `stage` with the bounds of round `round_index`."""
    growth = _GROWTH**round_index
    stage = replace(stage, lookahead_factor=profile.lookahead_factor, max_work=profile.max_work * growth)
    if isinstance(stage, SkeletonStage):
        stage = _scale_skeleton_stage(stage, round_index)
        if profile is _GOAL and stage.bound in (SHORT_LOOP, LONG_LOOP):
            loop_count = int(stage.max_work) // _GROWTH  # for each length of the prefix and of the body
            stage = replace(stage, max_work=2 * stage.max_work)  # the simulation takes about half
            return replace(stage, max_simulated_loops=loop_count, beam_width=profile.beam_width * _GROWTH)
        return stage
    # Sequences are the most frequent solutions, so their work limit is that of the next round, up to the last.
    stage = replace(stage, max_work=profile.max_work * _GROWTH ** min(round_index + 1, _LAST_ROUND))
    library_size = round(profile.library_size * profile.library_growth**round_index)
    stage = replace(stage, library_size=library_size, beam_width=profile.beam_width * growth)
    if isinstance(stage, AlternativesStage):
        return replace(stage, target_bits=0)
    if isinstance(stage, QueryConstantsStage):  # deducing the constants takes longer than the rest of the round
        stage = replace(stage, target_bits=stage.target_bits * _TARGET_GROWTH)
    if profile is _SINGLE_GOAL and isinstance(stage, SequenceStage):
        stage = replace(stage, stops_at_first_goal=True)
    is_first_stage = stage.name == "lines" and not round_index
    return replace(stage, max_work=math.inf) if is_first_stage and not stage.lazy_evaluation else stage


def _scale_skeleton_stage(stage: SkeletonStage, round_index: int) -> SkeletonStage:
    """Return `stage` with the library size and the prefix of round `round_index`."""
    is_short_loop = stage.bound == SHORT_LOOP
    if stage.lazy_evaluation:  # only short loops can afford library predicates
        library_size = _SKELETON_LIBRARY_SIZE * round_index if is_short_loop else 0
    else:
        library_size = _SKELETON_LIBRARY_SIZE * (2**round_index if stage.bound in (SHORT_LOOP, LONG_LOOP) else 1)
        library_size //= 2 if stage.inner_bound else 1
    max_prefix_length = 2 if stage.bound in (SHORT_LOOP, LONG_LOOP) and not stage.lazy_evaluation else 1
    return replace(
        stage,
        library_size=library_size,
        beam_width=_TABULATED.beam_width * (_GROWTH if is_short_loop else 1),
        max_prefix_length=max_prefix_length if round_index else 0,
        max_steps_without_output=min(stage.max_steps_without_output, max(round_index, 1)),
    )
