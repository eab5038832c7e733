"""The determinate bottom clause of a task: a table with one row for each example, and the tests over its columns.

A literal is determinate if the facts give its new variables at most one value. Such a literal often has no information
gain, so a beam search drops it. Here it costs nothing until a test uses one of its variables, as in Golem and DINUS.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, islice, pairwise, permutations, product
from typing import NamedTuple

import numpy as np

from asp_playgol.ilp.bias.modes import UNTYPED
from asp_playgol.ilp.database import Signature
from asp_playgol.ilp.evaluation.joins import BindingTable, Column
from asp_playgol.ilp.literals import ANONYMOUS_VARIABLE, Body, BodyLiteral
from asp_playgol.ilp.search.context import IlpSearchContext

_MAX_VARIABLES = 64
_MAX_DEPTH = 3
_MAX_DEPENDENCY_ARITY = 5
_MAX_CONSTANTS_PER_TYPE = 6
"""The constants of a type with at most this many may be arguments."""
_MAX_VALUES_PER_VARIABLE = 16
_MAX_LITERALS_PER_PREDICATE = 800
_MAX_CHAIN_LENGTH = 12


class BottomVariable(NamedTuple):
    type_id: int
    literals: Body
    """The literals that bind the variable, callees first. A constant is a variable that only an equality binds."""
    is_defined: Column
    """Whether `literals` hold, for each example."""
    is_constant: bool = False


class BottomTest(NamedTuple):
    """A condition, with the determinate literals that it needs."""

    literals: Body
    truth_values: Column


class BottomClause:
    """The variables that determinate literals derive from `table`, in which `first_negative` rows are positive."""

    def __init__(
        self, context: IlpSearchContext, table: BindingTable, first_negative: int, extensions: Collection[str]
    ) -> None:
        self._store = context.store
        self._arity = context.arity
        self._first_negative = first_negative
        self._allows_constants = "constants" in extensions
        self._allows_negation = "negation" in extensions
        self._modes = {key: mode for key, mode in context.modes.body_modes.items() if not mode.is_procedure}
        self._table = BindingTable(table.example_ids, dict(table.columns))
        self._all_rows = np.ones(len(table), bool)
        self._variables = [BottomVariable(type_id, (), self._all_rows) for type_id in context.modes.head_mode.types]
        self._dependencies = {signature: self._find_dependencies(signature) for signature in self._modes}
        self._lookups: list[BodyLiteral] = []
        """The determinate literals, each with anonymous variables for its outputs."""
        if self._allows_constants:
            self._add_constants()
        self._max_variable_count = len(self._variables) + _MAX_VARIABLES
        self._known_columns = {
            self._get_column_key(self._table.columns[index], self._all_rows) for index in range(self._arity)
        }
        for _ in range(_MAX_DEPTH):
            for literal in sorted(self._generate_lookups(), key=lambda literal: len(self._get_prerequisites(literal))):
                if len(self._variables) < self._max_variable_count and literal not in self._lookups:
                    self._add_lookup(literal)
        self._next_chain_variable = len(self._variables)

    def _find_dependencies(self, signature: Signature) -> list[tuple[int, ...]]:
        """Return the minimal sets of argument indices whose values determine a fact of `signature`."""
        _, arity = signature
        relation = self._store.get_relation(signature)
        required_indices = {index for index, is_input in enumerate(self._modes[signature].inputs) if is_input}
        keys: list[tuple[int, ...]] = []
        for size in range(1, arity if arity <= _MAX_DEPENDENCY_ARITY else 0):
            for indices in combinations(range(arity), size):
                if required_indices.issubset(indices) and not any(set(key) <= set(indices) for key in keys):
                    self._store.record_work(20 * relation.shape[1])
                    if len(set(zip(*relation[list(indices)].tolist(), strict=True))) == relation.shape[1]:
                        keys.append(indices)
        return keys

    def _add_constants(self) -> None:
        """Add a variable for each constant of each type that has few."""
        ids_by_type: dict[int, set[int]] = defaultdict(set)
        for signature, mode in self._modes.items():
            for type_id, column in zip(mode.types, self._store.get_relation(signature), strict=True):
                ids_by_type[type_id].update(np.unique(column)[: _MAX_CONSTANTS_PER_TYPE + 1].tolist())
        for type_id, constant_ids in ids_by_type.items():
            for constant_id in sorted(constant_ids) if len(constant_ids) <= _MAX_CONSTANTS_PER_TYPE else ():
                number = len(self._variables)
                equality = BodyLiteral("=", (number,), value=self._store.constants[constant_id])
                self._variables.append(BottomVariable(type_id, (equality,), self._all_rows, is_constant=True))
                self._table.columns[number] = np.full(len(self._table), constant_id)

    def _generate_arguments(self, types: Sequence[int]) -> Iterator[tuple[int, ...]]:
        """Yield tuples of distinct variables of `types`, not all constants, in order of their highest variable."""
        options = [
            [number for number, variable in enumerate(self._variables) if _is_compatible(variable.type_id, type_id)]
            for type_id in types
        ]

        def extend_arguments(args: tuple[int, ...], highest: int, highest_index: int) -> Iterator[tuple[int, ...]]:
            if len(args) == len(types):
                yield args
            elif len(args) == highest_index:
                yield from extend_arguments((*args, highest), highest, highest_index)
            else:
                self._store.record_work(0)
                for number in options[len(args)]:
                    if number < highest and number not in args:
                        yield from extend_arguments((*args, number), highest, highest_index)

        for highest, index in product(range(len(self._variables)), range(len(types))):
            if highest in options[index]:
                for args in extend_arguments((), highest, index):
                    if not all(self._variables[arg].is_constant for arg in args):
                        yield args

    def _generate_lookups(self) -> Iterator[BodyLiteral]:
        for (name, arity), keys in self._dependencies.items():
            for indices in keys:
                types = [self._modes[name, arity].types[index] for index in indices]
                for inputs in islice(self._generate_arguments(types), _MAX_VARIABLES):
                    args = dict(zip(indices, inputs, strict=True))
                    yield BodyLiteral(name, tuple(args.get(index, ANONYMOUS_VARIABLE) for index in range(arity)))

    def _add_lookup(self, lookup: BodyLiteral) -> None:
        """Add the outputs of `lookup` as variables, unless they repeat others or no positive example has them."""
        starts, counts, facts = self._store.find_matches(self._table, lookup)
        is_defined = (counts > 0) & self._find_defined_rows(lookup)
        self._lookups.append(lookup)
        if not is_defined[: self._first_negative].any():
            return
        output_indices = [index for index, arg in enumerate(lookup.args) if arg == ANONYMOUS_VARIABLE]
        columns = [facts[index].take(np.where(is_defined, starts, 0)) for index in output_indices]
        column_keys = {self._get_column_key(column, is_defined) for column in columns}
        known_columns = self._known_columns.union(
            self._get_column_key(self._table.columns[number], is_defined) for number in self._list_ancestors(lookup)
        )
        if column_keys <= known_columns:
            return
        self._known_columns |= column_keys
        numbers = {index: number for number, index in enumerate(output_indices, len(self._variables))}
        literal = lookup._replace(args=tuple(numbers.get(index, arg) for index, arg in enumerate(lookup.args)))
        literals = (*self._get_prerequisites(lookup), literal)
        for (index, number), column in zip(numbers.items(), columns, strict=True):
            self._variables.append(BottomVariable(self._modes[lookup.signature].types[index], literals, is_defined))
            self._table.columns[number] = column

    def _list_ancestors(self, literal: BodyLiteral) -> set[int]:
        """Return the variables of `literal`, and those from which they are derived."""
        return {arg for other in (*self._get_prerequisites(literal), literal) for arg in other.args} - {
            ANONYMOUS_VARIABLE
        }

    @staticmethod
    def _get_column_key(column: Column, is_defined: Column) -> bytes:
        return np.where(is_defined, column, -1).tobytes()

    def _get_prerequisites(self, literal: BodyLiteral) -> Body:
        variables = (self._variables[arg] for arg in literal.args if 0 <= arg < len(self._variables))
        return tuple(dict.fromkeys(prerequisite for variable in variables for prerequisite in variable.literals))

    def _find_defined_rows(self, literal: BodyLiteral) -> Column:
        is_defined = self._all_rows
        for arg in literal.args:
            if arg >= self._arity:
                is_defined = is_defined & self._variables[arg].is_defined
        return is_defined

    def generate_tests(self) -> Iterator[BottomTest]:
        """Yield the tests over the variables: literals, comparisons, and distances along a successor relation."""
        yield from (BottomTest(variable.literals, variable.is_defined) for variable in self._variables[self._arity :])
        for (name, _), mode in self._modes.items():
            for args in islice(self._generate_arguments(mode.types), _MAX_LITERALS_PER_PREDICATE):
                yield from self._evaluate_literal(BodyLiteral(name, args))
        for lookup in self._lookups:
            yield from (test for test in self._evaluate_literal(lookup) if test.literals[-1].negated)
        numbers = [number for number, variable in enumerate(self._variables) if not variable.is_constant]
        for number in numbers if self._allows_constants else ():
            yield from self._compare_with_constants(number)
        for pair in combinations(numbers, 2):
            if _is_compatible(*(self._variables[number].type_id for number in pair)):
                if self._allows_constants or pair[1] >= self._arity:
                    yield from self._evaluate_literal(BodyLiteral("=", pair))
                if self._allows_negation:
                    yield from self._evaluate_literal(BodyLiteral("\\=", pair))
        for signature, keys in self._dependencies.items():
            if signature[1] == 2 and keys == [(0,), (1,)] and _is_compatible(*self._modes[signature].types):
                yield from self._generate_distance_tests(signature, numbers)

    def _evaluate_literal(self, literal: BodyLiteral) -> Iterator[BottomTest]:
        """Yield the test for `literal` and, if it is a call without constants, the test for its negation."""
        truth_values = self._store.evaluate_literal(self._table, literal)
        is_defined, prerequisites = self._find_defined_rows(literal), self._get_prerequisites(literal)
        yield BottomTest((*prerequisites, literal), truth_values & is_defined)
        has_constant = any(self._variables[arg].is_constant for arg in literal.args if arg != ANONYMOUS_VARIABLE)
        if self._allows_negation and not (literal.is_comparison or has_constant):
            yield BottomTest((*prerequisites, literal._replace(negated=True)), ~truth_values & is_defined)

    def _compare_with_constants(self, number: int) -> Iterator[BottomTest]:
        """Yield the comparisons of a variable with its most frequent values, unless it identifies the example."""
        column, is_defined = self._table.columns[number], self._variables[number].is_defined
        if number == 0 and self._arity == 1:
            return
        is_positive = np.arange(len(column)) < self._first_negative
        for operator, rows in (("=", is_positive), ("\\=", ~is_positive)):
            for constant_id in _find_frequent_values(column[rows & is_defined]):
                if operator == "=" or self._allows_negation:
                    value = self._store.constants[constant_id]
                    yield from self._evaluate_literal(BodyLiteral(operator, (number,), value=value))

    def _generate_distance_tests(self, signature: Signature, numbers: Sequence[int]) -> Iterator[BottomTest]:
        """Yield tests that one variable is a fixed number of steps after another in the one-to-one relation."""
        positions = self._number_chains(signature)
        type_id = self._modes[signature].types[0]
        columns = {
            number: np.where(self._variables[number].is_defined, positions[self._table.columns[number]], np.nan)
            for number in numbers
            if _is_compatible(self._variables[number].type_id, type_id)
        }
        for first, last in permutations(columns, 2):
            self._store.record_work(self._first_negative // 2)
            positive_distances = columns[last][: self._first_negative] - columns[first][: self._first_negative]
            in_range = positive_distances[(positive_distances > 1) & (positive_distances <= _MAX_CHAIN_LENGTH)]
            for distance in _find_frequent_values(in_range.astype(np.intp)):
                path = [first, *range(self._next_chain_variable, self._next_chain_variable + distance - 1), last]
                self._next_chain_variable += distance - 1
                chain = (BodyLiteral(signature[0], pair) for pair in pairwise(path))
                prerequisites = self._get_prerequisites(BodyLiteral("", (first, last)))
                yield BottomTest((*prerequisites, *chain), columns[last] - columns[first] == distance)

    def _number_chains(self, signature: Signature) -> Column:
        """Return each constant's position along the relation `signature`, or NaN. Its paths are far apart."""
        successors = dict(zip(*self._store.get_relation(signature).tolist(), strict=True))
        positions = np.full(len(self._store.constants), np.nan)
        position = 0
        for start in sorted(successors.keys() - set(successors.values())):
            constant_id: int | None = start
            while constant_id is not None:
                positions[constant_id] = position = position + 1
                constant_id = successors.get(constant_id)
            position += _MAX_CHAIN_LENGTH
        return positions


def _is_compatible(first_type: int, second_type: int) -> bool:
    return first_type == second_type or UNTYPED in (first_type, second_type)


def _find_frequent_values(values: Column) -> list[int]:
    """Return the most frequent of `values`, among those that occur more than once."""
    distinct_values, counts = np.unique(values, return_counts=True)
    order = np.argsort(-counts, kind="stable")[:_MAX_VALUES_PER_VARIABLE]
    return [int(distinct_values[index]) for index in order if counts[index] > 1]
