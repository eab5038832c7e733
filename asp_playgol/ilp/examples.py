"""Parses and validates the examples of a relation, which are lists of arguments: names, numbers and lists."""

import math
from collections.abc import Sequence
from numbers import Integral
from typing import Any, NamedTuple

from asp_playgol.errors import InputError, quote_value
from asp_playgol.ilp.database import Constant, GroundTuple
from asp_playgol.logic import terms
from asp_playgol.logic.clauses import Verbatim, format_term
from asp_playgol.tasks import Task

_CONSTANT_TYPES = frozenset((str, int, Verbatim))


class RelationExample(NamedTuple):
    """A ground atom of the target predicate, with its label."""

    row: GroundTuple
    is_negative: bool = False

    def __str__(self) -> str:
        return f"negative {quote_value(self.row)}" if self.is_negative else quote_value(self.row)


def parse_training_examples(task: Task) -> list[RelationExample]:
    """Return the distinct training examples of `task`, the positive ones first."""
    positives = [RelationExample(parse_arguments(entry)) for entry in task.train]
    negatives = [RelationExample(parse_arguments(entry), is_negative=True) for entry in task.negative]
    return list(dict.fromkeys(positives + negatives))


def parse_arguments(entry: Any) -> GroundTuple:
    """Return the constants of `entry`, one example or query of a task. Raise InputError if it is no argument list."""
    if type(entry) is tuple and _CONSTANT_TYPES.issuperset(map(type, entry)):
        return entry
    if isinstance(entry, str) or not isinstance(entry, Sequence):
        raise InputError(f"expected arguments in brackets, such as [ann, bob], found {quote_value(entry)}")
    return tuple(map(_parse_constant, entry))


def _parse_constant(value: Any) -> Constant:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and math.isfinite(value):
        return terms.to_decimal_constant(value)
    if isinstance(value, list | tuple):
        return Verbatim(f"[{','.join(format_term(_parse_constant(item)) for item in value)}]")
    if isinstance(value, Integral):
        return int(value)
    if not isinstance(value, str | int):
        raise InputError(f"expected a name, a number or a list, found {quote_value(value)}. Quotes make it a name.")
    return value


def _check_arity(task: Task, entry: Any) -> None:
    if len(parse_arguments(entry)) != (arity := len(task.train[0])):
        raise InputError(f"expected as many arguments as the first example ({arity}), found {quote_value(entry)}")


def check_relation_task(task: Task) -> None:
    """Raise InputError unless `task` has a positive example, and all its examples and queries have one arity."""
    location = f"task {quote_value(task.name)}"
    if task.place:
        location = f"{task.place}: {location}"
    if not task.train:
        raise InputError(f"{location}: expected at least one example")
    for key in ("train", "negative", "test", "test_negative", "query"):
        for number, entry in enumerate(getattr(task, key), 1):
            try:
                _check_arity(task, entry)
            except InputError as error:
                raise InputError(f"{location}, {key} {number}: {error}") from None
