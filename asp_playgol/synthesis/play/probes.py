"""Probe states, and the output signatures on them by which play tests predicates for observational equivalence."""

from collections.abc import Iterable, Sequence
from random import Random

import numpy as np

from asp_playgol.domain import Constants, Domain, Output, State
from asp_playgol.domain.interpreter import to_answers
from asp_playgol.logic.clauses import Term
from asp_playgol.logic.program import PARAMETER, Call, Definitions, iter_all_calls, pass_parameter
from asp_playgol.synthesis.transitions.arrays import Array, grow_array, hash_elements
from asp_playgol.synthesis.transitions.expressions import IDENTITY
from asp_playgol.synthesis.transitions.packing import STATE_MASK
from asp_playgol.synthesis.transitions.table import TransitionTable

_MAX_PROBE_COUNT = 2_000
_RANDOM_WALK_COUNT = 200
_MAX_WALK_LENGTH = 30
_PREFILTER_PROBE_COUNT = 40


def select_play_constants(domain: Domain, initial_states: Sequence[State]) -> Constants:
    """Return one constant for each parameterized primitive, the same one wherever possible.

    The library builder later replaces that constant by a parameter.
    """
    proposals = domain.constants(initial_states, []) if domain.constants else {}
    ranked = sorted((cost, str(constant), constant) for costs in proposals.values() for constant, cost in costs.items())
    # With a blank constant, a test for it would be observationally equivalent to a test for white space.
    non_blank = [constant for _, text, constant in ranked if text.strip()]
    options = {name: [constant for constant in non_blank if constant in costs] for name, costs in proposals.items()}
    return {name: {constants[0]: 0} for name, constants in options.items() if constants}


def collect_constants(calls: Iterable[Call]) -> set[Term]:
    """Return the constants of `calls`. Play allows one per program, since a library predicate has one parameter."""
    return {call.constant for call in calls if call.constant is not None}


def parameterize_constant(program: Definitions) -> Definitions:
    """Return `program` with its only constant replaced by `PARAMETER`, which is passed down to every use."""

    def parameterize_call(call: Call) -> Call:
        return call if call.constant is None else call._replace(constant=PARAMETER)

    return pass_parameter(
        {name: tuple(tuple(map(parameterize_call, body)) for body in bodies) for name, bodies in program.items()}
    )


def sample_probes(table: TransitionTable, initial_states: Sequence[State], random: Random) -> list[State]:
    """Return states reachable from `initial_states`: the ends of random walks unless `table` has enumerated them."""
    if table.is_dense:
        states = table.states.values[1:]
        return states if len(states) <= _MAX_PROBE_COUNT else random.sample(states, _MAX_PROBE_COUNT)
    return sample_random_walks(table.expressions.domain, initial_states, random)


def sample_random_walks(domain: Domain, initial_states: Sequence[State], random: Random) -> list[State]:
    """Return `initial_states` and the final states of random walks from them, without duplicates."""
    walks = (
        run_random_walk(domain, random.choice(initial_states), random, _MAX_WALK_LENGTH)
        for _ in range(_RANDOM_WALK_COUNT)
    )
    return list(dict.fromkeys([*initial_states, *(state for state, _ in walks)]))


def run_random_walk(domain: Domain, state: State, random: Random, max_length: int) -> tuple[State, Output]:
    """Return the final state and the output of 1 to `max_length` random primitive steps from `state`."""
    steps = [domain.bind_primitive(call) for call in domain.unparameterized_steps]
    output = domain.empty_output
    for _ in range(random.randint(1, max_length)):
        if answers := [answer for step in steps for answer in to_answers(step(state), domain.empty_output)]:
            state, emitted = random.choice(answers)
            output += emitted
    return state, output


class ProbeSet:
    """Computes output signatures on the probe `states`.

    A signature has one integer per probe: a hash of the first answer there, or 0 for failure.
    """

    def __init__(self, table: TransitionTable, states: Sequence[State]) -> None:
        self._table = table
        self.states = states
        self._state_ids = np.array([table.states.intern_state(state) for state in states])
        self.identity_signature = self._compute_signatures([IDENTITY])[0]

    def compute_call_signatures(self, calls: Sequence[Call]) -> Array:
        """Return one row for each of `calls`, which are primitives or library predicates."""
        return self._compute_signatures([self._table.expressions.compile_call(call) for call in calls])

    def compute_program_signatures(self, programs: Sequence[Definitions], targets: Sequence[str] = ()) -> Array:
        """Return one row for each of `programs`: that of its entry in `targets`, by default its first predicate."""
        expressions = self._table.expressions
        background_calls = dict.fromkeys(
            call for program in programs for call in iter_all_calls(program) if call.name not in program
        )
        self.compute_call_signatures(list(background_calls))  # before the temporary scope, so that they stay cached
        with expressions.open_temporary_scope() as first_temporary_id:
            targets = targets or [next(iter(program)) for program in programs]
            try:
                return self._compute_signatures(
                    [
                        expressions.compile_definition(Call(target), program)
                        for target, program in zip(targets, programs, strict=True)
                    ]
                )
            finally:
                self._table.discard_expressions(first_temporary_id)

    def _compute_signatures(self, expression_ids: Sequence[int]) -> Array:
        """Return one row for each of `expression_ids`. An expression that may not terminate fails on every probe."""
        transitions = self._table.get_transitions(np.array(expression_ids, np.intp)[:, None], self._state_ids)
        signatures = np.where(transitions & STATE_MASK, hash_elements(transitions).astype(np.uint32) | 1, 0)
        is_nonterminating = [expression_id in self._table.nonterminating_ids for expression_id in expression_ids]
        signatures[np.array(is_nonterminating, bool)] = 0
        return signatures


class SignatureIndex:
    """A set of output signatures. A signature is subsumed by a member that agrees with it wherever it succeeds."""

    def __init__(self, signatures: Array) -> None:
        self._columns = signatures.T.copy()  # one column per signature, so that each probe's values are contiguous
        self._size = len(signatures)

    def copy(self) -> SignatureIndex:
        return SignatureIndex(self._columns[:, : self._size].T)

    def add_if_novel(self, signature: Array, tolerance: float = 0) -> bool:
        """Add `signature` unless it always fails or is subsumed, and return whether it was added.

        A member that differs on at most the fraction `tolerance` of the successful probes still subsumes it.
        """
        successes = np.flatnonzero(signature)
        if not len(successes):
            return False
        # A sample of the probes selects the few members that need a full comparison.
        sample = successes[:: 1 + len(successes) // _PREFILTER_PROBE_COUNT]
        difference_counts = (self._columns[sample, : self._size] != signature[sample, None]).sum(axis=0)
        for column in np.flatnonzero(difference_counts <= 3 * tolerance * len(sample)):
            if (self._columns[successes, column] != signature[successes]).mean() <= tolerance:
                return False
        self._columns = grow_array(self._columns, len(signature), self._size + 1)
        self._columns[:, self._size] = signature
        self._size += 1
        return True
