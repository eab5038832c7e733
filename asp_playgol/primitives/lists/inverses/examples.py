"""The examples of a list task as its inverses see them, and the properties that several inverses need."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from asp_playgol.domain.deduction import Inverse, Specification, Subproblem, Unexplained, Witness
from asp_playgol.primitives.lists.state import Integers, ListState, create_list_state
from asp_playgol.solver.description_length import measure_choice

type ListExamples = tuple[tuple[Integers, Integers], ...]
type ListInverse = Callable[[ListExamples], Iterable[Witness]]

MAX_WITNESSES = 4
"""The most constants that one kind of evidence gives."""
DECIMAL_BASE = 10
_MAX_LIST_LENGTH = 30  # the inverses compare pairs of elements


@dataclass(frozen=True, eq=False)
class AllOutputs(Specification):
    """One loop must account for a property of every output. For `Unexplained`, a part of the outputs is enough."""


def build_inverse(*, complete: ListInverse | None = None, partial: ListInverse | None = None) -> Inverse:
    """Return an inverse that calls `complete` for `AllOutputs` and `partial` for `Unexplained`.

    It caches its last result, since several primitives share it.
    """

    @lru_cache(1)
    def invert_primitive(subproblem: Subproblem) -> list[Witness]:
        inverse = {AllOutputs: complete, Unexplained: partial}.get(type(subproblem.specification))
        return list(inverse(select_short_examples(subproblem.states, subproblem.outputs))) if inverse else []

    return invert_primitive


def select_short_examples(states: Sequence[ListState], outputs: Sequence[Sequence[Any]]) -> ListExamples:
    """Return the examples within `_MAX_LIST_LENGTH`, or if there is none, all examples truncated to it."""
    examples = [
        (start[0], tuple(item for item in output if type(item) is int))
        for start, output in zip(states, outputs, strict=False)
    ]
    short = tuple((items, output) for items, output in examples if max(len(items), len(output)) <= _MAX_LIST_LENGTH)
    return short or tuple((items[:_MAX_LIST_LENGTH], output[:_MAX_LIST_LENGTH]) for items, output in examples)


def iterate_states(items: Integers) -> Iterator[ListState]:
    """Yield the state before each of `items`, with an empty register."""
    return (create_list_state(items, index) for index in range(len(items)))


def measure_numbers(number_count: int) -> float:
    """Return the bits of `number_count` output numbers without a program: at least a digit and a separator each."""
    return number_count * 2 * measure_choice(DECIMAL_BASE)


def count_added_numbers(examples: ListExamples) -> Counter[int]:
    """Return, for each number, the count of the outputs in which it occurs more often than in the input."""
    return Counter(item for items, output in examples for item in Counter(output) - Counter(items))


def find_literals(examples: ListExamples) -> list[int]:
    """Return the added numbers that every non-empty output contains."""
    return [item for item in count_added_numbers(examples) if all(item in output for _, output in examples if output)]


def find_novel_outputs(examples: ListExamples, literals: Collection[int]) -> list[tuple[Integers, set[int]]]:
    """Return each input with the output numbers absent from it and from `literals`, the largest such set first."""
    candidates = [(items, set(output) - {*items, *literals}) for items, output in examples if items]
    return sorted((entry for entry in candidates if entry[1]), key=lambda entry: -len(entry[1]))
