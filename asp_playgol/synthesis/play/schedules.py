"""The skeletons from which play samples its tasks, and the schedules that solve those tasks."""

from collections.abc import Sequence

from asp_playgol.domain import Domain
from asp_playgol.logic.metarules import parse_metarules
from asp_playgol.settings import SearchMode
from asp_playgol.solver.cegis import Stage
from asp_playgol.synthesis.play.skeleton_stage import FixedSkeletonStage
from asp_playgol.synthesis.search.schedules import BRANCH, SHARING_STAGES, SHORT_LOOP
from asp_playgol.synthesis.search.skeletons import Skeleton, SkeletonBound, enumerate_skeletons
from asp_playgol.synthesis.search.stages import CompleteStage, SequenceStage

ONE_TEST = BRANCH._replace(step_counts=SHORT_LOOP.step_counts, max_length=4)
_REPETITION = SkeletonBound(step_counts=range(1, 2), max_length=7, repeating=True)


def enumerate_play_skeletons(domain: Domain, max_clauses: int) -> list[Skeleton]:
    """Return the skeletons from which curious play samples tasks. A sequence fits in one clause."""
    metarules = parse_metarules(domain.metarules)
    max_steps = max([2, *(metarule.step_count for metarule in metarules)])
    bounds = [_REPETITION, SkeletonBound(step_counts=range(2, max_steps + 1), max_length=max_steps)]
    if domain.tests:
        bounds = [SHORT_LOOP._replace(step_counts=range(1, 2)), ONE_TEST, *bounds]
    return list(
        dict.fromkeys(skeleton for bound in bounds for skeleton in enumerate_skeletons(metarules, bound, max_clauses))
    )


def get_uniform_schedule(search: SearchMode) -> Sequence[Stage]:
    """Return the schedule for a task of the uniform sampler."""
    if search == "asp":
        return [CompleteStage(name="complete")]
    return [SequenceStage(name="lines", beam_width=100), *SHARING_STAGES]


def get_sampled_schedule(search: SearchMode, skeleton: Skeleton, max_cost: int, library_size: int) -> Sequence[Stage]:
    """Return the schedule for a task that was sampled from `skeleton` and `library_size` library predicates."""
    if search == "asp":
        return [CompleteStage(name="complete", library_size=library_size)]
    return [FixedSkeletonStage(name="play", skeleton=skeleton, max_cost=max_cost, library_size=library_size)]
