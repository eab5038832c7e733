"""The interface between the scheduler and a learner, for every kind of domain."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol, Self

from asp_playgol.settings import BuildSettings
from asp_playgol.tasks import Result, Status, Task


class LearningRequest(NamedTuple):
    """One attempt to learn one task, whose target is named `predicate`."""

    task: Task
    predicate: str
    settings: BuildSettings
    keep_encoding: bool = False
    task_timeout: float | None = None
    """build.timeout, where `settings.timeout` is only this attempt's share of it."""
    score_unsolved: bool = True
    """False if another attempt is certain to replace an unsolved result."""

    @property
    def configured_timeout(self) -> float:
        """build.timeout as the user set it. Messages name it, and it is also the timeout for scoring."""
        return self.task_timeout or self.settings.timeout

    def make_unsolved_result(self, status: Status, reason: str) -> Result:
        """Return a result without a program. `reason` is extended by the settings that may have contributed."""
        if self.settings.dependent and status == "timeout":
            reason += " With build.dependent, one attempt may use only half of the time that its task has left."
        if self.settings.constraints and status != "error":
            reason += " Your constraints may rule out the programs that fit."
        answers = [None] * len(self.task.query)
        return Result(self.task.name, status, reason, answers=answers, timed_out=status == "timeout")


class Learner(Protocol):
    """Background knowledge and a method to learn from it. It is pickled for the workers."""

    def name_targets(self, tasks: Sequence[Task]) -> list[str]:
        """Return the name of each task's target predicate."""
        ...

    def learn_task(self, request: LearningRequest, reserved: Collection[str]) -> Result:
        """Return the result of one attempt. Invented predicates must not have a `reserved` name."""
        ...

    def encode_task(self, request: LearningRequest, *, composition: bool) -> str:
        """Return the task as a stand-alone ASP program. With `composition`, it allows only a chain of clauses."""
        ...

    def get_deepening_schedule(self, settings: BuildSettings) -> Sequence[BuildSettings]:
        """Return the settings of each level of dependent learning, with increasing bounds, ending with `settings`."""
        ...

    def add_solutions(self, results: Sequence[Result]) -> Self:
        """Return a learner whose background knowledge also has the programs of `results`."""
        ...
