"""What an inverse (a witness function) receives and yields."""

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from asp_playgol.logic.program import Call


@dataclass(frozen=True, eq=False)
class Specification:
    """What a sequence of calls must produce. `values` has one item for each example."""

    values: Sequence[Any]

    def accepts_states(self, states: Sequence[Any]) -> bool:
        """Return whether `states`, one for each example, satisfy this specification."""
        return False

    def select_examples(self, indexes: Sequence[int]) -> Self:
        """Return this specification for the examples at `indexes`."""
        return replace(self, values=[self.values[index] for index in indexes])


@dataclass(frozen=True, eq=False)
class Exact(Specification):
    """Each state must match its item of `values`."""

    matches: Callable[[Any, Any], bool] = operator.eq

    def accepts_states(self, states: Sequence[Any]) -> bool:
        return all(map(self.matches, states, self.values))


@dataclass(frozen=True, eq=False)
class Intervals(Specification):
    """The number in each state must differ from its item of `values` by at most `tolerance`."""

    tolerance: Any
    get_number: Callable[[Any], Any] = operator.pos
    """Returns the number in a state, or None if it has none."""

    def accepts_states(self, states: Sequence[Any]) -> bool:
        pairs = zip(map(self.get_number, states), self.values, strict=True)
        return all(number is not None and abs(number - center) <= self.tolerance for number, center in pairs)


@dataclass(frozen=True, eq=False)
class Outputs(Specification):
    """A call must emit a span of each output in `values`, at or after its item of `offsets`."""

    offsets: tuple[int, ...]

    def select_examples(self, indexes: Sequence[int]) -> Self:
        return replace(super().select_examples(indexes), offsets=tuple(self.offsets[index] for index in indexes))


@dataclass(frozen=True, eq=False)
class Unexplained(Specification):
    """`values` are the parts of the outputs that no fragment emits, so that tests or loops must account for them."""


class Span(NamedTuple):
    """A start index and an end index in each output."""

    starts: tuple[int, ...]
    ends: tuple[int, ...]

    def slice_outputs(self, outputs: Sequence[Any]) -> list[Any]:
        return [output[start:end] for output, start, end in zip(outputs, *self, strict=True)]

    def overlaps_span(self, other: Span) -> bool:
        """Return whether the two spans overlap in every output."""
        return all(map(operator.lt, self.starts, other.ends)) and all(map(operator.lt, other.starts, self.ends))


class Subproblem(NamedTuple):
    """The argument of an inverse: reach `specification` from `states`."""

    states: tuple[Any, ...]
    """The state that the primitive receives in each example."""
    specification: Specification
    calls: tuple[Call, ...] = ()
    """The calls that led to `states`, since the start or the last emitted span."""
    earlier_calls: tuple[Call, ...] = ()
    """The calls that emitted earlier spans."""
    outputs: tuple[Any, ...] = ()
    """The whole output or goal of each example."""
    queries: tuple[Any, ...] = ()
    """The initial states of the inputs that are not in these examples."""

    @property
    def is_initial(self) -> bool:
        """Whether `states` are the initial states."""
        return not (self.calls or self.earlier_calls)


class Witness(NamedTuple):
    """A constant with which a primitive may contribute to a specification."""

    constant: Any
    bits: float | None = None
    """The description length of `constant`. The default is `measure_constant(constant)`."""
    requires: Specification | None = None
    """The specification for the input of the call. By default it receives `Subproblem.states`."""
    span: Span | None = None
    """The span of the outputs that the call emits."""
    states: tuple[Any, ...] | None = None
    """The states that the call receives, if the search can reach them by steps without an inverse."""
    repeats: bool = False
    """Whether the call is repeated until it fails."""
    saved_bits: float | None = None
    """The bits of the outputs that the call explains as a test or in a loop. Such a call is not evaluated."""
    case: tuple[int, ...] | None = None
    """The indexes of examples to deduce separately. The constant, unless None, is that of a test that selects them."""


type Inverse = Callable[[Subproblem], Iterable[Any]]
"""Yields the witnesses of one primitive. A plain constant stands for `Witness(constant)`."""
