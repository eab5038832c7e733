"""The request that a worker receives for one column, and its result."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from asp_playgol.domain import Constants
from asp_playgol.logic.clauses import Clause
from asp_playgol.programs.storage.abstention_evidence import AlternativeProgram


class ColumnProblem(NamedTuple):
    """The sample of a column from which its program is learned."""

    name: str
    """The name of the target column."""
    examples: Sequence[tuple[str, str]]
    """Distinct inputs with their labels. One of each token pattern comes first."""
    queries: Sequence[str]
    """Distinct unlabeled inputs, stratified by token pattern."""
    column_sample: Sequence[str]
    """Unlabeled inputs from the whole table, including duplicates."""
    lookup_constants: Constants
    timeout_seconds: float


@dataclass(frozen=True)
class ColumnResult:
    """The outcome of the search for a `ColumnProblem`."""

    clauses: tuple[Clause, ...] = ()
    """The best program, with a clause of its target first. Empty if none was found."""
    cost: int = 0
    """The total cost of its literals, which a saved program stores."""
    alternative_programs: tuple[AlternativeProgram, ...] = ()
    timed_out: bool = False
    """The timeout was reached before a program was found and compared with its alternatives."""
    is_truncated: bool = False
    """The timeout cut off some stages, which may have found a better program."""
    is_overfitted: bool = False
    """The program selects labels by single characters, or depends on word lengths although it copies whole words."""
    unreachable_output: tuple[str, str] | None = None
    """If there is no program: a labeled input, and the suffix of its label whose start no primitive can write."""
