"""A library: the learned predicates that later searches use as background knowledge."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from asp_playgol.logic.abstractions import AbstractionSet, Folding, count_symbols
from asp_playgol.logic.clauses import Clause
from asp_playgol.logic.graphs import find_reachable
from asp_playgol.logic.program import (
    PARAMETER,
    Call,
    Definitions,
    Program,
    iter_all_calls,
    iter_calls,
    select_reachable_definitions,
)


@dataclass(frozen=True)
class Library:
    """Learned predicates. A visible one is a candidate of the search; a hidden one is only called by others."""

    definitions: Definitions = field(default_factory=dict)
    costs: Mapping[str, int] = field(default_factory=dict)
    """The cost of each visible predicate, in the order in which the search tries them."""
    examples: Mapping[str, str] = field(default_factory=dict)
    """For each predicate that has one, an input and its result as text."""
    skeleton_counts: Mapping[str, int] = field(default_factory=dict)
    """The number of play tasks that each skeleton solved. The search tries the most frequent first."""
    abstractions: AbstractionSet = field(default_factory=AbstractionSet)
    """The higher-order predicates with which the library is printed and saved. The search uses only `definitions`."""
    guidance: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """For each primitive and control structure, the weight of each property of a task in the log-odds of its use."""
    relations: tuple[Clause, ...] = ()
    """The clauses of a library for `domain: relations`, whose other fields are empty."""

    def count_callers(self) -> Counter[str]:
        """Return, for each predicate, the number of other library predicates that call it directly."""
        return Counter(
            callee
            for name, bodies in self.definitions.items()
            for callee in dict.fromkeys(call.name for call in iter_calls(bodies))
            if callee != name
        )

    def has_branches(self, name: str) -> bool:
        """Return whether the predicate `name` or a transitive callee has several clauses: a loop or a conditional."""
        return any(len(bodies) > 1 for bodies in select_reachable_definitions([name], self.definitions).values())

    def list_constant_calls(self) -> list[Call]:
        """Return the calls of primitives that get a constant from a clause, directly or through a parameter."""

        def list_receivers(call: Call) -> list[Call]:
            callees = iter_calls(self.definitions.get(call.name, ()))
            return [callee.bind_parameter(call.constant) for callee in callees if callee.constant == PARAMETER]

        calls = [call for call in iter_all_calls(self.definitions) if call.constant not in (None, PARAMETER)]
        return [call for call in find_reachable(calls, list_receivers) if call.name not in self.definitions]

    def link_program(self, target: str, task_definitions: Definitions) -> Program:
        """Return the program of `task_definitions` and of the library predicates that they call."""
        callees = (call.name for call in iter_all_calls(task_definitions) if call.name not in task_definitions)
        return Program(target, task_definitions, select_reachable_definitions(callees, self.definitions))

    def select_abstractions(self, program: Program) -> AbstractionSet:
        """Return the abstractions that are needed to print `program` in higher-order form."""
        task_predicates = program.task_definitions
        folding = self.abstractions.fold_predicates(task_predicates, program.definitions, task_predicates)
        return self.abstractions.select_used(folding)

    def fold_predicates(self) -> Folding:
        """Return the folding of the library, visible predicates first. It omits auxiliaries that instances imply."""
        folding = self.abstractions.fold_predicates([*self.costs, *self.examples], self.definitions)
        implied = {name for instance in folding.values() if instance for name in instance.names}
        unreachable = [name for name in self.definitions if name not in folding and name not in implied]
        return {**folding, **self.abstractions.fold_predicates(unreachable, self.definitions)}

    def compute_description_length(self) -> int:
        """Return the number of predicate symbols in the folded library, including its abstractions."""
        predicate_sizes = (
            instance.size if instance else count_symbols(self.definitions[name])
            for name, instance in self.fold_predicates().items()
        )
        return sum(predicate_sizes) + sum(abstraction.size for abstraction in self.abstractions.members)

    def add_predicates(self, definitions: Definitions, costs: Mapping[str, int]) -> Library:
        """Return a copy that also has `definitions` and `costs`, with all costs in ascending order."""
        sorted_costs = sorted({**self.costs, **costs}.items(), key=lambda entry: entry[1])
        return replace(self, definitions={**self.definitions, **definitions}, costs=dict(sorted_costs))
