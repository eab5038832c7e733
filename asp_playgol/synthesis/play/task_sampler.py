"""The `curious` sampler: it generates tasks from the cheapest programs whose behavior the library does not have."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import batched, islice
from random import Random
from typing import NamedTuple

import numpy as np

from asp_playgol.logic.program import Call, Definitions
from asp_playgol.synthesis.play.probes import ProbeSet, SignatureIndex
from asp_playgol.synthesis.play.program_enumeration import ComponentPool, SampledProgram, compute_skeleton_costs
from asp_playgol.synthesis.search.skeletons import Skeleton
from asp_playgol.synthesis.transitions.arrays import Array
from asp_playgol.synthesis.transitions.candidates import CandidateSet

_NOVELTY_TOLERANCE = 0.08  # a program is novel if it differs from each known one on more than this share of probes
_BATCH_SIZE = 100
_MAX_PROGRAMS_PER_SKELETON = 20_000
_MAX_LOOP_FREE_FRACTION = 0.5
"""Programs without a loop are the cheapest and would use up the tasks, although a search composes them easily."""


class SampledTask(NamedTuple):
    """The task of reproducing `program` on the probes. The learner sees its skeleton, but no hole value."""

    program: SampledProgram
    max_cost: int
    """The total cost of the literals of `program`."""
    library_size: int
    """The number of library predicates that cost no more than those of `program`."""
    probe_indexes: Sequence[int]
    """The probes of the initial examples."""


class NoveltyTaskSampler:
    """Generates up to `max_task_count` tasks from programs of the given `skeletons`. No program is examined twice."""

    def __init__(
        self,
        probes: ProbeSet,
        skeletons: Sequence[Skeleton],
        max_task_count: int,
        max_loop_free_cost: float,
        random: Random,
        has_work: Callable[[], bool],
    ) -> None:
        """Sampling stops early once `has_work` returns False.

        Above `max_loop_free_cost`, it samples only loops, and the sequences that later loops may repeat.
        """
        self._max_loop_free_cost = max_loop_free_cost
        self._probes = probes
        self._random = random
        self._has_work = has_work
        self._skeleton_costs = compute_skeleton_costs(skeletons)
        self._remaining_count = max_task_count
        has_loops = any(skeleton.loop_bodies for skeleton in self._skeleton_costs)
        self.remaining_loop_free_count = math.ceil(max_task_count * (_MAX_LOOP_FREE_FRACTION if has_loops else 1))
        self._examined: set[tuple[Skeleton, tuple[Call, ...]]] = set()
        self._examined_counts = Counter[Skeleton]()
        self._novel_counts = Counter[Skeleton]()
        self.work = 0
        """The number of programs enumerated so far."""

    def sample_tasks(
        self, candidates: CandidateSet, known_signatures: SignatureIndex, max_cost: int
    ) -> list[SampledTask]:
        """Return tasks whose programs are novel and cost at most `max_cost`, cheapest first."""
        pool = ComponentPool(candidates, self._probes, max_cost)
        programs = []
        for skeleton, skeleton_cost in self._skeleton_costs.items():
            is_loop_body = not skeleton.tests and len(skeleton.steps) > 1
            is_useful = skeleton.loop_bodies or is_loop_body or max_cost <= self._max_loop_free_cost
            if is_useful and self._has_quota(skeleton):
                enumerated = list(islice(pool.enumerate_programs(skeleton, skeleton_cost), _MAX_PROGRAMS_PER_SKELETON))
                self.work += len(enumerated)
                programs += [program for program in enumerated if (skeleton, program.hole_values) not in self._examined]
        self._random.shuffle(programs)
        programs.sort(key=self._rank_program)
        return list(self._iter_novel_tasks(programs, known_signatures.copy(), pool))

    def _has_quota(self, skeleton: Skeleton) -> bool:
        """Return whether another task of `skeleton` may be sampled."""
        return self._remaining_count > 0 and bool(skeleton.loop_bodies or self.remaining_loop_free_count)

    def _rank_program(self, program: SampledProgram) -> tuple[int, float]:
        """Return a sort key: the cost, then how rarely the skeleton of `program` has given a novel one."""
        skeleton = program.skeleton
        return program.cost, (self._examined_counts[skeleton] + 1) / (self._novel_counts[skeleton] + 1)

    def _iter_novel_tasks(
        self, programs: Sequence[SampledProgram], signatures: SignatureIndex, pool: ComponentPool
    ) -> Iterator[SampledTask]:
        """Yield a task for each of `programs` that can be added to `signatures`, unless its loop never iterates."""
        compute_signatures = self._probes.compute_program_signatures
        eligible_programs = (program for program in programs if self._has_quota(program.skeleton))
        for batch in batched(eligible_programs, _BATCH_SIZE, strict=False):
            if not self._has_work():
                return
            batch_signatures = compute_signatures([program.to_definitions() for program in batch])
            loops = [program for program in batch if program.skeleton.loop_bodies]
            base_signatures = dict(zip(loops, compute_signatures(list(map(_to_base_cases, loops))), strict=True))
            for program, signature in zip(batch, batch_signatures, strict=True):
                skeleton = program.skeleton
                self._examined.add((skeleton, program.hole_values))
                self._examined_counts[skeleton] += 1
                base_signature = base_signatures.get(program)
                never_iterates = base_signature is not None and np.array_equal(base_signature, signature)
                if (
                    never_iterates
                    or not self._has_quota(skeleton)
                    or not signatures.add_if_novel(signature, _NOVELTY_TOLERANCE)
                ):
                    continue
                self._novel_counts[skeleton] += 1
                self._remaining_count -= 1
                self.remaining_loop_free_count -= not skeleton.loop_bodies
                probe_indexes = self._sample_probe_indexes(signature, base_signature)
                yield SampledTask(program, pool.sum_costs(program), pool.compute_library_size(program), probe_indexes)

    def _sample_probe_indexes(self, signature: Array, base_signature: Array | None) -> list[int]:
        """Return up to 4 probes on which a program has an effect, 2 on which it iterates, and 1 where it has none.

        `base_signature` is that of the base cases of the program, or None if it is not a loop.
        """
        is_identity = signature == self._probes.identity_signature
        iterates = signature != (signature if base_signature is None else base_signature)
        sample = []
        for mask, max_count in ((~is_identity, 4), (iterates, 2), (is_identity, 1)):
            indexes = np.flatnonzero(mask & (signature != 0)).tolist()
            sample += self._random.sample(indexes, min(len(indexes), max_count))
        return list(dict.fromkeys(sample))


def _to_base_cases(program: SampledProgram) -> Definitions:
    """Return the definition of the loop `program` without its recursive clauses."""
    skeleton = program.skeleton
    base_bodies = tuple(body for body in skeleton.bodies if body not in skeleton.loop_bodies)
    return replace(skeleton, predicates=(base_bodies,)).fill_holes(program.hole_values)
