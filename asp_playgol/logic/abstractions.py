"""Higher-order predicates: program schemas with holes for predicates, and their first-order instances."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from asp_playgol.logic.clauses import PLAIN_ATOM
from asp_playgol.logic.graphs import find_reachable
from asp_playgol.logic.program import PARAMETER, Body, Call, Definitions, iter_calls

TEST_HOLES = ("T", "U", "V")
STEP_HOLES = ("Q", "R", "S")
NEGATION_PREFIX = "~"

type SchemaLiteral = str | int
"""A hole; `NEGATION_PREFIX` and a test hole, for its negation; or the index of the schema definition to call."""
type SchemaDefinition = tuple[tuple[SchemaLiteral, ...], ...]
"""The clause bodies of one predicate of a schema."""
type Negations = Mapping[str, str]
"""Maps the name of a test to the name of its negation."""


@dataclass(frozen=True)
class ProgramSchema:
    """The clauses of a predicate and of its auxiliary predicates, with a hole for every other call."""

    definitions: tuple[SchemaDefinition, ...]
    """The main predicate is at index 0."""

    @cached_property
    def literals(self) -> list[SchemaLiteral]:
        return [literal for definition in self.definitions for body in definition for literal in body]

    @cached_property
    def holes(self) -> tuple[str, ...]:
        return tuple(hole for hole in (*TEST_HOLES, *STEP_HOLES) if hole in self.literals)

    @cached_property
    def size(self) -> int:
        """The number of literals, including clause heads."""
        return len(self.literals) + sum(map(len, self.definitions))

    @cached_property
    def negated_holes(self) -> list[str]:
        return [hole for hole in self.holes if NEGATION_PREFIX + hole in self.literals]

    @cached_property
    def _reachable_holes(self) -> list[set[str]]:
        """For each definition, the holes that it calls directly or through other definitions."""

        def get_callees(literal: SchemaLiteral) -> Iterable[SchemaLiteral]:
            return chain(*self.definitions[literal]) if isinstance(literal, int) else ()

        def find_holes(root: SchemaLiteral) -> set[str]:
            literals = find_reachable([root], get_callees)
            return {literal.removeprefix(NEGATION_PREFIX) for literal in literals if isinstance(literal, str)}

        return [find_holes(index) for index in range(len(self.definitions))]

    def has_negations(self, hole_values: Sequence[Call | None], negations: Negations) -> bool:
        """Return whether `negations` covers the test that `hole_values` gives for each negated hole, if any."""
        tests = (hole_values[self.holes.index(hole)] for hole in self.negated_holes)
        return all(test.name in negations for test in tests if test)

    def fill_holes(
        self, names: Sequence[str], hole_values: Sequence[Call], negations: Negations
    ) -> dict[str, tuple[Body, ...]]:
        """Return the first-order definitions with `hole_values` in the holes and `names` as their predicate names."""
        calls: dict[SchemaLiteral, Call] = dict(zip(self.holes, hole_values, strict=True))
        parameterized_holes = [hole for hole, call in calls.items() if call.constant == PARAMETER]
        for hole in self.negated_holes:
            calls[NEGATION_PREFIX + hole] = Call(negations[calls[hole].name], calls[hole].constant, is_test=True)
        for index, holes in enumerate(self._reachable_holes):
            calls[index] = Call(names[index], None if holes.isdisjoint(parameterized_holes) else PARAMETER)
        get_call = calls.__getitem__
        return {
            name: tuple([tuple(map(get_call, body)) for body in definition])
            for name, definition in zip(names, self.definitions, strict=True)
        }

    def match_predicate(self, name: str, definitions: Definitions, negations: Negations) -> SchemaMatch | None:
        """Return the arguments with which `fill_holes` reproduces the clauses of `name`, or None if there are none."""
        calls: dict[SchemaLiteral, Call] = {0: Call(name)}
        for index, definition in enumerate(self.definitions):
            bodies = definitions.get(calls[index].name, ()) if index in calls else ()
            if list(map(len, bodies)) != list(map(len, definition)):
                return None
            calls = dict(zip(chain(*definition), iter_calls(bodies), strict=True)) | calls
        names = tuple(calls[index].name for index in range(len(self.definitions)))
        hole_values = tuple(calls[hole] for hole in self.holes)
        if len(set(names)) < len(names) or not self.has_negations(hole_values, negations):
            return None
        if not all(_can_fill_hole(hole, calls[hole]) and calls[hole].name not in names for hole in self.holes):
            return None
        is_exact = self.fill_holes(names, hole_values, negations).items() <= definitions.items()
        return SchemaMatch(names, hole_values) if is_exact else None


def _can_fill_hole(hole: str, call: Call) -> bool:
    """Return whether `call` is of the kind of `hole`, has no literal constant, and has a name that needs no quotes."""
    if call.constant not in (None, PARAMETER) or not PLAIN_ATOM.fullmatch(call.name):
        return False
    return call.is_test == (hole in TEST_HOLES)


class SchemaMatch(NamedTuple):
    """A predicate name for each definition of a schema, and a call for each hole."""

    names: tuple[str, ...]
    hole_values: tuple[Call, ...]


class Abstraction(NamedTuple):
    """A higher-order predicate.

    A general abstraction has every hole of its schema as a parameter. A specialized one fixes some holes, and is
    defined by a call of the general one.
    """

    name: str
    schema: ProgramSchema
    fixed_values: tuple[Call | None, ...]
    """For each hole of `schema`, its value, or None if it is a parameter."""

    @property
    def is_general(self) -> bool:
        return not any(self.fixed_values)

    @property
    def parameters(self) -> list[str]:
        return [hole for hole, value in zip(self.schema.holes, self.fixed_values, strict=True) if not value]

    @property
    def size(self) -> int:
        """The number of predicate symbols in its definition, counting each parameter once."""
        return len(self.parameters) + (self.schema.size if self.is_general else 2 + len(self.fixed_values))

    def extract_arguments(self, hole_values: Sequence[Call]) -> tuple[Call, ...] | None:
        """Return the `hole_values` of the parameters, or None if one of the others differs from its fixed value."""
        pairs = list(zip(hole_values, self.fixed_values, strict=True))
        if any(fixed_value and fixed_value != value for value, fixed_value in pairs):
            return None
        return tuple(value for value, fixed_value in pairs if not fixed_value)

    def get_hole_values(self, arguments: Iterable[Call]) -> list[Call]:
        """Return the value of every hole, given one of `arguments` for each parameter."""
        remaining_arguments = iter(arguments)
        return [fixed_value or next(remaining_arguments) for fixed_value in self.fixed_values]


class AbstractionInstance(NamedTuple):
    """A first-order predicate, expressed as one call of a higher-order predicate."""

    abstraction: Abstraction
    arguments: tuple[Call, ...]
    names: tuple[str, ...]
    """The name of the predicate, then those of the auxiliary predicates in its first-order clauses."""

    @property
    def size(self) -> int:
        """The number of predicate symbols: the head, the abstraction and the arguments."""
        return 2 + len(self.arguments)

    @property
    def hole_values(self) -> list[Call]:
        return self.abstraction.get_hole_values(self.arguments)

    def to_definitions(self, negations: Negations) -> dict[str, tuple[Body, ...]]:
        """Return the first-order definitions of `names`."""
        return self.abstraction.schema.fill_holes(self.names, self.hole_values, negations)


type Folding = Mapping[str, AbstractionInstance | None]
"""Maps each predicate to be printed to its instance, or to None if it is printed as first-order clauses."""


@dataclass(frozen=True)
class AbstractionSet:
    """The higher-order predicates of a library or program, and the negations that their schemas need."""

    members: tuple[Abstraction, ...] = ()
    """The general abstraction of a schema precedes its specializations."""
    negations: Negations = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.members)

    @cached_property
    def by_name(self) -> dict[str, Abstraction]:
        return {member.name: member for member in self.members}

    @cached_property
    def by_schema(self) -> dict[ProgramSchema, list[Abstraction]]:
        groups: dict[ProgramSchema, list[Abstraction]] = {}
        for member in self.members:
            groups.setdefault(member.schema, []).append(member)
        return groups

    def get_general_abstraction(self, abstraction: Abstraction) -> Abstraction:
        """Return the member that has the schema of `abstraction` and fixes no hole."""
        return self.by_schema[abstraction.schema][0]

    def find_instance(self, name: str, definitions: Definitions) -> AbstractionInstance | None:
        """Return the first of the instances that save the most symbols on the predicate `name`, or None."""
        return min(
            self._iter_instances(name, definitions),
            key=lambda instance: instance.size - instance.abstraction.schema.size,
            default=None,
        )

    def _iter_instances(self, name: str, definitions: Definitions) -> Iterator[AbstractionInstance]:
        for schema, members in self.by_schema.items():
            has_same_clause_count = len(schema.definitions[0]) == len(definitions[name])
            if has_same_clause_count and (match := schema.match_predicate(name, definitions, self.negations)):
                for member in members:
                    if (arguments := member.extract_arguments(match.hole_values)) is not None:
                        yield AbstractionInstance(member, arguments, match.names)

    def fold_predicates(
        self, roots: Iterable[str], definitions: Definitions, first_order_names: Collection[str] = ()
    ) -> Folding:
        """Return the folding of `roots` and of the predicates that they then call, in breadth-first order.

        The predicates in `first_order_names` are not folded.
        """
        folding: dict[str, AbstractionInstance | None] = {}

        def fold_and_list_callees(name: str) -> list[str]:
            if name not in definitions:
                return []
            instance = None if name in first_order_names else self.find_instance(name, definitions)
            folding[name] = instance
            return [call.name for call in (instance.hole_values if instance else iter_calls(definitions[name]))]

        find_reachable(roots, fold_and_list_callees)
        return folding

    def select_used(self, folding: Folding) -> AbstractionSet:
        """Return the members and negations that the instances in `folding` need."""
        instances = [instance for instance in folding.values() if instance]
        used_names = {instance.abstraction.name for instance in instances}
        used_names |= {self.get_general_abstraction(instance.abstraction).name for instance in instances}
        called_names = {call.name for instance in instances for call in instance.hole_values}
        return AbstractionSet(
            tuple(member for member in self.members if member.name in used_names),
            {test: negation for test, negation in self.negations.items() if test in called_names},
        )


def count_symbols(bodies: Sequence[Body]) -> int:
    """Return the description length of the clauses with these `bodies`: one symbol per head and per body literal."""
    return len(bodies) + sum(map(len, bodies))
