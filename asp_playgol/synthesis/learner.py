"""The `Learner` for domains of states and steps."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from asp_playgol.domain.callbacks import watch_callbacks
from asp_playgol.domain.loading import DomainSpec
from asp_playgol.learner import LearningRequest
from asp_playgol.logic.library import Library
from asp_playgol.logic.names import find_unused_name, sanitize_name
from asp_playgol.logic.program import from_clauses
from asp_playgol.settings import BuildSettings
from asp_playgol.synthesis.play import priors
from asp_playgol.tasks import Result, Task
lazy from asp_playgol.synthesis.task_runner import SynthesisTaskRunner
lazy from asp_playgol.synthesis.transitions.candidates import SynthesisBackground


@dataclass(frozen=True)
class SynthesisLearner:
    """Learns the tasks of `domain` with `library`. Lazy imports keep NumPy and clingo in the workers."""

    domain: DomainSpec
    library: Library

    @cached_property
    def background(self) -> SynthesisBackground:
        return SynthesisBackground(self.domain.load(), self.library)

    def name_targets(self, tasks: Sequence[Task]) -> list[str]:
        """Return a distinct predicate name for each of `tasks`, which no primitive or library predicate has."""
        domain = self.domain.load()
        reserved_names = {*self.library.definitions, *domain.steps, *domain.tests}
        names = []
        for task in tasks:
            name = find_unused_name(sanitize_name(task.name), reserved_names)
            names.append(name)
            reserved_names.add(name)
        return names

    def learn_task(self, request: LearningRequest, reserved: Collection[str]) -> Result:
        return SynthesisTaskRunner(self.background, request, reserved).learn_task()

    def encode_task(self, request: LearningRequest, *, composition: bool) -> str:
        with watch_callbacks():
            return SynthesisTaskRunner(self.background, request, ()).encode_task(composition=composition)

    def get_deepening_schedule(self, settings: BuildSettings) -> Sequence[BuildSettings]:
        """Return `settings` without the complete search and then, if that differs, `settings` itself."""
        if settings.search == "asp":
            return [settings]
        return list(dict.fromkeys([replace(settings, complete=False), settings]))

    def add_solutions(self, results: Sequence[Result]) -> Self:
        """Return a learner whose library also has the targets and invented predicates of `results`."""
        definitions = from_clauses(clause for result in results for clause in result.program[: result.clauses])
        targets = {result.predicate for result in results}
        invented_cost = priors.SOLVED_TASK + 2 * priors.INVENTED_PREDICATE
        costs_by_name = {name: priors.SOLVED_TASK if name in targets else invented_cost for name in definitions}
        return replace(self, library=self.library.add_predicates(definitions, costs_by_name))
