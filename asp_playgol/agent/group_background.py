"""Restricts the background knowledge of a search to one primitive group."""

from collections.abc import Sequence
from dataclasses import replace

from asp_playgol.domain import Constants, Domain, State
from asp_playgol.logic.library import Library
from asp_playgol.logic.program import iter_calls, select_reachable_definitions
from asp_playgol.primitives.dialogue import PrimitiveGroup
from asp_playgol.synthesis.search.product_graph import UNBOUNDED
from asp_playgol.synthesis.transitions.candidates import SynthesisBackground


def build_group_background(domain: Domain, library: Library, group: PrimitiveGroup) -> SynthesisBackground:
    """Return a background whose candidates are the primitives of `group` and its predicates from `library`.

    The other primitives of `domain` remain callable from library predicates, but have probability 0 in the
    background's grammar.
    """

    def is_in_group(predicate_name: str) -> bool:
        definitions = select_reachable_definitions([predicate_name], library.definitions)
        primitives = {call.name for bodies in definitions.values() for call in iter_calls(bodies)} - definitions.keys()
        return primitives.issubset(group.primitives) or not primitives.isdisjoint(group.library_primitives)

    def propose_constants(initial_states: Sequence[State], outputs: Sequence[str]) -> Constants:
        constants = domain.constants(initial_states, outputs) if domain.constants else {}
        names = {*group.primitives, *group.library_primitives}
        return {name: costs for name, costs in constants.items() if name in names}

    # A parameterized primitive without proposed constants is never a candidate, so this hides the other primitives.
    hidden_names = {*domain.steps, *domain.tests}.difference(group.primitives)
    group_domain = replace(
        domain,
        curried={*domain.curried, *hidden_names},
        costs={**domain.costs, **dict.fromkeys(hidden_names, UNBOUNDED)},
        constants=propose_constants,
        viable=group.viable or domain.viable,
    )
    group_library = replace(library, costs={name: cost for name, cost in library.costs.items() if is_in_group(name)})
    # Two positions in the text give too many states to enumerate.
    return SynthesisBackground(group_domain, group_library, assume_sparse=True)
