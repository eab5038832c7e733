"""Enumerates the programs from which play derives tasks: skeletons filled with primitives and library predicates.

The cost of such a program is its description length.
"""

import math
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from asp_playgol.domain import STEP_COST
from asp_playgol.logic.library import Library
from asp_playgol.logic.program import Call, Definitions, unfold_predicate
from asp_playgol.synthesis.play import priors
from asp_playgol.synthesis.play.probes import ProbeSet, collect_constants
from asp_playgol.synthesis.search.skeletons import Skeleton
from asp_playgol.synthesis.search.symbolic_execution import build_program_points
from asp_playgol.synthesis.transitions.arrays import Array
from asp_playgol.synthesis.transitions.candidates import CandidateSet

_MAX_COMPLEMENT_TESTS = 2
_MAX_LOOP_BODY_LENGTH = 3

type _HoleOptions = Sequence[tuple[int, int]]
"""Pairs of a cost and a candidate index, in ascending order of cost."""


class SampledProgram(NamedTuple):
    """A skeleton with a call for each of its holes."""

    cost: int
    skeleton: Skeleton
    hole_values: tuple[Call, ...]

    def to_definitions(self) -> Definitions:
        return self.skeleton.fill_holes(self.hole_values)


def compute_skeleton_costs(skeletons: Sequence[Skeleton]) -> dict[Skeleton, int]:
    """Return the cost that each of `skeletons` adds to that of its hole values. Composite skeletons are omitted."""
    irreducible_skeletons = [skeleton for skeleton in skeletons if _is_irreducible(skeleton)]
    return {skeleton: _compute_skeleton_cost(skeleton, irreducible_skeletons) for skeleton in irreducible_skeletons}


def _is_irreducible(skeleton: Skeleton) -> bool:
    """Return False if the programs of `skeleton` can be composed from two simpler ones."""
    if skeleton.loop_bodies:
        return len(skeleton.steps) == 1
    return len(skeleton.bodies) == 1 or len(build_program_points(skeleton)[0].arcs) > 1


def _compute_skeleton_cost(skeleton: Skeleton, all_skeletons: Sequence[Skeleton]) -> int:
    cost = (priors.EXTRA_STEP - STEP_COST) * (len(skeleton.steps) - 1)
    if len(skeleton.bodies) == 1:
        repetition_count = len(skeleton.bodies[0]) / len(skeleton.steps)
        if repetition_count != 1:
            cost += math.ceil(1 + priors.REPETITION_DOUBLING * math.log2(repetition_count))
        return cost
    # A loop pays for its literals beyond those of the smallest loop, except for one. So does a conditional.
    is_loop = bool(skeleton.loop_bodies)
    min_literal_count = min(
        _count_extra_literals(other) for other in all_skeletons if other.tests and bool(other.loop_bodies) == is_loop
    )
    cost += max(_count_extra_literals(skeleton) - min_literal_count - 1, 0)
    if not is_loop and any(body[-1] in skeleton.tests for body in skeleton.bodies):
        cost += priors.EXTRA_STEP  # a branch that does nothing costs as much as one with a step
    return cost


def _count_extra_literals(skeleton: Skeleton) -> int:
    """Return the number of body literals beyond one per step. Bodies that differ only in their tests count once."""
    bodies = {tuple(None if item in skeleton.tests else item for item in body) for body in skeleton.bodies}
    return sum(map(len, bodies)) - len(skeleton.steps)


class _StepComplexity(Enum):
    SIMPLE = auto()  # a primitive, or a cheap sequence of distinct primitives
    SEQUENCE = auto()
    BRANCHING = auto()  # contains a loop or a conditional


