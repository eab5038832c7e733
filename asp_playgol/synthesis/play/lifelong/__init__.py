"""Lifelong learning: extends a library with the programs of solved tasks, and with the parts that they share."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from random import Random

import numpy as np

from asp_playgol.domain import Domain, State
from asp_playgol.domain.callbacks import watch_callbacks
from asp_playgol.domain.interpreter import Interpreter
from asp_playgol.logic.abstractions import AbstractionSet
from asp_playgol.logic.library import Library
from asp_playgol.logic.program import (
    Body,
    Call,
    Definitions,
    find_callees,
    from_clauses,
    iter_all_calls,
    select_reachable_definitions,
    takes_constant,
    unfold_predicate,
)
from asp_playgol.solver.budget import ProblemTooLargeError
from asp_playgol.synthesis.guidance.training import update_guidance
from asp_playgol.synthesis.play import priors
from asp_playgol.synthesis.play.lifelong.draft import LibraryDraft
from asp_playgol.synthesis.play.lifelong.fragments import find_best_fragment, replace_fragment
from asp_playgol.synthesis.play.lifelong.instances import list_instance_variants
from asp_playgol.synthesis.play.probes import (
    ProbeSet,
    SignatureIndex,
    collect_constants,
    parameterize_constant,
    sample_random_walks,
)
from asp_playgol.synthesis.play.refactoring import learn_abstractions
from asp_playgol.synthesis.transitions.expressions import ExpressionDag
from asp_playgol.synthesis.transitions.table import TransitionTable
from asp_playgol.tasks import Result, Task

_MAX_PROBE_INPUTS_PER_TASK = 30
_SAMPLED_PROBE_COUNT = 100
_MAX_VARIANTS_PER_INSTANCE = 12


def extend_library(
    domain: Domain, library: Library, solutions: Sequence[tuple[Task, Result]], *, higher_order: bool
) -> Library:
    """Return `library` with the programs of `solutions`, which are solved tasks and their results.

    With `higher_order`, the abstractions are learned again, and new instances of them become visible too.
    """
    if not solutions:
        return library
    with watch_callbacks():
        extension = _LibraryExtension(domain, replace(library, abstractions=AbstractionSet()))
        for task, result in solutions:
            extension.read_solution(task, result)
        extension.add_fragments()
        extension.add_tasks()
        with suppress(ProblemTooLargeError):  # the probes reach too many states; the tasks are added all the same
            extension.merge_equivalent_predicates()
            if higher_order:
                extension.add_instances()
        library = replace(extension.to_library(), guidance=update_guidance(domain, library, solutions))
    return learn_abstractions(library, domain) if higher_order else library


class _LibraryExtension:
    """Holds each solved task as one sequence of calls, which is rewritten as predicates are extracted from it."""

    def __init__(self, domain: Domain, library: Library) -> None:
        self._domain = domain
        self._library = library
        self._draft = LibraryDraft(domain, library)
        self._programs: dict[str, Definitions] = {}
        self._bodies: dict[str, Body] = {}
        self._used_calls: list[Call] = []
        self._new_calls: list[Call] = []
        self._states: list[State] = []

    def read_solution(self, task: Task, result: Result) -> None:
        """Record the sequence of the solved `task`, and add its loops and conditionals as predicates."""
        target = str(result.predicate)
        # In a dependent build, the program also holds the clauses of other tasks.
        definitions = from_clauses(result.program)
        program = {name: bodies for name, bodies in definitions.items() if name not in self._library.definitions}
        body = _flatten_predicate(target, program)
        calls = []
        for call in body:
            if call.name in program:
                subprogram = select_reachable_definitions([call.name], program)
                calls.append(self._add_subprogram(subprogram, priors.SOLVED_TASK, target if len(body) == 1 else ""))
            else:
                calls.append(call)
                self._draft.lower_cost(call.name, priors.SOLVED_TASK)
        self._programs[target], self._bodies[target] = select_reachable_definitions([target], program), tuple(calls)
        self._used_calls += calls
        inputs = (input_value for input_value, _ in task.train[:_MAX_PROBE_INPUTS_PER_TASK])
        initial_states = list(map(self._domain.read_initial_state, inputs))
        self._states += [*initial_states, *self._trace_states(calls, initial_states[0])]

    def add_fragments(self) -> None:
        """Add a predicate for each run of calls that a task shares with another, or with a library predicate."""
        library = self._library
        hidden = {name: bodies for name, bodies in library.definitions.items() if name not in library.costs}
        library_bodies = [
            _flatten_predicate(name, hidden | {name: library.definitions[name]}) for name in library.costs
        ]
        while fragment := find_best_fragment([*self._bodies.values()], library_bodies, self._draft.can_instantiate):
            stem = next((target for target, body in self._bodies.items() if body == fragment), "")
            name = self._draft.add_program(self._draft.instantiate_sequence(fragment), priors.SHARED_FRAGMENT, stem)
            self._bodies = {target: replace_fragment(body, fragment, name) for target, body in self._bodies.items()}
            library_bodies = [fragment, *(replace_fragment(body, fragment, name) for body in library_bodies)]

    def add_tasks(self) -> None:
        """Add a predicate for each task, with its constants. If the metarules reject its sequence, keep its clauses."""
        for target, body in self._bodies.items():
            self._new_calls += [call for call in body if self._is_new(call.name)]
            is_alias = len(body) == 1 and body[0].constant is None
            if not is_alias:
                can_rewrite = self._draft.can_instantiate(body)
                program = self._draft.instantiate_sequence(body) if can_rewrite else self._programs[target]
                self._new_calls.append(Call(self._draft.add_program(program, priors.SOLVED_TASK, target)))

    def merge_equivalent_predicates(self) -> None:
        """Hide each new predicate that gives the same answers on the probes as an earlier one, which gets its cost."""
        draft, random = self._draft, Random(0)
        table = TransitionTable(ExpressionDag(self._domain, draft.definitions), [], {})
        states = sample_random_walks(self._domain, self._states, random)
        all_probes = ProbeSet(table, states)
        # A sample of the probes selects the few predicates that need a full comparison.
        self._probes = ProbeSet(table, random.sample(states, min(len(states), _SAMPLED_PROBE_COUNT)))
        calls = [Call(name) for name in draft.costs if not takes_constant(draft.definitions[name])]
        calls = [*self._domain.unparameterized_steps, *calls]
        signatures = self._probes.compute_call_signatures(calls)
        self._signatures = SignatureIndex(np.vstack([self._probes.identity_signature, signatures]))
        groups: dict[bytes, list[Call]] = {}
        for call, signature in zip(calls, signatures, strict=True):
            groups.setdefault(signature.tobytes(), []).append(call)
        for group in groups.values():
            if len(group) > 1 and self._is_new(group[-1].name):
                self._merge_group(group, all_probes)

    def add_instances(self) -> None:
        """Add novel variants of the instances that the tasks call, at most one for each new predicate."""
        library = learn_abstractions(self.to_library(), self._domain)
        steps = [call for call in self._new_calls if call.name in library.costs]
        max_count = sum(map(self._is_new, library.costs))
        variants = list_instance_variants(library, self._used_calls, steps)[: max_count * _MAX_VARIANTS_PER_INSTANCE]
        novel_variants = (
            variant
            for variant in variants
            if self._signatures.add_if_novel(self._probes.compute_program_signatures([variant])[0])
            and not self._draft.has_program(parameterize_constant(variant))
        )
        for variant in islice(novel_variants, max_count):
            self._add_subprogram(variant, priors.UNTRIED_INSTANCE)

    def to_library(self) -> Library:
        """Return the extended library, without the new predicates that are neither visible nor called."""
        roots = [*self._library.definitions, *self._draft.costs]
        definitions = select_reachable_definitions(roots, self._draft.definitions)
        return self._library.add_predicates(definitions, self._draft.costs)

    def _merge_group(self, calls: Sequence[Call], probes: ProbeSet) -> None:
        names_by_signature: dict[bytes, str] = {}
        for call, signature in zip(calls, probes.compute_call_signatures(calls), strict=True):
            first_name = names_by_signature.setdefault(signature.tobytes(), call.name)
            if first_name != call.name and self._is_new(call.name) and signature.any():
                self._draft.lower_cost(first_name, self._draft.costs.pop(call.name))

    def _add_subprogram(self, program: Definitions, cost: int, stem: str = "") -> Call:
        """Add `program`, and return the call that runs it. If it has one constant, that becomes its parameter."""
        constants = collect_constants(iter_all_calls(program))
        if len(constants) != 1:
            return Call(self._draft.add_program(program, cost, stem))
        return Call(self._draft.add_program(parameterize_constant(program), cost), next(iter(constants)))

    def _is_new(self, name: str) -> bool:
        return name in self._draft.definitions and name not in self._library.definitions

    def _trace_states(self, calls: Sequence[Call], state: State) -> list[State]:
        """Return the state after each of `calls`, when they run in turn from `state`."""
        interpreter = Interpreter(self._domain, self._draft.definitions)
        states = []
        for call in calls:
            if answer := interpreter.find_first_answer(call, state):
                state, _ = answer
                states.append(state)
        return states


def _flatten_predicate(name: str, definitions: Definitions) -> Body:
    """Return a body that is equivalent to a call of `name`, with every sequence in `definitions` unfolded."""
    sequences = {
        callee: bodies
        for callee, bodies in select_reachable_definitions([name], definitions).items()
        if len(bodies) == 1 and callee not in find_callees(callee, definitions)
    }
    return unfold_predicate(name, sequences)[name][0] if name in sequences else (Call(name),)
