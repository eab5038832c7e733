"""Passes: loops over a whole list, with functions that evaluate them on many lists at once. See docs/pipelines.md."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, NamedTuple

from asp_playgol.logic.program import Call

if TYPE_CHECKING:
    from numpy.typing import NDArray

type ListBatch = NDArray[Any]
"""A matrix of floats with one list in each column, padded with NaN. An infinite element marks its list as invalid."""
type Code = tuple[Call | Loop | Branch, ...]


class Loop(NamedTuple):
    """Repeats `body` until `exit_test` holds."""

    exit_test: Call
    body: Code


class Branch(NamedTuple):
    """Runs `then_code` if `test` holds, and otherwise `else_code`."""

    test: Call
    then_code: Code
    else_code: Code


class ArgumentKind(Enum):
    """What a pass reads besides the list that it edits."""

    NONE = auto()
    LIST = auto()
    NUMBER = auto()  # a list of at most one element


@dataclass(frozen=True, eq=False)
class Pass:
    """Code that edits the list, and its effect on a batch."""

    code: Code
    evaluate: Callable[..., ListBatch]
    """Maps a batch, and the batch of arguments if the pass takes one, to the results."""
    bits: int
    invert: Callable[..., ListBatch] | None = None
    """Maps results, and their arguments, to lists from which `evaluate` may give them. The search checks that."""
    argument_kind: ArgumentKind = ArgumentKind.NONE
    writer: Code | None = None
    """Code that writes the result as output, and changes only the cursor and the register."""


class PipelineStep(NamedTuple):
    """A call of `list_pass`. If it takes an argument, `operand` and `argument` compute both from the list."""

    list_pass: Pass
    operand: Pipeline = ()
    argument: Pipeline = ()


type Pipeline = tuple[PipelineStep, ...]


class PassLanguage(NamedTuple):
    """The passes for one task, and its examples as lists of integers."""

    examples: Sequence[tuple[Sequence[int], Sequence[int]]]
    passes: Sequence[Pass]
    likely_last_passes: Sequence[Pass]
    """The passes that the outputs suggest as the last. The search applies them to every result that it computes."""
    compile_pipeline: Callable[[Pipeline], Code]
    """Returns code that writes the result of a pipeline."""
