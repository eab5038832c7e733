"""The base class of the stages that divide a problem."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

from asp_playgol.solver.cegis import Stage
from asp_playgol.synthesis.search.decomposition.conditions import NO_PROBES, ProbeBounds
from asp_playgol.synthesis.search.decomposition.subproblems import SubproblemSolver
from asp_playgol.synthesis.search.sketch import Hypothesis


@dataclass(frozen=True, kw_only=True)
class DecompositionStage(Stage):
    """Solves subproblems with the stages of `inner_schedule`, and assembles their programs."""

    inner_schedule: tuple[Stage, ...] = ()
    fallback_schedule: tuple[Stage, ...] = ()
    """Slower stages, for a subproblem that must be solved if `inner_schedule` fails."""
    probe_bounds: ProbeBounds = NO_PROBES

    @abstractmethod
    def propose_hypotheses(self, solver: SubproblemSolver) -> Iterator[Hypothesis]:
        """Yield programs that fit the active examples of `solver.context`."""
