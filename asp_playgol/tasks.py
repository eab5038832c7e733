"""Learning tasks and their results, for every kind of domain."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from typing import Any, Literal, get_args

from asp_playgol.errors import InputError, quote_value
from asp_playgol.logic.abstractions import AbstractionSet
from asp_playgol.logic.clauses import Clause, format_clause
from asp_playgol.logic.higher_order import fold_program

type Status = Literal["solved", "no_program", "timeout", "error"]

_SEQUENCE_TYPES = frozenset((list, tuple))


@dataclass(frozen=True)
class Task:
    """A named set of examples: `[input, output]` pairs, or the argument lists of a relation, as plain data."""

    name: str
    train: Sequence[Sequence[Any]]
    negative: Sequence[Sequence[Any]] = ()
    test: Sequence[Sequence[Any]] = ()
    query: Sequence[Any] = ()
    test_negative: Sequence[Sequence[Any]] = ()
    place: str = field(default="", compare=False)
    """The task's source location, for messages."""

    def __post_init__(self) -> None:
        """Convert the examples and queries, which may be any iterables, to lists. An example may be an array.

        A mapping of examples stands for its items. A string or mapping as `query` is one query.
        """
        if not isinstance(self.name, str):
            raise InputError(f"name: expected the task's name as a string, found {quote_value(self.name)}")
        for key in ("train", "negative", "test", "test_negative"):
            value = getattr(self, key)
            examples = _to_sequence(value.items() if isinstance(value, Mapping) else value, key)
            if not _SEQUENCE_TYPES.issuperset(map(type, examples)):
                examples = [_to_example(example, f"{key} {number}") for number, example in enumerate(examples, 1)]
            object.__setattr__(self, key, examples)
        queries = [self.query] if isinstance(self.query, str | Mapping) else self.query
        object.__setattr__(self, "query", _to_sequence(queries, "query"))


@dataclass(frozen=True)
class Alternative:
    """Another program that is consistent with the examples."""

    predicate: str
    program: tuple[Clause, ...]
    clauses: int
    cost: float
    penalty: float
    answers: Sequence[Any]

    def to_json(self) -> Mapping[str, Any]:
        return {
            "predicate": self.predicate,
            "program": _format_program(self.program),
            "clauses": self.clauses,
            "cost": self.cost,
            "penalty": self.penalty,
            "answers": self.answers,
        }


@dataclass(frozen=True)
class ConfusionMatrix:
    """The classification counts of a learned relation on a set of examples."""

    true_positives: int
    false_negatives: int
    false_positives: int
    true_negatives: int

    @property
    def accuracy(self) -> float:
        return (self.true_positives + self.true_negatives) / sum(astuple(self))

    @property
    def balanced_accuracy(self) -> float | None:
        """The mean of the accuracies on positive and on negative examples. None without both."""
        positives, negatives = self.true_positives + self.false_negatives, self.true_negatives + self.false_positives
        if not (positives and negatives):
            return None
        return (self.true_positives / positives + self.true_negatives / negatives) / 2

    def to_json(self) -> Mapping[str, int]:
        return {
            "true_positives": self.true_positives,
            "false_negatives": self.false_negatives,
            "false_positives": self.false_positives,
            "true_negatives": self.true_negatives,
        }

    def __str__(self) -> str:
        return (
            f"{self.true_positives:,} of {self.true_positives + self.false_negatives:,} positive and "
            f"{self.true_negatives:,} of {self.true_negatives + self.false_positives:,} negative examples right"
        )


