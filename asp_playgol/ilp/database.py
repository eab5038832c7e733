"""Ground background knowledge, and an indexed database over it."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

type Constant = str | int
type GroundTuple = tuple[Constant, ...]
"""The arguments of a ground atom."""
type Signature = tuple[str, int]
"""A predicate's name and arity."""
type FactTables = Mapping[Signature, Sequence[GroundTuple]]
type CallPattern = tuple[Constant | None, ...]
"""The arguments of a call, with None for each unbound one."""
type Procedure = Callable[[str, Sequence[CallPattern]], list[Sequence[GroundTuple]]]
"""A predicate that is evaluated on demand. Given its name and some calls, it returns the answers of each call."""
KEY_TYPE_PREFIX = "key_of_"
"""A value of a type with this prefix identifies an entity, so it is never compared by magnitude."""


def format_indicator(signature: Signature) -> str:
    """Return `signature` as `name/arity`, with the name unquoted."""
    name, arity = signature
    return f"{name}/{arity}"


def is_selected(signature: Signature, selectors: Collection[str] | None) -> bool:
    """Return whether `selectors` contains `signature`, as `name` or `name/arity`. None selects every predicate."""
    return selectors is None or signature[0] in selectors or format_indicator(signature) in selectors


class PrologSources(NamedTuple):
    """The input of a SWI-Prolog session."""

    root_file: str
    """The path of the first file, for error messages."""
    files: tuple[tuple[str, str], ...]
    """The path of each file, relative to the directory of the first, and its text."""
    library_predicates: tuple[Signature, ...] = ()
    """The predicates of SWI-Prolog's library that programs may call."""


class GroundBackground(NamedTuple):
    """The result of evaluating a background: tables of facts, and procedures to call."""

    tables: FactTables
    procedures: Sequence[Signature] = ()
    """The predicates whose answers SWI-Prolog computes on demand from `sources`."""
    sources: PrologSources | None = None
    notes: Sequence[str] = ()
    """Warnings about the parts of the background that were ignored."""
    reachable_sources: PrologSources | None = None
    """`sources` without the clauses that `procedures` cannot call."""

    @property
    def signatures(self) -> list[Signature]:
        """The predicates of `tables`, followed by `procedures`."""
        return [*self.tables, *self.procedures]


class QueryError(Exception):
    """A call to a procedure raised an error, exceeded a limit or left a variable unbound."""


class Database:
    """Answers calls to background predicates. A hash index is built on first use for each binding pattern."""

    def __init__(self, tables: FactTables, procedures: Mapping[Signature, Procedure] | None = None) -> None:
        self.tables = tables
        self.procedures = procedures or {}
        self._indexes: dict[tuple[str, tuple[bool, ...]], dict[CallPattern, list[GroundTuple]]] = {}

    def find_answers(self, name: str, pattern: CallPattern) -> Sequence[GroundTuple]:
        """Return the tuples of the predicate `name` that match `pattern`. A procedure may raise QueryError."""
        if (name, len(pattern)) in self.procedures:
            return self.find_answers_in_batch(name, [pattern])[0]
        bound_mask = tuple([value is not None for value in pattern])
        if (name, bound_mask) not in self._indexes:
            rows_by_pattern = self._indexes[name, bound_mask] = defaultdict(list)
            for row in self.tables.get((name, len(pattern)), ()):
                key = tuple([value if bound_mask[index] else None for index, value in enumerate(row)])
                rows_by_pattern[key].append(row)
        return self._indexes[name, bound_mask].get(pattern, ())

    def find_answers_in_batch(self, name: str, patterns: Sequence[CallPattern]) -> list[Sequence[GroundTuple]]:
        """Return the answers for each of `patterns`. A batch costs SWI-Prolog little more than a single call."""
        if patterns and (procedure := self.procedures.get((name, len(patterns[0])))):
            return procedure(name, patterns)
        return [self.find_answers(name, pattern) for pattern in patterns]

    @cached_property
    def facts_by_constant(self) -> Mapping[Constant, Sequence[tuple[str, GroundTuple]]]:
        """For each constant, the predicate name and the arguments of each fact that contains it."""
        facts_by_constant = defaultdict(list)
        for (name, _), rows in self.tables.items():
            for row in rows:
                fact = name, row
                for constant in dict.fromkeys(row):
                    facts_by_constant[constant].append(fact)
        return dict(facts_by_constant)

    @cached_property
    def constants_by_frequency(self) -> Sequence[Constant]:
        """All constants, in descending order of the number of facts that contain them."""
        fact_counts = Counter({constant: len(facts) for constant, facts in self.facts_by_constant.items()})
        return [constant for constant, _ in fact_counts.most_common()]

    def iterate_nearby_constants(self, start_constants: Iterable[Constant], hub_fact_count: int) -> Iterator[Constant]:
        """Yield constants in breadth-first order from `start_constants`. Two are adjacent if a fact contains both.

        A constant in `hub_fact_count` or more facts is yielded but not expanded. The traversal is lazy, unlike
        `find_reachable`, because callers need only a few constants of a graph that may be very large.
        """
        visited = dict.fromkeys(start_constants)
        yield from list(visited)
        queue = deque(visited)
        while queue:
            facts = self.facts_by_constant.get(queue.popleft(), ())
            if len(facts) >= hub_fact_count:
                continue
            for _, row in facts:
                for constant in row:
                    if constant not in visited:
                        visited[constant] = None
                        queue.append(constant)
                        yield constant
