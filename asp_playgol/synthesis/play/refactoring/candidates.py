"""Finds candidates for higher-order predicates by anti-unification of a library's definitions."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from asp_playgol.logic.abstractions import (
    NEGATION_PREFIX,
    STEP_HOLES,
    TEST_HOLES,
    Abstraction,
    Negations,
    ProgramSchema,
    SchemaLiteral,
    SchemaMatch,
    count_symbols,
)
from asp_playgol.logic.graphs import find_reachable
from asp_playgol.logic.library import Library
from asp_playgol.logic.program import Call, Definitions, iter_calls, select_reachable_definitions

type Savings = Mapping[Abstraction, Mapping[str, int]]
"""Maps each unnamed candidate to the number of symbols that it saves on each predicate that is an instance of it."""
type _FixedValues = tuple[Call | None, ...]


def find_abstraction_candidates(library: Library, negations: Negations) -> Savings:
    """Return, for each schema that occurs at least twice, its general abstraction and then its specializations."""
    definitions, caller_counts = library.definitions, library.count_callers()
    private_names = {name for name in definitions if name not in library.costs and caller_counts[name] == 1}
    roots = [name for name in definitions if name not in private_names]
    schema_counts = Counter(_generalize_predicate(name, definitions, private_names, negations) for name in roots)
    roots_by_body_lengths: dict[tuple[int, ...], list[str]] = {}
    for name in roots:
        roots_by_body_lengths.setdefault(tuple(map(len, definitions[name])), []).append(name)

    def count_replaced_symbols(match: SchemaMatch) -> int:
        # An auxiliary predicate that is visible or has other callers keeps its own definition.
        names = [name for name in match.names if name in private_names or name == match.names[0]]
        return sum(count_symbols(definitions[name]) for name in names)

    savings: dict[Abstraction, Mapping[str, int]] = {}
    for schema, count in schema_counts.most_common():
        if schema and schema.holes and count > 1:
            similar_roots = roots_by_body_lengths[tuple(map(len, schema.definitions[0]))]
            matches = [schema.match_predicate(name, definitions, negations) for name in similar_roots]
            savings |= _compute_savings(schema, {match: count_replaced_symbols(match) for match in matches if match})
    return savings


def _generalize_predicate(
    root: str, definitions: Definitions, private_names: Collection[str], negations: Negations
) -> ProgramSchema | None:
    """Return the schema of the predicate `root`, or None if it would need too many holes.

    A callee becomes a definition of the schema if it is in `private_names` or calls `root`, and otherwise a hole.
    """

    def list_auxiliaries(name: str) -> list[str]:
        return [
            call.name
            for call in iter_calls(definitions[name])
            if call.name in private_names or root in select_reachable_definitions([call.name], definitions)
        ]

    names = find_reachable([root], list_auxiliaries)
    literals: dict[Call, SchemaLiteral] = {}
    test_holes, step_holes = list(TEST_HOLES), list(STEP_HOLES)
    for call in dict.fromkeys(call for name in names for call in iter_calls(definitions[name])):
        negation_literal = literals.get(call._replace(name=negations.get(call.name, "")))
        unused_holes = test_holes if call.is_test else step_holes
        if call.name in names:
            literals[call] = names.index(call.name)
        elif negation_literal in TEST_HOLES:
            literals[call] = f"{NEGATION_PREFIX}{negation_literal}"
        elif unused_holes:
            literals[call] = unused_holes.pop(0)
        else:
            return None
    return ProgramSchema(
        tuple(tuple(tuple(literals[call] for call in body) for body in definitions[name]) for name in names)
    )


def _compute_savings(schema: ProgramSchema, first_order_sizes: Mapping[SchemaMatch, int]) -> Savings:
    """Return the candidates for `schema`, given the number of symbols that each match would replace.

    A specialization is dropped if it is larger than what it saves over the general abstraction on all its matches.
    """
    matches_by_fixed_values: dict[_FixedValues, list[SchemaMatch]] = {}
    for match in first_order_sizes:
        for fixed_values in _enumerate_fixed_values(match):
            matches_by_fixed_values.setdefault(fixed_values, []).append(match)
    savings = {}
    # For ties, `copy_until(is_break)` precedes `until_break(copy1)`, since it is easier to read.
    for fixed_values in sorted(matches_by_fixed_values, key=lambda values: (any(values), not values[-1])):
        matches = matches_by_fixed_values[fixed_values]
        abstraction = Abstraction("", schema, fixed_values)
        parameter_count = fixed_values.count(None)
        if abstraction.is_general or len(matches) * (len(fixed_values) - parameter_count) > abstraction.size:
            instance_size = 2 + parameter_count
            differences = {match.names[0]: first_order_sizes[match] - instance_size for match in matches}
            savings[abstraction] = {name: saving for name, saving in differences.items() if saving > 0}
    return savings


def _enumerate_fixed_values(match: SchemaMatch) -> Iterator[_FixedValues]:
    """Yield the values that fix no hole, then each choice that fixes all holes but one to calls without a constant.

    Specializations with several parameters are omitted, since they would add too many names.
    """
    yield (None,) * len(match.hole_values)
    for parameter_index in range(len(match.hole_values)):
        values = tuple(None if index == parameter_index else call for index, call in enumerate(match.hole_values))
        if any(values) and all(call.constant is None for call in values if call):
            yield values
