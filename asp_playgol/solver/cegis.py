"""Counterexample-guided inductive synthesis (CEGIS), the loop that every learner runs.

A proposer generates hypotheses that fit a few active examples. A scorer evaluates each on all examples. Its
counterexamples become active, and an acceptable hypothesis is ranked by description length.
"""

import math
from bisect import insort
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple, Protocol

from asp_playgol.solver.budget import Budget, BudgetExhaustedError, ProblemTooLargeError


@dataclass(frozen=True, kw_only=True)
class Stage:
    """One strategy with its bounds. Each subclass adds the bounds of its own search."""

    name: str
    """The strategy's name. Listing it in the build file's setting `build.without` disables the stage."""
    target_bits: float = math.inf
    """The stage runs until some hypothesis has at most this description length. By default, any hypothesis ends it."""
    max_work: float = math.inf
    """The counted work after which the next stage starts."""


class Evaluation[Example](NamedTuple):
    """A scorer's result for one hypothesis."""

    bits: float | None
    """The description length of the hypothesis and its errors, or None if the hypothesis is not acceptable."""
    counterexamples: Sequence[Example] = ()
    """The examples that it does not fit. If it is not acceptable, enough of them to show that."""
    answers: tuple[Any, ...] = ()
    """Its answer to each query of the problem."""
    query_bits: float = 0
    """The part of `bits` that is due to failed or anomalous `answers`."""


class RankedHypothesis[Hypothesis, Example](NamedTuple):
    """An acceptable hypothesis, with the name of the stage that proposed it."""

    bits: float
    hypothesis: Hypothesis
    evaluation: Evaluation[Example]
    stage: str


class Scorer[Hypothesis, Example](Protocol):
    def evaluate_hypothesis(self, hypothesis: Hypothesis) -> Evaluation[Example]:
        """Check `hypothesis` on all examples. The result depends on `hypothesis` alone."""
        ...


class Proposer[AnyStage: Stage, Hypothesis, Example](Protocol):
    def propose_hypotheses(
        self, stage: AnyStage, ranking: Sequence[RankedHypothesis[Hypothesis, Example]]
    ) -> Iterator[Hypothesis]:
        """Yield hypotheses that fit the active examples, or raise ProblemTooLargeError to end the stage.

        `ranking` holds the acceptable hypotheses, best first. It grows while the iterator is suspended.
        """
        ...

    def add_counterexamples(self, counterexamples: Sequence[Example]) -> bool:
        """Add `counterexamples` to the active examples. Return True if any was new; the stage then restarts."""
        ...


class StopReason(Enum):
    FINISHED = "every stage ran, or was not needed"
    BUDGET_EXHAUSTED = "the timeout or the work limit was reached"


class CegisLoop[AnyStage: Stage, Hypothesis, Example]:
    """Runs schedules of stages. The ranking starts with `incumbents`, and persists from one schedule to the next."""

    def __init__(
        self,
        proposer: Proposer[AnyStage, Hypothesis, Example],
        scorer: Scorer[Hypothesis, Example],
        budget: Budget,
        incumbents: Iterable[RankedHypothesis[Hypothesis, Example]] = (),
    ) -> None:
        self._proposer = proposer
        self._scorer = scorer
        self._budget = budget
        self.ranking = sorted(incumbents, key=lambda ranked: ranked.bits)
        """The acceptable hypotheses, shortest description first."""
        self.stop_reason = StopReason.FINISHED

    @property
    def best(self) -> RankedHypothesis[Hypothesis, Example] | None:
        return self.ranking[0] if self.ranking else None

    def run_schedule(
        self, schedule: Iterable[AnyStage], disabled_names: Collection[str] = ()
    ) -> RankedHypothesis[Hypothesis, Example] | None:
        """Run the stages of `schedule` whose names are not in `disabled_names`, and return the best hypothesis."""
        for _ in self.iter_hypotheses(schedule, disabled_names):
            pass
        return self.best

    def iter_hypotheses(
        self, schedule: Iterable[AnyStage], disabled_names: Collection[str] = ()
    ) -> Iterator[RankedHypothesis[Hypothesis, Example]]:
        """Run `schedule`, and yield each hypothesis as it is ranked. A timeout only truncates this sequence."""
        try:
            for stage in schedule:
                if stage.name not in disabled_names and not self._has_reached_target(stage):
                    with suppress(ProblemTooLargeError), self._budget.limit_work(stage.max_work):
                        yield from self._run_stage(stage)
        except BudgetExhaustedError:
            self.stop_reason = StopReason.BUDGET_EXHAUSTED
        if self._budget.remaining_seconds <= 0:  # an interrupted clingo returns its best model without an error
            self.stop_reason = StopReason.BUDGET_EXHAUSTED

    def _has_reached_target(self, stage: Stage) -> bool:
        return bool(self.ranking) and self.ranking[0].bits <= stage.target_bits

    def _run_stage(self, stage: AnyStage) -> Iterator[RankedHypothesis[Hypothesis, Example]]:
        hypotheses = self._proposer.propose_hypotheses(stage, self.ranking)
        while (hypothesis := next(hypotheses, None)) is not None:
            evaluation = self._scorer.evaluate_hypothesis(hypothesis)
            if evaluation.bits is not None:
                ranked = RankedHypothesis(evaluation.bits, hypothesis, evaluation, stage.name)
                insort(self.ranking, ranked, key=lambda ranked: ranked.bits)
                yield ranked
                if self._has_reached_target(stage):
                    return
            if evaluation.counterexamples and self._proposer.add_counterexamples(evaluation.counterexamples):
                hypotheses = self._proposer.propose_hypotheses(stage, self.ranking)
