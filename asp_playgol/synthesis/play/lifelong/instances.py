"""Applies the library's higher-order predicates to new arguments, which gives further candidates for the search."""

from collections import Counter
from collections.abc import Iterable, Sequence

from asp_playgol.logic.abstractions import ProgramSchema
from asp_playgol.logic.library import Library
from asp_playgol.logic.program import Call, Definitions
from asp_playgol.synthesis.play.probes import collect_constants

type _Application = tuple[ProgramSchema, tuple[Call, ...]]
"""A schema, and a call for each of its holes."""


def list_instance_variants(library: Library, calls: Iterable[Call], steps: Sequence[Call]) -> list[Definitions]:
    """Return the programs that differ in one argument from those of `calls` that are instances of abstractions.

    The new argument is one of `steps`, or an argument of another instance. Programs are in descending order of the
    frequency of their instance in `calls` times that of their new argument.
    """
    applications = Counter[_Application]()
    arguments = Counter(steps)
    for call in calls:
        if call.name in library.definitions and (
            instance := library.abstractions.find_instance(call.name, library.definitions)
        ):
            hole_values = tuple(value.bind_parameter(call.constant) for value in instance.hole_values)
            applications[instance.abstraction.schema, hole_values] += 1
            arguments.update(hole_values)
    weights = Counter[_Application]()
    for (schema, hole_values), application_count in applications.items():
        for index, old_argument in enumerate(hole_values):
            for argument, argument_count in arguments.items():
                if argument.is_test == old_argument.is_test:
                    new_values = (*hole_values[:index], argument, *hole_values[index + 1 :])
                    weights[schema, new_values] += application_count * argument_count
    negations = library.abstractions.negations
    return [
        schema.fill_holes([f"#{index}" for index in range(len(schema.definitions))], values, negations)
        for (schema, values), _ in weights.most_common()
        if schema.has_negations(values, negations) and len(collect_constants(values)) <= 1
    ]
