"""The schedules of the relational learner: a few strategies, whose bounds grow in each round."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

from asp_playgol.ilp.bias.declarations import Bias
from asp_playgol.ilp.objective import ANY_SOLUTION_BITS, IlpObjective
from asp_playgol.ilp.search.hypothesis import RankedIlpHypothesis, Ranking, count_errors
from asp_playgol.solver.cegis import Stage

EXPENSIVE_STAGES = ("wider", "revision", "extensions", "deeper")
"""The stages that the early rounds of dependent learning skip."""
PRUNING_RULES = ("bounds", "sampling", "shorten", "generality", "types", "redundant")
OPTIONAL_FEATURES = (
    "metarules",
    "clauses",
    "determinate",
    "recursion",
    "invention",
    "cautious",
    *EXPENSIVE_STAGES,
    *PRUNING_RULES,
)
"""The values that `build.without` accepts, besides the language extensions."""
BASE_WORK = 50_000
"""The work limit of a stage in round 0."""

_LAST_ROUND = 6
_INITIAL_BEAM_WIDTH = 3
_BEAM_GROWTH_FACTOR = 4
_MAX_GUARD_LITERALS = 3
_TARGET_LITERALS_PER_ROUND = 5
_INVENTION_CLAUSES = 3
"""The size of the smallest program in which an invented predicate is useful."""
_INVENTION_WORK = 10_000
_DOMINANCE_RATIO = 2 / 3
_RECURSIVE_STAGE_NAMES = ("recursion", "deeper")
_MAX_SKELETON_SIZE = 5
_MAX_MULTIPLE_RECURSION_SIZE = 7
_INITIAL_MULTIPLE_RECURSION_WORK = 3000

type _SkeletonSizes = tuple[int, ...]

_BODY_SIZES = range(2, _MAX_SKELETON_SIZE + 1)
_SKELETON_SIZES: list[_SkeletonSizes] = sorted(
    [
        *((size,) for size in _BODY_SIZES),
        *(pair for pair in combinations_with_replacement(_BODY_SIZES, 2) if sum(pair) <= _MAX_SKELETON_SIZE + 1),
    ],
    key=lambda sizes: sum(sizes) + max(sizes),
)
"""The body sizes of one or two recursive clauses, in search order. The longest body counts twice."""


@dataclass(frozen=True, kw_only=True)
class MetaruleStage(Stage):
    """Searches programs of exactly `clause_count` metarule instances that misclassify at most `noise` examples."""

    clause_count: int
    allows_recursion: bool = False
    noise: int = 0


@dataclass(frozen=True, kw_only=True)
class NonrecursiveStage(Stage):
    """Searches non-recursive programs by sequential covering."""

    beam_width: int
    negative_weight: float = 1
    """Multiplies the cost of a false positive. With noise, several precise clauses may beat the best single one."""
    uses_bottom_clause: bool = False
    """Whether the clauses come from the determinate bottom clause, in place of the beam search."""
    resumes: bool = False
    """Whether to continue the previous such stage from where its work limit ended it."""
    revises_clauses: bool = False
    """Whether to relearn each clause of the current program, on the examples that no other clause covers."""
    uses_all_extensions: bool = False
    """Whether to use constants, thresholds and negation even if the bias does not enable them."""


@dataclass(frozen=True, kw_only=True)
class RecursiveStage(Stage):
    """Searches programs with one recursive clause for each of `skeleton_sizes`, a number of body literals."""

    skeleton_sizes: tuple[int, ...]
    max_base_literals: int
    max_guard_literals: int
    beam_width: int


@dataclass(frozen=True, kw_only=True)
class MultipleRecursionStage(Stage):
    """Searches programs with two recursive calls in a clause of `skeleton_size` body literals, or mutual recursion."""

    skeleton_size: int
    uses_all_extensions: bool = False
    """Whether the base clause may equate its arguments even if the bias does not enable constants."""


@dataclass(frozen=True, kw_only=True)
class UnionStage(Stage):
    """Repeats `inner_stage` with invented predicates, each of which is a union of background predicates."""

    inner_stage: NonrecursiveStage | RecursiveStage


type IlpStage = MetaruleStage | NonrecursiveStage | RecursiveStage | MultipleRecursionStage | UnionStage


@dataclass(frozen=True)
class _Round:
    """The bounds of one round."""

    number: int

    @property
    def max_work(self) -> float:
        return BASE_WORK << self.number

    @property
    def beam_width(self) -> int:
        return int(_INITIAL_BEAM_WIDTH * _BEAM_GROWTH_FACTOR**self.number)

    @property
    def max_guard_literals(self) -> int:
        return _MAX_GUARD_LITERALS if self.number else 0

    @property
    def recursion_name(self) -> str:
        return "deeper" if self.number > 1 else "recursion"

    @property
    def min_compression(self) -> float:
        """The bits that each part of the best program must save for each of its own, so that this round is skipped."""
        return 4 / self.number**3


@dataclass(frozen=True)
class GenerationSchedule:
    """The schedule for learning without metarules. `get_ranking` returns the hypotheses so far, best first."""

    bias: Bias
    objective: IlpObjective
    max_clauses: int
    get_ranking: Callable[[], Ranking]
    expects_recursion: bool = False
    """Whether the smallest recursive programs are tried before the non-recursive search has finished."""

    def generate_stages(self) -> Iterator[IlpStage]:
        """Yield the stages of each round, until the best program makes that round unnecessary.

        If errors are not limited, every program is acceptable, so there are fewer rounds.
        """
        for number in range(1 + (_LAST_ROUND if self.objective.limits_errors else 1)):
            bounds = _Round(number)
            for stage in self._generate_round(bounds):
                if self._is_round_unnecessary(bounds):
                    return
                if self._is_allowed(stage) and not self._is_dominated_by_recursion(stage):
                    yield stage

    def _generate_round(self, bounds: _Round) -> Iterator[IlpStage]:
        if bounds.number:
            yield self._create_determinate_stage(self._measure_literals(2 * _TARGET_LITERALS_PER_ROUND))
            yield from self._generate_short_recursion(bounds, _SKELETON_SIZES[1:])
            yield from self._generate_long_recursion(bounds)
            yield from self._generate_multiple_recursion(bounds)
            yield from self._generate_covering(bounds)
            yield from self._generate_unions(bounds)
            yield from self._generate_deeper_invention(bounds)
        else:
            yield from self._generate_first_round(bounds)

    def _generate_first_round(self, bounds: _Round) -> Iterator[IlpStage]:
        """Yield round 0. For a recursive target, covering adds one special case after another, so it is paused."""
        bias = self.bias
        covering = NonrecursiveStage(name="clauses", beam_width=bounds.beam_width, target_bits=0)
        determinate = self._create_determinate_stage(ANY_SOLUTION_BITS)
        if bias.head_predicates and "constants" in bias.extensions:  # the beam search is slowest for such a bias
            yield determinate
        if self.expects_recursion:
            yield replace(covering, max_work=BASE_WORK / 2)
            for stage in self._generate_short_recursion(bounds, [(size,) for size in _BODY_SIZES[:-1]]):
                yield replace(stage, max_guard_literals=0, target_bits=ANY_SOLUTION_BITS, max_work=BASE_WORK / 2)
            yield from self._generate_multiple_recursion(bounds)
        is_paused = self.objective.limits_errors and (
            bias.allows_recursion or bias.allows_invention or self._get_solution()
        )
        yield replace(covering, resumes=self.expects_recursion, max_work=2 * BASE_WORK if is_paused else math.inf)
        yield from self._generate_unions(bounds)
        yield from self._generate_short_recursion(bounds, _SKELETON_SIZES[:1])
        yield determinate
        yield replace(covering, resumes=True, target_bits=ANY_SOLUTION_BITS)
        yield from self._generate_invention()
        yield from self._generate_short_recursion(bounds, _SKELETON_SIZES[1:3])
        yield from self._generate_long_recursion(bounds)
        yield from self._generate_cautious_covering(bounds)

    def _is_allowed(self, stage: IlpStage) -> bool:
        if isinstance(stage, NonrecursiveStage) and stage.uses_bottom_clause:
            return self.objective.max_false_positives < math.inf
        if isinstance(stage, NonrecursiveStage):  # a limit on errors already excludes imprecise clauses
            return stage.negative_weight == 1 or not self.objective.limits_errors or self.objective.is_positive_only
        if isinstance(stage, RecursiveStage | MultipleRecursionStage):
            return self.bias.allows_recursion
        if isinstance(stage, UnionStage):
            return self.bias.allows_invention and self._is_allowed(stage.inner_stage)
        is_within_limit = stage.clause_count <= min(self.max_clauses, self.bias.max_clauses)
        limits_false_positives = self.objective.max_false_positives < math.inf
        return self.bias.allows_invention and limits_false_positives and is_within_limit

    def _create_determinate_stage(self, target_bits: float) -> NonrecursiveStage:
        return NonrecursiveStage(
            name="determinate",
            beam_width=_INITIAL_BEAM_WIDTH,
            uses_bottom_clause=True,
            target_bits=target_bits,
        )

    def _generate_covering(self, bounds: _Round) -> Iterator[NonrecursiveStage]:
        stage = NonrecursiveStage(
            name="wider", beam_width=bounds.beam_width, target_bits=0, max_work=2 * bounds.max_work
        )
        yield stage
        yield replace(
            stage,
            name="revision",
            beam_width=2 * _INITIAL_BEAM_WIDTH,
            revises_clauses=True,
            target_bits=self._measure_literals(2 * _TARGET_LITERALS_PER_ROUND),
            max_work=bounds.max_work,
        )
        if bounds.number > 1:
            beam_width = _Round(bounds.number - 2).beam_width
            yield NonrecursiveStage(
                name="extensions", beam_width=beam_width, uses_all_extensions=True, target_bits=ANY_SOLUTION_BITS
            )

    def _generate_cautious_covering(self, bounds: _Round) -> Iterator[NonrecursiveStage]:
        growth_factor = 4 if self.objective.is_positive_only else 2
        for exponent in (1, 2):
            yield NonrecursiveStage(
                name="cautious",
                beam_width=bounds.beam_width,
                negative_weight=growth_factor**exponent,
                target_bits=self._measure_literals(2 * _TARGET_LITERALS_PER_ROUND),
                max_work=2 * _Round(2).max_work,
            )

    def _generate_short_recursion(
        self, bounds: _Round, all_sizes: Iterable[_SkeletonSizes]
    ) -> Iterator[RecursiveStage]:
        """Yield stages with base clauses of two literals. The smallest skeletons are few, so they get longer guards."""
        for sizes in all_sizes:
            is_smallest = sizes == _SKELETON_SIZES[0]
            yield RecursiveStage(
                name=bounds.recursion_name,
                skeleton_sizes=sizes,
                max_base_literals=2,
                max_guard_literals=_MAX_GUARD_LITERALS if is_smallest else min(2, bounds.max_guard_literals),
                beam_width=_INITIAL_BEAM_WIDTH,
                target_bits=self._estimate_recursive_bits(sizes, 2),
                max_work=_Round(2).max_work if is_smallest else max(BASE_WORK, bounds.max_work / len(sizes)),
            )

    def _generate_long_recursion(self, bounds: _Round) -> Iterator[IlpStage]:
        """Yield stages with longer base clauses. Each round adds a skeleton size, and widens the beam of the others."""
        max_base_literals = 2 * (bounds.number + 2)
        for index, sizes in enumerate(_SKELETON_SIZES[: bounds.number + 1]):
            yield RecursiveStage(
                name=bounds.recursion_name,
                skeleton_sizes=sizes,
                max_base_literals=max_base_literals,
                max_guard_literals=bounds.max_guard_literals,
                beam_width=2 * _Round(bounds.number - index).beam_width,
                target_bits=self._estimate_recursive_bits(sizes, max_base_literals),
                max_work=bounds.max_work,
            )

    def _generate_multiple_recursion(self, bounds: _Round) -> Iterator[MultipleRecursionStage]:
        """Yield a stage for each skeleton size. Each round adds a size. Round 0 only completes small languages."""
        for size in range(2, min(_MAX_SKELETON_SIZE + bounds.number, _MAX_MULTIPLE_RECURSION_SIZE) + 1):
            stage = MultipleRecursionStage(
                name=bounds.recursion_name,
                skeleton_size=size,
                target_bits=self._estimate_recursive_bits((size,), 2) if bounds.number else ANY_SOLUTION_BITS,
                max_work=bounds.max_work / 2 if bounds.number else _INITIAL_MULTIPLE_RECURSION_WORK,
            )
            yield stage
            if "constants" not in self.bias.extensions:
                yield replace(stage, name="extensions", uses_all_extensions=True, target_bits=ANY_SOLUTION_BITS)

    def _generate_unions(self, bounds: _Round) -> Iterator[UnionStage]:
        """Yield the search for non-recursive programs, and that for the smallest recursive ones, with unions."""
        [recursion] = self._generate_short_recursion(bounds, _SKELETON_SIZES[:1])
        for inner_stage in (
            NonrecursiveStage(name="clauses", beam_width=bounds.beam_width),
            replace(recursion, max_guard_literals=bounds.max_guard_literals),
        ):
            yield UnionStage(
                name="invention",
                inner_stage=inner_stage,
                target_bits=self._measure_literals(2 * _INVENTION_CLAUSES),
                max_work=bounds.max_work,
            )

    def _generate_invention(self) -> Iterator[MetaruleStage]:
        """Yield stages for the smallest programs of the default metarules, which may be shorter than the best one."""
        for clause_count in (_INVENTION_CLAUSES, _INVENTION_CLAUSES + 1):
            yield MetaruleStage(
                name="invention",
                clause_count=clause_count,
                noise=self._noise,
                target_bits=self._measure_literals(2 * clause_count),
                max_work=_INVENTION_WORK,
            )

    def _generate_deeper_invention(self, bounds: _Round) -> Iterator[MetaruleStage]:
        """Yield stages for larger programs of the default metarules, from round 2 on, while there is no solution."""
        if bounds.number > 1:
            for clause_count in range(2, _INVENTION_CLAUSES + bounds.number + 1):
                yield MetaruleStage(
                    name="deeper",
                    clause_count=clause_count,
                    allows_recursion=self.bias.allows_recursion,
                    noise=self._noise,
                    target_bits=ANY_SOLUTION_BITS,
                    max_work=bounds.max_work / 2,
                )

    @property
    def _noise(self) -> int:
        return int(min(self.objective.max_errors, self.objective.example_count))

    def _estimate_recursive_bits(self, sizes: _SkeletonSizes, base_literal_count: int) -> float:
        """Return the expected bits of a program with these skeletons, their guards and heads, and a base clause."""
        return self._measure_literals(2 * (sum(sizes) + len(sizes) - 2) + base_literal_count)

    def _measure_literals(self, literal_count: int) -> float:
        return literal_count * self.objective.grammar.literal_bits

    def _get_solution(self) -> RankedIlpHypothesis | None:
        ranking = self.get_ranking()
        return ranking[0] if ranking and ranking[0].bits <= ANY_SOLUTION_BITS else None

    def _is_round_unnecessary(self, bounds: _Round) -> bool:
        """Return whether the best program is short, or compresses well, by the standard of the round.

        With positive examples alone, any solution will do: even the true program leaves a long description of them.
        """
        if not (bounds.number and (best := self._get_solution())):
            return False
        is_short = best.bits <= self._measure_literals(_TARGET_LITERALS_PER_ROUND * bounds.number)
        return is_short or self.objective.is_positive_only or self._compute_compression(best) >= bounds.min_compression

    def _compute_compression(self, ranked: RankedIlpHypothesis) -> float:
        """Return the minimum ratio of saved bits to own bits, over the clauses and the errors of `ranked`.

        The clauses of a recursive program save nothing alone, so each counts with an equal share of the savings.
        """
        hypothesis = ranked.hypothesis
        error_bits = self.objective.measure_errors(count_errors(ranked))
        saved_bits = self.objective.label_bits - error_bits
        clause_ratio = hypothesis.min_clause_compression
        if clause_ratio is None:
            clause_ratio = saved_bits / len(hypothesis.clauses) / (ranked.bits - error_bits)
        return min(clause_ratio, saved_bits / error_bits)

    def _is_dominated_by_recursion(self, stage: IlpStage) -> bool:
        """Return whether `stage` is skipped because the best solution is recursive, and far ahead of the others.

        The bits of its errors are subtracted from both sides. A `recursion` stage still runs if its programs may be two
        literals shorter.
        """
        best = self._get_solution()
        if not best or best.stage not in _RECURSIVE_STAGE_NAMES:
            return False
        program_bits = self.objective.grammar.measure_program(best.hypothesis.clauses)
        if stage.name == "recursion" and stage.target_bits + self._measure_literals(2) < program_bits:
            return False
        other_bits = (ranked.bits for ranked in self.get_ranking() if ranked.stage not in _RECURSIVE_STAGE_NAMES)
        error_bits = best.bits - program_bits
        return program_bits <= _DOMINANCE_RATIO * (min(other_bits, default=math.inf) - error_bits)


def schedule_metarule_stages(
    clause_counts: Iterable[int], noise: int, target_bits: float = ANY_SOLUTION_BITS, max_work: float = math.inf
) -> Iterator[MetaruleStage]:
    """Yield a non-recursive and then a recursive stage for each of `clause_counts`. Recursion needs two clauses."""
    for clause_count in clause_counts:
        stage = MetaruleStage(
            name="metarules", clause_count=clause_count, noise=noise, target_bits=target_bits, max_work=max_work
        )
        yield stage
        if clause_count > 1:
            yield replace(stage, allows_recursion=True)


def schedule_noisy_metarule_stages(max_clauses: int, objective: IlpObjective) -> Iterator[MetaruleStage]:
    """Yield the stages for `noise: auto` with metarules: each clause count with at most 0, 1, 3, 7, ... errors.

    A stage is skipped if its programs are not expected to have a shorter description than the best one.
    """
    for clause_count in range(1, max_clauses + 1):
        for exponent in range((objective.example_count // 2 + 1).bit_length()):
            noise = 2**exponent - 1
            error_bits = objective.measure_errors(noise // 2)
            target_bits = clause_count * objective.grammar.literal_bits + error_bits
            yield from schedule_metarule_stages([clause_count], noise, target_bits, BASE_WORK / 2)