@dataclass(frozen=True)
class Result:
    """The outcome of one task. docs/results.md describes the fields."""

    name: str
    status: Status
    reason: str | None = None
    predicate: str | None = None
    program: tuple[Clause, ...] = ()
    """The task's own clauses, then the learned clauses that they call."""
    clauses: int | None = None
    minimal: bool = False
    cost: float | None = None
    """The description length in bits: of the program, and of its errors."""
    penalty: float = 0
    """The part of `cost` that is due to failed or anomalous answers to the queries."""
    answers: Sequence[Any] = ()
    accuracy: float | None = None
    seconds: float = 0.0
    outliers: Sequence[Sequence[Any]] = ()
    """The training examples that the program gets wrong, as `build.noise` allows."""
    library_used: Sequence[str] = ()
    clauses_saved: int = 0
    alternatives: Sequence[Alternative] = ()
    warnings: Sequence[str] = ()
    encoding: str | None = None
    """The ASP program that clingo solved, if `keep_encodings` was set."""
    training: ConfusionMatrix | None = None
    test: ConfusionMatrix | None = None
    """For a relation. If it is unsolved, `training`, `test` and `program` describe the best program so far."""
    found_after: float | None = None
    """The seconds of search after which a relation had its final program."""
    metarules: Sequence[str | None] = ()
    """For each clause of the program, the metarule of which it is an instance."""
    stage: str | None = None
    """The stage of the schedule that proposed the program."""
    choices: int = 0
    """The number of candidates offered to clingo beyond those that it selected."""
    abstractions: AbstractionSet = field(default_factory=AbstractionSet)
    """The higher-order predicates of which the library predicates in `program` are instances."""
    timed_out: bool = False
    """Whether a timeout ended the search or the scoring early, so that a longer one may change the result."""
    scoring_seconds: float = 0.0
    """The part of `seconds` that was spent on the tests and queries."""
    unknown_test_count: int = 0
    """The test examples whose evaluation reached a limit. `accuracy` and `test` count only the others."""
    unknown_query_count: int = 0
    """The queries whose evaluation reached a limit. Their `answers` are None."""
    unknown_call_count: int = 0
    """The background calls that reached a limit during the search, which skipped the clauses that make them."""
    overruled: bool = False
    """Whether clingo rejected the cheapest program that heuristic pruning found, and chose this dearer one."""

    def __post_init__(self) -> None:
        if self.status not in (statuses := get_args(Status.__value__)):
            raise InputError(f"status: expected one of {', '.join(statuses)}, found {quote_value(self.status)}")
        object.__setattr__(self, "program", tuple(_to_sequence(self.program, "program")))
        for key in ("answers", "outliers", "library_used", "alternatives", "warnings", "metarules"):
            object.__setattr__(self, key, _to_sequence(getattr(self, key), key))

    @property
    def solved(self) -> bool:
        return self.status == "solved"

    @property
    def higher_order(self) -> tuple[Clause, ...]:
        """`program`, with calls of higher-order predicates. The task's own clauses still come first."""
        return fold_program(self.program, self.clauses or 0, self.abstractions)

    def to_json(self) -> Mapping[str, Any]:
        return {
            "name": self.name,
            "status": self.status,
            "reason": self.reason,
            "timed_out": self.timed_out,
            "predicate": self.predicate,
            "program": _format_program(self.program),
            "clauses": self.clauses,
            "minimal": self.minimal,
            "cost": self.cost,
            "penalty": self.penalty,
            "answers": self.answers,
            "accuracy": self.accuracy,
            "unknown_test_count": self.unknown_test_count,
            "unknown_query_count": self.unknown_query_count,
            "unknown_call_count": self.unknown_call_count,
            "seconds": round(self.seconds, 4),
            "scoring_seconds": round(self.scoring_seconds, 4),
            "outliers": self.outliers,
            "library_used": self.library_used,
            "clauses_saved": self.clauses_saved,
            "alternatives": [alternative.to_json() for alternative in self.alternatives],
            "warnings": self.warnings,
            "training": self.training.to_json() if self.training else None,
            "test": self.test.to_json() if self.test else None,
            "found_after": self.found_after,
            "metarules": self.metarules,
            "stage": self.stage,
            "choices": self.choices,
            "overruled": self.overruled,
            "higher_order": _format_program(self.higher_order) if self.abstractions else None,
            "balanced_accuracy": self.test.balanced_accuracy if self.test else None,
        }


def _to_sequence(items: Any, parameter: str) -> Sequence[Any]:
    """Return `items` as a list or tuple. Raise InputError if iterating would yield characters, keys or columns."""
    if isinstance(items, list | tuple):
        return items
    if hasattr(items, "columns"):
        raise InputError(f"{parameter}: expected a list, found a table. Pass its rows, as in table.to_numpy().")
    if isinstance(items, str | bytes | bytearray | Mapping) or not isinstance(items, Iterable):
        raise InputError(f"{parameter}: expected a list, found {quote_value(items)}. Put a single item in brackets.")
    # An array's `tolist` also converts NumPy's scalars to Python's.
    return _to_sequence(items.tolist(), parameter) if hasattr(items, "tolist") else list(items)


def _to_example(example: Any, location: str) -> Any:
    """Return an iterable `example` as a list or tuple. The domain rejects any other value, with its location."""
    if isinstance(example, set | frozenset):
        raise InputError(f"{location}: expected values in order, found the set {quote_value(example)}")
    is_iterable = isinstance(example, Iterable) and not isinstance(example, str | bytes | Mapping)
    return _to_sequence(example, location) if is_iterable else example


def _format_program(program: Sequence[Clause]) -> str | None:
    return "\n".join(map(format_clause, program)) or None
