"""The pool of programs for a case tree. Each fits some of the examples."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import cache, partial
from itertools import combinations
from typing import NamedTuple

from asp_playgol.domain import STEP_COST, Example, State
from asp_playgol.solver.cegis import Stage
from asp_playgol.synthesis.search.decomposition.assembly import Part
from asp_playgol.synthesis.search.decomposition.stage import DecompositionStage
from asp_playgol.synthesis.search.decomposition.subproblems import SubproblemSolver

_WORD = re.compile(r"[^\W\d_]+|\d+")
_MAX_FAILED_MERGES = 2
_MERGE_MARGIN = 2 * STEP_COST
"""A program for one more example may cost this much more. A dearer one most likely joins two cases by chance."""


class PooledProgram(NamedTuple):
    part: Part
    cost: int
    covered_examples: frozenset[Example]
    is_constant: bool = False
    """Whether it gives the same answer for every example."""


class ProgramPool:
    """Grows groups of similar `examples` from seeds, for as long as one program is found for the group."""

    def __init__(self, solver: SubproblemSolver, examples: Sequence[Example], stage: DecompositionStage) -> None:
        self._solver = solver
        self._examples = examples
        self._stage = stage
        self._summarize_example = cache(self._create_summary)
        self._measure_similarity = cache(self._compare_examples)
        self._programs: dict[Part, PooledProgram] = {}

    @property
    def programs(self) -> list[PooledProgram]:
        return list(self._programs.values())

    def cover_examples(self, max_group_count: int) -> bool:
        """Add programs until each example is covered, and return True.

        Return False after `max_group_count` groups, or once the groups of one example outnumber the others by two.
        """
        uncovered = list(self._examples)
        group_sizes: list[int] = []
        while uncovered and len(group_sizes) < max_group_count and 2 * group_sizes.count(1) < len(group_sizes) + 2:
            program = self._find_group(uncovered)
            if program is None:
                return False
            group_sizes.append(len(program.covered_examples))
            uncovered = [example for example in uncovered if example not in program.covered_examples]
        return not uncovered

    def add_program(
        self, group: Iterable[Example], schedule: tuple[Stage, ...], queries: Sequence[State] = ()
    ) -> PooledProgram | None:
        """Add and return the best program of `schedule` for `group` and `queries`, or return None if there is none."""
        ordered_group = tuple(sorted(group, key=self._examples.index))
        part = self._solver.solve_examples(ordered_group, schedule, tuple(queries))
        if part is None:
            return None
        covered_examples = self._solver.find_covered_examples(part, self._examples)
        [first_answer, *answers] = self._solver.find_answers(part, (example.start for example in self._examples))
        is_constant = all(answer == first_answer for answer in answers)
        program = PooledProgram(part, self._solver.assembler.measure_cost(part), covered_examples, is_constant)
        return self._programs.setdefault(part, program)

    def _find_group(self, uncovered: Sequence[Example]) -> PooledProgram | None:
        """Return a program for the two most similar of `uncovered` and as many others as possible, or else for one."""
        pairs = sorted(combinations(uncovered, 2), key=lambda pair: self._measure_similarity(*pair), reverse=True)
        seed = pairs[0][0] if pairs else uncovered[0]
        others = [other for pair in pairs if seed in pair for other in pair if other != seed]
        schedule = self._stage.inner_schedule
        best = self._grow_group(seed, others, schedule)
        if best is None and self._stage.fallback_schedule:
            best = self._grow_group(seed, others, self._stage.fallback_schedule, max_failure_count=1)
        if best is None or len(best.covered_examples) <= 2:  # a pair may have merged by chance
            single = self.add_program([seed], schedule)
            if single and (best is None or best.cost > single.cost + _MERGE_MARGIN):
                return single
        return best

    def _grow_group(
        self,
        seed: Example,
        others: Sequence[Example],
        schedule: tuple[Stage, ...],
        max_failure_count: int = _MAX_FAILED_MERGES,
    ) -> PooledProgram | None:
        """Return the program for `seed` and the most of `others`, which are added in order until too many fail."""
        group, best = {seed}, None
        failure_count = 0
        for example in others:
            if example not in group and failure_count < max_failure_count:
                program = self.add_program({*group, example}, schedule)
                if program and (best is None or program.cost <= best.cost + _MERGE_MARGIN):
                    group, best = {seed, *program.covered_examples.intersection(others)}, program
                else:
                    failure_count += 1
        return best

    def _compare_examples(self, first: Example, second: Example) -> float:
        """Return how alike two examples are in the shapes of their inputs, and in what they drop and add."""
        pairs = zip(self._summarize_example(first), self._summarize_example(second), strict=True)
        return sum(SequenceMatcher(None, *pair).ratio() for pair in pairs)

    def _create_summary(self, example: Example) -> tuple[str, str, str]:
        """Return the shape of the input, and the input and the output with a placeholder for each common word."""
        domain = self._solver.context.background.domain
        input_text = str(domain.show(example.start)).lower()
        output_text = str(example.goal if example.text is None else example.text).lower()
        common_words = set(_WORD.findall(input_text)).intersection(_WORD.findall(output_text))
        mask_words = partial(_WORD.sub, lambda word: "*" if word[0] in common_words else word[0])
        return str(domain.shape(example.start)), mask_words(input_text), mask_words(output_text)
