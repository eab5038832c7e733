"""The values that a domain's functions take and return."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

type State = Hashable
type Output = str | tuple[Hashable, ...]
"""The emitted output of a run: text, or a tuple of symbols."""
type Constants = Mapping[str, Mapping[Any, int]]
"""For each parameterized primitive: the candidate strings or integers, each with its additional cost."""
type Phrase = str | Callable[..., str | None]
"""An English template in which `{}` stands for the constant, or a function from the constant to English."""
type Shortcut = Callable[..., Any] | tuple[Callable[..., Any], Callable[[Any, Any], Any]]
"""A step equivalent to a loop. If the loop emits, also a function from its first and last state to its output."""

STEP_COST = 10
TEST_COST = 2


class Emit(NamedTuple):
    """A step's result that appends `text`, or one element of a list, to the output and continues in `state`."""

    state: Any
    text: Any


class Split(NamedTuple):
    """One example as the iterations of a loop. Its output is `prefix`, `items` joined by `separator`, and `suffix`."""

    segments: Sequence[tuple[Any, Any]]
    """The states at the start and at the end of each part of the input, such as a field."""
    items: Sequence[Any]
    """The output of each segment in order or, if there are fewer, of those that a filter keeps."""
    separator: Any = None
    prefix: Any = None
    suffix: Any = None
    counter: tuple[tuple[str, Any], ...] = ()
    """If the output counts the `items`: the name and constant of the steps that start, increment and write it."""


@dataclass(frozen=True)
class Not:
    """The negation of `test`. Clauses have no negation, so a domain lists it as a separate test."""

    test: Callable[..., bool]

    def __call__(self, *args: Any) -> bool:
        return not self.test(*args)


def merge_constants(first: Constants, second: Constants) -> Constants:
    """Return the union of two sets of constants. A constant that is in both keeps its cost in `first`."""
    return {name: {**second.get(name, {}), **first.get(name, {})} for name in {**first, **second}}
