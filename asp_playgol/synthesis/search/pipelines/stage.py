"""The stage `pipelines`."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from asp_playgol.domain import Example, GoalWildcard
from asp_playgol.domain.passes import PassLanguage
from asp_playgol.solver.cegis import Stage
from asp_playgol.synthesis.search.context import SearchContext
from asp_playgol.synthesis.search.pipelines.clauses import STAGE_BITS, PipelineAssembler
from asp_playgol.synthesis.search.pipelines.enumeration import PipelineBounds, PipelineEnumerator
from asp_playgol.synthesis.search.sketch import Hypothesis
from asp_playgol.synthesis.search.stages import RankedProgram

FIRST_BOUNDS = PipelineBounds(max_bank_elements=2_000_000, max_goal_count=4, argument_count=60)
_FIRST_MAX_WORK = 50_000
_GROWTH = 8
_WORK_GROWTH = 10  # a later round spends most of its work beyond the bank, where work is quicker
_MARGIN_FACTOR = 1.25
"""The probabilities of the passes sum to more than 1, so a long pipeline must beat another stage by this factor."""
_MAX_SAMPLE_SIZE = 10
"""The number of examples that the search uses besides the active ones. One more costs less than a restart."""


@dataclass(frozen=True, kw_only=True)
class PipelineStage(Stage):
    """Searches for compositions of the passes that `Domain.passes` proposes."""

    bounds: PipelineBounds = FIRST_BOUNDS
    sufficient_bits: float = math.inf
    """The target for a task with many examples. With few, a program this short may still fit by chance."""

    def scale_to_round(self, round_index: int) -> PipelineStage:
        """Return this stage with the bounds, the work limit and the targets of round `round_index`."""
        return replace(
            self,
            bounds=PipelineBounds(*(size * _GROWTH**round_index for size in FIRST_BOUNDS)),
            max_work=_FIRST_MAX_WORK * _WORK_GROWTH**round_index,
            sufficient_bits=self.target_bits,
            target_bits=self.target_bits if round_index else self.target_bits / 2,
        )

    def propose_hypotheses(self, context: SearchContext, ranking: Sequence[RankedProgram]) -> Iterator[Hypothesis]:
        """Yield programs that fit the active examples and are shorter than those of `ranking`."""
        has_many_examples = len(context.examples) > context.problem.initial_example_count

        def get_max_bits() -> float:
            if not ranking:
                return math.inf
            is_sufficient = has_many_examples and ranking[0].bits <= self.sufficient_bits
            is_contested = ranking[0].stage != self.name and ranking[0].bits > self.sufficient_bits
            max_bits = ranking[0].bits / _MARGIN_FACTOR if is_contested else ranking[0].bits
            return 0 if is_sufficient else math.floor(max_bits - STAGE_BITS)

        sample = dict.fromkeys([*context.active_examples, *context.examples[:_MAX_SAMPLE_SIZE]])
        positives = [example for example in sample if not example.negative]
        if not get_max_bits() or not (language := propose_passes(context, positives)):
            return iter(())
        matches = PipelineEnumerator(language, self.bounds, context.budget, get_max_bits).iter_matches()
        return filter(None, map(PipelineAssembler(context, language).assemble_match, matches))


def propose_passes(context: SearchContext, examples: Sequence[Example]) -> PassLanguage | None:
    """Return the domain's passes for `examples`, or None if it has none, or if they ask for a final state."""
    propose = context.background.domain.passes
    if not propose or any(example.goal is not GoalWildcard.ANY for example in examples):
        return None
    language = propose([example.start for example in examples], [example.text for example in examples])
    return language if language.examples else None
