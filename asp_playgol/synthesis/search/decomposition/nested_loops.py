"""Loops whose body is a learned program. The domain splits the examples, and each piece is an example of the body."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, chain, compress, islice, pairwise

from asp_playgol.domain import Example, GoalWildcard, Output, Split, State
from asp_playgol.logic.program import Call
from asp_playgol.solver.cegis import Stage
from asp_playgol.synthesis.search.decomposition.assembly import Part, join_parts
from asp_playgol.synthesis.search.decomposition.conditions import NO_PROBES, Condition, find_conditions
from asp_playgol.synthesis.search.decomposition.stage import DecompositionStage
from asp_playgol.synthesis.search.decomposition.subproblems import MAX_SAMPLE_SIZE, SubproblemSolver
from asp_playgol.synthesis.search.problem import interleave_by_shape
from asp_playgol.synthesis.search.sketch import Hypothesis

_MAX_SPLITTINGS = 3
_MAX_FILTERS = 2


class _UnsolvedError(Exception):
    """A subproblem of a loop has no program."""


@dataclass(frozen=True, kw_only=True)
class NestedLoopStage(DecompositionStage):
    """Searches for a map, a filter or a count over the segments that `Domain.split` proposes."""

    def propose_hypotheses(self, solver: SubproblemSolver) -> Iterator[Hypothesis]:
        context = solver.context
        split_examples = context.background.domain.split
        sample = dict.fromkeys([*context.active_examples, *context.examples[: MAX_SAMPLE_SIZE // 2]])
        examples = [example for example in sample if not example.negative]
        if split_examples is None or not context.background.domain.writes_output:
            return
        starts = [example.start for example in examples]
        for splits in islice(split_examples(starts, [example.text for example in examples]), _MAX_SPLITTINGS):
            with suppress(_UnsolvedError):
                for part in _LoopBuilder(solver, self, starts, splits).iter_loops():
                    yield solver.assembler.create_hypothesis(part)


class _LoopBuilder:
    """Builds the loops for the examples that start in `starts`, and are divided as in `splits`."""

    def __init__(
        self, solver: SubproblemSolver, stage: NestedLoopStage, starts: Sequence[State], splits: Sequence[Split]
    ) -> None:
        self._solver = solver
        self._stage = stage
        self._starts = starts
        self._splits = splits
        self._empty_output = solver.context.background.domain.empty_output
        self._segment_starts = [start for split in splits for start, _ in split.segments]
        self._segment_ends = [end for split in splits for _, end in split.segments]
        self._separators = [split.separator for split in splits for _ in split.segments]
        self._offsets = list(accumulate((len(split.segments) for split in splits), initial=0))
        self._is_last = [index + 1 in self._offsets for index in range(len(self._segment_starts))]
        self._last_ends = list(compress(self._segment_ends, self._is_last))
        self._next_starts = [
            self._segment_ends[index] if is_last else self._segment_starts[index + 1]
            for index, is_last in enumerate(self._is_last)
        ]

    def iter_loops(self) -> Iterator[Part]:
        """Yield a map if each segment has an item of the output, and otherwise a filter for each likely condition."""
        item_counts = [len(split.items) for split in self._splits]
        is_count = bool(self._splits[0].counter)
        if not is_count and item_counts == [len(split.segments) for split in self._splits]:
            yield self._add_prefix_and_suffix(self._build_map())
            return
        conditions = find_conditions(self._solver.context, self._segment_starts, (), self._stage.probe_bounds)
        filters = (
            side
            for condition in conditions
            for side in (condition, condition.negate())
            if [sum(side.outcomes[start:end]) for start, end in pairwise(self._offsets)] == item_counts
        )
        for condition in islice(filters, _MAX_FILTERS):
            with suppress(_UnsolvedError):
                yield self._add_prefix_and_suffix((self._build_count if is_count else self._build_filter)(condition))

    def _build_map(self) -> Part:
        """Return the loop that runs the body on a segment, and then exits or moves to the next one."""
        body = self._solve_body(self._segment_starts, self._segment_ends)
        ends = self._solver.find_end_states(body, self._segment_starts)
        is_inner = [not is_last for is_last in self._is_last]
        link = self._solve_move(compress(zip(ends, self._segment_starts[1:], self._separators, strict=False), is_inner))
        done = self._find_exit(ends, self._is_last)
        return self._solver.assembler.define_predicates(
            loop=[[body, "rest"]], rest=[[done.test], [done.negation, link, "loop"]]
        )

    def _build_filter(self, condition: Condition) -> Part:
        """Return the loop that seeks the next segment for which `condition` holds, and runs the body there."""
        define_predicates = self._solver.assembler.define_predicates
        starts = self._segment_starts
        body = self._solve_body(*(list(compress(states, condition.outcomes)) for states in (starts, self._next_starts)))
        separate = self._solve_move(zip(starts, starts, self._separators, strict=True))
        seek, done = self._build_seek(condition)
        item = define_predicates(item=[[body, seek]])
        rest = define_predicates(rest=[[done.test], [done.negation, separate, item, "rest"]])
        return define_predicates(loop=[[seek, "first"]], first=[[done.test], [done.negation, item, rest]])

    def _build_count(self, condition: Condition) -> Part:
        """Return the recursion that counts the segments for which `condition` holds, as its calls return."""
        assembler = self._solver.assembler
        start, increment, write = (assembler.create_part(Call(*step)) for step in self._splits[0].counter)
        advance = self._solve_move(
            compress(zip(self._segment_starts, self._next_starts, strict=True), condition.outcomes)
        )
        seek, done = self._build_seek(condition)
        return assembler.define_predicates(
            target=[["count", write]],
            count=[[seek, "rest"]],
            rest=[[done.test, start], [done.negation, advance, "count", increment]],
        )

    def _build_seek(self, condition: Condition) -> tuple[Part, Condition]:
        """Return the loop that skips segments until `condition` holds or none is left, and the test for the latter."""
        starts = self._segment_starts
        probed_states = self._solver.find_end_states(condition.probe, starts)
        skip = self._solve_move(
            compress(zip(probed_states, self._next_starts, strict=True), condition.negate().outcomes)
        )
        done = self._find_exit([*starts, *self._last_ends], [False] * len(starts) + [True] * len(self._last_ends))
        seek = self._solver.assembler.define_predicates(
            seek=[[done.test], [done.negation, condition.probe, "check"]],
            check=[[condition.test, condition.reset], [condition.negation, skip, "seek"]],
        )
        return seek, done

    def _add_prefix_and_suffix(self, loop: Part) -> Part:
        rows = list(zip(self._starts, self._last_ends, self._splits, strict=True))
        prefix = self._solve_move((start, split.segments[0][0], split.prefix) for start, _, split in rows)
        suffix = self._solve_move((end, GoalWildcard.ANY, split.suffix) for _, end, split in rows)
        if not (prefix.calls or suffix.calls):
            return loop
        return self._solver.assembler.define_predicates(target=[[prefix, loop, suffix]])

    def _solve_body(self, starts: Sequence[State], ends: Sequence[State]) -> Part:
        """Return the part that writes the items from `starts`, and leads to `ends`.

        The two are separate subproblems, unless the move depends on what was written.
        """
        items = list(chain.from_iterable(split.items for split in self._splits))
        schedules = self._stage.inner_schedule, self._stage.fallback_schedule
        writer = self._solve_part(
            (Example(start, text=item) for start, item in zip(starts, items, strict=True)), *schedules
        )
        with suppress(_UnsolvedError):
            finish = self._solve_move(zip(self._solver.find_end_states(writer, starts), ends, strict=True))
            return join_parts((writer, finish))
        return self._solve_part(map(Example, starts, ends, items), *schedules)

    def _solve_move(self, moves: Iterable[tuple[State, State] | tuple[State, State, Output | None]]) -> Part:
        """Return the part that leads from the first to the second state of each of `moves`, and writes its output."""
        examples = (
            Example(start, end, next(filter(None, output), self._empty_output)) for start, end, *output in moves
        )
        return self._solve_part(examples, self._stage.inner_schedule)

    def _solve_part(self, examples: Iterable[Example], *schedules: tuple[Stage, ...]) -> Part:
        """Return the part for `examples` from the first of `schedules` that finds one."""
        ordered_examples = tuple(interleave_by_shape(self._solver.context.background.domain, dict.fromkeys(examples)))
        for schedule in schedules:
            if part := self._solver.solve_examples(ordered_examples, schedule):
                return part
        raise _UnsolvedError

    def _find_exit(self, states: Sequence[State], is_exit: Sequence[bool]) -> Condition:
        """Return the cheapest condition without a probe whose outcomes in `states` are `is_exit`."""
        for condition in find_conditions(self._solver.context, states, (), NO_PROBES):
            for side in (condition, condition.negate()):
                if side.outcomes == tuple(is_exit):
                    return side
        raise _UnsolvedError
