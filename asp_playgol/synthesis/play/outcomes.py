"""What a worker returns for a play task."""

from typing import NamedTuple

from asp_playgol.logic.program import Definitions


class PlaySolution(NamedTuple):
    definitions: Definitions
    """The target predicate, then the predicates that were invented for it."""
    task_cost: int | None
    """The cost of the program from which the task was sampled, if there is one."""
    skeleton: str | None


class PlayOutcome(NamedTuple):
    solution: PlaySolution | None
    work: int


type OutcomeLog = dict[int, list[PlayOutcome]]
"""For each round, the outcomes of its first tasks. Sampling is deterministic, so play can resume from them."""