class ComponentPool:
    """The `candidates` that cost at most `max_cost`, and the programs within that cost that can be made of them."""

    def __init__(self, candidates: CandidateSet, probes: ProbeSet, max_cost: int) -> None:
        library = candidates.background.library
        self._max_cost = max_cost
        self._costs = [cost for cost in candidates.costs.tolist() if cost <= max_cost]
        self._calls = [candidates.get_call(index) for index in range(len(self._costs))]
        self._test_options = [(self._costs[index], index) for index, call in enumerate(self._calls) if call.is_test]
        self._step_complexities = {
            index: _classify_step(call.name, self._costs[index], library)
            for index, call in enumerate(self._calls)
            if not call.is_test
        }
        self._lengths = [_count_sequence_calls(call.name, library) for call in self._calls]
        self._costs_by_call = dict(zip(self._calls, self._costs, strict=True))
        self._library_costs = {call: cost for call, cost in self._costs_by_call.items() if call.name in library.costs}
        self._complements = self._find_complements(probes.compute_call_signatures(self._calls) != 0)

    def sum_costs(self, program: SampledProgram) -> int:
        """Return the cost of `program` in the search: the sum of the costs of its hole values."""
        return sum(self._costs_by_call[call] for call in program.hole_values)

    def compute_library_size(self, program: SampledProgram) -> int:
        """Return the number of library predicates that cost no more than the most expensive one in `program`."""
        max_cost = max(self._library_costs.get(call, 0) for call in program.hole_values)
        return sum(cost <= max_cost for cost in self._library_costs.values())

    def enumerate_programs(self, skeleton: Skeleton, skeleton_cost: int) -> Iterator[SampledProgram]:
        """Yield the programs of `skeleton` that are within the cost bound and have at most one constant.

        At each branch point one hole is free, and the others are filled with the complement tests of its value.
        """
        branch_points = _list_branch_points(skeleton)
        complement_holes = [hole for holes in branch_points for hole in holes[1:]]
        if not set(complement_holes) <= skeleton.tests or len(set(complement_holes)) < len(complement_holes):
            return
        free_test_count = len(skeleton.tests) - len(complement_holes)
        base_cost = skeleton_cost + priors.EXTRA_STEP * max(free_test_count - 1, 0)
        base_cost += len(complement_holes) - len(branch_points)
        step_options = self._list_step_options(skeleton, free_test_count)
        options = {
            hole: self._test_options if hole in skeleton.tests else step_options
            for hole in skeleton.holes
            if hole not in complement_holes
        }
        for hole, *other_holes in branch_points:
            options[hole] = [
                (cost, index)
                for cost, index in options.get(hole, ())
                if len(self._complements[index]) == len(other_holes)
            ]
        if not all(options.values()):
            return
        for cost, indexes in _enumerate_combinations([*options.values()], self._max_cost - base_cost):
            assignment = dict(zip(options, indexes, strict=True))
            for hole, *other_holes in branch_points:
                assignment.update(zip(other_holes, self._complements[assignment[hole]], strict=True))
            total_cost = max(cost + base_cost, 1 + max(self._costs[index] for index in indexes))
            calls = tuple(self._calls[assignment[hole]] for hole in skeleton.holes)
            if total_cost <= self._max_cost and len(collect_constants(calls)) <= 1:
                yield SampledProgram(total_cost, skeleton, calls)

    def _list_step_options(self, skeleton: Skeleton, free_test_count: int) -> _HoleOptions:
        """Return the options for a step of `skeleton`.

        A learned step costs extra, especially if it nests one branch in another. The surcharge is waived where the
        skeleton only repeats the step, or only branches on whether the step succeeds.
        """
        combines_steps = len(skeleton.steps) != 1 and not skeleton.tests
        sequence_cost = priors.INVENTED_PREDICATE if free_test_count or combines_steps else 0
        if not skeleton.tests:
            branching_cost = priors.INVENTED_PREDICATE
        elif skeleton.loop_bodies and not free_test_count:
            branching_cost = 0
        else:
            branching_cost = priors.EXTRA_STEP
        extra_costs = {
            _StepComplexity.SIMPLE: 0,
            _StepComplexity.SEQUENCE: sequence_cost,
            _StepComplexity.BRANCHING: branching_cost,
        }
        return sorted(
            (self._costs[index] + extra_costs[complexity], index)
            for index, complexity in self._step_complexities.items()
            if not skeleton.loop_bodies or self._lengths[index] <= _MAX_LOOP_BODY_LENGTH
        )

    def _find_complements(self, succeeds: Array) -> list[list[int]]:
        """Return for each candidate up to two tests that never hold where it succeeds, chosen by greedy set cover.

        `succeeds` has a row per candidate and a column per probe. Clauses have no negation, so a complement test is
        the only guard for the other branch. Unlike `Domain.negations`, complements exist for steps too.
        """
        complements: list[list[int]] = [[] for _ in succeeds]
        if not self._test_options:
            return complements
        test_indexes = np.array([index for _, index in self._test_options], np.intp)
        test_holds = succeeds[test_indexes].T.astype(np.float32)
        covered = succeeds.copy()
        for _ in range(_MAX_COMPLEMENT_TESTS):
            gains = np.where(covered.astype(np.float32) @ test_holds, 0, test_holds.sum(axis=0))
            for index in np.flatnonzero(gains.any(axis=1)).tolist():
                best_test = test_indexes.item(gains[index].argmax())
                complements[index].append(best_test)
                covered[index] |= succeeds[best_test]
        return complements


def _list_branch_points(skeleton: Skeleton) -> list[list[int]]:
    """Return the alternative holes at each branch point of `skeleton`, steps before tests."""
    points = build_program_points(skeleton)
    alternatives = sorted({tuple(arc.hole for arc in point.arcs) for point in points if len(point.arcs) > 1})
    return [sorted(holes, key=skeleton.tests.__contains__) for holes in alternatives]


def _count_sequence_calls(name: str, library: Library) -> int:
    """Return the number of calls in the unfolded sequence `name`, or 1 if it is a primitive or has several clauses."""
    if len(library.definitions.get(name, ())) != 1:
        return 1
    return len(unfold_predicate(name, library.definitions)[name][0])


def _classify_step(name: str, cost: int, library: Library) -> _StepComplexity:
    if name not in library.definitions:
        return _StepComplexity.SIMPLE
    if library.has_branches(name):
        return _StepComplexity.BRANCHING
    body = unfold_predicate(name, library.definitions)[name][0]
    is_cheap = cost <= STEP_COST + priors.INVENTED_PREDICATE
    return _StepComplexity.SIMPLE if is_cheap and len(set(body)) == len(body) else _StepComplexity.SEQUENCE


def _enumerate_combinations(options: Sequence[_HoleOptions], max_cost: int) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Yield the total cost and the indexes of each choice of one option per hole that costs at most `max_cost`."""
    if not options:
        yield 0, ()
        return
    max_first_cost = max_cost - sum(hole_options[0][0] for hole_options in options[1:])
    for cost, index in options[0]:
        if cost > max_first_cost:
            break
        for remaining_cost, remaining_indexes in _enumerate_combinations(options[1:], max_cost - cost):
            yield cost + remaining_cost, (index, *remaining_indexes)
