"""Builds the library from the solutions of play tasks: names novel predicates, ranks them, and forgets the rest."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from asp_playgol.domain import STEP_COST, Domain
from asp_playgol.domain.interpreter import Interpreter
from asp_playgol.logic.clauses import Term
from asp_playgol.logic.library import Library
from asp_playgol.logic.names import find_unused_name
from asp_playgol.logic.program import (
    Call,
    Definitions,
    find_callees,
    iter_all_calls,
    rename_predicates,
    select_reachable_definitions,
    takes_constant,
)
from asp_playgol.settings import PlaySettings
from asp_playgol.synthesis.play.outcomes import PlaySolution
from asp_playgol.synthesis.play.predicate_names import derive_predicate_name
from asp_playgol.synthesis.play.priors import INVENTED_PREDICATE
from asp_playgol.synthesis.play.probes import ProbeSet, SignatureIndex, collect_constants, parameterize_constant
from asp_playgol.synthesis.transitions.arrays import Array

_MIN_DISCOUNTED_COST = 13
"""The discount for having many callers never takes a cost below this, so the simplest predicates stay first."""


class LibraryBuilder:
    """Accumulates `library`, and in `signatures` the output signatures of its predicates and of the primitives."""

    def __init__(self, domain: Domain, probes: ProbeSet, settings: PlaySettings) -> None:
        self._domain = domain
        self._probes = probes
        self._settings = settings
        self._example_probe_indexes: dict[str, int] = {}
        self._example_constants: dict[str, Term | None] = {}
        self._skeleton_counts = Counter[str]()
        self.library = Library()
        primitive_signatures = probes.compute_call_signatures(domain.unparameterized_steps)
        self.signatures = SignatureIndex(np.vstack([probes.identity_signature, primitive_signatures]))

    def add_solutions(self, solutions: Sequence[PlaySolution]) -> None:
        """Add the novel predicates in the `solutions` of one round."""
        solutions = [solution for solution in solutions if len(_collect_program_constants(solution.definitions)) <= 1]
        self._skeleton_counts.update(solution.skeleton for solution in solutions if solution.skeleton)
        programs = [
            rename_predicates(solution.definitions, {name: f"{name}.{index}" for name in solution.definitions})
            for index, solution in enumerate(solutions)
        ]
        signatures = self._compute_signatures(programs)
        accepted_names = self._select_predicates(programs, signatures)
        definitions, costs = dict(self.library.definitions), dict(self.library.costs)
        for program, solution in zip(programs, solutions, strict=True):
            visible_names = [name for name in program if name in accepted_names]
            new_definitions = parameterize_constant(select_reachable_definitions(visible_names, program))
            final_names = self._name_predicates(new_definitions, visible_names, definitions)
            definitions |= rename_predicates(new_definitions, final_names)
            for name in visible_names:
                final_name = final_names[name]
                if solution.task_cost is None:
                    costs[final_name] = _estimate_cost(name, new_definitions, costs)
                else:
                    is_target = name == next(iter(program))
                    costs[final_name] = solution.task_cost + (0 if is_target else INVENTED_PREDICATE)
                self._example_probe_indexes[final_name] = self._select_example_probe(signatures[name])
                self._example_constants[final_name] = next(iter(_collect_program_constants(program)), None)
        skeleton_counts = dict(self._skeleton_counts.most_common())
        self.library = Library(skeleton_counts=skeleton_counts).add_predicates(definitions, costs)

    def finalize_library(self, max_loop_free_cost: float, *, with_examples: bool) -> Library:
        """Return the library ranked by cost and caller count.

        With forgetting, at most `keep` predicates stay visible, and only loops may cost more than `max_loop_free_cost`.
        """
        caller_counts = self.library.count_callers()
        costs = {
            name: max(min(cost, _MIN_DISCOUNTED_COST), cost - int(math.log(1 + caller_counts[name], 8)), STEP_COST + 1)
            for name, cost in self.library.costs.items()
        }
        ranked_names = sorted(costs, key=lambda name: (costs[name], -caller_counts[name]))
        visible_names = ranked_names
        if self._settings.forget:
            useful_names = [name for name in ranked_names if costs[name] <= max_loop_free_cost or self._is_loop(name)]
            visible_names = useful_names[: self._settings.keep]
        definitions = select_reachable_definitions(visible_names, self.library.definitions)
        interpreter = Interpreter(self._domain, definitions)
        examples = {name: self._format_example(interpreter, name) for name in visible_names} if with_examples else {}
        visible_costs = {name: costs[name] for name in visible_names}
        return Library(definitions, visible_costs, examples, self.library.skeleton_counts)

    def _is_loop(self, name: str) -> bool:
        return name in find_callees(name, self.library.definitions)

    def _compute_signatures(self, programs: Sequence[Definitions]) -> dict[str, Array]:
        """Return the output signature of every predicate of `programs`."""
        programs_by_name = {name: program for program in programs for name in program}
        signatures = self._probes.compute_program_signatures([*programs_by_name.values()], [*programs_by_name])
        return dict(zip(programs_by_name, signatures, strict=True))

    def _select_predicates(self, programs: Sequence[Definitions], signatures: Mapping[str, Array]) -> set[str]:
        """Return the predicates of `programs` that become visible, and add the novel `signatures` to the index."""
        # Of two equivalent predicates the first is selected, so targets precede invented predicates.
        names = [next(iter(program)) for program in programs]
        if self._settings.reuse_invented:
            names += [name for program in programs for name in list(program)[1:]]
        novel_names = {name for name in names if self.signatures.add_if_novel(signatures[name])}
        return novel_names if self._settings.forget else set(names)

    def _name_predicates(
        self, new_definitions: Definitions, visible_names: Sequence[str], library_definitions: Definitions
    ) -> dict[str, str]:
        """Return an unused name for each of `new_definitions`. A hidden predicate is named after the first."""
        callees = (call.name for call in iter_all_calls(new_definitions))
        definitions = {**select_reachable_definitions(callees, library_definitions), **new_definitions}
        final_names: dict[str, str] = {}
        for name in new_definitions:
            if name in visible_names:
                stem = derive_predicate_name(name, definitions)
            else:
                stem = next(iter(final_names.values()))
            final_names[name] = find_unused_name(
                stem, library_definitions, final_names.values(), self._domain.steps, self._domain.tests
            )
        return final_names

    def _select_example_probe(self, signature: Array) -> int:
        """Return the index of the first probe on which `signature` shows an effect or, failing that, a success."""
        has_effect = signature != self._probes.identity_signature
        return int(np.argmax(np.where(signature != 0, 1 + has_effect, 0)))

    def _format_example(self, interpreter: Interpreter, name: str) -> str:
        """Return the entry of `Library.examples` for the predicate `name`."""
        constant = self._example_constants[name] if takes_constant(self.library.definitions[name]) else None
        state = self._probes.states[self._example_probe_indexes[name]]
        answer = interpreter.find_first_answer(Call(name, constant), state)
        if answer is None:
            result = "fails"
        else:
            final_state, output = answer
            result = repr(self._domain.show(final_state))
            if output:
                result += f", writes {output!r}"
        example = f"{self._domain.show(state)!r} → {result}"
        return example if constant is None else f"with {constant!r}: {example}"


def _estimate_cost(name: str, program: Definitions, library_costs: Mapping[str, int]) -> int:
    """Return a cost for the predicate `name` of `program`, from the costs of the background steps that it calls."""
    calls = iter_all_calls(select_reachable_definitions([name], program))
    steps = [call for call in calls if call.name not in program and not call.is_test]
    return STEP_COST + sum(library_costs.get(step.name, STEP_COST) - STEP_COST + 2 for step in steps)


def _collect_program_constants(program: Definitions) -> set[Term]:
    return collect_constants(iter_all_calls(program))
